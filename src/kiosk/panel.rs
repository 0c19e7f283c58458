//! The panel in which visitors choose their look and adjust their face.

use egui::{Button, Rect, RichText, ScrollArea, Slider, Ui, UiBuilder, vec2};

use super::theme;
use crate::avatar::{Blending, Look};
use crate::character::adjustments::{Adjustments, CONTROLS, Group};
use crate::character::wardrobe::WARDROBE;

pub const WIDTH: f32 = 430.0;
const TABS: [(&str, Option<Group>); 5] = [
    ("Look", None),
    ("Body", Some(Group::Body)),
    ("Face", Some(Group::Face)),
    ("Colour", Some(Group::Colour)),
    ("Fit", Some(Group::Fit)),
];

#[derive(Default)]
pub struct Panel {
    pub is_open: bool,
    pub look: Look,
    /// The names of the shows, and of the styles of mocap.
    pub repertoire: [Vec<String>; 2],
    /// The sliders that are shown, or none for the wardrobe.
    group: Option<Group>,
}

impl Panel {
    pub fn begin(&mut self, look: Look) {
        (self.look, self.is_open, self.group) = (look, false, None);
    }

    /// The avatar that it asks for.
    pub fn wish(&self) -> (Look, Blending) {
        (self.look.clone(), if self.is_open { Blending::Live } else { Blending::Baked })
    }

    /// While it is open: whether its choices show best on the whole body.
    pub fn is_about_body(&self) -> Option<bool> {
        self.is_open.then_some(matches!(self.group, None | Some(Group::Body)))
    }

    pub fn show(&mut self, ui: &mut Ui, area: Rect) {
        ui.scope_builder(UiBuilder::new().max_rect(area.shrink(18.0)), |ui| {
            let spacing = ui.spacing_mut();
            (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 8.0), vec2(12.0, 8.0));
            ui.horizontal(|ui| {
                for (label, group) in TABS {
                    if chip(ui, label, self.group == group) {
                        self.group = group;
                    }
                }
            });
            ui.separator();
            ScrollArea::vertical().show(ui, |ui| match self.group {
                Some(group) => sliders(ui, group, &mut self.look.adjustments),
                None => {
                    choice(ui, "Hair", &WARDROBE.hair.names(), &mut self.look.hair);
                    choice(
                        ui,
                        "Hair colour",
                        &WARDROBE.hair_colour.names(),
                        &mut self.look.hair_colour,
                    );
                    choice(ui, "Outfit", &WARDROBE.outfit.names(), &mut self.look.outfit);
                    choice(ui, "Accessory", &WARDROBE.accessory.names(), &mut self.look.accessory);
                    choice(ui, "Show", &self.repertoire[0], &mut self.look.show);
                    choice(ui, "Way of moving", &self.repertoire[1], &mut self.look.style);
                }
            });
        });
    }
}

fn choice(ui: &mut Ui, heading: &str, names: &[String], chosen: &mut String) {
    if names.len() < 2 {
        return;
    }
    ui.label(theme::remark(heading));
    ui.horizontal_wrapped(|ui| {
        for name in names {
            if chip(ui, name, name == chosen) {
                name.clone_into(chosen);
            }
        }
    });
}

fn sliders(ui: &mut Ui, group: Group, adjustments: &mut Adjustments) {
    let controls = || CONTROLS.iter().filter(|control| control.group == group);
    ui.spacing_mut().slider_width = 190.0;
    ui.spacing_mut().interact_size.y = 44.0;
    for control in controls() {
        let (mut value, [low, high]) = (adjustments.get(&control.name), control.range);
        let slider = Slider::new(&mut value, low..=high).show_value(false).trailing_fill(true);
        if ui.add(slider.text(theme::remark(&control.label).size(18.0))).changed() {
            adjustments.set(control, value);
        }
    }
    if chip(ui, "Put these back", false) {
        controls().for_each(|control| adjustments.set(control, control.usual));
    }
}

/// Returns whether it was pressed.
fn chip(ui: &mut Ui, text: &str, chosen: bool) -> bool {
    let (fill, ink) =
        if chosen { (theme::TEXT, theme::BACKGROUND) } else { (theme::RAISED, theme::TEXT) };
    let button = Button::new(RichText::new(text).size(20.0).color(ink)).selected(chosen);
    ui.add(button.fill(fill).corner_radius(22.0).min_size(vec2(60.0, 44.0))).clicked()
}
