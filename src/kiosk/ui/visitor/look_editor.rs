//! The tabs in which visitors choose their look and adjust their face.

use egui::load::SizedTexture;
use egui::{Color32, ColorImage, ScrollArea, TextureHandle, Ui, Vec2};

use super::card::VisitorView;
use crate::avatar::{Blending, Look, Silhouette};
use crate::catalogue::{Catalogue, Choices, Dye, Hairdo};
use crate::character::adjustments::{Adjustments, CONTROLS, Group};
use crate::kiosk::paint::Framing;
use crate::kiosk::theme;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;
use crate::language::Language;

const TABS: [(Tab, &str); 5] = [
    (Tab::Hair, "tab.hair"),
    (Tab::Build, "tab.build"),
    (Tab::Outfit, "tab.outfit"),
    (Tab::Show, "tab.show"),
    (Tab::Sliders, "tab.more"),
];
const SLIDER_GROUPS: [(Group, &str); 4] = [
    (Group::Body, "tab.body"),
    (Group::Face, "tab.face"),
    (Group::Colour, "tab.colour"),
    (Group::Fit, "tab.fit"),
];

const BUILD_PICTURE_SIZE: Vec2 = Vec2::new(88.0, 138.0);

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Hair,
    Build,
    Outfit,
    Show,
    Sliders,
}

#[derive(Clone, Copy, PartialEq)]
pub struct LookEditor {
    tab: Tab,
    slider_group: Group,
}

/// A build's silhouette, in white.
pub struct BuildPicture {
    name: String,
    texture: TextureHandle,
}

impl BuildPicture {
    pub fn new(context: &egui::Context, Silhouette { name, coverage }: &Silhouette) -> Self {
        let size = [coverage.width(), coverage.height()].map(|side| side as usize);
        let pixels = coverage.iter().map(|&alpha| Color32::from_white_alpha(alpha)).collect();
        let texture = context.load_texture(name, ColorImage::new(size, pixels), Default::default());
        Self { name: name.clone(), texture }
    }
}

impl Default for LookEditor {
    fn default() -> Self {
        Self { tab: Tab::Hair, slider_group: Group::Body }
    }
}

impl LookEditor {
    /// Sliders need an avatar that is quick to change.
    pub fn blending(&self) -> Blending {
        if self.tab == Tab::Sliders { Blending::Live } else { Blending::Baked }
    }

