//! The operator's panel: a PIN pad, and behind it a file for each tab. It is in English.

mod confirmation;
mod gallery;
mod health;
mod pin_pad;
mod settings;
mod status_bar;
mod sway;
mod visit_tools;
mod white_sheet;

use egui::{Align, Layout, Rect, Ui, vec2};

use self::gallery::Gallery;
use self::health::HealthTab;
pub use self::health::LiveHealth;
use self::pin_pad::PinPad;
use self::sway::SwayTab;
use self::visit_tools::VisitTools;
use super::command::UiCommand;
use super::widgets::{self, Panes, within};
use crate::catalogue::Catalogue;
use crate::kiosk::flow::Action;
use crate::kiosk::paint::{CameraView, Viewport};
use crate::kiosk::theme::{GAP, MARGIN};
use crate::kiosk::workers::{ExportStatus, OperatorReply, OperatorRequest, Overview};
use crate::visits::{PinCheck, Settings};

/// How often the visits, the disk and the sticks are looked at again.
const REFRESH_S: f64 = 3.0;
const TAB_BAR_HEIGHT: f32 = 64.0;
const STATUS_BAR_HEIGHT: f32 = 56.0;
const TABS: [(Tab, &str); 4] = [
    (Tab::Visits, "Visits"),
    (Tab::Settings, "Settings"),
    (Tab::Health, "Health"),
    (Tab::Sway, "Sway"),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Visits,
    Settings,
    Health,
    Sway,
}

/// The state that the panel may read, besides what storage tells it.
pub struct OperatorView<'a> {
    pub catalogue: &'a Catalogue,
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
    gallery: Gallery,
    tools: VisitTools,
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
                self.gallery.retain(&overview.inventory.visits);
                self.overview = Some(overview);
                self.next_refresh_s = Some(context.input(|input| input.time) + REFRESH_S);
            }
            OperatorReply::Thumbnail(code, picture) => {
                self.gallery.add_thumbnail(context, code, &picture);
            }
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
        let (tab_bar, below) = inner.split_top_bottom_at_y(inner.min.y + TAB_BAR_HEIGHT);
        let mut commands =
            Vec::from_iter(within(ui, tab_bar, Align::Min, |ui| self.show_tab_bar(ui)));
        if !self.is_unlocked {
            commands.extend(within(ui, below, Align::Center, |ui| self.pin_pad.show(ui)));
            return commands;
        }

        let now_s = ui.input(|input| input.time);
        if self.next_refresh_s.take_if(|next_s| now_s >= *next_s).is_some() {
            commands.push(UiCommand::Operator(OperatorRequest::Overview));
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

    fn show_tab_bar(&mut self, ui: &mut Ui) -> Option<UiCommand> {
        let has_problems = self.overview.as_ref().is_some_and(|seen| !seen.problems.is_empty());
        let bar = ui.horizontal(|ui| {
            for (tab, text) in TABS.into_iter().filter(|_| self.is_unlocked) {
                let sign = if tab == Tab::Health && has_problems { " ⚠" } else { "" };
                if widgets::tab(ui, &format!("{text}{sign}"), tab == self.tab) {
                    self.tab = tab;
                    self.tools.withdraw_question();
                    self.health = HealthTab::default();
                }
            }
            let right = Layout::right_to_left(Align::Center);
            ui.with_layout(right, |ui| widgets::chip(ui, "Close", false)).inner
        });
        bar.inner.then_some(UiCommand::Act(Action::Done))
    }

    fn show_page(
        &mut self,
        ui: &mut Ui,
        page: Rect,
        view: &OperatorView,
        viewport: &mut Viewport,
    ) -> Vec<UiCommand> {
        let Some(overview) = &self.overview else { return Vec::new() };
        let panes = Panes::of(ui.max_rect());
        let [wide, narrow] =
            [panes.picture, panes.text].map(|pane| pane.intersect(page).shrink2(vec2(6.0, GAP)));
        let whole = page.shrink(GAP);
        let mut commands = Vec::new();
        if let Some(mirror) = view.sheet_view {
            return Vec::from_iter(white_sheet::show_measuring(ui, [wide, narrow], mirror));
        }
        match self.tab {
            Tab::Visits => {
                let visits = &overview.inventory.visits;
                commands = within(ui, wide, Align::Min, |ui| self.gallery.show(ui, visits));
                let is_exporting = matches!(view.export, Some(ExportStatus::Running { .. }));
                commands.extend(within(ui, narrow, Align::Min, |ui| {
                    if self.is_deleting {
                        ui.disable();
                    }
                    self.tools.show(ui, overview, self.gallery.chosen(), is_exporting)
                }));
            }
            Tab::Settings => commands.extend(within(ui, whole, Align::Min, |ui| {
                settings::show(ui, view.settings, view.catalogue)
            })),
            Tab::Health => commands.extend(within(ui, whole, Align::Min, |ui| {
                self.health.show(ui, &view.health, overview, view.settings)
            })),
            Tab::Sway => {
                commands.extend(self.sway.show(ui, [wide, narrow], view.catalogue, viewport))
            }
        }
        commands
    }
}
