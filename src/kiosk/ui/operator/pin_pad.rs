//! The keypad for the PIN. The first one takes the set-up code, and is typed twice.

use egui::{Event, Key, Rect, Ui, pos2, vec2};

use crate::kiosk::theme::{self, BUTTON_HEIGHT, GAP, Themed};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;
use crate::kiosk::workers::OperatorRequest;
use crate::visits::{PIN_DIGITS, PinCheck};

const CLEAR: &str = "Clear";
const OK: &str = "OK";
const KEYS: [&str; 12] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", CLEAR, "0", OK];
const KEYS_PER_ROW: usize = 3;
const KEY_WIDTH: f32 = 130.0;

#[derive(Default)]
pub struct PinPad {
    /// None until storage has said, and for good if the PIN's file cannot be used.
    has_pin: Option<bool>,
    typed: String,
    /// It counts once storage has said that it is right.
    setup_code: String,
    is_setup_code_right: bool,
    /// A new PIN, until it has been typed again.
    first_entry: Option<String>,
    is_awaiting_check: bool,
    error: String,
}

impl PinPad {
    pub fn set_has_pin(&mut self, has_pin: bool) {
        self.has_pin = Some(has_pin);
    }

    pub fn set_error(&mut self, error: String) {
        self.error = error;
    }

    pub fn receive_setup_check(&mut self, is_right: bool) {
        self.is_setup_code_right = is_right && !self.setup_code.is_empty();
        if !is_right {
            self.error = "That is not the set-up code".into();
        }
    }

    /// Returns whether this pad asked for the check. One that was closed since may have.
    pub fn receive(&mut self, check: PinCheck) -> bool {
        self.error = match check {
            PinCheck::Right => String::new(),
            PinCheck::Wrong => "That is not the PIN".into(),
            PinCheck::Wait { seconds } => format!("Too many tries: wait {seconds} s"),
        };
        self.is_awaiting_check
    }

    pub fn show(&mut self, ui: &mut Ui) -> Option<UiCommand> {
        ui.label(theme::headline(match (self.has_pin, &self.first_entry) {
            (None, _) if self.error.is_empty() => "One moment",
            (None, _) => "The panel is locked",
            (Some(true), _) => "Enter the PIN",
            (Some(false), _) if !self.is_setup_code_right => "Enter the set-up code",
            (Some(false), None) => "Choose a PIN of 4 to 12 digits",
            (Some(false), Some(_)) => "Enter it again",
        }));
        // The spaces keep these lines at their height while they are empty.
        ui.label(theme::headline(&format!(" {} ", "•".repeat(self.typed.len()))));
        if self.has_pin == Some(false) && !self.is_setup_code_right && self.error.is_empty() {
            ui.label(theme::remark("The command “facebooth setup-code” shows it"));
        } else {
            ui.label(theme::remark(&format!(" {} ", self.error)).color(ui.colours().notice));
        }
        let has_pin = self.has_pin?;

        let mut pressed =
            ui.input(|input| Vec::from_iter(input.events.iter().filter_map(typed_key)));
        pressed.extend(self.show_keys(ui));
        let request = pressed.into_iter().find_map(|key| self.press(key, has_pin))?;
        self.is_awaiting_check = true;
        Some(UiCommand::Operator(request))
    }

    fn show_keys(&self, ui: &mut Ui) -> Option<&'static str> {
        let middle_x = ui.max_rect().center().x;
        let top = ui.cursor().min.y + GAP;
        let mut pressed = None;
        for (index, key) in KEYS.into_iter().enumerate() {
            let column = (index % KEYS_PER_ROW) as f32;
            let row = (index / KEYS_PER_ROW) as f32;
            let centre = pos2(
                middle_x + (column - 1.0) * (KEY_WIDTH + GAP),
                top + (row + 0.5) * (BUTTON_HEIGHT + GAP),
            );
            let place = Rect::from_center_size(centre, vec2(KEY_WIDTH, BUTTON_HEIGHT));
            let is_enabled = key != OK || PIN_DIGITS.contains(&self.typed.len());
            if widgets::button(ui, place, key, key == OK, is_enabled) {
                pressed = Some(key);
            }
        }
        pressed
    }

    /// Returns what there is to check, once it is complete.
    fn press(&mut self, key: &str, has_pin: bool) -> Option<OperatorRequest> {
        self.error.clear();
        match key {
            CLEAR => self.typed.clear(),
            OK if PIN_DIGITS.contains(&self.typed.len()) => {
                let pin = std::mem::take(&mut self.typed);
                match self.first_entry.take() {
                    _ if has_pin => return Some(OperatorRequest::EnterPin(pin)),
                    _ if !self.is_setup_code_right => {
                        self.setup_code.clone_from(&pin);
                        return Some(OperatorRequest::CheckSetupCode(pin));
                    }
                    None => self.first_entry = Some(pin),
                    Some(first) if first != pin => self.error = "The two differ".into(),
                    Some(_) => {
                        return Some(OperatorRequest::ChoosePin {
                            setup_code: self.setup_code.clone(),
                            pin,
                        });
                    }
                }
            }
            OK => {}
            digit if self.typed.len() < *PIN_DIGITS.end() => self.typed += digit,
            _ => {}
        }
        None
    }
}

/// The pad's key that a real keyboard's event stands for.
fn typed_key(event: &Event) -> Option<&'static str> {
    match event {
        Event::Text(text) => KEYS.into_iter().find(|key| key == text),
        Event::Key { key: Key::Enter, pressed: true, .. } => Some(OK),
        Event::Key { key: Key::Backspace, pressed: true, .. } => Some(CLEAR),
        _ => None,
    }
}