    /// The framing in which the open tab's changes can be seen.
    fn framing(&self) -> Framing {
        match (self.tab, self.slider_group) {
            (Tab::Build | Tab::Outfit | Tab::Show, _) | (Tab::Sliders, Group::Body) => {
                Framing::Body
            }
            _ => Framing::Face,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: &VisitorView) -> Vec<UiCommand> {
        let before = *self;
        let mut look = view.look.clone();
        self.show_tabs(ui, view.language);
        let page = ScrollArea::vertical().id_salt((self.tab as u8, self.slider_group as u8));
        page.auto_shrink(false)
            .show(ui, |ui| ui.vertical(|ui| self.show_page(ui, view, &mut look)));

        let mut commands = Vec::new();
        let head = |look: &Look| [&look.hair, &look.hair_colour, &look.glasses].map(String::clone);
        if *self != before || head(&look) != head(view.look) {
            commands.push(UiCommand::SetFraming(self.framing()));
        }
        if look != *view.look || self.blending() != before.blending() {
            commands.push(UiCommand::Restyle(look, self.blending()));
        }
        commands
    }

    fn show_tabs(&mut self, ui: &mut Ui, language: &Language) {
        ui.columns(TABS.len(), |columns| {
            for (ui, (tab, phrase)) in columns.iter_mut().zip(TABS) {
                ui.vertical_centered_justified(|ui| {
                    if widgets::tab(ui, language.text(phrase), tab == self.tab) {
                        self.tab = tab;
                    }
                });
            }
        });
    }

    fn show_page(&mut self, ui: &mut Ui, view: &VisitorView, look: &mut Look) {
        let language = view.language;
        let wardrobe = &view.catalogue.wardrobe;
        match self.tab {
            Tab::Hair => {
                items(ui, language, &mut look.hair, &wardrobe.hair.names());
                swatches(ui, language, &mut look.hair_colour, &wardrobe.hair_colours);
                ui.separator();
                ui.label(theme::remark(language.text("tab.glasses")));
                let glasses = wardrobe.glasses.iter();
                let glasses = glasses.map(|(name, _)| (name.into(), language.choice(name)));
                widgets::choice(ui, &mut look.glasses, glasses);
            }
            Tab::Build => builds(ui, view, &mut look.body),
            Tab::Outfit => {
                items(ui, language, &mut look.outfit, &wardrobe.outfits.names());
                swatches(ui, language, &mut look.outfit_colour, &wardrobe.outfit_colours);
                items(ui, language, &mut look.accessory, &wardrobe.accessories.names());
            }
            Tab::Show => {
                // Choosing a show makes it the whole playlist.
                let shows = view.catalogue.shows.iter();
                let playlists = shows.map(|(name, _)| (vec![name.into()], language.choice(name)));
                ui.separator();
                widgets::choice(ui, &mut look.playlist, playlists);
                items(ui, language, &mut look.style, view.styles);
                items(ui, language, &mut look.stage, &view.catalogue.stages.names());
            }
            Tab::Sliders => self.show_sliders(ui, language, &mut look.adjustments),
        }
    }

    fn show_sliders(&mut self, ui: &mut Ui, language: &Language, adjustments: &mut Adjustments) {
        let groups = SLIDER_GROUPS.map(|(group, phrase)| (group, language.text(phrase)));
        widgets::choice(ui, &mut self.slider_group, groups);
        let controls = CONTROLS.iter().filter(|control| control.group == self.slider_group);
        for control in controls.clone() {
            let phrase = format!("slider.{}", control.name);
            let value = adjustments.get(&control.name);
            let [low, high] = control.range;
            if let Some(moved) =
                widgets::slider(ui, language.text(&phrase), value, low..=high, false)
            {
                adjustments.set(control, moved);
            }
        }
        if widgets::chip(ui, language.text("button.reset"), false) {
            for control in controls {
                adjustments.set(control, control.usual);
            }
        }
    }
}

/// A choice among items of the catalogue. With only one there is nothing to show.
fn items(ui: &mut Ui, language: &Language, chosen: &mut String, names: &[String]) {
    if names.len() > 1 {
        ui.separator();
        widgets::choice(ui, chosen, names.iter().map(|name| (name.clone(), language.choice(name))));
    }
}

/// A choice among dyes. One that has no colour of its own is shown by its name.
fn swatches(ui: &mut Ui, language: &Language, chosen: &mut String, dyes: &Choices<Dye>) {
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        for (name, dye) in dyes.iter() {
            let (text, is_chosen) = (language.choice(name), name == chosen);
            let is_pressed = match dye.srgb {
                Some(srgb) => widgets::swatch(ui, text, srgb, is_chosen),
                None => widgets::chip(ui, text, is_chosen),
            };
            if is_pressed {
                *chosen = name.into();
            }
        }
    });
}

fn builds(ui: &mut Ui, view: &VisitorView, chosen: &mut String) {
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        for BuildPicture { name, texture } in view.builds {
            let picture = SizedTexture::new(texture.id(), BUILD_PICTURE_SIZE);
            if widgets::picture_chip(ui, view.language.choice(name), picture, name == chosen) {
                chosen.clone_from(name);
            }
        }
    });
}

/// The same look with the next hair and the next outfit, for a visitor who has only one key.
///
/// Their own hair or covering stays until they have seen every outfit with it.
pub fn next_look(look: &Look, catalogue: &Catalogue) -> Look {
    let next = |chosen: &String, mut names: Vec<String>| {
        let index = names.iter().position(|name| name == chosen).map_or(0, |index| index + 1);
        names.swap_remove(index % names.len())
    };
    let wardrobe = &catalogue.wardrobe;
    let outfit = next(&look.outfit, wardrobe.outfits.names());
    let is_own = matches!(wardrobe.hair.get(&look.hair), Ok(Hairdo::Own));
    let stays = is_own && outfit != wardrobe.outfits.default_name();
    let hair = if stays { look.hair.clone() } else { next(&look.hair, wardrobe.hair.names()) };
    Look { hair, outfit, ..look.clone() }
}
