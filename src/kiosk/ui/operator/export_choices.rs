//! Where exports go and in which formats, all chosen by touch.

use std::path::{Path, PathBuf};

use egui::{Align, Rect, TextEdit, Ui};

use crate::export::{BustHeight, Unit};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets::{self, within};
use crate::kiosk::workers::{ExportRequest, OperatorRequest, Overview};
use crate::visits::{ClipKind, ExportOptions};

const UNITS: [(Unit, &str); 4] =
    [(Unit::M, "m"), (Unit::Cm, "cm"), (Unit::Mm, "mm"), (Unit::In, "inches")];
const CLIPS: [(Option<ClipKind>, &str); 3] =
    [(None, "No clip"), (Some(ClipKind::Gif), "GIF"), (Some(ClipKind::Mp4), "MP4")];
/// The list of a folder that has more is cut short.
const MAX_FOLDERS_SHOWN: usize = 200;

#[derive(Default)]
pub struct ExportChoices {
    /// Until one is chosen, it is the last stick, or else the home folder's place.
    place: Option<String>,
    options: ExportOptions,
    /// The folder that was last listed, and its subfolders.
    listed: (PathBuf, Vec<PathBuf>),
}

impl ExportChoices {
    pub fn place<'a>(&'a self, overview: &'a Overview) -> &'a Path {
        let last = overview.export_places.last().map(PathBuf::as_path);
        self.place.as_deref().map(Path::new).or(last).unwrap_or(Path::new(""))
    }

    pub fn request(&self, codes: Vec<String>, overview: &Overview) -> ExportRequest {
        let booth_address = overview.share_address.clone().and_then(Result::ok);
        let options = ExportOptions { booth_address, ..self.options };
        ExportRequest { codes, place: self.place(overview).into(), options }
    }

    /// One sentence that says all that has been chosen.
    pub fn summary(&self, overview: &Overview) -> String {
        let ExportOptions { unit, clip, vrm, bust, card, .. } = self.options;
        let unit = UNITS
            .iter()
            .filter(|(known, _)| *known == unit)
            .map(|(_, name)| format!("OBJ in {name}, GLB"));
        let clip =
            CLIPS[1..].iter().filter(|(known, _)| *known == clip).map(|(_, name)| name.to_string());
        let others = [
            vrm.then(|| "VRM".into()),
            card.then(|| "card".into()),
            bust.map(|height| format!("bust of {height}")),
        ];
        let formats = Vec::from_iter(unit.chain(clip).chain(others.into_iter().flatten()));
        format!("Exports go to {}, as {}.", self.place(overview).display(), formats.join(", "))
    }

    pub fn set_folders(&mut self, parent: &Path, folders: Vec<PathBuf>) {
        if self.listed.0 == parent {
            self.listed.1 = folders;
        }
    }

    pub fn show_folder(
        &mut self,
        ui: &mut Ui,
        area: Rect,
        overview: &Overview,
    ) -> Option<UiCommand> {
        let before = self.place(overview).to_owned();
        let mut place = before.display().to_string();
        let named = |path: &PathBuf| {
            (path.display().to_string(), path.file_name().unwrap_or_default().display().to_string())
        };
        within(ui, area, Align::Min, |ui| {
            ui.label("Export to");
            widgets::choice(ui, &mut place, overview.export_places.iter().map(named));
            ui.add(TextEdit::singleline(&mut place).desired_width(f32::INFINITY).margin(8.0));
            let is_inside =
                overview.export_places.iter().any(|top| before != *top && before.starts_with(top));
            let above = before
                .parent()
                .filter(|_| is_inside)
                .map(|parent| (parent.display().to_string(), "Up one folder".into()));
            let inside = self.listed.1.iter().take(MAX_FOLDERS_SHOWN).map(named);
            widgets::list()
                .show(ui, |ui| widgets::choice(ui, &mut place, above.into_iter().chain(inside)));
        });
        if place != before.display().to_string() {
            self.place = Some(place);
        }
        let place = self.place(overview).to_owned();
        (self.listed.0 != place).then(|| {
            self.listed = (place.clone(), Vec::new());
            UiCommand::Operator(OperatorRequest::ListFolders(place))
        })
    }

    pub fn show_formats(&mut self, ui: &mut Ui) {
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
    }
}
