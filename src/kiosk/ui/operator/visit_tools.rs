//! Beside the gallery: where and how to export, and the buttons that export and delete.
//!
//! The chosen visits and all visits have buttons of their own, so an empty choice never means all.

use std::collections::BTreeSet;

use egui::{TextEdit, Ui};

use super::confirmation;
use crate::export::{BustHeight, Unit};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;
use crate::kiosk::workers::{ExportRequest, OperatorRequest, Overview};
use crate::visits::{ClipKind, ExportOptions};

const UNITS: [(Unit, &str); 4] =
    [(Unit::M, "m"), (Unit::Cm, "cm"), (Unit::Mm, "mm"), (Unit::In, "inches")];
const CLIPS: [(Option<ClipKind>, &str); 3] =
    [(None, "No clip"), (Some(ClipKind::Gif), "GIF"), (Some(ClipKind::Mp4), "MP4")];

#[derive(Default)]
pub struct VisitTools {
    /// As it was chosen or typed. It begins as the last stick, or else the home folder's place.
    place: Option<String>,
    options: ExportOptions,
    /// What the operator is being asked about. It stays the same whatever comes or goes meanwhile.
    to_delete: Option<Batch>,
}

struct Batch {
    /// Such as "2 chosen".
    name: String,
    codes: Vec<String>,
}

impl VisitTools {
    pub fn withdraw_question(&mut self) {
        self.to_delete = None;
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        overview: &Overview,
        chosen: &BTreeSet<String>,
        is_exporting: bool,
    ) -> Option<UiCommand> {
        if let Some(batch) = &self.to_delete {
            let yes = format!("Yes, delete for good: {}", batch.name);
            let is_sure = confirmation::show(ui, &yes, "No, keep", "This cannot be undone.")?;
            let codes = self.to_delete.take()?.codes;
            return is_sure.then_some(UiCommand::Operator(OperatorRequest::Delete(codes)));
        }

        self.show_options(ui, overview);
        ui.separator();
        let visits = &overview.inventory.visits;
        let chosen = Batch {
            name: format!("{} chosen", chosen.len()),
            codes: chosen.iter().cloned().collect(),
        };
        let all = Batch {
            name: format!("all ({})", visits.len()),
            codes: visits.iter().map(|visit| visit.code.clone()).collect(),
        };
        let mut command = None;
        for batch in [chosen, all] {
            let row = ui.horizontal(|ui| self.show_buttons(ui, batch, is_exporting));
            command = command.or(row.inner);
        }
        command
    }

    fn show_options(&mut self, ui: &mut Ui, overview: &Overview) {
        let places = overview.export_places.iter().map(|path| {
            let name = path.file_name().unwrap_or_default();
            (path.display().to_string(), name.display().to_string())
        });
        let last_place = || places.clone().next_back().unwrap_or_default().0;
        let place = self.place.get_or_insert_with(last_place);
        ui.label("Export to");
        widgets::choice(ui, place, places);
        ui.add(TextEdit::singleline(place).desired_width(f32::INFINITY).margin(8.0));
        ui.label("Units of the OBJ files");
        widgets::choice(ui, &mut self.options.unit, UNITS);
        ui.label("A clip of the show");
        widgets::choice(ui, &mut self.options.clip, CLIPS);
        ui.label("Also");
        ui.horizontal_wrapped(|ui| {
            let ExportOptions { vrm, card, bust, .. } = &mut self.options;
            *vrm ^= widgets::chip(ui, "VRM", *vrm);
            *card ^= widgets::chip(ui, "Card", *card);
            for height in BustHeight::USUAL {
                let is_chosen = *bust == Some(height);
                if widgets::chip(ui, &format!("Bust {height}"), is_chosen) {
                    *bust = (!is_chosen).then_some(height);
                }
            }
        });
        self.options.booth_address = overview.share_address.clone().and_then(Result::ok);
    }

    fn show_buttons(&mut self, ui: &mut Ui, batch: Batch, is_exporting: bool) -> Option<UiCommand> {
        if batch.codes.is_empty() {
            ui.disable();
        }
        let export = |ui: &mut Ui| widgets::primary_chip(ui, &format!("Export {}", batch.name));
        let exports = ui.add_enabled_ui(!is_exporting, export).inner;
        if widgets::chip(ui, &format!("Delete {}", batch.name), false) {
            self.to_delete = Some(batch);
            return None;
        }
        let place = self.place.as_ref().filter(|_| exports)?.into();
        Some(UiCommand::Export(ExportRequest { codes: batch.codes, place, options: self.options }))
    }
}
