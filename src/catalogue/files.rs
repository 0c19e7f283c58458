//! Where the catalogue's files come from: `assets/`, which is compiled in, and the operator's folder.

use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use rustc_hash::FxBuildHasher;
use serde::de::DeserializeOwned;

use super::CatalogueError;

static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// A text file of `assets/`.
pub struct Asset {
    pub path: &'static Path,
    pub text: &'static str,
}

impl Asset {
    pub fn at(path: &'static str) -> Result<Self, CatalogueError> {
        let path = Path::new(path);
        let text = ASSETS.get_file(path).and_then(include_dir::File::contents_utf8);
        let missing = || CatalogueError::File(path.into(), "there is no such text file".into());
        Ok(Self { path, text: text.ok_or_else(missing)? })
    }

    /// The files of one folder, in order of name.
    pub fn all_in(folder: &str) -> impl Iterator<Item = Self> {
        let files = ASSETS.get_dir(folder).into_iter().flat_map(Dir::files);
        files.filter_map(|file| Some(Self { path: file.path(), text: file.contents_utf8()? }))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, CatalogueError> {
        toml::from_str(self.text).map_err(|error| self.syntax_error(&error))
    }

    pub fn syntax_error(&self, error: &toml::de::Error) -> CatalogueError {
        let before = error.span().and_then(|span| self.text.get(..span.start)).unwrap_or_default();
        let reason = format!("line {}: {}", before.split('\n').count(), error.message());
        CatalogueError::File(self.path.into(), reason)
    }
}

/// Changes with the release and with any built-in file, so that it can name a cache of what is made
/// from them.
pub fn fingerprint() -> String {
    let files = ASSETS.files().chain(ASSETS.dirs().flat_map(Dir::files));
    let contents = Vec::from_iter(files.map(include_dir::File::contents));
    format!("{}-{:016x}", env!("CARGO_PKG_VERSION"), FxBuildHasher.hash_one(contents))
}

/// The name of the item that a file holds. A playlist is stored with commas, so no name has one.
pub fn item_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().replace(',', " ")
}

/// Whether a person would take two names for the same: case, spaces and hyphens do not count.
pub fn is_same(one: &str, other: &str) -> bool {
    folded(one) == folded(other)
}

/// The part of a name that [`is_same`] compares.
pub fn folded(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_'], "")
}

/// An operator's files in order of name, or none if there is no such folder. Hidden files are left
/// out, because macOS puts one beside each file that it copies.
pub fn operator_files(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let entries = fs_err::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
            && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort();
    Ok(paths)
}
