//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::card::{Card, CardButton, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;

/// `phrase` says what the visitor gets back by returning.
pub fn card<'a>(view: &VisitorView, phrase: &str) -> Card<'a> {
    Card::notice(Icon::Viewfinder, view.text("visit.away"))
        .line(view.text(phrase))
        .button(CardButton::new(Action::Done, Icon::NextPerson, "button.next_visitor"))
}
