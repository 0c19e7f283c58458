//! Finds and decodes the files of an OBJ, which may have been saved on another system.

use std::path::{Path, PathBuf};

use encoding_rs::{UTF_8, WINDOWS_1252};

use super::ObjError;

/// This is fifty times the size of a scan.
const MAX_BYTES: u64 = 512 << 20;

/// The text of an OBJ or MTL file. Neither states its encoding, and only names depend on it.
pub fn read_text(path: &Path) -> Result<String, ObjError> {
    if fs_err::metadata(path)?.len() > MAX_BYTES {
        return Err(ObjError::Unusable(path.into(), "is larger than the limit of 512 MiB"));
    }
    let bytes = fs_err::read(path)?;
    // A byte-order mark overrides either of these.
    let encoding = if str::from_utf8(&bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    Ok(encoding.decode(&bytes).0.into_owned())
}

/// Each line's keyword, and the rest of it.
pub fn statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let halves =
        text.split(['\n', '\r']).filter_map(|line| line.trim().split_once(char::is_whitespace));
    halves.map(|(keyword, rest)| (keyword, rest.trim_start()))
}

/// The file that `file` refers to as `name`. A path from another computer leads nowhere, so ever less
/// of it is tried from the folder of `file`, down to its last part.
pub fn find_named(file: &Path, kind: &'static str, name: &str) -> Result<PathBuf, ObjError> {
    let folder = file.with_file_name("");
    let written = name.trim_matches(['"', '\'']).replace('\\', "/");
    let endings = written.match_indices('/').map(|(slash, _)| &written[slash + 1..]);
    let mut paths = std::iter::once(&*written).chain(endings).map(|path| folder.join(path));
    paths
        .find_map(|path| in_any_case(&path).filter(|path| path.is_file()))
        .ok_or_else(|| ObjError::Missing { file: file.into(), kind, name: name.into() })
}

/// The path as it is spelled on disk. Windows and macOS ignore the case of a name.
pub fn in_any_case(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().is_empty() || path.exists() {
        return Some(path.into());
    }
    let folder = in_any_case(path.parent()?)?;
    let wanted = path.file_name()?.to_string_lossy().to_lowercase();
    let names = folder.join(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
    let name = names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?;
    Some(folder.join(name))
}
