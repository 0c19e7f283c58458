//! What it takes to find a fault: the doctor's checks, the booth's log, and a bundle of both to send.

mod bundle;
mod doctor;
mod log_file;

pub use self::bundle::bundle;
pub use self::doctor::{Check, examine, line_of};
pub use self::log_file::LogFile;
