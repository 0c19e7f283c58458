//! The booth's log in its data folder. When it is full it takes the place of the one before.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::ZonedDateTime;

/// The older one comes first.
pub(super) const FILES: [&str; 2] = ["booth.old.log", "booth.log"];
/// This holds a few thousand visits.
const MAX_BYTES: u64 = 2 << 20;

/// Each write is one line, and gets the time before it. The file is opened for each, so it may be deleted.
pub struct LogFile {
    data: PathBuf,
}

impl LogFile {
    pub fn new(data: &Path) -> Self {
        Self { data: data.into() }
    }
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let [old, path] = FILES.map(|name| self.data.join(name));
        if path.metadata().is_ok_and(|found| found.len() > MAX_BYTES) {
            fs_err::rename(&path, old)?;
        }
        let time = ZonedDateTime::now().strftime("%Y-%m-%d %H:%M:%S ").to_string();
        let mut file = fs_err::OpenOptions::new().append(true).create(true).open(path)?;
        file.write_all(&[time.as_bytes(), line].concat())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_keeps_its_newest_lines_and_stops_growing() {
        let data = tempfile::tempdir().unwrap();
        let mut log = LogFile::new(data.path());
        for number in 0..70 {
            log.write_all(format!("{} {number}\n", "x".repeat(100_000)).as_bytes()).unwrap();
        }
        let [old, new] = FILES.map(|name| std::fs::read_to_string(data.path().join(name)).unwrap());
        assert!(new.ends_with(" 69\n") && old.ends_with(" 62\n"));
        assert!(old.len() + new.len() < 2 * MAX_BYTES as usize);
    }
}
