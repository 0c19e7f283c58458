//! Reads and writes the versioned JSON files that are saved beside meshes.
//!
//! A file is parsed twice, first for its version alone, so that a file from a later release gets a
//! clear message instead of a syntax error.

use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// This is hundreds of times the largest file that Facebooth writes.
const MAX_BYTES: u64 = 16 << 20;

/// Why a JSON file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{} is larger than the limit of 16 MiB", .0.display())]
    TooLarge(PathBuf),
    #[error("cannot read {}", .0.display())]
    Syntax(PathBuf, #[source] serde_json::Error),
    #[error("{} has format version {found}, and this release reads version {known}", path.display())]
    Version { path: PathBuf, found: u32, known: u32 },
}

/// Writes a value as indented JSON.
pub fn write(path: &Path, value: &impl Serialize) -> io::Result<()> {
    fs_err::write(path, serde_json::to_string_pretty(value)? + "\n")
}

/// Reads a file, and refuses it unless its `version` field equals `known`.
pub fn read<T: DeserializeOwned>(path: &Path, known: u32) -> Result<T, JsonError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    if fs_err::metadata(path)?.len() > MAX_BYTES {
        return Err(JsonError::TooLarge(path.into()));
    }
    let text = fs_err::read_to_string(path)?;
    // Editors on Windows begin a file with a byte-order mark.
    let text = text.trim_start_matches('\u{feff}');
    let syntax = |error| JsonError::Syntax(path.into(), error);
    match serde_json::from_str::<Versioned>(text).map_err(syntax)?.version {
        found if found == known => serde_json::from_str(text).map_err(syntax),
        found => Err(JsonError::Version { path: path.into(), found, known }),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn file_saved_on_windows_reads_and_a_later_version_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "\u{feff}{\r\n\"version\": 2\r\n}").unwrap();
        assert_eq!(read::<Value>(file.path(), 2).unwrap(), json!({"version": 2}));
        let error = read::<Value>(file.path(), 1).unwrap_err();
        assert!(matches!(error, JsonError::Version { found: 2, .. }), "{error}");
    }
}
