//! Asks before a visitor's scan is lost.
//!
//! Repeating what led here must answer no. Every button that leads here is in the bottom row, so that
//! row is "no". On the single key a long press chooses the marked answer, which is "no" until a short
//! press marks the other.

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::flow::{Action, Question};
use crate::kiosk::ui::single_key::KeyBindings;

pub fn card<'a>(view: &VisitorView, question: &Question, is_yes_marked: bool) -> Card<'a> {
    let (headline, yes) = match question {
        Question::Retake => ("visit.ask_retake", "button.yes_retake"),
        Question::Discard | Question::Delete(_) => ("visit.ask_delete", "button.yes_delete"),
    };
    let yes = CardButton { action: Action::Confirm, phrase: yes, is_primary: is_yes_marked };
    let no = CardButton { action: Action::Back, phrase: "button.back", is_primary: !is_yes_marked };
    let keys = KeyBindings {
        press: CardButton::new(Action::MarkOtherAnswer, "button.other_answer").binding(),
        hold: if is_yes_marked { yes.binding() } else { no.binding() },
    };
    let card = Card::new(Picture::Avatar, view.text(headline)).line(view.text("visit.no_undo"));
    Card { buttons: vec![vec![yes], vec![no]], keys, ..card }
}
