//! The operator's panel: a PIN pad, and behind it a file for each tab. It is in English.

mod confirmation;
mod event;
mod export_choices;
mod gallery;
mod health;
mod pin_pad;
mod report;
mod set_up;
mod settings;
mod status_bar;
mod sway;
mod visit_code_pad;
mod visit_details;
mod visits;
mod white_sheet;

use egui::{Align, Rect, Ui, vec2};

use self::event::EventTab;
use self::health::HealthTab;
pub use self::health::LiveHealth;
use self::pin_pad::PinPad;
use self::set_up::SetUpTab;
use self::sway::SwayTab;
use self::visits::VisitsTab;
use super::ScreenBadge;
use super::command::UiCommand;
use super::widgets::{self, Panes, within};
use crate::catalogue::Catalogue;
use crate::kiosk::flow::Action;
use crate::kiosk::paint::{CameraView, Viewport};
use crate::kiosk::theme::{GAP, MARGIN, TOUCH_SIZE};
use crate::kiosk::workers::{ExportStatus, OperatorReply, OperatorRequest, Overview, SetUpView};
use crate::scene::Actor;
use crate::visits::{PinCheck, Settings};

/// How often the visits, the disk and the sticks are looked at again.
const REFRESH_S: f64 = 3.0;
const CLOSE_WIDTH: f32 = 110.0;
const STATUS_BAR_HEIGHT: f32 = 56.0;
const TABS: [(Tab, &str); 7] = [
    (Tab::Visits, "Visits"),
    (Tab::Event, "Event"),
    (Tab::SetUp, "Set-up"),
    (Tab::Settings, "Settings"),
    (Tab::Report, "Report"),
    (Tab::Health, "Health"),
    (Tab::Sway, "Sway"),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Visits,
    Event,
    SetUp,
    Settings,
    Report,
    Health,
    Sway,
}

/// The state that the panel may read, besides what storage tells it.
pub struct OperatorView<'a> {
    pub catalogue: &'a Catalogue,
    pub badge: &'a ScreenBadge,
    pub settings: &'a Settings,
    pub health: LiveHealth<'a>,
    /// The export that is running, or else the last one. It outlasts the panel.
    pub export: Option<&'a ExportStatus>,
    /// The camera's picture, while a white sheet is measured.
    pub sheet_view: Option<&'a CameraView>,
}

/// It is made anew, and so locked, each time that it is opened.
#[derive(Default)]
pub struct OperatorPanel {
    pin_pad: PinPad,
    is_unlocked: bool,
    tab: Tab,
    /// None until storage has answered.
    overview: Option<Overview>,
    /// None while an overview is on its way.
    next_refresh_s: Option<f64>,
    visits: VisitsTab,
    event: EventTab,
    set_up: SetUpTab,
    health: HealthTab,
    sway: SwayTab,
    is_deleting: bool,
    /// How the last request to storage ended.
    outcome: Option<Result<String, String>>,
}

impl OperatorPanel {
    pub fn receive(&mut self, reply: OperatorReply, context: &egui::Context) {
        match reply {
            OperatorReply::HasPin(has_pin) => self.pin_pad.set_has_pin(has_pin),
            OperatorReply::SetupCodeChecked(is_right) => self.pin_pad.receive_setup_check(is_right),
            OperatorReply::PinChecked(check) => {
                if self.pin_pad.receive(check) && check == PinCheck::Right {
                    self.is_unlocked = true;
                    self.next_refresh_s = Some(0.0);
                }
            }
            OperatorReply::Finished(Err(reason)) if !self.is_unlocked => {
                self.pin_pad.set_error(reason);
            }
            OperatorReply::Finished(outcome) => {
                self.outcome = Some(outcome);
                self.is_deleting = false;
            }
            OperatorReply::Overview(overview) => {
                self.visits.gallery.retain(&overview.inventory.visits);
                self.overview = Some(overview);
                self.next_refresh_s = Some(context.input(|input| input.time) + REFRESH_S);
            }
            OperatorReply::Thumbnail(code, picture) => {
                self.visits.gallery.add_thumbnail(context, code, &picture);
            }
            OperatorReply::Folders(parent, folders) => {
                self.visits.choices.set_folders(&parent, folders)
            }
            OperatorReply::EventsFound(folders) => self.event.found = Some(folders),
            OperatorReply::EventChecked(findings) => self.event.findings = findings,
        }
    }

    /// Of the kept visit with this code. Returns it if it is still wanted on the stage.
    pub fn receive_avatar(&mut self, code: &str, actor: Result<Actor, String>) -> Option<Actor> {
        self.visits.receive_avatar(code, actor)
    }

    pub fn shows_camera(&self) -> bool {
        self.tab == Tab::SetUp
    }

    pub fn shows_sway(&self) -> bool {
        self.tab == Tab::Sway
    }

    pub fn set_camera_view(&mut self, context: &egui::Context, view: SetUpView) {
        if self.shows_camera() {
            self.set_up.set_view(context, view);
        }
    }

