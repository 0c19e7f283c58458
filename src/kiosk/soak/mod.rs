//! Visits back to back, through the real booth with no window, and with things going wrong.

mod phone;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use self::phone::Phone;
use super::app::{Kiosk, KioskConfig};
use super::choices::surprise;
use super::fake_camera::{CameraScene, FakeCamera, Footage};
use super::flow::{Action, COUNTDOWN_S, KeptVisit, State};
use super::ui::UiCommand;
use super::workers::{ExportRequest, ExportStatus, OperatorRequest};
use crate::avatar::Blending;
use crate::capture::{CaptureError, Feed};
use crate::catalogue::{self, Catalogue, CatalogueError};
use crate::demo::Visitor;
use crate::export::{self, ExportError};
use crate::gpu::{Gpu, GpuError};
use crate::visits::{ExportOptions, Now, Settings, VisitError, VisitStore};

const SCREEN: egui::Vec2 = egui::vec2(640.0, 360.0);
/// Between two frames of the screen, so that the workers have the cores.
const FRAME_PAUSE: Duration = Duration::from_millis(100);
/// The booth's clock moves by this much in each frame of a reveal.
const REVEAL_FRAME_S: f64 = 0.25;
const STUCK_AFTER: Duration = Duration::from_secs(240);
/// Older visits are deleted, so that a small disk lasts.
const MAX_STORED_VISITS: usize = 5;
/// What a full disk still has room for: a save begins, and fails on the way.
const SPARE_BYTES: u64 = 1 << 20;

/// How one visit goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scenario {
    Kept,
    Deleted,
    LeavesScanning,
    /// A stranger takes their place.
    LeavesShowing,
    /// The visitor tries again, and keeps that.
    Refused,
    CameraLost,
    /// Room is made, and the visit is then kept.
    DiskFull,
    /// A phone opens the page, hangs up in a download, and deletes the visit while its clip is made.
    TakenHome,
    /// The stick is missing at the first try.
    Exported,
    /// The visit begins with an event, which is taken away before it is kept.
    EventChanged,
}

