//! One frame of the booth: take in the workers' events, show a screen, and carry out what it asks.

mod sound;
mod white_sheet;
mod worker_events;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::flow::{CaptureMode, Flow, FlowCommand, State};
use super::mirror_timing::MirrorTiming;
use super::paint::{self, CameraView, Viewport};
use super::sound::SoundDirector;
use super::ui::operator::{LiveHealth, OperatorPanel, OperatorView};
use super::ui::visitor::{ChoicePictures, Pictures, VisitorUi, VisitorView};
use super::ui::{self, UiCommand};
use super::workers::{
    AvatarRequest, CaptureRequest, ExportStatus, OperatorRequest, StorageRequest, WorkerConfig,
    Workers,
};
use super::{choices, theme};
use crate::avatar::Look;
use crate::capture::Feed;
use crate::catalogue::Catalogue;
use crate::gpu::Gpu;
use crate::landmarks::HeadAngles;
use crate::language::Language;
use crate::pack::Pack;
use crate::visits::{Settings, VisitStore};

/// Timeouts are noticed this often, when nothing else asks for a frame.
const IDLE_FRAME: Duration = Duration::from_millis(250);

pub struct KioskConfig {
    pub feed: Feed,
    /// The phrase that says what the pictures are, unless they are a camera's.
    pub source_phrase: Option<&'static str>,
    pub catalogue: Arc<Catalogue>,
    /// The pack is installed there if it is missing, while the window is open.
    pub pack_folder: PathBuf,
    pub store: VisitStore,
    pub settings: Settings,
    /// ALSA's name for it. With None the booth is silent, whatever its settings say.
    pub sound_device: Option<String>,
}

/// The soak and the tests read the fields that are not private. No screen sees this struct.
pub struct Kiosk {
    pub(super) flow: Flow,
    pub(super) viewport: Viewport,
    pub(super) catalogue: Arc<Catalogue>,
    /// This visitor's, like `look`.
    pub(super) language: Language,
    pub(super) look: Look,
    pub(super) visitor_ui: VisitorUi,
    pub(super) workers: Workers,
    gpu: Gpu,
    camera_view: CameraView,
    timing: MirrorTiming,
    sound_director: SoundDirector,
    scanned: ScannedVisitor,
    operator_panel: Option<OperatorPanel>,
    store: VisitStore,
    pub(super) settings: Settings,
    source_phrase: Option<&'static str>,
    /// The names of the styles of motion capture, once the avatar worker has loaded them.
    styles: Vec<String>,
    choice_pictures: ChoicePictures,
    /// Where the pack will be, for as long as its fonts are not loaded.
    awaited_pack: Option<PathBuf>,
    camera_fault: Option<String>,
    /// The last scan's advice to the operator.
    scan_advice: Vec<&'static str>,
    export: Option<ExportStatus>,
    is_measuring_sheet: bool,
    /// What the workers and screens were last brought into line with.
    synced_state: State,
    capture_request: CaptureRequest,
}

/// What the screen's thread knows of the last scan.
#[derive(Default)]
struct ScannedVisitor {
    rest: HeadAngles,
    is_head_covered: bool,
}

impl Kiosk {
    /// `context` is drawn on `gpu`, in `format`.
    pub fn new(
        context: &egui::Context,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        config: KioskConfig,
    ) -> io::Result<Self> {
        let KioskConfig {
            feed,
            source_phrase,
            catalogue,
            pack_folder,
            store,
            settings,
            sound_device,
        } = config;
        ui::configure(context);
        let worker_config = WorkerConfig {
            gpu: gpu.clone(),
            feed,
            catalogue: catalogue.clone(),
            pack_folder: pack_folder.clone(),
            store: store.clone(),
            settings: settings.clone(),
            sound_device,
        };
        let woken = context.clone();
        let mut kiosk = Self {
            workers: Workers::start(worker_config, move || paint::request_frame(&woken))?,
            flow: Flow::default(),
            viewport: Viewport::new(gpu, format),
            gpu: gpu.clone(),
            camera_view: CameraView::new(gpu, format),
            timing: MirrorTiming::default(),
            sound_director: SoundDirector::default(),
            scanned: ScannedVisitor::default(),
            language: catalogue.language(settings.language.as_deref()).clone(),
            look: Look::for_booth(&catalogue),
            catalogue,
            visitor_ui: VisitorUi::default(),
            operator_panel: None,
            store,
            settings,
            source_phrase,
            styles: Vec::new(),
            choice_pictures: ChoicePictures::new(),
            awaited_pack: Some(pack_folder),
            camera_fault: None,
            scan_advice: Vec::new(),
            export: None,
            is_measuring_sheet: false,
            synced_state: State::default(),
            capture_request: CaptureRequest::default(),
        };
        kiosk.load_fonts(context);
        Ok(kiosk)
    }

