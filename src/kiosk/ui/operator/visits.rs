//! The Visits tab: the gallery, and beside it the buttons that export and delete.
//!
//! The chosen visits and all visits have buttons of their own, so an empty choice never means all. Those
//! for the chosen ones are there only while the gallery shows what is chosen.

use egui::{Align, Rect, Ui};

use super::export_choices::ExportChoices;
use super::gallery::Gallery;
use super::{confirmation, visit_details};
use crate::kiosk::paint::{StageArea, Staging, Viewport};
use crate::kiosk::theme;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets::{self, within};
use crate::kiosk::workers::{OperatorRequest, Overview};
use crate::scene::Actor;
use crate::visits::Visit;

#[derive(Default)]
pub struct VisitsTab {
    pub gallery: Gallery,
    pub choices: ExportChoices,
    page: Page,
}

#[derive(Default)]
enum Page {
    #[default]
    Gallery,
    /// The question before a deletion. Its visits stay the same whatever comes or goes meanwhile.
    Deleting(Batch),
    Formats,
    /// One visit, large and moving.
    Looking {
        code: String,
        /// None until its character has been made.
        outcome: Option<Result<(), String>>,
    },
}

struct Batch {
    /// Such as "2 chosen".
    name: String,
    codes: Vec<String>,
}

impl VisitsTab {
    /// Nothing that was chosen or asked outlasts a look at another tab.
    pub fn leave(&mut self) {
        self.page = Page::Gallery;
        self.gallery.clear_choice();
    }

    /// Returns the actor if it is still wanted on the stage.
    pub fn receive_avatar(&mut self, of_code: &str, actor: Result<Actor, String>) -> Option<Actor> {
        match &mut self.page {
            Page::Looking { code, outcome } if code == of_code => {
                *outcome = Some(actor.as_ref().map(drop).map_err(String::clone));
                actor.ok()
            }
            _ => None,
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        [wide, narrow]: [Rect; 2],
        overview: &Overview,
        is_exporting: bool,
        viewport: &mut Viewport,
    ) -> Vec<UiCommand> {
        let visits = &overview.inventory.visits;
        match &self.page {
            Page::Formats => {
                let command = self.choices.show_folder(ui, wide, overview);
                within(ui, narrow, Align::Min, |ui| {
                    if widgets::primary_chip(ui, "Back to the visits") {
                        self.page = Page::Gallery;
                    }
                    self.choices.show_formats(ui);
                });
                Vec::from_iter(command)
            }
            Page::Looking { code, outcome } => {
                match outcome {
                    Some(Ok(())) => {
                        viewport.show(ui, StageArea { screen: wide, subject: wide }, Staging::SHOW)
                    }
                    Some(Err(reason)) => {
                        within(ui, wide, Align::Min, |ui| widgets::warning(ui, reason))
                    }
                    None => drop(within(ui, wide, Align::Center, |ui| {
                        ui.label(theme::remark("One moment"))
                    })),
                }
                // It may expire, or be deleted from a phone, while it is looked at.
                let visit = visits.iter().find(|visit| visit.code == *code);
                let (command, stays) = visit.map_or((None, false), |visit| {
                    within(ui, narrow, Align::Min, |ui| {
                        self.show_one(ui, visit, overview, is_exporting)
                    })
                });
                if !stays {
                    self.page = Page::Gallery;
                    viewport.reset();
                }
                Vec::from_iter(command)
            }
            Page::Gallery | Page::Deleting(_) => {
                let mut commands = within(ui, wide, Align::Min, |ui| self.gallery.show(ui, visits));
                commands.extend(within(ui, narrow, Align::Min, |ui| {
                    self.show_tools(ui, overview, is_exporting)
                }));
                commands
            }
        }
    }

    /// Returns also whether the operator stays.
    fn show_one(
        &self,
        ui: &mut Ui,
        visit: &Visit,
        overview: &Overview,
        is_exporting: bool,
    ) -> (Option<UiCommand>, bool) {
        let row = ui.horizontal(|ui| {
            let leaves = widgets::chip(ui, "Back to the visits", false);
            (export_button(ui, &visit.code, is_exporting), !leaves)
        });
        let (exports, stays) = row.inner;
        ui.weak(self.choices.summary(overview));
        visit_details::show(ui, visit);
        visit_details::show_qr_code(ui, visit, overview);
        (
            exports.then(|| {
                UiCommand::Export(self.choices.request(vec![visit.code.clone()], overview))
            }),
            stays,
        )
    }

    fn show_tools(
        &mut self,
        ui: &mut Ui,
        overview: &Overview,
        is_exporting: bool,
    ) -> Option<UiCommand> {
        if let Page::Deleting(batch) = &self.page {
            let yes = format!("Yes, delete for good: {}", batch.name);
            let is_sure = confirmation::show(ui, &yes, "No, keep", "This cannot be undone.")?;
            let Page::Deleting(batch) = std::mem::take(&mut self.page) else { return None };
            return is_sure.then_some(UiCommand::Operator(OperatorRequest::Delete(batch.codes)));
        }

        if widgets::chip(ui, "Formats and folder", false) {
            self.page = Page::Formats;
        }
        ui.weak(self.choices.summary(overview));
        ui.separator();
        let visits = &overview.inventory.visits;
        let codes = Vec::from_iter(self.gallery.chosen().iter().cloned());
        let only_chosen = visits.iter().find(|visit| codes == [&*visit.code]);
        let chosen = Batch { name: format!("{} chosen", codes.len()), codes };
        let all = Batch {
            name: format!("all ({})", visits.len()),
            codes: visits.iter().map(|visit| visit.code.clone()).collect(),
        };
        let mut command = None;
        if self.gallery.shows_choice() {
            command =
                ui.horizontal(|ui| self.show_buttons(ui, chosen, overview, is_exporting)).inner;
        } else if widgets::primary_chip(ui, &format!("Show the {}", chosen.name)) {
            self.gallery.show_only_chosen();
        }
        command = command
            .or(ui.horizontal(|ui| self.show_buttons(ui, all, overview, is_exporting)).inner);
        if let Some(visit) = only_chosen {
            ui.separator();
            if widgets::chip(ui, "See it large, with its QR code", false) {
                self.page = Page::Looking { code: visit.code.clone(), outcome: None };
                command = Some(UiCommand::ShowKept(visit.code.clone()));
            }
            visit_details::show(ui, visit);
        }
        command
    }

    fn show_buttons(
        &mut self,
        ui: &mut Ui,
        batch: Batch,
        overview: &Overview,
        is_exporting: bool,
    ) -> Option<UiCommand> {
        if batch.codes.is_empty() {
            ui.disable();
        }
        let exports = export_button(ui, &batch.name, is_exporting);
        if widgets::chip(ui, &format!("Delete {}", batch.name), false) {
            self.page = Page::Deleting(batch);
            return None;
        }
        exports.then(|| UiCommand::Export(self.choices.request(batch.codes, overview)))
    }
}

fn export_button(ui: &mut Ui, what: &str, is_exporting: bool) -> bool {
    ui.add_enabled_ui(!is_exporting, |ui| widgets::primary_chip(ui, &format!("Export {what}")))
        .inner
}
