//! Writing so that a crash, a full disk or a pulled stick leaves either all or nothing.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Room for about fifty visits.
pub const LOW_BYTES: u64 = 500 << 20;
const DRAFT_PREFIX: &str = ".facebooth-draft-";

/// A hidden folder that is filled and then renamed, or else removed.
pub struct Draft {
    folder: TempDir,
    /// Tells [`sweep`] that its writer is alive.
    _lock: File,
}

impl Draft {
    pub fn new(parent: &Path) -> io::Result<Self> {
        // Keeps a sweep from coming between the folder and its lock.
        let guard = File::open(parent)?;
        guard.lock()?;
        let folder = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Gives it the first of `names` that nothing has yet, once all of it is on the disk.
    pub fn publish(self, mut names: impl Iterator<Item = String>) -> io::Result<PathBuf> {
        sync_all(self.path())?;
        let free = names.find_map(|name| {
            Some(self.path().with_file_name(name)).filter(|path| path.symlink_metadata().is_err())
        });
        let path = free.ok_or(io::ErrorKind::AlreadyExists)?;
        fs_err::rename(self.path(), &path)?;
        sync_parent(&path)?;
        Ok(path)
    }
}

/// Removes the drafts that a crash has left.
pub fn sweep(parent: &Path) -> io::Result<()> {
    let guard = File::open(parent)?;
    guard.lock()?;
    for entry in fs_err::read_dir(parent)? {
        let entry = entry?;
        let is_draft = entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes());
        if is_draft && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok()) {
            fs_err::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

/// Hides a folder at once, and then removes it. That needs no free space.
pub fn remove(folder: &Path) -> io::Result<()> {
    let name = folder.file_name().unwrap_or_default().display();
    fs_err::rename(folder, folder.with_file_name(format!("{DRAFT_PREFIX}{name}")))?;
    sweep(folder.parent().unwrap_or(folder))?;
    sync_parent(folder)
}

pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_parent(path)
}

/// Makes a folder that only its owner can enter.
pub fn make_private(folder: &Path) -> io::Result<()> {
    fs_err::create_dir_all(folder)?;
    fs_err::set_permissions(folder, Permissions::from_mode(0o700))
}

/// Of the disk that a folder is on, or would be made on.
pub fn free_bytes(folder: &Path) -> io::Result<u64> {
    let disk = rustix::fs::statvfs(
        folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new(".")),
    )?;
    Ok(disk.f_bavail * disk.f_frsize)
}

/// The disks that are mounted where desktops put USB sticks.
pub fn sticks() -> Vec<PathBuf> {
    let inside =
        |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let device = |path: &Path| path.metadata().ok().map(|found| found.dev());
    let near = ["/media", "/run/media", "/mnt"].into_iter().flat_map(|top| inside(top.as_ref()));
    let is_mounted = |path: &PathBuf| device(path) != path.parent().and_then(device);
    near.flat_map(|path| {
        if is_mounted(&path) { vec![path] } else { inside(&path).filter(is_mounted).collect() }
    })
    .collect()
}

fn sync_all(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs_err::read_dir(path)?.try_for_each(|entry| sync_all(&entry?.path()))?;
    }
    fs_err::File::open(path)?.sync_all()
}

fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |parent| fs_err::File::open(parent)?.sync_all())
}