    /// Does nothing until the pack is installed.
    fn load_fonts(&mut self, context: &egui::Context) {
        let Some(pack) = self.awaited_pack.as_deref().and_then(Pack::installed) else { return };
        self.awaited_pack = None;
        if let Err(error) = theme::load_fonts(context, &pack) {
            tracing::warn!("the screens lack their icons: {error}");
        }
    }

    pub fn frame(&mut self, ui: &mut egui::Ui) {
        // Nothing in here can mend that, but whoever started the booth can start it again.
        if let Some(name) = self.workers.dead() {
            panic!("the booth's {name} thread has died");
        }
        let began = Instant::now();
        self.timing.begin_frame(&self.gpu);
        self.flow.starts_by_itself = self.settings.start_by_itself;
        self.update_flow(|flow| flow.tick(ui.input(|input| input.time)));
        if ui.input(|input| input.pointer.any_down() || !input.keys_down.is_empty()) {
            self.flow.note_input();
        }
        while let Some(event) = self.workers.events.try_next() {
            self.on_worker_event(event, ui.ctx());
        }
        self.update_camera_view();

        if ui::begin_frame(ui.ctx()) {
            for command in self.show_screen(ui) {
                self.on_ui_command(command);
                paint::request_frame(ui.ctx());
            }
        }
        self.update_sound(ui.ctx(), began);
        ui.ctx().request_repaint_after(IDLE_FRAME);
    }

    fn show_screen(&mut self, ui: &mut egui::Ui) -> Vec<UiCommand> {
        if let Some(panel) = &mut self.operator_panel {
            let default_language = self.catalogue.language(None);
            let view = OperatorView {
                catalogue: &self.catalogue,
                settings: &self.settings,
                health: LiveHealth {
                    camera_fault: self.camera_fault.as_deref(),
                    scan_advice: &self.scan_advice,
                    source: self.source_phrase.map(|phrase| default_language.text(phrase)),
                    outage: self.flow.outage(),
                },
                export: self.export.as_ref(),
                sheet_view: self.is_measuring_sheet.then_some(&self.camera_view),
            };
            let commands = panel.show(ui, &view, &mut self.viewport);
            if let Some(warning) = self.flow.timeout_warning() {
                let area = ui.max_rect().shrink(theme::INSET);
                ui::show_timeout_warning(ui, warning, area, default_language);
            }
            return commands;
        }
        let view = VisitorView {
            flow: &self.flow,
            catalogue: &self.catalogue,
            settings: &self.settings,
            language: &self.language,
            look: &self.look,
            styles: &self.styles,
            choice_pictures: &self.choice_pictures,
            own_picture: self.viewport.visitor_picture(),
            is_restyling: self.viewport.look().is_some_and(|shown| *shown != self.look),
            is_revealing: self.viewport.is_revealing(),
            source_phrase: self.source_phrase,
        };
        let pictures = Pictures { viewport: &mut self.viewport, camera: &self.camera_view };
        self.visitor_ui.show(ui, &view, pictures)
    }

