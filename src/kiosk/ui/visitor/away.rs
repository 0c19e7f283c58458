//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Sign;

/// `phrase` says what the visitor gets back by returning. The outline that they know from the scan is
/// empty, as whoever is there now has not agreed to be shown.
pub fn card<'a>(view: &VisitorView, phrase: &str) -> Card<'a> {
    Card::banner(Picture::Camera(Sign::StepIn, 0.0), view.text("visit.away"))
        .line(view.text(phrase))
        .corner_button(CardButton::new(Action::Done, Icon::Cross, "button.next_visitor"))
}
