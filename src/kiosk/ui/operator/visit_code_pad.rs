//! The keys for a visit's code, which has only a few of the letters and digits.

use egui::{Event, Key, Ui};

use crate::kiosk::ui::widgets;
use crate::visits::{CODE_LENGTH, CODE_LETTERS};

/// Changes what has been `typed`, by touch or by a keyboard.
pub fn show(ui: &mut Ui, typed: &mut String) {
    let mut pressed = String::new();
    let mut erases = false;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::Vec2::splat(5.0);
        for letter in CODE_LETTERS.iter().map(|letter| char::from(*letter)) {
            pressed.extend(widgets::chip(ui, &letter.to_string(), false).then_some(letter));
        }
        erases = widgets::chip(ui, "Erase", false);
    });
    for event in ui.input(|input| input.events.clone()) {
        match event {
            Event::Text(text) => pressed += &text.to_uppercase(),
            Event::Key { key: Key::Backspace, pressed: true, .. } => erases = true,
            _ => {}
        }
    }
    if erases {
        typed.pop();
    }
    typed.extend(pressed.bytes().filter(|letter| CODE_LETTERS.contains(letter)).map(char::from));
    typed.truncate(CODE_LENGTH);
}