    pub(super) fn on_ui_command(&mut self, command: UiCommand) {
        let workers = &self.workers;
        match command {
            UiCommand::Act(action) => self.update_flow(|flow| flow.act(action)),
            UiCommand::SetLanguage(language) => self.language = language,
            UiCommand::Restyle(look, blending) => {
                self.look.clone_from(&look);
                workers.avatar.send(AvatarRequest::Restyle(self.flow.visit(), look, blending));
            }
            UiCommand::RestyleHost(look) => workers.avatar.send(AvatarRequest::RestyleHost(look)),
            UiCommand::Surprise(blending) => {
                let is_covered = self.scanned.is_head_covered;
                let look = choices::surprise(
                    &self.look,
                    &self.catalogue,
                    is_covered,
                    &mut fastrand::Rng::new(),
                );
                self.on_ui_command(UiCommand::Restyle(look, blending));
            }
            UiCommand::MoveKeyFocus(focus) => self.visitor_ui.move_key_focus(focus),
            UiCommand::Operator(request) => workers.storage.send(StorageRequest::Operator(request)),
            UiCommand::Export(request) => {
                let total = request.codes.len();
                self.export = Some(ExportStatus::Running { number: 1, total, percent: 0 });
                workers.jobs.set_export_cancelled(false);
                workers.export.send(request);
            }
            UiCommand::CancelExport => workers.jobs.set_export_cancelled(true),
            UiCommand::MeasureSheet => self.start_sheet(),
            UiCommand::CancelSheet => self.set_measuring_sheet(false),
        }
    }

    /// Every change to the flow goes through here, so that the workers and screens follow it.
    fn update_flow(&mut self, update: impl FnOnce(&mut Flow) -> Option<FlowCommand>) {
        let command = update(&mut self.flow);
        self.sync_with_state();
        let workers = &self.workers;
        match command {
            Some(FlowCommand::Count(counter)) => {
                workers.storage.send(StorageRequest::Count(counter))
            }
            Some(FlowCommand::Keep(visit)) => {
                let pose = self.viewport.playback().and_then(|playback| playback.portrait_pose());
                workers.avatar.send(AvatarRequest::Draft(visit, pose));
            }
            Some(FlowCommand::Discard(visit)) => workers.avatar.send(AvatarRequest::Discard(visit)),
            Some(FlowCommand::Delete(visit, code)) => {
                workers.storage.send(StorageRequest::Delete(visit, code));
            }
            None => {}
        }
    }

    fn sync_with_state(&mut self) {
        let state = self.flow.state();
        self.is_measuring_sheet &= *state == State::Operator;
        let request = CaptureRequest {
            visit: self.flow.visit(),
            mode: if self.is_measuring_sheet {
                CaptureMode::WhiteSheet
            } else {
                state.capture_mode()
            },
            fixed_exposure: self.settings.camera.fixed_exposure(),
            records_in: self.settings.keep_recordings.then(|| self.store.data_folder().into()),
        };
        if request != self.capture_request {
            self.workers.capture.send(request.clone());
            self.capture_request = request;
        }
        if *state == self.synced_state {
            return;
        }

        let before = std::mem::replace(&mut self.synced_state, state.clone());
        self.workers.jobs.set_paused(state.pauses_jobs());
        if before.holds_face() && !state.holds_face() {
            self.viewport.reset();
            self.workers.avatar.send(AvatarRequest::Forget);
            self.timing.finish();
        } else if *state == State::Building {
            self.viewport.begin_reveal();
        }
        if *state == State::Operator {
            self.operator_panel = Some(OperatorPanel::default());
            self.workers.storage.send(StorageRequest::Operator(OperatorRequest::HasPin));
        } else if self.operator_panel.take().is_some() {
            // The Sway tab may have dressed the host differently.
            self.viewport.reset();
            self.workers.avatar.send(AvatarRequest::RestyleHost(Look::for_host(&self.catalogue)));
        }
        if *state == State::Attract {
            self.language = self.catalogue.language(self.settings.language.as_deref()).clone();
            self.visitor_ui = VisitorUi::default();
        }
    }

    fn update_camera_view(&mut self) {
        let preview = self.workers.events.take_preview();
        match (self.capture_request.mode, preview) {
            (
                CaptureMode::Off
                | CaptureMode::Paused
                | CaptureMode::Presence
                | CaptureMode::Mirror { .. },
                _,
            ) => self.camera_view.clear(),
            (_, Some((visit, preview))) if visit == self.flow.visit() => {
                self.camera_view.set(preview)
            }
            _ => {}
        }
    }
}
