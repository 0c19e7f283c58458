//! Reads and writes librealsense's `.bag` recordings, which are ROS bag 2.0 files with its own
//! topics.
//!
//! A file is read from start to end without its index. So it cannot seek, but memory is constant,
//! and whatever a crash or an incomplete copy left can be recovered.

mod lz4_frame;
mod messages;
mod records;
#[cfg(test)]
pub mod tests;
mod writer;

pub use self::records::BagReader;
pub use self::writer::Writer;

const MAGIC: &[u8] = b"#ROSBAG V2.0\n";

/// The `op` field of each kind of record.
mod op {
    pub const MESSAGE: u8 = 2;
    pub const BAG_HEADER: u8 = 3;
    pub const INDEX: u8 = 4;
    pub const CHUNK: u8 = 5;
    pub const CHUNK_INFO: u8 = 6;
    pub const CONNECTION: u8 = 7;
}
