//! The operator's own folders and sticks: where exports go, and where events are looked for.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::disk::{Draft, entries, numbered, sync, sync_parent};
use crate::catalogue::EVENT_FILE;

/// Events are looked for this many folders down, and in no more than so many folders of one place.
const SEARCH_DEPTH: usize = 2;
const MAX_SEARCHED: usize = 2000;

/// Where exports go if there is no stick. It is made when it is first used.
pub fn home_export_place() -> PathBuf {
    dirs::home_dir().unwrap_or_default().join("Facebooth exports")
}

/// The home folder's place, and then the disks that are mounted where desktops put USB sticks.
pub fn export_places() -> Vec<PathBuf> {
    let inside = |folder: &Path| entries(folder).unwrap_or_default();
    let device = |path: &Path| path.metadata().ok().map(|found| found.dev());
    let is_mounted =
        |path: &PathBuf| path.is_dir() && device(path) != path.parent().and_then(device);
    let mut places = vec![home_export_place()];
    for path in ["/media", "/run/media", "/mnt"].into_iter().flat_map(|top| inside(top.as_ref())) {
        if is_mounted(&path) {
            places.push(path);
        } else {
            places.extend(inside(&path).into_iter().filter(is_mounted));
        }
    }
    places
}

/// Those that are not hidden, in order of name.
pub fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let mut folders = entries(parent).unwrap_or_default();
    folders.retain(|path| {
        path.is_dir() && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    });
    folders.sort();
    folders
}

/// The folders of events on the sticks among the [`export_places`], and in the home folder.
pub fn find_events(places: &[PathBuf]) -> Vec<PathBuf> {
    // One that Notepad has given another ending is listed too, so that loading it says what is wrong.
    let is_top_file = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.strip_suffix(".txt").unwrap_or(&name) == EVENT_FILE
    };
    let mut events = Vec::new();
    for place in places.iter().rev() {
        let top =
            if *place == home_export_place() { place.parent().unwrap_or(place) } else { place };
        let mut level = vec![top.to_owned()];
        for _ in 0..=SEARCH_DEPTH {
            let has_event =
                |folder: &&PathBuf| entries(folder).unwrap_or_default().iter().any(is_top_file);
            events.extend(level.iter().filter(has_event).cloned());
            level = level.iter().flat_map(|folder| folders_in(folder)).take(MAX_SEARCHED).collect();
        }
    }
    events
}

/// Writes a file into an operator's folder, under a name that nothing has yet, and returns its path.
pub fn save_new(folder: &Path, stem: &str, ending: &str, contents: &[u8]) -> io::Result<PathBuf> {
    if folder == home_export_place() {
        fs_err::create_dir_all(folder)?;
    }
    let draft = Draft::visible(folder)?;
    let written = draft.path().join(ending);
    fs_err::write(&written, contents)?;
    sync(&written)?;
    let mut paths = numbered(stem).map(|name| folder.join(format!("{name}.{ending}")));
    let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
    fs_err::rename(written, &path)?;
    sync_parent(&path)?;
    Ok(path)
}
