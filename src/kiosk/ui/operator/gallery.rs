//! The portraits of the kept visits, of which the operator finds and chooses some.

use std::collections::{BTreeSet, HashMap, HashSet};

use egui::{Align2, Button, ColorImage, FontId, TextureHandle, Ui, Vec2, vec2};
use image::RgbImage;
use jiff::tz::TimeZone;

use super::visit_code_pad;
use crate::kiosk::theme::{self, Themed};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::{press_guard, widgets};
use crate::kiosk::workers::{OperatorRequest, THUMBNAIL_PX};
use crate::visits::Visit;

const PORTRAIT: Vec2 = vec2(128.0, 160.0);
const TILE: Vec2 = vec2(150.0, 232.0);
const TILE_RADIUS: f32 = 10.0;
const SCROLL_BAR_WIDTH: f32 = 20.0;

#[derive(Default)]
pub struct Gallery {
    /// By code. None while it is on its way.
    thumbnails: HashMap<String, Option<TextureHandle>>,
    chosen: BTreeSet<String>,
    filter: Filter,
    /// Whether a chosen visit was out of sight when the gallery was last drawn.
    hides_chosen: bool,
}

#[derive(Debug, Default, PartialEq, Hash)]
enum Filter {
    #[default]
    All,
    /// Those whose code begins with what has been typed.
    Code(String),
    Chosen,
}

impl Gallery {
    pub fn chosen(&self) -> &BTreeSet<String> {
        &self.chosen
    }

    /// Whether every chosen visit is in sight, or else nothing but those.
    pub fn shows_choice(&self) -> bool {
        !self.hides_chosen || self.filter == Filter::Chosen
    }

    pub fn show_only_chosen(&mut self) {
        self.filter = Filter::Chosen;
    }

    pub fn clear_choice(&mut self) {
        self.chosen.clear();
        self.filter = Filter::All;
    }

    /// Forgets every visit but these.
    pub fn retain(&mut self, visits: &[Visit]) {
        let codes: HashSet<&String> = visits.iter().map(|visit| &visit.code).collect();
        self.chosen.retain(|code| codes.contains(code));
        self.thumbnails.retain(|code, _| codes.contains(code));
    }

    pub fn add_thumbnail(&mut self, context: &egui::Context, code: String, picture: &RgbImage) {
        let picture = ColorImage::from_rgb(THUMBNAIL_PX.map(|side| side as usize), picture);
        let texture = context.load_texture("thumbnail", picture, Default::default());
        self.thumbnails.insert(code, Some(texture));
    }

    /// Asks for the thumbnails of those that have come into view.
    pub fn show(&mut self, ui: &mut Ui, visits: &[Visit]) -> Vec<UiCommand> {
        if visits.is_empty() {
            ui.label(theme::remark("No visit is kept"));
            return Vec::new();
        }
        self.show_filter(ui, visits);
        let listed = Vec::from_iter(visits.iter().filter(|visit| match &self.filter {
            Filter::All => true,
            Filter::Code(typed) => visit.code.starts_with(typed),
            Filter::Chosen => self.chosen.contains(&visit.code),
        }));
        if listed.is_empty() {
            ui.label(theme::remark("No visit has that code"));
        }
        let column_width = TILE.x + ui.spacing().item_spacing.x;
        let columns = ((ui.available_width() - SCROLL_BAR_WIDTH) / column_width).max(1.0) as usize;
        let rows = Vec::from_iter(listed.chunks(columns));
        let (mut commands, mut chosen_in_sight) = (Vec::new(), 0);
        widgets::list().id_salt(&self.filter).show_rows(ui, TILE.y, rows.len(), |ui, shown| {
            for row in &rows[shown] {
                ui.horizontal_top(|ui| {
                    for visit in *row {
                        commands.extend(self.request_thumbnail(&visit.code));
                        let is_in_sight = self.show_tile(ui, visit);
                        chosen_in_sight +=
                            usize::from(is_in_sight && self.chosen.contains(&visit.code));
                    }
                });
            }
        });
        self.hides_chosen = chosen_in_sight < self.chosen.len();
        commands
    }

    /// A code that fits only one visit chooses it.
    fn show_filter(&mut self, ui: &mut Ui, visits: &[Visit]) {
        if self.filter == Filter::Chosen && self.chosen.is_empty() {
            self.filter = Filter::All;
        }
        ui.horizontal(|ui| {
            if self.filter == Filter::All && widgets::chip(ui, "Find a code", false) {
                self.chosen.clear();
                self.filter = Filter::Code(String::new());
            } else if self.filter != Filter::All && widgets::chip(ui, "Show all", false) {
                self.clear_choice();
            }
            if let Filter::Code(typed) = &self.filter {
                ui.label(theme::headline(&format!("Code: {typed}")));
            } else if !self.chosen.is_empty() && widgets::chip(ui, "Choose none", false) {
                self.clear_choice();
            }
        });
        let Filter::Code(typed) = &mut self.filter else { return };
        let before = typed.clone();
        visit_code_pad::show(ui, typed);
        if *typed != before {
            let fitting =
                Vec::from_iter(visits.iter().filter(|visit| visit.code.starts_with(&*typed)));
            self.chosen = fitting
                .iter()
                .filter(|_| fitting.len() == 1)
                .map(|visit| visit.code.clone())
                .collect();
        }
    }

    fn request_thumbnail(&mut self, code: &str) -> Option<UiCommand> {
        if self.thumbnails.contains_key(code) {
            return None;
        }
        self.thumbnails.insert(code.into(), None);
        Some(UiCommand::Operator(OperatorRequest::Thumbnail(code.into())))
    }

    /// Returns whether its middle is in sight.
    fn show_tile(&mut self, ui: &mut Ui, visit: &Visit) -> bool {
        let code = &visit.code;
        let is_chosen = self.chosen.contains(code);
        let problem = visit.problem();
        let button = Button::new("").fill(ui.colours().raised).corner_radius(TILE_RADIUS);
        let tile = ui.add_sized(TILE, button.selected(is_chosen));
        tile.widget_info(|| {
            let label = problem.map_or(code.clone(), |problem| format!("{code} {problem}"));
            egui::WidgetInfo::selected(egui::Role::Button, true, is_chosen, label)
        });

        let top = tile.rect.center_top() + vec2(0.0, 10.0);
        if let Some(Some(texture)) = self.thumbnails.get(code) {
            egui::Image::new(texture).paint_at(ui, Align2::CENTER_TOP.anchor_size(top, PORTRAIT));
        }
        let detail = match problem {
            Some(problem) => format!("⚠ {problem}"),
            None if visit.exported.is_some() => "exported".into(),
            None => {
                let saved = visit.saved.to_zoned_datetime(TimeZone::system());
                saved.strftime("kept %a %H:%M").to_string()
            }
        };
        ui.painter().text(
            top + vec2(0.0, PORTRAIT.y + 6.0),
            Align2::CENTER_TOP,
            format!("{}{code}\n{detail}", if is_chosen { "✔ " } else { "" }),
            FontId::proportional(19.0),
            if problem.is_some() { ui.colours().notice } else { ui.colours().text },
        );
        if is_chosen {
            let outline = (4.0, ui.colours().accent);
            ui.painter().rect_stroke(tile.rect, TILE_RADIUS, outline, egui::StrokeKind::Inside);
        }
        if press_guard::clicked(&tile, code) && !self.chosen.remove(code) {
            self.chosen.insert(code.clone());
        }
        ui.clip_rect().contains(tile.rect.center())
    }
}
