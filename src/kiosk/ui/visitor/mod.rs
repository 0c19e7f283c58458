//! The visitor's screens, a file each. A screen is a function from the state to a [`Card`].

mod attract;
mod away;
mod card;
mod card_layout;
mod card_picture;
mod confirming;
mod consent;
mod event_notice;
mod kept;
mod key_focus;
mod key_help;
mod look_editor;
mod notices;
mod posing;
mod positioning;
mod refused;
mod regions;
mod scanning;
mod sheet;
mod showing;
mod sliders;

use std::mem::{Discriminant, discriminant};

use egui::Ui;

use self::card::Card;
pub use self::card::{ChoicePictures, VisitorView};
pub use self::card_picture::Pictures;
pub use self::key_focus::KeyFocus;
use self::look_editor::LookEditor;
use super::command::UiCommand;
use super::single_key::SingleKey;
use crate::kiosk::flow::State;
use crate::kiosk::icon::Icon;

/// What the screens remember from frame to frame. Each visitor gets a new one.
#[derive(Default)]
pub struct VisitorUi {
    pub single_key: SingleKey,
    look_editor: LookEditor,
    /// Which screen is shown, and since when.
    shown: Option<(ScreenId, f64)>,
}

/// The kind of state, and whether the reveal is running and the face is hidden.
type ScreenId = (Discriminant<State>, [bool; 2]);

impl VisitorUi {
    /// A new avatar's choices begin on the first tab.
    pub fn reset_look_editor(&mut self) {
        self.look_editor = LookEditor::default();
    }

    pub fn move_key_focus(&mut self, focus: KeyFocus) {
        self.look_editor.move_key_focus(focus);
    }

    pub fn show(&mut self, ui: &mut Ui, view: &VisitorView, pictures: Pictures) -> Vec<UiCommand> {
        let now_s = ui.input(|input| input.time);
        let screen =
            (discriminant(view.flow.state()), [view.is_revealing, view.flow.is_face_hidden()]);
        self.shown.take_if(|(shown, _)| *shown != screen);
        let age_s = (now_s - self.shown.get_or_insert((screen, now_s)).1) as f32;
        let card = card_for(view, &mut self.look_editor, self.single_key.is_used, age_s);
        card_layout::show(ui, card, view, pictures, &mut self.single_key, age_s)
    }
}

fn card_for<'a>(
    view: &'a VisitorView,
    editor: &'a mut LookEditor,
    has_key: bool,
    age_s: f32,
) -> Card<'a> {
    match view.flow.state() {
        // That screen hides its code by itself, a little later.
        State::Kept(visit) => kept::card(view, visit),
        _ if view.flow.is_face_hidden() => away::card(view, "visit.character_waits"),
        State::Attract | State::Operator => attract::card(view),
        State::Consent => consent::card(view),
        State::Positioning(hint) => positioning::card(view, *hint),
        State::Countdown => scanning::countdown_card(view),
        State::Scanning { cue, done } => scanning::card(view, *cue, *done),
        State::Building => showing::reveal_card(),
        State::Showing(_) if view.is_revealing => showing::reveal_card(),
        State::Refused(refusal) => refused::card(view, *refusal),
        State::Showing(save_error) => {
            showing::card(view, save_error.as_deref(), editor, has_key, age_s)
        }
        State::Posing => posing::card(view),
        State::Confirming { question, is_yes_marked } => {
            confirming::card(view, question, has_key.then_some(*is_yes_marked))
        }
        State::Saving => posing::saving_card(view),
        State::Deleting => notices::deleting(view),
        State::Deleted => notices::deleted(view),
        State::NoCamera(reason) => {
            notices::paused(view, Icon::Unplugged, "visit.no_camera", reason)
        }
        State::Failed(reason) => notices::paused(view, Icon::Repair, "visit.failed", reason),
        State::OutOfOrder(reason) => {
            notices::paused(view, Icon::Repair, "visit.out_of_order", reason)
        }
    }
}
