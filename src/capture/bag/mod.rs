//! librealsense's `.bag` recordings: ROS bag 2.0 files with its own topics.
//!
//! They are read front to back, without the index, so memory is constant and whatever a crash or a
//! broken copy left is recovered.

mod messages;
mod reader;
mod records;
#[cfg(test)]
mod tests;
mod wire;
mod writer;

pub use self::reader::Reader;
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

/// What is wrong with a recording.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("not a RealSense .bag recording")]
    Foreign,
    #[error("the recording is cut off")]
    CutOff,
    #[error("the recording is damaged ({0})")]
    Damaged(&'static str),
    #[error("the recording has no {0}")]
    Missing(&'static str),
    #[error("{0} is not supported")]
    Unsupported(String),
}
