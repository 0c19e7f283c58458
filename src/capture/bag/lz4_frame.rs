//! Decompresses an LZ4 frame straight into a buffer that is used again and again.
//!
//! `lz4_flex` decompresses the blocks. Its own reader of frames would also copy each byte twice and
//! clear a buffer for it, which is a tenth of the time of a whole scan.

use lz4_flex::block::{decompress_into, decompress_into_with_dict};
use twox_hash::XxHash32;

use crate::capture::wire::Decoder;

const MAGIC: u32 = 0x184D_2204;
/// The flags of a frame's descriptor. The two highest bits are its version.
const VERSION_1: u8 = 0b0100_0000;
const INDEPENDENT_BLOCKS: u8 = 1 << 5;
const BLOCK_CHECKSUMS: u8 = 1 << 4;
const CONTENT_SIZE: u8 = 1 << 3;
const CONTENT_CHECKSUM: u8 = 1 << 2;
/// In a block's length.
const UNCOMPRESSED: u32 = 1 << 31;

/// Bytes whose memory is kept, and is not cleared, for the next ones.
#[derive(Default)]
pub struct Buffer {
    room: Vec<u8>,
    length: usize,
}

impl Buffer {
    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.split(bytes.len()).1.copy_from_slice(bytes);
        self.length += bytes.len();
    }

    /// The bytes so far, and room for so many more.
    fn split(&mut self, more: usize) -> (&[u8], &mut [u8]) {
        self.room.resize(self.room.len().max(self.length + more), 0);
        let (bytes, rest) = self.room.split_at_mut(self.length);
        (bytes, &mut rest[..more])
    }

    /// Replaces the bytes with a frame's contents. `None` if the frame is damaged, cut off or holds over
    /// `limit` bytes. Its whole blocks before that are then kept.
    pub fn decompress(&mut self, frame: &[u8], limit: usize) -> Option<()> {
        self.clear();
        let mut rest = Decoder(frame);
        let (magic, [flags, block_size]) = (rest.get::<u32>().ok()?, rest.get::<[u8; 2]>().ok()?);
        let options = INDEPENDENT_BLOCKS | BLOCK_CHECKSUMS | CONTENT_SIZE | CONTENT_CHECKSUM;
        (magic == MAGIC && flags & !options == VERSION_1).then_some(())?;
        let max_block_bytes = 1 << (8 + 2 * (block_size >> 4 & 7));
        // The chunk's header gives the size too. The last byte is a checksum of the descriptor.
        rest.take(if flags & CONTENT_SIZE == 0 { 1 } else { 9 }).ok()?;
        let check = |flag: u8, bytes: &[u8], rest: &mut Decoder| {
            (flags & flag == 0 || rest.get::<u32>().ok()? == XxHash32::oneshot(0, bytes))
                .then_some(())
        };
        while let header @ 1.. = rest.get::<u32>().ok()? {
            let block = rest.take((header & !UNCOMPRESSED) as usize).ok()?;
            check(BLOCK_CHECKSUMS, block, &mut rest)?;
            let (before, room) = self.split(max_block_bytes);
            self.length += if header & UNCOMPRESSED != 0 {
                room.get_mut(..block.len())?.copy_from_slice(block);
                block.len()
            } else if flags & INDEPENDENT_BLOCKS != 0 {
                decompress_into(block, room).ok()?
            } else {
                decompress_into_with_dict(block, room, before).ok()?
            };
            (self.length <= limit).then_some(())?;
        }
        check(CONTENT_CHECKSUM, self.bytes(), &mut rest)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use lz4_flex::frame::{BlockMode, BlockSize, FrameEncoder, FrameInfo};

    use super::*;

    fn frame(contents: &[u8], options: u8) -> Vec<u8> {
        let info = FrameInfo::new()
            .block_size(BlockSize::Max64KB)
            .block_mode([BlockMode::Independent, BlockMode::Linked][usize::from(options & 1)])
            .block_checksums(options & 2 != 0)
            .content_checksum(options & 4 != 0)
            .content_size((options & 8 != 0).then_some(contents.len() as u64));
        let mut encoder = FrameEncoder::with_frame_info(info, Vec::new());
        encoder.write_all(contents).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn every_kind_of_frame_is_read_and_one_that_is_cut_keeps_its_whole_blocks() {
        let mut rng = fastrand::Rng::with_seed(1);
        let noise = Vec::from_iter((0..140_000).map(|_| rng.u8(..)));
        let contents = [&noise[..999].repeat(150), &noise[..]].concat();
        let mut buffer = Buffer::default();
        for options in 0..16 {
            let mut frame = frame(&contents, options);
            assert!(
                buffer.decompress(&frame, contents.len()).is_some() && buffer.bytes() == contents
            );
            assert!(buffer.decompress(&frame, contents.len() - 1).is_none());
            assert!(buffer.decompress(&frame[..frame.len() - 99], usize::MAX).is_none());
            assert!(buffer.bytes() == &contents[..4 << 16]);
            let in_last_block = frame.len() - 99;
            frame[in_last_block] ^= 1;
            assert_eq!(buffer.decompress(&frame, usize::MAX).is_none(), options & 6 != 0);
        }
    }

    #[test]
    fn fuzzed_frame_is_read_or_refused() {
        let frames = [0, 1, 15].map(|options| frame(&b"depth and colour, ".repeat(40), options));
        crate::fuzz::run(&frames, |bytes| _ = Buffer::default().decompress(bytes, 1 << 20));
    }
}
