//! The screens that only say what the booth is doing, or why it cannot go on.

use super::card::{Card, CardButton, VisitorView};
use crate::kiosk::icon::Icon;

pub fn deleting<'a>(view: &VisitorView) -> Card<'a> {
    Card::notice(Icon::Bin, view.text("visit.deleting"))
}

pub fn deleted<'a>(view: &VisitorView) -> Card<'a> {
    Card::notice(Icon::Bin, view.text("visit.deleted"))
        .line(view.text("visit.nothing_kept"))
        .button(CardButton::DONE)
}

/// `phrase` is for the visitor, and `reason` for the staff.
pub fn paused<'a>(view: &VisitorView, emblem: Icon, phrase: &str, reason: &str) -> Card<'a> {
    let card = Card::notice(emblem, view.text("visit.paused"));
    Card { small_print: Some(reason.into()), ..card.line(view.text(phrase)) }
}
