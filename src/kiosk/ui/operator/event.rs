//! The Event tab: how the booth looks now, and the events on sticks that it can load.

use std::path::PathBuf;

use egui::{Align, Rect, RichText, Ui};

use super::OperatorView;
use crate::catalogue::{Finding, Severity};
use crate::kiosk::paint::{StageArea, Staging, Viewport};
use crate::kiosk::theme::{GAP, Themed};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets::{self, within};
use crate::kiosk::workers::OperatorRequest;

/// `facebooth event check` lists them all.
const MAX_FINDINGS_SHOWN: usize = 30;

#[derive(Default)]
pub struct EventTab {
    /// None until storage has looked.
    pub found: Option<Vec<PathBuf>>,
    /// Of the last event that was to be loaded.
    pub findings: Vec<Finding>,
}

impl EventTab {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        [picture, controls]: [Rect; 2],
        view: &OperatorView,
        viewport: &mut Viewport,
    ) -> Option<UiCommand> {
        viewport.show(ui, StageArea { screen: picture, subject: picture }, Staging::SHOW);
        view.badge.show(ui, &mut picture.shrink(GAP));
        let request = within(ui, controls, Align::Min, |ui| {
            widgets::list().show(ui, |ui| self.show_controls(ui, view)).inner
        })?;
        self.findings.clear();
        Some(UiCommand::Operator(request))
    }

    fn show_controls(&self, ui: &mut Ui, view: &OperatorView) -> Option<OperatorRequest> {
        let catalogue = view.catalogue;
        let mut request = None;
        ui.label(match (&catalogue.event, &catalogue.branding.name) {
            (None, _) => "No event is loaded".into(),
            (Some(_), name) => {
                format!("In use: {}", name.as_deref().unwrap_or("an event with no name"))
            }
        });
        if let Some(show) = catalogue.booth.playlist.first() {
            let music = if catalogue.music.accompanies(show) { "with" } else { "without" };
            ui.weak(format!("Visitors begin with the dance “{show}”, {music} music."));
        }
        if self.found.as_ref().is_some_and(Vec::is_empty) {
            ui.weak("Plug in a stick that has an event’s folder on it. “facebooth event new” makes one.");
        }
        for folder in self.found.iter().flatten() {
            ui.horizontal(|ui| {
                let name = folder.file_name().unwrap_or_default().display();
                if widgets::primary_chip(ui, &format!("Load {name}")) {
                    request = Some(OperatorRequest::UseEvent(Some(folder.clone())));
                }
                let parent = folder.parent().unwrap_or(folder).display();
                ui.add(egui::Label::new(RichText::new(format!("in {parent}")).weak()).truncate());
            });
        }
        if catalogue.event.is_some() && widgets::chip(ui, "Use no event", false) {
            request = Some(OperatorRequest::UseEvent(None));
        }
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.findings.iter().partition(|it| it.severity == Severity::Error);
        for finding in errors.into_iter().chain(warnings).take(MAX_FINDINGS_SHOWN) {
            match finding.severity {
                Severity::Error => {
                    drop(ui.colored_label(ui.colours().danger, format!("Error in {finding}")))
                }
                Severity::Warning => widgets::warning(ui, finding),
            }
        }
        request
    }
}