    /// Replaces what the status bar says. With none, it shows the last export's summary.
    pub fn set_outcome(&mut self, outcome: Option<Result<String, String>>) {
        self.outcome = outcome;
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &OperatorView,
        viewport: &mut Viewport,
    ) -> Vec<UiCommand> {
        let inner = ui.max_rect().shrink2(vec2(MARGIN, GAP));
        let (tabs, close) = inner.split_left_right_at_x(inner.max.x - CLOSE_WIDTH);
        let closes = within(ui, close.with_max_y(close.min.y + TOUCH_SIZE), Align::Max, |ui| {
            widgets::chip(ui, "Close", false)
        });
        let mut commands = Vec::from_iter(closes.then_some(UiCommand::Act(Action::Done)));
        let bottom = within(ui, tabs, Align::Min, |ui| self.show_tabs(ui, viewport));
        let below = inner.with_min_y(bottom.max(inner.min.y + TOUCH_SIZE) + 8.0);
        if !self.is_unlocked {
            commands.extend(within(ui, below, Align::Center, |ui| self.pin_pad.show(ui)));
            return commands;
        }

        let now_s = ui.input(|input| input.time);
        if self.next_refresh_s.take_if(|next_s| now_s >= *next_s).is_some() {
            commands.push(UiCommand::Operator(OperatorRequest::Overview));
            commands.extend(
                (self.tab == Tab::Event)
                    .then_some(UiCommand::Operator(OperatorRequest::FindEvents)),
            );
        }
        let (page, bar) = below.split_top_bottom_at_y(below.max.y - STATUS_BAR_HEIGHT);
        commands.extend(self.show_page(ui, page, view, viewport));
        self.is_deleting |= commands
            .iter()
            .any(|command| matches!(command, UiCommand::Operator(OperatorRequest::Delete(_))));
        // What was said of a white sheet may no longer be true.
        let saves = |it: &_| matches!(it, UiCommand::Operator(OperatorRequest::SaveSettings(_)));
        if commands.iter().any(saves) {
            self.outcome = None;
        }
        commands.extend(within(ui, bar, Align::Min, |ui| {
            status_bar::show(ui, view.export, self.is_deleting, self.outcome.as_ref())
        }));
        commands
    }

    /// Returns where they end. On a tall screen they take two rows.
    fn show_tabs(&mut self, ui: &mut Ui, viewport: &mut Viewport) -> f32 {
        let has_problems = self.overview.as_ref().is_some_and(|seen| !seen.problems.is_empty());
        let mut pressed = None;
        let rows = ui.horizontal_wrapped(|ui| {
            for (tab, text) in TABS.into_iter().filter(|_| self.is_unlocked) {
                let sign = if tab == Tab::Health && has_problems { " ⚠" } else { "" };
                pressed = pressed
                    .or(widgets::tab(ui, &format!("{text}{sign}"), tab == self.tab).then_some(tab));
            }
        });
        if let Some(tab) = pressed {
            self.tab = tab;
            self.visits.leave();
            (self.health, self.sway) = Default::default();
            self.next_refresh_s = self.next_refresh_s.map(|_| 0.0);
            viewport.reset();
        }
        rows.response.rect.max.y
    }

    fn show_page(
        &mut self,
        ui: &mut Ui,
        page: Rect,
        view: &OperatorView,
        viewport: &mut Viewport,
    ) -> Vec<UiCommand> {
        let Some(overview) = &self.overview else { return Vec::new() };
        let Panes { picture, text } = Panes::of(ui.max_rect());
        let panes = [picture, text].map(|pane| pane.intersect(page).shrink2(vec2(6.0, GAP)));
        let whole = page.shrink(GAP);
        let mut commands = Vec::new();
        if let Some(camera) = view.sheet_view {
            return Vec::from_iter(white_sheet::show_measuring(ui, panes, camera));
        }
        match self.tab {
            Tab::Visits => {
                let is_exporting = matches!(view.export, Some(ExportStatus::Running { .. }));
                let builder = widgets::placed_at(page);
                let mut ui =
                    ui.new_child(if self.is_deleting { builder.disabled() } else { builder });
                commands = self.visits.show(&mut ui, panes, overview, is_exporting, viewport);
            }
            Tab::Event => commands.extend(self.event.show(ui, panes, view, viewport)),
            Tab::SetUp => commands.extend(self.set_up.show(ui, panes, view)),
            Tab::Report => {
                let event = view.catalogue.branding.name.as_deref().unwrap_or_default();
                commands.extend(report::show(
                    ui,
                    panes,
                    overview,
                    event,
                    self.visits.choices.place(overview),
                ));
            }
            Tab::Settings => commands.extend(within(ui, whole, Align::Min, |ui| {
                settings::show(ui, view.settings, view.catalogue)
            })),
            Tab::Health => commands.extend(within(ui, whole, Align::Min, |ui| {
                self.health.show(
                    ui,
                    &view.health,
                    overview,
                    view.settings,
                    self.visits.choices.place(overview),
                )
            })),
            Tab::Sway => commands.extend(self.sway.show(ui, panes, view.catalogue, viewport)),
        }
        commands
    }
}
