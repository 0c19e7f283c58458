//! What a visitor's screen is given, and what it describes: one picture, a few words, and buttons.

use egui::Ui;

use super::look_editor::BuildPicture;
use crate::avatar::Look;
use crate::catalogue::Catalogue;
use crate::kiosk::flow::{Action, Flow};
use crate::kiosk::paint::{Framing, Sign};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::single_key::{KeyBinding, KeyBindings};
use crate::language::Language;
use crate::visits::Settings;

/// The state that a visitor's screen may read.
pub struct VisitorView<'a> {
    pub flow: &'a Flow,
    pub catalogue: &'a Catalogue,
    pub settings: &'a Settings,
    pub language: &'a Language,
    /// What the visitor has chosen so far.
    pub look: &'a Look,
    /// The names of the styles of motion capture.
    pub styles: &'a [String],
    pub builds: &'a [BuildPicture],
    /// The phrase that says what the pictures are, unless they are a camera's.
    pub source_phrase: Option<&'static str>,
}

impl VisitorView<'_> {
    pub(super) fn text(&self, phrase: &str) -> String {
        self.language.text(phrase).into()
    }
}

/// A screen's own widgets, drawn under its lines.
type Body<'a> = Box<dyn FnOnce(&mut Ui) -> Vec<UiCommand> + 'a>;

pub struct Card<'a> {
    pub picture: Picture,
    pub headline: String,
    pub lines: Vec<Line>,
    /// For the staff, and so in English.
    pub small_print: Option<String>,
    pub body: Option<Body<'a>>,
    /// Whether the text begins at the top and with a smaller headline, to make room.
    pub is_full: bool,
    /// In rows from the top down, and in each from left to right.
    pub buttons: Vec<Vec<CardButton>>,
    pub keys: KeyBindings,
}

pub enum Picture {
    Host(Framing),
    /// The host's face, not moving.
    HostStill,
    Avatar,
    /// With how far round its ring is filled, from 0 to 1.
    Mirror(Sign, f32),
    Symbol(&'static str),
}

pub struct Line {
    pub symbol: Option<&'static str>,
    pub text: String,
}

#[derive(Clone, Copy)]
pub struct CardButton {
    pub action: Action,
    pub phrase: &'static str,
    pub is_primary: bool,
}

impl CardButton {
    pub const CANCEL: Self = Self::new(Action::Cancel, "button.cancel");
    pub const DELETE: Self = Self::new(Action::Delete, "button.delete");
    pub const DONE: Self = Self::new(Action::Done, "button.done").primary();
    pub const RETAKE: Self = Self::new(Action::Retake, "button.retake");

    pub const fn new(action: Action, phrase: &'static str) -> Self {
        Self { action, phrase, is_primary: false }
    }

    pub const fn primary(self) -> Self {
        Self { is_primary: true, ..self }
    }

    pub fn binding(self) -> Option<KeyBinding> {
        Some(KeyBinding { phrase: self.phrase, command: UiCommand::Act(self.action) })
    }
}

impl<'a> Card<'a> {
    pub fn new(picture: Picture, headline: String) -> Self {
        Self {
            picture,
            headline,
            lines: Vec::new(),
            small_print: None,
            body: None,
            is_full: false,
            buttons: Vec::new(),
            keys: KeyBindings::default(),
        }
    }

    pub fn line(mut self, text: String) -> Self {
        self.lines.push(Line { symbol: None, text });
        self
    }

    pub fn symbol_line(mut self, symbol: &'static str, text: String) -> Self {
        self.lines.push(Line { symbol: Some(symbol), text });
        self
    }

    pub fn body(self, show: impl FnOnce(&mut Ui) -> Vec<UiCommand> + 'a) -> Self {
        Self { body: Some(Box::new(show)), ..self }
    }

    /// One row of buttons. A press of the single key does what the primary one does, and a long
    /// press what the other does.
    pub fn buttons(self, row: &[CardButton]) -> Self {
        let bind =
            |is_primary| row.iter().find(|button| button.is_primary == is_primary)?.binding();
        let keys = KeyBindings { press: bind(true), hold: bind(false) };
        Self { buttons: vec![row.to_vec()], keys, ..self }
    }
}
