//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::emblem::Emblem;
use super::screen_desc::{ButtonDesc, ScreenDesc, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;

/// `phrase` says what the visitor gets back by returning. It has no camera's picture, as
/// whoever is there now has not agreed to be shown.
pub fn describe<'a>(view: &VisitorView, phrase: &str) -> ScreenDesc<'a> {
    ScreenDesc::notice(Emblem::ComeBack, view.text("visit.away"))
        .line(view.text(phrase))
        .corner_button(ButtonDesc::new(Action::Done, Icon::Home, "button.next_visitor"))
}
