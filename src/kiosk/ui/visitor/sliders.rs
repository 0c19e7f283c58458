//! The page on which a visitor adjusts their body, face and colour.

use egui::Ui;

use crate::character::adjustments::{Adjustments, CONTROLS, Control, Group};
use crate::kiosk::ui::{picture_widgets, widgets};
use crate::language::Language;

const GROUPS: [(Group, &str); 3] =
    [(Group::Body, "tab.body"), (Group::Face, "tab.face"), (Group::Colour, "tab.colour")];

/// The controls that visitors get, group by group.
pub fn offered() -> impl Iterator<Item = &'static Control> + Clone {
    let in_group = |(group, _)| {
        CONTROLS.iter().filter(move |control| control.group == group && control.in_booth)
    };
    GROUPS.into_iter().flat_map(in_group)
}

/// The single key has `marked` the slider of that index, and may have opened it.
pub fn show(
    ui: &mut Ui,
    group: &mut Group,
    adjustments: &mut Adjustments,
    marked: Option<(usize, bool)>,
    language: &Language,
) {
    widgets::choice(ui, group, GROUPS.map(|(group, phrase)| (group, language.text(phrase))));
    let controls = offered().enumerate().filter(|(_, control)| control.group == *group);
    for (index, control) in controls.clone() {
        let (phrase, [low, high]) = (format!("slider.{}", control.name), control.range);
        let value = adjustments.get(&control.name);
        let row =
            ui.scope(|ui| widgets::slider(ui, language.text(&phrase), value, low..=high, false));
        if let Some(moved) = row.inner {
            adjustments.set(control, moved);
        }
        if let Some((_, is_open)) = marked.filter(|(marked, _)| *marked == index) {
            picture_widgets::key_mark_within(ui, row.response.rect, is_open);
            row.response.scroll_to_me(None);
        }
    }
    if widgets::chip(ui, language.text("button.reset"), false) {
        for (_, control) in controls {
            adjustments.set(control, control.usual);
        }
    }
}
