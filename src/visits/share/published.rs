//! `published/CODE.json`: where a visit's page has been put as static files.
//!
//! It is written before the page, and kept apart from the visit. So any process can remove that page,
//! also after a crash, a change of the settings or damage to the visit.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::mesh::json;
use crate::visits::disk;

const FOLDER: &str = "published";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    /// The operator's public folder.
    folder: PathBuf,
    /// The name of the page's folder in it.
    token: String,
}

/// Records a page, and makes and returns its folder.
pub fn add(data: &Path, code: &str, folder: &Path, token: &str) -> io::Result<PathBuf> {
    let record = data.join(FOLDER).join(format!("{code}.json"));
    let page = folder.join(token);
    if !record.exists() {
        // The operator's folder is never made: it may be where a disk is still to be mounted.
        fs_err::metadata(folder)?;
        disk::make_private(&data.join(FOLDER))?;
        let (folder, token) = (folder.into(), token.into());
        disk::replace_json(&record, &Record { version: FORMAT_VERSION, folder, token })?;
    }
    if !page.exists() {
        fs_err::create_dir(&page)?;
    }
    Ok(page)
}

/// Removes the page of each visit whose code is chosen. It goes on past one that fails.
pub fn remove(data: &Path, is_chosen: impl Fn(&str) -> bool) -> io::Result<()> {
    let mut outcome = Ok(());
    for path in disk::entries(&data.join(FOLDER))? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.strip_suffix(".json").is_some_and(&is_chosen) {
            outcome = outcome.and(remove_page(&path).map_err(|error| {
                let record = path.display();
                io::Error::other(format!("the published page that {record} names stays: {error}"))
            }));
        }
    }
    outcome
}

fn remove_page(path: &Path) -> io::Result<()> {
    let record: Record = match json::read(path, FORMAT_VERSION) {
        // Another process has just removed it.
        Err(_) if !path.exists() => return Ok(()),
        read => read.map_err(io::Error::other)?,
    };
    if record.token.is_empty() || !record.token.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(io::Error::other("its token is damaged"));
    }
    disk::allow_missing(fs_err::remove_dir_all(record.folder.join(&record.token)))?;
    // This fails if the operator's folder is away, and the record then stays until it is back.
    disk::sync(&record.folder)?;
    disk::allow_missing(fs_err::remove_file(path))
}
