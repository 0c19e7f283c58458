//! The kept visits, and what can be done with them.

use std::collections::{BTreeSet, HashMap};

use egui::{Button, ColorImage, ScrollArea, TextEdit, TextureHandle, Ui, vec2};
use jiff::tz::TimeZone;

use crate::export::Unit;
use crate::kiosk::desk::{Overview, Request};
use crate::kiosk::theme;
use crate::visits::{ClipKind, Options};

const PORTRAIT: egui::Vec2 = vec2(128.0, 160.0);
const TILE: egui::Vec2 = vec2(150.0, 232.0);

#[derive(Default)]
pub struct Gallery {
    pub arrived: Vec<(String, ColorImage)>,
    /// None while it is on its way.
    thumbnails: HashMap<String, Option<TextureHandle>>,
    chosen: BTreeSet<String>,
    place: Option<String>,
    options: Options,
    is_sure: bool,
}

impl Gallery {
    /// Asks for those of them that have come into view.
    pub fn portraits(&mut self, ui: &mut Ui, overview: &Overview) -> Vec<Request> {
        for (code, picture) in self.arrived.drain(..) {
            self.thumbnails
                .insert(code, Some(ui.ctx().load_texture("portrait", picture, Default::default())));
        }
        self.chosen.retain(|code| overview.visits.iter().any(|visit| visit.code == *code));
        if overview.visits.is_empty() {
            ui.label(theme::remark("No visit is kept"));
        }
        let (across, mut requests) =
            (((ui.available_width() - 20.0) / (TILE.x + 8.0)).max(1.0) as usize, Vec::new());
        let rows = Vec::from_iter(overview.visits.chunks(across));
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, TILE.y, rows.len(), |ui, shown| {
            for row in &rows[shown] {
                ui.horizontal_top(|ui| {
                    for visit in *row {
                        let (code, is_chosen) = (&visit.code, self.chosen.contains(&visit.code));
                        let thumbnail = self.thumbnails.entry(code.clone()).or_insert_with(|| {
                            requests.push(Request::Thumbnail(code.clone()));
                            None
                        });
                        let label = format!(
                            "{}{code}\n{}",
                            if is_chosen { "✔ " } else { "" },
                            visit
                                .saved
                                .to_zoned_datetime(TimeZone::system())
                                .strftime("kept %a %H:%M")
                        );
                        let tile = ui.add_sized(
                            TILE,
                            Button::new("")
                                .fill(theme::RAISED)
                                .corner_radius(10.0)
                                .selected(is_chosen),
                        );
                        tile.widget_info(|| {
                            egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, code)
                        });
                        let (painter, top) =
                            (ui.painter(), tile.rect.center_top() + vec2(0.0, 10.0));
                        if let Some(texture) = thumbnail {
                            egui::Image::new(&*texture)
                                .paint_at(ui, egui::Align2::CENTER_TOP.anchor_size(top, PORTRAIT));
                        }
                        painter.text(
                            top + vec2(0.0, PORTRAIT.y + 6.0),
                            egui::Align2::CENTER_TOP,
                            label,
                            egui::FontId::proportional(19.0),
                            theme::TEXT,
                        );
                        if is_chosen {
                            painter.rect_stroke(
                                tile.rect,
                                10.0,
                                (4.0, theme::GO),
                                egui::StrokeKind::Inside,
                            );
                        }
                        if tile.clicked() {
                            self.is_sure = false;
                            _ = self.chosen.remove(code) || self.chosen.insert(code.clone());
                        }
                    }
                });
            }
        });
        requests
    }

    /// They act on the chosen visits, or on all if none is.
    pub fn tools(&mut self, ui: &mut Ui, overview: &Overview) -> Option<Request> {
        let places = || {
            overview.places.iter().map(|path| {
                (
                    path.display().to_string(),
                    path.file_name().unwrap_or_default().display().to_string(),
                )
            })
        };
        let place = self.place.get_or_insert(places().next_back()?.0);
        ui.label("Export to");
        theme::choice(ui, place, places());
        ui.add(TextEdit::singleline(place).desired_width(f32::INFINITY).margin(8.0));
        ui.label("Units of the OBJ files");
        theme::choice(
            ui,
            &mut self.options.unit,
            [(Unit::M, "m"), (Unit::Cm, "cm"), (Unit::Mm, "mm"), (Unit::In, "inches")],
        );
        ui.label("A clip of the show");
        theme::choice(
            ui,
            &mut self.options.clip,
            [(None, "No clip"), (Some(ClipKind::Gif), "GIF"), (Some(ClipKind::Mp4), "MP4")],
        );
        ui.separator();

        let all = overview.visits.iter().map(|visit| visit.code.clone());
        let codes =
            Vec::from_iter(all.filter(|code| self.chosen.is_empty() || self.chosen.contains(code)));
        let which = if self.chosen.is_empty() {
            format!("all ({})", codes.len())
        } else {
            format!("{} chosen", codes.len())
        };
        let tools = |ui: &mut Ui| {
            let exports = !self.is_sure && theme::onward_chip(ui, &format!("Export {which}"));
            let (question, was_sure) =
                (if self.is_sure { "Yes, delete for good:" } else { "Delete" }, self.is_sure);
            if was_sure && theme::onward_chip(ui, "No, keep") {
                self.is_sure = false;
            }
            if theme::chip(ui, &format!("{question} {which}"), false) {
                self.is_sure = !was_sure;
                return was_sure.then_some(Request::Delete(codes));
            }
            exports.then(|| Request::Export(codes, place.clone().into(), self.options))
        };
        ui.add_enabled_ui(!overview.visits.is_empty(), |ui| ui.horizontal_wrapped(tools).inner)
            .inner
    }
}
