//! Reads the records and chunks of a ROS bag as one stream of messages.

use std::collections::HashMap;
use std::io::Read;

use super::lz4_frame::Buffer;
use super::messages::seconds;
use super::{MAGIC, op};
use crate::capture::RecordingError;
use crate::capture::container::MAX_RECORD_BYTES;
use crate::capture::wire::Decoder;

/// A reader of a `.bag` file's messages.
pub struct BagReader<R> {
    input: R,
    /// The topic of each connection.
    topics: HashMap<u32, String>,
    header: Vec<u8>,
    data: Vec<u8>,
    /// The current chunk's records. Those from `position` on have not been read yet.
    chunk: Buffer,
    position: usize,
    /// Why `chunk` is incomplete. It is reported after the complete records have been read.
    chunk_error: Option<RecordingError>,
    /// Whether the recorder was closed properly, in which case the file must end with an index.
    expects_index: bool,
}

/// One message of a file.
pub struct Message<'a> {
    pub topic: &'a str,
    /// When the recorder received it, or zero if the file does not say.
    pub arrival_s: f64,
    pub payload: Decoder<'a>,
}

impl<R: Read> BagReader<R> {
    /// Checks the file's signature.
    pub fn new(mut input: R) -> Result<Self, RecordingError> {
        let mut magic = Vec::new();
        input.by_ref().take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        match &magic[..] {
            MAGIC => Ok(Self {
                input,
                topics: HashMap::new(),
                header: Vec::new(),
                data: Vec::new(),
                chunk: Buffer::default(),
                position: 0,
                chunk_error: None,
                expects_index: false,
            }),
            [] => Err(RecordingError::Empty),
            start if MAGIC.starts_with(start) => Err(RecordingError::CutOff),
            _ => Err(RecordingError::Foreign),
        }
    }

    /// The next message.
    pub fn next(&mut self) -> Result<Option<Message<'_>>, RecordingError> {
        let (connection, time, length) = loop {
            if self.position == self.chunk.bytes().len() {
                if let Some(error) = self.chunk_error.take() {
                    return Err(error);
                } else if !self.load()? {
                    return if self.expects_index { Err(RecordingError::CutOff) } else { Ok(None) };
                }
                continue;
            }
            let mut rest = Decoder(&self.chunk.bytes()[self.position..]);
            let record = rest.bytes().and_then(|header| Ok((Decoder(header), rest.bytes()?)));
            let (header, data) =
                record.map_err(|error| self.chunk_error.take().unwrap_or(error))?;
            self.position = self.chunk.bytes().len() - rest.0.len();
            let connection: u32 = header.field("conn")?.get()?;
            if header.field("op")?.get::<u8>()? == op::MESSAGE {
                let time = header.field("time").and_then(|mut time| time.get());
                break (connection, time.unwrap_or_default(), data.len());
            }
            self.topics
                .insert(connection, String::from_utf8_lossy(header.field("topic")?.0).into());
        };
        let topic = self
            .topics
            .get(&connection)
            .ok_or(RecordingError::Damaged("a message has no topic"))?;
        let payload = Decoder(&self.chunk.bytes()[self.position - length..self.position]);
        Ok(Some(Message { topic, arrival_s: seconds(time), payload }))
    }

    /// Replaces `chunk` with the contents of the file's next record. Returns false at the end of
    /// the file.
    fn load(&mut self) -> Result<bool, RecordingError> {
        self.chunk.clear();
        self.position = 0;
        if !read_block(&mut self.input, &mut self.header)? {
            return Ok(false);
        }
        self.chunk_error = match read_block(&mut self.input, &mut self.data) {
            Ok(true) => None,
            Ok(false) | Err(RecordingError::CutOff) => Some(RecordingError::CutOff),
            Err(error) => return Err(error),
        };
        let header = Decoder(&self.header);
        match header.field("op")?.get()? {
            op::BAG_HEADER => self.expects_index = header.field("index_pos")?.get::<u64>()? != 0,
            op::CHUNK_INFO => self.expects_index = false,
            op::CHUNK => match header.field("compression")?.0 {
                b"none" => self.chunk.extend(&self.data),
                // A crash leaves its last chunk with no length.
                b"lz4" if self.data.is_empty() => return Err(RecordingError::CutOff),
                b"lz4" => {
                    let size = within_limit(header.field("size")?.get()?)?;
                    if self.chunk.decompress(&self.data, size as usize).is_none()
                        && self.chunk_error.is_none()
                    {
                        return Err(RecordingError::Damaged("a chunk does not decompress"));
                    }
                }
                other => {
                    return Err(RecordingError::Unsupported(format!(
                        "{} compression",
                        other.escape_ascii()
                    )));
                }
            },
            // A crash leaves its last raw chunk with a length of zero and its records outside it.
            op::MESSAGE | op::CONNECTION if self.chunk_error.is_none() => {
                for block in [&self.header, &self.data] {
                    self.chunk.extend(&(block.len() as u32).to_le_bytes());
                    self.chunk.extend(block);
                }
            }
            _ => {}
        }
        Ok(true)
    }
}

/// Reads a length, and then that many bytes, or as many as there are. Returns false if the file
/// ends before the length.
fn read_block(input: &mut impl Read, block: &mut Vec<u8>) -> Result<bool, RecordingError> {
    let mut read = |length: u64, block: &mut Vec<u8>| {
        block.clear();
        input.take(length).read_to_end(block).map(|count| count as u64)
    };
    if read(4, block)? == 0 {
        return Ok(false);
    }
    let length = within_limit(Decoder(block).get().map_err(|_| RecordingError::CutOff)?)?;
    if read(length, block)? == length { Ok(true) } else { Err(RecordingError::CutOff) }
}

fn within_limit(bytes: u32) -> Result<u64, RecordingError> {
    if bytes > MAX_RECORD_BYTES {
        return Err(RecordingError::TooLarge);
    }
    Ok(bytes.into())
}
