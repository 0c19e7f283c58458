//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::emblem::Emblem;
use super::screen_desc::{ButtonDesc, ScreenDesc, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;

/// `phrase` says what the visitor gets back by returning. It has no camera's picture, as
/// whoever is there now has not agreed to be shown.
pub fn describe<'a>(view: &VisitorView, phrase: &str) -> ScreenDesc<'a> {
    let desc =
        ScreenDesc::notice(Emblem::ComeBack, view.text(phrase)).line(view.text("visit.away"));
    match view.flow.allows(Action::Done) {
        true => {
            desc.corner_button(ButtonDesc::new(Action::Done, Icon::Home, "button.next_visitor"))
        }
        false => desc,
    }
}
