//! The steps by which files are made from a kept visit.
//!
//! They take from seconds to minutes. Between two steps a task reports its progress, can be paused or
//! cancelled, and gives up if the visit is being deleted.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use jiff::tz::TimeZone;

use super::record::Link;
use super::store::VisitHold;
use super::{VisitError, VisitStore};
use crate::avatar::{Avatar, AvatarBuilder, AvatarError, Blending, Look};
use crate::export::{
    self, Bust, BustHeight, Card, ClipMotion, ClipTier, ExportError, MeshOrder, Unit, VideoClip,
};
use crate::scan::FaceScan;
use crate::scene::{SceneRenderer, Shot};

const MP4_SIZE: UVec2 = UVec2::new(720, 960);
const PAUSE_POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ClipKind {
    Gif,
    Mp4,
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

/// One visit that is being worked on.
pub struct Task<'a> {
    pub builder: &'a AvatarBuilder,
    renderer: &'a mut SceneRenderer,
    code: &'a str,
    progress: Progress<'a>,
}

struct Progress<'a> {
    hold: VisitHold,
    control: &'a dyn Fn(f32) -> JobControl,
    /// From 0 to 1.
    done: f32,
}

impl Progress<'_> {
    /// A pause leaves the memory of the `renderer` to a visitor's scan or portrait.
    fn report(&self, done: f32, renderer: &mut SceneRenderer) -> Result<(), VisitError> {
        let mut is_released = false;
        loop {
            self.hold.check()?;
            match (self.control)(done) {
                JobControl::Continue => return Ok(()),
                JobControl::Pause if is_released => std::thread::sleep(PAUSE_POLL),
                JobControl::Pause => {
                    renderer.release();
                    is_released = true;
                }
                JobControl::Cancel => return Err(ExportError::Cancelled.into()),
            }
        }
    }
}

impl Task<'_> {
    /// Holds the visit while `work` runs, which must remove what it has not finished before it returns.
    /// `control` is given the progress. Nothing of the visitor is left in the renderer, however it ends.
    pub fn run<T>(
        store: &VisitStore,
        code: &str,
        builder: &AvatarBuilder,
        renderer: &mut SceneRenderer,
        control: &dyn Fn(f32) -> JobControl,
        work: impl FnOnce(&mut Task) -> Result<T, VisitError>,
    ) -> Result<T, VisitError> {
        let progress = Progress { hold: store.hold(code)?, control, done: 0.0 };
        let mut task = Task { builder, renderer, code, progress };
        let outcome = task.checkpoint(0.0).and_then(|()| work(&mut task));
        task.renderer.release();
        // A step that fails because its visit has been deleted is reported as that.
        outcome.map_err(|error| task.progress.hold.check().err().unwrap_or(error))
    }

    /// The visit's own.
    pub fn folder(&self) -> &Path {
        self.progress.hold.folder()
    }

    pub fn checkpoint(&mut self, done: f32) -> Result<(), VisitError> {
        self.progress.done = done;
        self.progress.report(done, self.renderer)
    }

    /// Of a playlist, a clip or a phone's model holds only the first show.
    pub fn avatar_in_first_show(&mut self) -> Result<Arc<Avatar>, VisitError> {
        let (scan, mut look) = export::load(self.folder())?;
        look.playlist.truncate(1);
        self.build(&scan, &look)
    }

    /// Writes an avatar's whole folder.
    pub fn save_folder(&mut self, folder: &Path, unit: Unit) -> Result<(), VisitError> {
        let (scan, look) = export::load(self.folder())?;
        let avatar = self.build(&scan, &look)?;
        Ok(export::save(folder, &scan, &avatar, self.renderer, unit, MeshOrder::AfterPortrait)?)
    }

    pub fn bust(&mut self, height: BustHeight) -> Result<Bust, VisitError> {
        Ok(Bust::of(&self.avatar_in_first_show()?, height))
    }

    /// In the `language` with this code. With a link and its URL, the card has a QR code, and says when
    /// that expires.
    pub fn save_card(
        &mut self,
        path: &Path,
        language: Option<&str>,
        link: Option<(&Link, &str)>,
    ) -> Result<(), VisitError> {
        let language = self.builder.catalogue.language(language);
        let mut lines = vec![language.format("visit.kept", self.code)];
        if let Some((link, _)) = link {
            let until = link.expires.to_zoned_datetime(TimeZone::system());
            lines.push(language.text("card.scan").into());
            lines.push(language.format("card.until", until.strftime("%Y-%m-%d %H:%M")));
        }
        let card = Card { language, lines: &lines, url: link.map(|(_, url)| url) };
        Ok(card.save(path, &self.avatar_in_first_show()?, self.builder, self.renderer)?)
    }

    /// It takes the progress from `done` to the end.
    pub fn save_clip(
        &mut self,
        path: &Path,
        kind: ClipKind,
        tier: ClipTier,
        done: f32,
    ) -> Result<(), VisitError> {
        self.renderer.clear();
        self.checkpoint(done)?;
        let avatar = &self.avatar_in_first_show()?;
        let motion = ClipMotion::Show { from_s: 0.0 };
        let clip = |size| VideoClip { avatar, shot: Shot::SHOW, size, motion, tier };
        let progress = &|drawn: f32, renderer: &mut SceneRenderer| match self
            .progress
            .report(done + (1.0 - done) * drawn, renderer)
        {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        Ok(match kind {
            ClipKind::Gif => clip(export::SMALL_GIF_SIZE).save_gif(path, self.renderer, progress),
            ClipKind::Mp4 => clip(MP4_SIZE).save_mp4(path, self.renderer, progress),
        }?)
    }

    fn build(&mut self, scan: &FaceScan, look: &Look) -> Result<Arc<Avatar>, VisitError> {
        let fit = self.builder.fit(scan).map_err(AvatarError::from)?;
        self.checkpoint(self.progress.done)?;
        let avatar = self.builder.build(&fit, look, Blending::Baked)?;
        self.checkpoint(self.progress.done)?;
        Ok(Arc::new(avatar))
    }
}
