//! Writing and removing so that a crash, a full disk or a pulled stick leaves either all or nothing.
//!
//! A folder that is being written or read is locked with `flock`, which ends with its process. So an
//! unlocked draft is one that a crash has left.

use std::fs::{File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use tempfile::TempDir;

use crate::mesh::json::JsonError;

/// Room for about fifty visits, or for eight with all their take-home files.
pub const LOW_BYTES: u64 = 500 << 20;
/// In the data folder. The first release used it on sticks too.
const HIDDEN_PREFIX: &str = ".facebooth-draft-";
/// On a stick, where nobody would find a hidden folder of face files.
const VISIBLE_PREFIX: &str = "unfinished-facebooth-export-";
/// A job lets go of a deleted visit within a step of its work. One that takes this long has stopped.
const UNLOCK_TIMEOUT: Duration = Duration::from_secs(120);
const UNLOCK_POLL: Duration = Duration::from_millis(20);

/// A name, and then the same with "-2", "-3" and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    std::iter::once(name.into()).chain((2_u32..).map(move |copy| format!("{name}-{copy}")))
}

#[cfg(test)]
thread_local! {
    /// How many entries this thread has listed, as a measure of work that no clock disturbs.
    pub static ENTRIES_LISTED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// A folder that is filled and then published, or else removed when it is dropped.
pub struct Draft {
    folder: TempDir,
    /// Tells [`sweep`] that its writer is alive.
    _lock: File,
}

impl Draft {
    pub(super) fn hidden(parent: &Path) -> io::Result<Self> {
        Self::new(parent, HIDDEN_PREFIX)
    }

    pub(super) fn visible(parent: &Path) -> io::Result<Self> {
        Self::new(parent, VISIBLE_PREFIX)
    }

    fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        // Keeps a sweep from coming between the folder and its lock.
        let _no_sweep = lock_folder(parent)?;
        let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?;
        Ok(Self { _lock: lock_folder(folder.path())?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Gives it the first of `names` that nothing has yet, once all of it is on the disk.
    pub(super) fn publish(self, names: impl IntoIterator<Item = String>) -> io::Result<PathBuf> {
        sync_tree(self.path())?;
        let mut paths = names.into_iter().map(|name| self.path().with_file_name(name));
        let free = paths.find(|path| path.symlink_metadata().is_err());
        let path = free.ok_or(io::ErrorKind::AlreadyExists)?;
        fs_err::rename(self.path(), &path)?;
        sync_parent(&path)?;
        Ok(path)
    }
}

/// Waits until no other thread or process has the folder locked. Dropping the file unlocks it.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let file = fs_err::File::open(folder)?.into_file();
    file.lock()?;
    Ok(file)
}

/// What is in a folder. A missing folder is empty.
pub fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths = match fs_err::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        listing => listing?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
    };
    #[cfg(test)]
    ENTRIES_LISTED.set(ENTRIES_LISTED.get() + paths.len());
    Ok(paths)
}

/// Removes the drafts and unfinished exports that a crash has left in a folder.
pub fn sweep(parent: &Path) -> io::Result<()> {
    let _no_new_draft = lock_folder(parent)?;
    let mut outcome = Ok(());
    for path in entries(parent)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(HIDDEN_PREFIX) || name.starts_with(VISIBLE_PREFIX) {
            outcome = outcome.and(remove_if_unlocked(&path).map(drop));
        }
    }
    outcome
}

/// Turns a folder into a draft, which needs no free space, and returns its new path. It may be
/// missing, or hidden already.
pub fn hide(folder: &Path) -> io::Result<PathBuf> {
    let name = folder.file_name().unwrap_or_default().display();
    let hidden = folder.with_file_name(format!("{HIDDEN_PREFIX}{name}"));
    allow_missing(fs_err::rename(folder, &hidden))?;
    Ok(hidden)
}

/// If it times out, a later [`sweep`] removes the folder.
pub fn remove_when_unlocked(folder: &Path) -> io::Result<()> {
    let began = Instant::now();
    while !remove_if_unlocked(folder)? {
        if began.elapsed() > UNLOCK_TIMEOUT {
            let reason = format!("an export still holds {}; stop it", folder.display());
            return Err(io::Error::new(io::ErrorKind::TimedOut, reason));
        }
        std::thread::sleep(UNLOCK_POLL);
    }
    Ok(())
}

/// Returns whether it is gone.
fn remove_if_unlocked(folder: &Path) -> io::Result<bool> {
    let lock = match fs_err::File::open(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
        opened => opened?.into_file(),
    };
    match lock.try_lock() {
        Ok(()) => allow_missing(fs_err::remove_dir_all(folder)).map(|()| true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

pub fn allow_missing(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// Replaces a file in one step.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_parent(path)
}

pub fn replace_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    replace(path, &(serde_json::to_string_pretty(value)? + "\n"))
}

/// Whether the file itself is lost. A later release's file is not, and nor is one that the disk
/// refuses to read just now.
pub fn is_damage(error: &JsonError) -> bool {
    use io::ErrorKind::{InvalidData, IsADirectory, NotFound};
    match error {
        JsonError::Io(error) => matches!(error.kind(), NotFound | InvalidData | IsADirectory),
        JsonError::Version { found, known, .. } => found < known,
        JsonError::TooLarge(_) | JsonError::Syntax(..) => true,
    }
}

/// Makes a folder that no other account can enter. One that is read-only stays so.
pub fn make_private(folder: &Path) -> io::Result<()> {
    fs_err::create_dir_all(folder)?;
    match fs_err::metadata(folder)?.mode() {
        mode if mode & 0o077 == 0 => Ok(()),
        mode => fs_err::set_permissions(folder, Permissions::from_mode(mode & 0o700)),
    }
}

/// Of the disk that a folder is on, or would be made on.
pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let existing = folder.ancestors().find(|folder| folder.exists());
    let disk = rustix::fs::statvfs(existing.unwrap_or(Path::new(".")))?;
    Ok(disk.f_bavail * disk.f_frsize)
}

/// Fails unless the data `folder` exists and this process may write to it.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    match rustix::fs::access(folder, rustix::fs::Access::WRITE_OK) {
        Ok(()) => Ok(()),
        Err(error) => Err(io::Error::other(format!("no visit can be kept: {error}"))),
    }
}

/// Waits until a file, or a folder's list of names, is on the disk.
pub fn sync(path: &Path) -> io::Result<()> {
    fs_err::File::open(path)?.sync_all()
}

fn sync_tree(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        entries(path)?.iter().try_for_each(|entry| sync_tree(entry))?;
    }
    sync(path)
}

pub fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), sync)
}
