//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::screen_desc::{ButtonDesc, Countdown, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Sign;

/// `phrase` says what the visitor gets back by returning. The camera's picture is left out, as
/// whoever is there now has not agreed to be shown.
pub fn describe<'a>(view: &VisitorView, phrase: &str) -> ScreenDesc<'a> {
    let desc = ScreenDesc::banner(Picture::Camera(Sign::StepIn, 0.0), view.text("visit.away"))
        .line(view.text(phrase));
    let desc = ScreenDesc { countdown: Countdown::Throughout, ..desc };
    match view.flow.allows(Action::Done) {
        true => {
            desc.corner_button(ButtonDesc::new(Action::Done, Icon::Home, "button.next_visitor"))
        }
        false => desc,
    }
}
