//! The visitor's screens, a file each. A screen is a function from the state to a [`Card`].

mod attract;
mod card;
mod card_layout;
mod confirming;
mod consent;
mod kept;
mod look_editor;
mod notices;
mod positioning;
mod qr_code;
mod refused;
mod scanning;
mod showing;

use egui::Ui;

pub use self::card::VisitorView;
use self::card::{Card, Picture};
pub use self::card_layout::Pictures;
pub use self::look_editor::BuildPicture;
use self::look_editor::LookEditor;
pub use self::look_editor::next_look;
use super::command::UiCommand;
use super::single_key::SingleKey;
use crate::kiosk::flow::State;

/// What the screens remember from frame to frame. Each visitor gets a new one.
#[derive(Default)]
pub struct VisitorUi {
    pub single_key: SingleKey,
    look_editor: LookEditor,
}

impl VisitorUi {
    /// A new avatar's choices begin on the first tab.
    pub fn reset_look_editor(&mut self) {
        self.look_editor = LookEditor::default();
    }

    pub fn show(&mut self, ui: &mut Ui, view: &VisitorView, pictures: Pictures) -> Vec<UiCommand> {
        let mut card = card_for(view, &mut self.look_editor);
        if view.flow.is_face_hidden() {
            card.picture = Picture::Symbol("❓");
            // That screen hides its code by itself, a little later.
            if !matches!(view.flow.state(), State::Kept(_)) {
                card.headline = view.text("visit.away");
            }
        }
        card_layout::show(ui, card, view, pictures, &mut self.single_key)
    }
}

fn card_for<'a>(view: &'a VisitorView, look_editor: &'a mut LookEditor) -> Card<'a> {
    match view.flow.state() {
        State::Attract | State::Operator => attract::card(view),
        State::Consent => consent::card(view),
        State::Positioning(hint) => positioning::card(view, *hint),
        State::Countdown => scanning::countdown_card(view),
        State::Scanning { cue, done } => scanning::card(view, *cue, *done),
        State::Building => notices::building(view),
        State::Refused(refusal) => refused::card(view, *refusal),
        State::Showing(save_error) => showing::card(view, save_error.as_deref(), look_editor),
        State::Confirming { question, is_yes_marked } => {
            confirming::card(view, question, *is_yes_marked)
        }
        State::Saving => notices::saving(view),
        State::Kept(visit) => kept::card(view, visit),
        State::Deleting => notices::deleting(view),
        State::Deleted => notices::deleted(view),
        State::NoCamera(reason) => notices::paused(view, "📷", "visit.no_camera", reason),
        State::Failed(reason) => notices::paused(view, "🔧", "visit.failed", reason),
        State::OutOfOrder(reason) => notices::paused(view, "🔧", "visit.out_of_order", reason),
    }
}
