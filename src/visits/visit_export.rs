//! Makes a visit's files: for the operator's folder or stick, and for the visitor's phone.
//!
//! That takes from seconds to a minute, so the work is done in steps. Between two steps it reports its
//! progress, can be paused or cancelled, and gives up if the visit is being deleted.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use zip::write::SimpleFileOptions;

use super::disk::{self, Draft};
use super::store::VisitHold;
use super::{RECORDING_FILE, Visit, VisitError, VisitStore};
use crate::avatar::{AvatarBuilder, AvatarError, Blending};
use crate::export::{self, ClipMotion, ExportError, Unit, VideoClip};
use crate::scene::{SceneRenderer, Shot};

pub const GIF_FILE: &str = "clip.gif";
const MP4_FILE: &str = "clip.mp4";
pub const ARCHIVE_FILE: &str = "files.zip";
const GIF_SIZE: UVec2 = UVec2::new(360, 480);
const MP4_SIZE: UVec2 = UVec2::new(720, 960);
/// Of the time for a visit with a clip, about this share goes to its meshes.
const MESHES_SHARE: f32 = 0.25;
const PAUSE_POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ClipKind {
    Gif,
    Mp4,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExportOptions {
    pub unit: Unit,
    pub clip: Option<ClipKind>,
}

/// The answer to a report of progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobControl {
    Continue,
    /// Wait a moment, and ask again.
    Pause,
    /// Fail with [`ExportError::Cancelled`], and leave nothing behind.
    Cancel,
}

/// Makes the files of one visit at a time. Each method's `control` is given the progress, from 0 to 1.
pub struct VisitExporter {
    pub store: VisitStore,
    pub builder: AvatarBuilder,
    pub renderer: SceneRenderer,
}

/// One visit that is being worked on.
struct Task<'a> {
    hold: VisitHold,
    control: &'a dyn Fn(f32) -> JobControl,
}

impl Task<'_> {
    fn checkpoint(&self, done: f32) -> Result<(), VisitError> {
        loop {
            self.hold.check()?;
            match (self.control)(done) {
                JobControl::Continue => return Ok(()),
                JobControl::Pause => std::thread::sleep(PAUSE_POLL),
                JobControl::Cancel => return Err(ExportError::Cancelled.into()),
            }
        }
    }

    /// A step that fails because its visit has been deleted is reported as that.
    fn explain<T>(&self, outcome: Result<T, VisitError>) -> Result<T, VisitError> {
        outcome.map_err(|error| self.hold.check().err().unwrap_or(error))
    }
}

impl VisitExporter {
    /// Makes a new folder in `parent`, which must exist, and returns it. It writes nothing in the data
    /// folder.
    pub fn export(
        &mut self,
        code: &str,
        parent: &Path,
        options: ExportOptions,
        control: &dyn Fn(f32) -> JobControl,
    ) -> Result<PathBuf, VisitError> {
        if !parent.is_dir() {
            return Err(VisitError::NoFolder(parent.into()));
        }
        disk::sweep(parent)?;
        // The draft is made after the hold, so it is removed before a deletion goes on.
        let task = Task { hold: self.store.hold(code)?, control };
        let draft = Draft::visible(parent)?;
        task.explain(self.write_avatar(&task, draft.path(), options))?;
        let recording = task.hold.folder().join(RECORDING_FILE);
        if recording.exists() {
            // Not `fs::copy`, which also copies permissions and so fails on FAT.
            let mut copy = fs_err::File::create(draft.path().join(RECORDING_FILE))?;
            io::copy(&mut fs_err::File::open(recording)?, &mut copy)?;
        }
        task.checkpoint(1.0)?;
        let names = (1..).map(|copy: u32| match copy {
            1 => format!("facebooth-{code}"),
            _ => format!("facebooth-{code}-{copy}"),
        });
        Ok(draft.publish(names)?)
    }

