//! The ROS bag container, read as one stream of messages.

use std::collections::HashMap;
use std::io::Read;

use lz4_flex::frame::FrameDecoder;

use super::{MAGIC, op};
use crate::capture::Fault;
use crate::capture::recording::MAX_RECORD_BYTES;
use crate::capture::wire::Decoder;

pub struct Messages<R> {
    input: R,
    /// The topic of each connection.
    topics: HashMap<u32, String>,
    header: Vec<u8>,
    data: Vec<u8>,
    /// Records that wait to be visited, from `position` on.
    chunk: Vec<u8>,
    position: usize,
    /// Why `chunk` stops short, to be reported once its whole records are used.
    chunk_fault: Option<Fault>,
    /// The recorder was closed properly, so the file must end with an index.
    expects_index: bool,
}

impl<R: Read> Messages<R> {
    pub fn new(mut input: R) -> Result<Self, Fault> {
        let mut magic = Vec::new();
        input.by_ref().take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        match &magic[..] {
            MAGIC => Ok(Self {
                input,
                topics: HashMap::new(),
                header: Vec::new(),
                data: Vec::new(),
                chunk: Vec::new(),
                position: 0,
                chunk_fault: None,
                expects_index: false,
            }),
            [] => Err(Fault::Empty),
            start if MAGIC.starts_with(start) => Err(Fault::CutOff),
            _ => Err(Fault::Foreign),
        }
    }

    /// The topic and payload of the next message.
    pub fn next(&mut self) -> Result<Option<(&str, Decoder<'_>)>, Fault> {
        let (connection, length) = loop {
            if self.position == self.chunk.len() {
                if let Some(fault) = self.chunk_fault.take() {
                    return Err(fault);
                } else if !self.load()? {
                    return if self.expects_index { Err(Fault::CutOff) } else { Ok(None) };
                }
                continue;
            }
            let mut rest = Decoder(&self.chunk[self.position..]);
            let record = rest.bytes().and_then(|header| Ok((Decoder(header), rest.bytes()?)));
            let (header, data) =
                record.map_err(|fault| self.chunk_fault.take().unwrap_or(fault))?;
            self.position = self.chunk.len() - rest.0.len();
            let connection: u32 = header.field("conn")?.get()?;
            if header.field("op")?.get::<u8>()? == op::MESSAGE {
                break (connection, data.len());
            }
            self.topics
                .insert(connection, String::from_utf8_lossy(header.field("topic")?.0).into());
        };
        let topic = self.topics.get(&connection).ok_or(Fault::Damaged("a message has no topic"))?;
        Ok(Some((topic, Decoder(&self.chunk[self.position - length..self.position]))))
    }

    /// Replaces `chunk` with what the file's next record holds. False at the end of the file.
    fn load(&mut self) -> Result<bool, Fault> {
        self.chunk.clear();
        self.position = 0;
        if !read_block(&mut self.input, &mut self.header)? {
            return Ok(false);
        }
        self.chunk_fault = match read_block(&mut self.input, &mut self.data) {
            Ok(true) => None,
            Ok(false) | Err(Fault::CutOff) => Some(Fault::CutOff),
            Err(fault) => return Err(fault),
        };
        let header = Decoder(&self.header);
        match header.field("op")?.get()? {
            op::BAG_HEADER => self.expects_index = header.field("index_pos")?.get::<u64>()? != 0,
            op::CHUNK_INFO => self.expects_index = false,
            op::CHUNK => match header.field("compression")?.0 {
                b"none" => std::mem::swap(&mut self.chunk, &mut self.data),
                // A crash leaves its last chunk with no length.
                b"lz4" if self.data.is_empty() => return Err(Fault::CutOff),
                b"lz4" => {
                    let size = within_limit(header.field("size")?.get()?)?;
                    let mut decoder = FrameDecoder::new(&self.data[..]).take(size + 1);
                    if decoder.read_to_end(&mut self.chunk).is_err() && self.chunk_fault.is_none() {
                        return Err(Fault::Damaged("a chunk does not decompress"));
                    }
                }
                other => {
                    return Err(Fault::Unsupported(format!(
                        "{} compression",
                        other.escape_ascii()
                    )));
                }
            },
            // A crash leaves its last raw chunk with a length of zero and its records outside it.
            op::MESSAGE | op::CONNECTION if self.chunk_fault.is_none() => {
                for block in [&self.header, &self.data] {
                    self.chunk.extend((block.len() as u32).to_le_bytes());
                    self.chunk.extend(block);
                }
            }
            _ => {}
        }
        Ok(true)
    }
}

/// Reads a length and as much of that many bytes as there is. False if the file ended before it.
fn read_block(input: &mut impl Read, block: &mut Vec<u8>) -> Result<bool, Fault> {
    let mut read = |length: u64, block: &mut Vec<u8>| {
        block.clear();
        input.take(length).read_to_end(block).map(|count| count as u64)
    };
    if read(4, block)? == 0 {
        return Ok(false);
    }
    let length = within_limit(Decoder(block).get().map_err(|_| Fault::CutOff)?)?;
    if read(length, block)? == length { Ok(true) } else { Err(Fault::CutOff) }
}

fn within_limit(bytes: u32) -> Result<u64, Fault> {
    if bytes > MAX_RECORD_BYTES {
        return Err(Fault::TooLarge);
    }
    Ok(bytes.into())
}
