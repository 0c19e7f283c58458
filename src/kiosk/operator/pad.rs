//! The keypad for the PIN. A new PIN is typed twice.

use egui::{Event, Key, Rect, Ui, vec2};

use crate::kiosk::theme::{self, BUTTON_HEIGHT, GAP};
use crate::visits::PIN_DIGITS;

const KEYS: [&str; 12] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "Clear", "0", "OK"];
const KEY_WIDTH: f32 = 130.0;

#[derive(Default)]
pub struct Pad {
    /// Unknown until the disk has been asked.
    pub has_pin: Option<bool>,
    typed: String,
    first: Option<String>,
    refusal: String,
}

impl Pad {
    pub fn refuse(&mut self, reason: String) {
        self.refusal = reason;
    }

    /// Returns a PIN that has been entered.
    pub fn show(&mut self, ui: &mut Ui) -> Option<String> {
        ui.label(theme::headline(match (self.has_pin, &self.first) {
            (None, _) => "One moment",
            (Some(true), _) => "Enter the PIN",
            (Some(false), None) => "Choose a PIN of 4 to 12 digits",
            (Some(false), Some(_)) => "Enter it again",
        }));
        ui.label(theme::headline(&format!(" {} ", "•".repeat(self.typed.len()))));
        ui.label(theme::remark(&format!(" {} ", self.refusal)).color(theme::NOTICE));

        let (top, is_long_enough) =
            (ui.cursor().min.y + GAP, PIN_DIGITS.contains(&self.typed.len()));
        let typed = |key: &str, event: &Event| match event {
            Event::Text(text) => text == key,
            Event::Key { key: own, pressed: true, .. } => {
                [(Key::Enter, "OK"), (Key::Backspace, "Clear")].contains(&(*own, key))
            }
            _ => false,
        };
        let mut pressed = Vec::from_iter(
            ui.input(|input| input.events.clone())
                .iter()
                .filter_map(|event| KEYS.into_iter().find(|key| typed(key, event))),
        );
        for (index, key) in KEYS.into_iter().enumerate() {
            let [column, row] = [index % 3, index / 3].map(|number| number as f32);
            let centre = egui::pos2(
                ui.max_rect().center().x + (column - 1.0) * (KEY_WIDTH + GAP),
                top + (row + 0.5) * (BUTTON_HEIGHT + GAP),
            );
            let place = Rect::from_center_size(centre, vec2(KEY_WIDTH, BUTTON_HEIGHT));
            pressed.extend(
                theme::button(
                    ui,
                    place,
                    key,
                    key == "OK",
                    self.has_pin.is_some() && (key != "OK" || is_long_enough),
                )
                .then_some(key),
            );
        }
        pressed.into_iter().find_map(|key| self.press(key))
    }

    fn press(&mut self, key: &str) -> Option<String> {
        self.refusal.clear();
        match key {
            "Clear" => self.typed.clear(),
            "OK" if PIN_DIGITS.contains(&self.typed.len()) => {
                let pin = std::mem::take(&mut self.typed);
                match (self.has_pin?, self.first.take()) {
                    (false, None) => self.first = Some(pin),
                    (false, Some(first)) if first != pin => self.refuse("The two differ".into()),
                    _ => return Some(pin),
                }
            }
            digit if digit != "OK" && self.typed.len() < *PIN_DIGITS.end() => self.typed += digit,
            _ => {}
        }
        None
    }
}
