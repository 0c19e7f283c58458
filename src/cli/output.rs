//! Results, on standard output.
//!
//! Its reader may stop early, as `head` does. That is no error, and it must change neither what a
//! command does nor its exit code.

use std::fmt::Display;
use std::io::{self, Write};

/// Prints a line, or nothing if the reader has gone.
pub fn print(line: impl Display) -> io::Result<()> {
    print_if_read(line).map(drop)
}

/// The same, and returns whether there still is a reader. A command that does nothing but print may
/// stop when there is none.
pub fn print_if_read(line: impl Display) -> io::Result<bool> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}
