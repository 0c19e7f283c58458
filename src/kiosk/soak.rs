//! Visits back to back, through the real booth with no window, and with things going wrong.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Serialize;

use super::flow::{Action, COUNTDOWN_S, Step};
use super::stand_in::{Film, Scene, StandIn};
use super::{Kiosk, Setup};
use crate::capture::{CaptureError, Feed};
use crate::demo::Visitor;
use crate::export::{self, ExportError};
use crate::gpu::{Gpu, GpuError};
use crate::pack::Pack;
use crate::visits::{Settings, VisitError, Visits};

const SCREEN: egui::Vec2 = egui::vec2(640.0, 360.0);
/// Between two frames of the screen, so that the workers have the cores.
const REST: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(240);
/// Older visits are deleted, so that a small disk lasts.
const HELD_VISITS: usize = 5;
/// What a full disk still has room for: a save begins, and fails on the way.
const SPARE_BYTES: u64 = 1 << 20;

/// What becomes of a visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Kept,
    Deleted,
    LeavesScanning,
    LeavesShowing,
    /// The visitor tries again, and keeps that.
    Refused,
    CameraLost,
    /// Room is made, and the visit is then kept.
    DiskFull,
}

impl Fate {
    /// Each fault is followed by some visit that must work.
    pub const ROUND: [Self; 8] = [
        Self::Kept,
        Self::LeavesScanning,
        Self::Refused,
        Self::CameraLost,
        Self::DiskFull,
        Self::LeavesShowing,
        Self::Deleted,
        Self::Kept,
    ];
}

