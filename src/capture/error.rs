//! The error that every reader of a recording returns.

/// What is wrong with a recording.
#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("not a RealSense .bag or .db3 recording")]
    Foreign,
    #[error("the recording is cut off")]
    CutOff,
    #[error("the recording is damaged ({0})")]
    Damaged(&'static str),
    #[error("the recording is damaged, or is no RealSense's ({0})")]
    Database(String),
    #[error("a record is larger than the limit of 256 MiB")]
    TooLarge,
    #[error("the recording has no {0}")]
    Missing(&'static str),
    #[error("{0} is not supported")]
    Unsupported(String),
}
