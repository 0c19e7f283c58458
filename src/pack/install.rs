//! Installs the pack atomically: builds it in a scratch folder, then renames it into place.
//!
//! An interrupted install therefore leaves the old pack whole, but has to start again.

use std::io::{self, Write};
use std::path::Path;

use fs_err::File;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::archive::Files;
use super::packages::Package;
use super::{PackError, STAMP_ENTRY, archive, bake, packages};

/// Keeps other installers out of `folder` until the file is dropped or its process dies.
pub fn lock(folder: &Path) -> io::Result<File> {
    fs_err::create_dir_all(folder)?;
    let file = File::create(folder.join("facebooth.lock"))?;
    file.file().lock()?;
    Ok(file)
}

/// Replaces the pack at `path`. The caller holds the [`lock`].
pub fn run(path: &Path, archives: Option<&Path>) -> Result<(), PackError> {
    let scratch = path.with_extension("installing");
    if scratch.exists() {
        // An interrupted install left it.
        fs_err::remove_dir_all(&scratch)?;
    }
    fs_err::create_dir(&scratch)?;
    let draft = scratch.join("draft");
    let built = build(&draft, &scratch, archives).and_then(|()| Ok(fs_err::rename(&draft, path)?));
    fs_err::remove_dir_all(&scratch)?;
    built
}

fn build(draft: &Path, downloads: &Path, archives: Option<&Path>) -> Result<(), PackError> {
    let mut zip = ZipWriter::new(File::create(draft)?);
    let mut add = |entry: &str, bytes: &[u8]| -> io::Result<()> {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(entry, stored)?;
        zip.write_all(bytes)
    };
    for package in packages::pinned() {
        let files = match fetch(&package, downloads, archives) {
            Err(error) if package.optional => {
                tracing::warn!("the asset pack is made without {}: {error}", package.name);
                continue;
            }
            files => files?,
        };
        for group in &package.file_groups {
            for (entry, bytes) in bake::run(group, &files)? {
                add(&entry, &bytes)?;
            }
        }
    }
    add(STAMP_ENTRY, packages::stamp().as_bytes())?;
    Ok(zip.finish().map_err(io::Error::from)?.sync_all()?)
}

fn fetch(package: &Package, downloads: &Path, archives: Option<&Path>) -> Result<Files, PackError> {
    if archives.is_none() {
        tracing::info!("downloading {} for the asset pack", package.name);
        archive::download(package, downloads)?;
    }
    archive::extract(package, archives.unwrap_or(downloads))
}