    /// Adds the archive and the clip that the take-home page offers to the visit's own folder.
    pub fn make_share_files(
        &mut self,
        code: &str,
        control: &dyn Fn(f32) -> JobControl,
    ) -> Result<(), VisitError> {
        let task = Task { hold: self.store.hold(code)?, control };
        let draft = self.store.draft()?;
        task.explain(self.write_share_files(&task, draft.path(), code))
    }

    /// Whether a visit has an open link, and its take-home files are still to be made.
    pub fn lacks_share_files(store: &VisitStore, visit: &Visit) -> bool {
        visit.link.is_some() && !store.folder_of(&visit.code).join(ARCHIVE_FILE).exists()
    }

    fn write_share_files(
        &mut self,
        task: &Task,
        draft: &Path,
        code: &str,
    ) -> Result<(), VisitError> {
        let files = draft.join("files");
        let options = ExportOptions { clip: Some(ClipKind::Gif), ..ExportOptions::default() };
        self.write_avatar(task, &files, options)?;
        let archive = fs_err::File::create(draft.join(ARCHIVE_FILE))?;
        let mut archive = zip::ZipWriter::new(BufWriter::new(archive));
        add_to_archive(&mut archive, &files, &format!("facebooth-{code}"))?;
        archive.finish().map_err(io::Error::from)?.flush()?;
        // The archive comes last, as the page takes it to mean that both are there.
        for (folder, file) in [(&*files, GIF_FILE), (draft, ARCHIVE_FILE)] {
            disk::sync(&folder.join(file))?;
            fs_err::rename(folder.join(file), task.hold.folder().join(file))?;
        }
        Ok(())
    }

    /// Leaves nothing of the visitor in the renderer, however it ends.
    fn write_avatar(
        &mut self,
        task: &Task,
        folder: &Path,
        options: ExportOptions,
    ) -> Result<(), VisitError> {
        let outcome = self.write_meshes_and_clip(task, folder, options);
        self.renderer.clear();
        outcome
    }

    fn write_meshes_and_clip(
        &mut self,
        task: &Task,
        folder: &Path,
        options: ExportOptions,
    ) -> Result<(), VisitError> {
        let meshes_share = if options.clip.is_some() { MESHES_SHARE } else { 1.0 };
        task.checkpoint(0.0)?;
        let (scan, mut look) = export::load(task.hold.folder())?;
        let fit = self.builder.fit(&scan).map_err(AvatarError::from)?;
        task.checkpoint(0.2 * meshes_share)?;
        let avatar = Arc::new(self.builder.build(&fit, &look, Blending::Baked)?);
        task.checkpoint(0.5 * meshes_share)?;
        export::save(folder, &scan, &avatar, &mut self.renderer, options.unit)?;
        let Some(kind) = options.clip else { return Ok(()) };

        drop(avatar);
        self.renderer.clear();
        task.checkpoint(meshes_share)?;
        // Of a playlist, a clip holds the first show.
        look.playlist.truncate(1);
        let avatar = &Arc::new(self.builder.build(&fit, &look, Blending::Baked)?);
        let clip = |size| VideoClip {
            avatar,
            shot: Shot::SHOW,
            size,
            motion: ClipMotion::Show { from_s: 0.0 },
        };
        let progress =
            &|done: f32| match task.checkpoint(meshes_share + (1.0 - meshes_share) * done) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
        let renderer = &mut self.renderer;
        Ok(match kind {
            ClipKind::Gif => clip(GIF_SIZE).save_gif(&folder.join(GIF_FILE), renderer, progress),
            ClipKind::Mp4 => clip(MP4_SIZE).save_mp4(&folder.join(MP4_FILE), renderer, progress),
        }?)
    }
}

fn add_to_archive(
    archive: &mut zip::ZipWriter<impl Write + io::Seek>,
    path: &Path,
    name: &str,
) -> io::Result<()> {
    if path.is_dir() {
        return disk::entries(path)?.iter().try_for_each(|entry| {
            let inner = entry.file_name().unwrap_or_default().display();
            add_to_archive(archive, entry, &format!("{name}/{inner}"))
        });
    }
    archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
    io::copy(&mut fs_err::File::open(path)?, archive).map(drop)
}
