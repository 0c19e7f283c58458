//! One frame of the booth: take in the workers' events, show a screen, and carry out what it asks.

mod operator;
mod sound;
mod white_sheet;
mod worker_events;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::choices;
use super::flow::{CaptureMode, Flow, FlowCommand, State, Tally};
use super::paint::{self, CameraView, ScreenRotation, Viewport};
use super::sound::SoundDirector;
use super::theme::{self, Fonts};
use super::ui::operator::OperatorPanel;
use super::ui::visitor::{ChoicePictures, Pictures, VisitorUi, VisitorView};
use super::ui::{self, ScreenBadge, UiCommand};
use super::visit_timing::VisitTiming;
use super::workers::{
    AvatarRequest, CaptureRequest, ExportStatus, StorageRequest, WorkerConfig, Workers,
};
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
    pub(super) camera_view: CameraView,
    pub(super) catalogue: Arc<Catalogue>,
    /// This visitor's, like `look`.
    pub(super) language: Language,
    pub(super) look: Look,
    pub(super) visitor_ui: VisitorUi,
    pub(super) workers: Workers,
    pub(super) fonts: Fonts,
    /// Whether the host has tried on every look of the catalogue.
    pub(super) is_warmed_up: bool,
    /// That of another event, until no visitor is there.
    next_catalogue: Option<Arc<Catalogue>>,
    badge: ScreenBadge,
    tally: Tally,
    gpu: Gpu,
    timing: VisitTiming,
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
    pub(super) export: Option<ExportStatus>,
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
            timing: VisitTiming::default(),
            sound_director: SoundDirector::default(),
            scanned: ScannedVisitor::default(),
            fonts: Fonts::default(),
            is_warmed_up: false,
            next_catalogue: None,
            badge: ScreenBadge::default(),
            tally: Tally::default(),
            language: catalogue.first_language(settings.language.as_deref()).clone(),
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
        kiosk.load_fonts();
        kiosk.apply_branding(context);
        kiosk.apply_to_screen(context);
        Ok(kiosk)
    }

    /// Does nothing until the pack is installed.
    fn load_fonts(&mut self) {
        let Some(pack) = self.awaited_pack.as_deref().and_then(Pack::installed) else { return };
        self.awaited_pack = None;
        if let Err(error) = self.fonts.add_pack(&pack) {
            tracing::warn!("the screens lack their icons: {error}");
        }
    }

    fn apply_branding(&mut self, context: &egui::Context) {
        let branding = &self.catalogue.branding;
        theme::apply(context, branding.palette);
        self.fonts.set_event(branding);
        self.badge = ScreenBadge::new(context, branding);
    }

    /// Takes how long the window took over its last frame, from the input until it was presented.
    pub fn note_frame(&mut self, took: Duration) {
        self.timing.note_frame(took, self.flow.state().capture_mode() != CaptureMode::Off);
    }

    /// What egui takes up in its next frame.
    fn apply_to_screen(&mut self, context: &egui::Context) {
        self.fonts.apply(context, &self.language);
        let rotation = ScreenRotation { quarter_turns: self.settings.screen.quarter_turns.0 };
        if rotation != ScreenRotation::of(context) {
            paint::request_frame(context);
        }
        rotation.set(context);
    }

    /// A visitor finishes with the event that they agreed to.
    fn change_event(&mut self, context: &egui::Context) {
        let is_free = self.flow.state().is_between_visits();
        let Some(catalogue) = self.next_catalogue.take_if(|_| is_free) else { return };
        self.workers.avatar.send(AvatarRequest::UseCatalogue(catalogue.clone()));
        self.language = catalogue.first_language(self.settings.language.as_deref()).clone();
        self.look = Look::for_booth(&catalogue);
        self.catalogue = catalogue;
        self.choice_pictures.clear();
        self.is_warmed_up = false;
        self.apply_branding(context);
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
        self.change_event(ui.ctx());
        self.update_camera_view(ui.ctx());
        self.viewport.give_way(self.workers.jobs.screen_gives_way());

        if ui::begin_frame(ui.ctx()) {
            for command in self.show_screen(ui) {
                self.on_ui_command(command);
                paint::request_frame(ui.ctx());
            }
        }
        self.apply_to_screen(ui.ctx());
        self.update_sound(ui.ctx(), began);
        ui.ctx().request_repaint_after(IDLE_FRAME);
    }

    fn show_screen(&mut self, ui: &mut egui::Ui) -> Vec<UiCommand> {
        if self.operator_panel.is_some() {
            return self.show_panel(ui);
        }
        let view = VisitorView {
            flow: &self.flow,
            catalogue: &self.catalogue,
            badge: &self.badge,
            settings: &self.settings,
            language: &self.language,
            look: &self.look,
            styles: &self.styles,
            choice_pictures: &self.choice_pictures,
            demonstrator: &self.camera_view.demonstrator,
            own_picture: self.viewport.visitor_picture(),
            is_restyling: self.viewport.look().is_some_and(|shown| *shown != self.look),
            is_revealing: self.viewport.is_revealing(),
            caption: self.flow.is_rehearsal().then_some("visit.rehearsal").or(self.source_phrase),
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
                self.timing.note_restyle();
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
            UiCommand::ShowKept(code) => workers.avatar.send(AvatarRequest::ShowKept(code)),
            UiCommand::TestSound => self.test_sound(),
            UiCommand::MeasureSheet => self.start_sheet(),
            UiCommand::CancelSheet => self.set_measuring_sheet(false),
        }
    }

    /// Every change to the flow goes through here, so that the workers and screens follow it.
    fn update_flow(&mut self, update: impl FnOnce(&mut Flow) -> Option<FlowCommand>) {
        let command = update(&mut self.flow);
        self.sync_with_state();
        let (workers, amounts) = (&self.workers, self.tally.note(&self.flow, command.as_ref()));
        if !amounts.is_empty() {
            workers.storage.send(StorageRequest::Count(self.catalogue.clone(), amounts));
        }
        match command {
            Some(FlowCommand::Keep(visit)) => {
                let pose = self.viewport.playback().and_then(|playback| playback.portrait_pose());
                workers.avatar.send(AvatarRequest::Draft(visit, pose));
            }
            Some(FlowCommand::Discard(visit)) => workers.avatar.send(AvatarRequest::Discard(visit)),
            Some(FlowCommand::Delete(visit, code)) => {
                workers.storage.send(StorageRequest::Delete(visit, code));
            }
            Some(FlowCommand::Count(_)) | None => {}
        }
    }

    fn sync_with_state(&mut self) {
        let state = self.flow.state();
        self.is_measuring_sheet &= *state == State::Operator;
        let records = self.settings.keep_recordings && !self.flow.is_rehearsal();
        let request = CaptureRequest {
            visit: self.flow.visit(),
            mode: self.panels_capture_mode().unwrap_or(state.capture_mode()),
            shows_visitor: *state == State::Posing && !self.flow.is_face_hidden(),
            fixed_exposure: self.settings.camera.fixed_exposure(),
            records_in: records.then(|| self.store.data_folder().into()),
        };
        if request != self.capture_request {
            self.workers.capture.send(request.clone());
            self.capture_request = request;
        }
        self.workers.jobs.set_welcoming(*state == State::Attract);
        if *state == self.synced_state {
            return;
        }

        let before = std::mem::replace(&mut self.synced_state, state.clone());
        self.workers.jobs.set_paused(state.pauses_jobs());
        let may_restyle = state.holds_face() && !state.is_kept();
        self.workers.jobs.set_defers_best_tier(may_restyle && self.gpu.is_software());
        if before.holds_face() && !state.holds_face() {
            self.viewport.reset();
            self.workers.avatar.send(AvatarRequest::Forget);
            self.timing.finish();
        } else if *state == State::Building {
            self.viewport.begin_reveal();
        }
        if self.synced_state == State::Attract {
            self.language =
                self.catalogue.first_language(self.settings.language.as_deref()).clone();
            self.visitor_ui = VisitorUi::default();
        }
        if self.synced_state == State::Operator {
            self.open_panel();
        } else {
            self.close_panel();
        }
    }

    fn update_camera_view(&mut self, context: &egui::Context) {
        if let Some((view, panel)) =
            self.workers.events.take_set_up_view().zip(self.operator_panel.as_mut())
        {
            panel.set_camera_view(context, view);
        }
        let preview = self.workers.events.take_preview();
        let is_shown = match self.capture_request.mode {
            CaptureMode::Position { .. } | CaptureMode::Scan | CaptureMode::WhiteSheet => true,
            CaptureMode::Mirror { .. } => self.capture_request.shows_visitor,
            CaptureMode::Off | CaptureMode::SetUp | CaptureMode::Paused | CaptureMode::Presence => {
                false
            }
        };
        match preview {
            _ if !is_shown => self.camera_view.clear(),
            Some((visit, preview)) if visit == self.flow.visit() => self.camera_view.set(preview),
            _ => {}
        }
    }
}