#[derive(Debug, thiserror::Error)]
pub enum SoakError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Visit(#[from] VisitError),
    #[error("a visit that was kept does not open")]
    Damaged(#[from] ExportError),
    #[error("the booth is stuck at {0}")]
    Stuck(String),
    #[error("the visits on the disk are {found:?}, and should be {kept:?}")]
    Lost { found: Vec<String>, kept: Vec<String> },
}

pub struct Soak {
    kiosk: Kiosk,
    context: egui::Context,
    gpu: Gpu,
    stand_in: StandIn,
    /// The booth's clock, which moves only when a time-out is waited for.
    now_s: f64,
    visits: Visits,
    /// The codes that visitors were given, the oldest first.
    kept: Vec<String>,
    may_fill: bool,
}

impl Soak {
    /// Unless it `may_fill` the disk of `data`, a save is made to fail by taking its folder away.
    pub fn open(
        gpu: &Gpu,
        pack: Pack,
        visitor: Visitor,
        data: &Path,
        may_fill: bool,
    ) -> Result<Self, SoakError> {
        let (context, stand_in) = (egui::Context::default(), StandIn::default());
        let feed = Feed::Live(stand_in.camera(Film::of(visitor)?));
        let setup =
            Setup { feed, caption: None, pack, data: data.into(), settings: Settings::default() };
        Ok(Self {
            visits: Visits::open(data)?,
            kiosk: Kiosk::new(&context, gpu, wgpu::TextureFormat::Rgba8Unorm, setup),
            context,
            gpu: gpu.clone(),
            stand_in,
            now_s: 0.0,
            kept: Vec::new(),
            may_fill,
        })
    }

    /// From the attract screen back to it. Fails if the disk is not then as visitors were told.
    pub fn visit(&mut self, fate: Fate) -> Result<(), SoakError> {
        self.stand_in.play(Scene::Still);
        [Action::Begin, Action::Agree].into_iter().try_for_each(|action| self.press(action))?;
        self.start()?;
        match fate {
            Fate::Kept => self.turn().and_then(|()| self.keep())?,
            Fate::Deleted => self.turn().and_then(|()| self.press(Action::Delete))?,
            Fate::LeavesScanning => {}
            Fate::LeavesShowing => self.turn()?,
            Fate::Refused => {
                self.until(Scene::Empty, |step| matches!(step, Step::Refused(_)))?;
                self.stand_in.play(Scene::Still);
                self.press(Action::Retake)?;
                self.start()?;
                self.turn()?;
                self.keep()?;
            }
            Fate::CameraLost => {
                self.until(Scene::Unplugged, |step| matches!(step, Step::NoCamera(_)))?
            }
            Fate::DiskFull => {
                self.turn()?;
                self.fail_to_keep()?;
                self.keep()?;
            }
        }
        self.stand_in.play(Scene::Empty);
        self.run(2.0, |kiosk| kiosk.flow.step == Step::Attract)?;
        (0..3).try_for_each(|_| self.frame())?;
        self.check_disk()
    }

    fn start(&mut self) -> Result<(), SoakError> {
        self.press(Action::Start)?;
        self.now_s += COUNTDOWN_S;
        // Long enough for the scan to take the face as its visitor's.
        (0..6).try_for_each(|_| self.frame())
    }

    fn turn(&mut self) -> Result<(), SoakError> {
        self.until(Scene::Turning(0), |step| *step == Step::Showing(None))?;
        self.kiosk.panel.next_look();
        self.kiosk.ask_for_look();
        self.run(0.0, |kiosk| kiosk.showcase.look() == Some(&kiosk.panel.look))
    }

    fn keep(&mut self) -> Result<(), SoakError> {
        self.press(Action::Keep)?;
        self.until(Scene::Still, |step| matches!(step, Step::Kept(_)))?;
        if let Step::Kept(visit) = &self.kiosk.flow.step {
            self.kept.push(visit.code.clone());
        }
        self.press(Action::Done)
    }

    fn fail_to_keep(&mut self) -> Result<(), SoakError> {
        let data = self.kiosk.data.clone();
        let [visits, aside]: [PathBuf; 2] = ["visits", "aside"].map(|name| data.join(name));
        let ballast = self.may_fill.then(|| fill(&data)).transpose()?;
        if ballast.is_none() {
            fs_err::rename(&visits, &aside)?;
        }
        self.press(Action::Keep)?;
        self.until(Scene::Still, |step| matches!(step, Step::Showing(Some(_))))?;
        if ballast.is_none() {
            fs_err::rename(&aside, &visits)?;
        }
        Ok(())
    }

    fn check_disk(&mut self) -> Result<(), SoakError> {
        let listed = self.visits.list(Timestamp::now())?;
        let found = Vec::from_iter(listed.into_iter().rev().map(|visit| visit.code));
        if found != self.kept {
            return Err(SoakError::Lost { found, kept: self.kept.clone() });
        }
        if let Some(newest) = found.last() {
            export::load(&self.visits.folder_of(newest))?;
        }
        let old = self.kept.len().saturating_sub(HELD_VISITS);
        Ok(self.kept.drain(..old).try_for_each(|code| self.visits.delete(&code))?)
    }

    fn press(&mut self, action: Action) -> Result<(), SoakError> {
        self.run(0.0, |kiosk| kiosk.flow.allows(action))?;
        let before = self.kiosk.flow.step.clone();
        self.kiosk.flow.press(action);
        self.kiosk.follow(&before);
        Ok(())
    }

    fn until(&mut self, scene: Scene, is_there: fn(&Step) -> bool) -> Result<(), SoakError> {
        self.stand_in.play(scene);
        self.run(0.0, |kiosk| is_there(&kiosk.flow.step))
    }

    /// Each frame moves the booth's clock by `frame_s`.
    fn run(&mut self, frame_s: f64, is_done: impl Fn(&Kiosk) -> bool) -> Result<(), SoakError> {
        let began = Instant::now();
        while !is_done(&self.kiosk) {
            if began.elapsed() > PATIENCE {
                return Err(SoakError::Stuck(format!("{:?}", self.kiosk.flow.step)));
            }
            self.now_s += frame_s;
            self.frame()?;
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<(), SoakError> {
        std::thread::sleep(REST);
        let screen_rect =
            Some(egui::Rect::from_min_size(egui::Pos2::ZERO, SCREEN / self.context.zoom_factor()));
        let input = egui::RawInput { time: Some(self.now_s), screen_rect, ..Default::default() };
        self.context.run_ui(input, |ui| self.kiosk.show(ui)).drop_without_applying_deltas();
        // Nothing paints this screen, and pictures are only uploaded with some commands.
        self.gpu.submit("uploads", |_| {});
        Ok(self.gpu.finish()?)
    }
}

/// A file with no name that takes up the rest of a disk until it is dropped.
fn fill(folder: &Path) -> io::Result<std::fs::File> {
    let mut ballast = tempfile::tempfile_in(folder)?;
    let full =
        std::iter::repeat(vec![0; 1 << 16]).find_map(|zeros| ballast.write_all(&zeros).err());
    match full {
        Some(error) if error.kind() != io::ErrorKind::StorageFull => return Err(error),
        _ => ballast.set_len(ballast.metadata()?.len().saturating_sub(SPARE_BYTES))?,
    }
    Ok(ballast)
}
