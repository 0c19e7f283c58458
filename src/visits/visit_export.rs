//! Exports a visit to the operator's folder or stick.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::{self, Draft};
use super::task::Task;
use super::{
    ClipKind, EventStore, JobControl, RECORDING_FILE, ShareFile, Visit, VisitError, VisitStore,
};
use crate::avatar::AvatarBuilder;
use crate::export::{self, BustHeight, ClipTier, Unit};
use crate::scene::SceneRenderer;

/// Of the time for a visit with a clip, about this share goes to its other files.
const SHARE_BEFORE_CLIP: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExportOptions {
    pub unit: Unit,
    pub clip: Option<ClipKind>,
    pub vrm: bool,
    pub bust: Option<BustHeight>,
    pub card: bool,
    /// Where the booth serves its pages, for the card's QR code.
    pub booth_address: Option<SocketAddr>,
}

/// Makes the files of one visit at a time.
pub struct VisitExporter {
    pub store: VisitStore,
    pub events: Arc<EventStore>,
    pub builder: AvatarBuilder,
    pub renderer: SceneRenderer,
}

impl VisitExporter {
    /// Makes a new folder in `parent`, which must exist, and returns it. The data folder may be
    /// read-only. `control` is given the progress, from 0 to 1.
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
        self.builder.use_catalogue(&self.events.catalogue(self.store.event_of(code).as_deref()))?;
        let folder =
            Task::run(&self.store, code, &self.builder, &mut self.renderer, control, |task| {
                let draft = Draft::visible(parent)?;
                write_files(task, draft.path(), options)?;
                task.checkpoint(1.0)?;
                Ok(draft.publish(disk::numbered(&format!("facebooth-{code}")))?)
            })?;
        if let Err(error) = self.store.note_export(code, jiff::Timestamp::now()) {
            tracing::debug!("the visit {code} is not marked as exported: {error}");
        }
        Ok(folder)
    }
}

fn write_files(task: &mut Task, folder: &Path, options: ExportOptions) -> Result<(), VisitError> {
    let path = |file: ShareFile| folder.join(file.name());
    let before_clip = if options.clip.is_some() { SHARE_BEFORE_CLIP } else { 1.0 };
    task.save_folder(folder, options.unit)?;
    task.checkpoint(0.4 * before_clip)?;
    if options.vrm {
        export::save_vrm(&path(ShareFile::Vrm), &task.avatar_in_first_show()?)?;
    }
    if options.card {
        let visit = Visit::read(task.folder()).ok();
        let link = visit.as_ref().and_then(|visit| visit.link.clone());
        let open = link.as_ref().filter(|link| link.expires > jiff::Timestamp::now());
        let url = open.and_then(|link| link.url(options.booth_address));
        let language = visit.as_ref().and_then(Visit::language);
        task.save_card(&path(ShareFile::Card), language, open.zip(url.as_deref()))?;
    }
    if let Some(height) = options.bust {
        task.checkpoint(0.6 * before_clip)?;
        let bust = task.bust(height)?;
        bust.save_stl(&path(ShareFile::Bust))?;
        bust.save_3mf(&path(ShareFile::ColouredBust))?;
    }
    if let Some(kind) = options.clip {
        let file = if kind == ClipKind::Gif { ShareFile::Gif } else { ShareFile::Clip };
        task.save_clip(&path(file), kind, ClipTier::Best, before_clip)?;
    }
    let recording = task.folder().join(RECORDING_FILE);
    if recording.exists() {
        // Not `fs::copy`, which also copies permissions and so fails on FAT.
        let mut copy = fs_err::File::create(folder.join(RECORDING_FILE))?;
        io::copy(&mut fs_err::File::open(recording)?, &mut copy)?;
    }
    Ok(())
}