impl Scenario {
    /// Each fault is followed by some visit that must work.
    pub const CYCLE: [Self; 11] = [
        Self::Kept,
        Self::LeavesScanning,
        Self::Refused,
        Self::CameraLost,
        Self::DiskFull,
        Self::LeavesShowing,
        Self::Deleted,
        Self::Kept,
        Self::TakenHome,
        Self::Exported,
        Self::EventChanged,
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
    #[error(transparent)]
    Catalogue(#[from] CatalogueError),
    #[error("a phone did not get {0} whole")]
    Download(String),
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
    camera: FakeCamera,
    /// The booth's clock, which moves only when a time-out is waited for.
    now_s: f64,
    store: VisitStore,
    /// The codes that visitors were given, the oldest first.
    kept: Vec<String>,
    may_fill: bool,
}

impl Soak {
    /// Unless it `may_fill` the disk of `data`, a save is made to fail by taking its folder away.
    pub fn open(
        gpu: &Gpu,
        catalogue: Arc<Catalogue>,
        pack_folder: PathBuf,
        [visitor, stranger]: [Visitor; 2],
        data: &Path,
        may_fill: bool,
    ) -> Result<Self, SoakError> {
        let context = egui::Context::default();
        let camera = FakeCamera::default();
        let store = VisitStore::new(data);
        let config = KioskConfig {
            feed: Feed::Live(camera.start(Footage::of(visitor, stranger)?)),
            source_phrase: None,
            catalogue,
            pack_folder,
            store: store.clone(),
            settings: Settings::default(),
            // ALSA's device that takes any sound and plays none.
            sound_device: Some("null".into()),
        };
        Ok(Self {
            store,
            kiosk: Kiosk::new(&context, gpu, wgpu::TextureFormat::Rgba8Unorm, config)?,
            context,
            gpu: gpu.clone(),
            camera,
            now_s: 0.0,
            kept: Vec::new(),
            may_fill,
        })
    }

    /// From the attract screen back to it. Fails if the disk is not then as visitors were told.
    pub fn visit(&mut self, scenario: Scenario) -> Result<(), SoakError> {
        match scenario {
            Scenario::TakenHome => self.offer_pages(true)?,
            Scenario::EventChanged => self.use_example_event()?,
            _ => {}
        }
        self.camera.play(CameraScene::Still);
        self.press(Action::Begin)?;
        self.press(Action::Agree)?;
        self.start_scan()?;
        match scenario {
            Scenario::Kept => {
                self.scan_and_restyle()?;
                self.keep()?;
            }
            Scenario::Deleted => {
                self.scan_and_restyle()?;
                self.press(Action::Delete)?;
                self.press(Action::Confirm)?;
            }
            Scenario::LeavesScanning => {}
            Scenario::LeavesShowing => {
                self.scan_and_restyle()?;
                self.camera.play(CameraScene::Stranger);
                self.run(0.0, |kiosk| kiosk.flow.is_face_hidden())?;
            }
            Scenario::Refused => {
                self.until(CameraScene::Empty, |state| matches!(state, State::Refused(_)))?;
                self.camera.play(CameraScene::Still);
                self.press(Action::Retake)?;
                self.press(Action::Agree)?;
                self.start_scan()?;
                self.scan_and_restyle()?;
                self.keep()?;
            }
            Scenario::CameraLost => {
                self.until(CameraScene::Unplugged, |state| matches!(state, State::NoCamera(_)))?
            }
            Scenario::DiskFull => {
                self.scan_and_restyle()?;
                self.fail_to_keep()?;
                self.keep()?;
            }
            Scenario::TakenHome => {
                self.scan_and_restyle()?;
                let visit = self.keep()?;
                self.take_home(&visit)?;
                self.offer_pages(false)?;
            }
            Scenario::Exported => {
                self.scan_and_restyle()?;
                let visit = self.keep()?;
                self.export(&visit.code)?;
            }
            Scenario::EventChanged => {
                self.operate(OperatorRequest::UseEvent(None));
                self.scan_and_restyle()?;
                self.keep()?;
                self.run(0.0, |kiosk| kiosk.catalogue.event.is_none())?;
            }
        }
        self.camera.play(CameraScene::Empty);
        self.run(2.0, |kiosk| *kiosk.flow.state() == State::Attract)?;
        // What the booth holds can only be compared between visits once it has no work of its own.
        self.run(0.0, |kiosk| kiosk.is_warmed_up)?;
        (0..3).try_for_each(|_| self.frame())?;
        self.check_disk()
    }

    fn start_scan(&mut self) -> Result<(), SoakError> {
        self.press(Action::Start)?;
        self.now_s += COUNTDOWN_S;
        // Long enough for the scan to take the face as its visitor's.
        (0..6).try_for_each(|_| self.frame())
    }

    fn scan_and_restyle(&mut self) -> Result<(), SoakError> {
        self.until(CameraScene::Turning(0), |state| *state == State::Showing(None))?;
        self.run(REVEAL_FRAME_S, |kiosk| !kiosk.viewport.is_revealing())?;
        // Each outfit and stage is cached once worn, so another look each time would pass for a leak.
        let mut random = fastrand::Rng::with_seed(1);
        let look = surprise(&self.kiosk.look, &self.kiosk.catalogue, false, &mut random);
        self.kiosk.on_ui_command(UiCommand::Restyle(look, Blending::Baked));
        self.run(0.0, |kiosk| kiosk.viewport.look() == Some(&kiosk.look))
    }

    fn pose_and_keep(&mut self) -> Result<(), SoakError> {
        self.press(Action::Keep)?;
        self.camera.play(CameraScene::Winking);
        self.now_s += COUNTDOWN_S + REVEAL_FRAME_S;
        Ok(())
    }

    fn keep(&mut self) -> Result<KeptVisit, SoakError> {
        self.pose_and_keep()?;
        self.until(CameraScene::Winking, |state| matches!(state, State::Kept(_)))?;
        let State::Kept(visit) = self.kiosk.flow.state().clone() else { return Err(self.stuck()) };
        self.kept.push(visit.code.clone());
        self.press(Action::Done)?;
        Ok(visit)
    }

    /// On the loopback alone.
    fn offer_pages(&mut self, is_offered: bool) -> Result<(), SoakError> {
        let mut settings = self.kiosk.settings.clone();
        let share = &mut settings.share;
        (share.enabled, share.address, share.port) = (is_offered, Some([127, 0, 0, 1].into()), 0);
        self.operate(OperatorRequest::SaveSettings(settings));
        self.run(0.0, |kiosk| kiosk.settings.share.enabled == is_offered)
    }

    fn take_home(&mut self, visit: &KeptVisit) -> Result<(), SoakError> {
        const MODEL: &str = "character.glb";
        let phone = visit.link.as_deref().and_then(Phone::at);
        let phone = phone.ok_or(SoakError::Download("a link".into()))?;
        let folder = self.store.folder_of(&visit.code);
        self.run(0.0, |_| phone.get(MODEL).is_ok_and(|file| file.is_some()))?;
        phone.hang_up_in(MODEL)?;
        for name in ["portrait.jpg", MODEL] {
            if phone.get(name)? != Some(fs_err::read(folder.join(name))?) {
                return Err(SoakError::Download(name.into()));
            }
        }
        // The clip has begun by then.
        (0..30).try_for_each(|_| self.frame())?;
        self.kept.pop();
        Ok(phone.delete()?)
    }

    fn export(&mut self, code: &str) -> Result<(), SoakError> {
        let stick = tempfile::tempdir()?;
        for (place, works) in
            [(stick.path().join("pulled out"), false), (stick.path().into(), true)]
        {
            let (codes, options) = (vec![code.into()], ExportOptions::default());
            self.kiosk.on_ui_command(UiCommand::Export(ExportRequest { codes, place, options }));
            self.run(0.0, |kiosk| {
                matches!(&kiosk.export, Some(ExportStatus::Finished(end)) if end.is_ok() == works)
            })?;
        }
        Ok(export::load(&stick.path().join(format!("facebooth-{code}"))).map(drop)?)
    }

    fn use_example_event(&mut self) -> Result<(), SoakError> {
        let stick = tempfile::tempdir()?;
        catalogue::write_example(stick.path())?;
        self.operate(OperatorRequest::UseEvent(Some(stick.path().into())));
        self.run(0.0, |kiosk| kiosk.catalogue.event.is_some())
    }

    fn operate(&mut self, request: OperatorRequest) {
        self.kiosk.on_ui_command(UiCommand::Operator(request));
    }

    fn stuck(&self) -> SoakError {
        SoakError::Stuck(format!("{:?}", self.kiosk.flow.state()))
    }

    fn fail_to_keep(&mut self) -> Result<(), SoakError> {
        let data = self.store.data_folder().to_owned();
        let [visits, aside] = ["visits", "aside"].map(|name| data.join(name));
        let filler = self.may_fill.then(|| fill(&data)).transpose()?;
        if filler.is_none() {
            fs_err::rename(&visits, &aside)?;
        }
        self.pose_and_keep()?;
        self.until(CameraScene::Still, |state| matches!(state, State::Showing(Some(_))))?;
        if filler.is_none() {
            fs_err::rename(&aside, &visits)?;
        }
        Ok(())
    }

    fn check_disk(&mut self) -> Result<(), SoakError> {
        let listed = self.store.expire(&Now::read(), Settings::default().keep_hours.0)?.visits;
        let found = Vec::from_iter(listed.into_iter().rev().map(|visit| visit.code));
        if found != self.kept {
            return Err(SoakError::Lost { found, kept: self.kept.clone() });
        }
        if let Some(newest) = found.last() {
            export::load(&self.store.folder_of(newest))?;
        }
        let old = self.kept.len().saturating_sub(MAX_STORED_VISITS);
        Ok(self.store.delete(&Vec::from_iter(self.kept.drain(..old)))?)
    }

    fn press(&mut self, action: Action) -> Result<(), SoakError> {
        self.run(0.0, |kiosk| kiosk.flow.allows(action))?;
        self.kiosk.on_ui_command(UiCommand::Act(action));
        Ok(())
    }

    fn until(&mut self, scene: CameraScene, is_there: fn(&State) -> bool) -> Result<(), SoakError> {
        self.camera.play(scene);
        self.run(0.0, |kiosk| is_there(kiosk.flow.state()))
    }

    /// Each frame moves the booth's clock by `frame_s`.
    fn run(&mut self, frame_s: f64, is_done: impl Fn(&Kiosk) -> bool) -> Result<(), SoakError> {
        let began = Instant::now();
        while !is_done(&self.kiosk) {
            if began.elapsed() > STUCK_AFTER {
                return Err(self.stuck());
            }
            self.now_s += frame_s;
            self.frame()?;
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<(), SoakError> {
        std::thread::sleep(FRAME_PAUSE);
        let screen_rect =
            Some(egui::Rect::from_min_size(egui::Pos2::ZERO, SCREEN / self.context.zoom_factor()));
        let input = egui::RawInput { time: Some(self.now_s), screen_rect, ..Default::default() };
        self.context.run_ui(input, |ui| self.kiosk.frame(ui)).drop_without_applying_deltas();
        // Nothing paints this screen.
        Ok(self.gpu.flush()?)
    }
}

/// A file with no name that takes up the rest of a disk until it is dropped.
fn fill(folder: &Path) -> io::Result<std::fs::File> {
    let mut filler = tempfile::tempfile_in(folder)?;
    let full = std::iter::repeat(vec![0; 1 << 16]).find_map(|zeros| filler.write_all(&zeros).err());
    match full {
        Some(error) if error.kind() != io::ErrorKind::StorageFull => return Err(error),
        _ => filler.set_len(filler.metadata()?.len().saturating_sub(SPARE_BYTES))?,
    }
    Ok(filler)
}
