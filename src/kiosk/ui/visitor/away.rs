//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::{AWAY_S, Action};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Sign;

/// `phrase` says what the visitor gets back by returning. The camera's picture is left out, as
/// whoever is there now has not agreed to be shown. Its ring runs down with the time that is left.
pub fn describe<'a>(view: &VisitorView, phrase: &str) -> ScreenDesc<'a> {
    let left_s = view.flow.next_timeout().left_s;
    let picture = Picture::Camera(Sign::ComeBack(left_s.ceil() as u32), (left_s / AWAY_S) as f32);
    let headline =
        if view.flow.timeout_warning().is_some() { "visit.come_back" } else { "visit.away" };
    let desc = ScreenDesc::banner(picture, view.text(headline)).line(view.text(phrase));
    match view.flow.allows(Action::Done) {
        true => {
            desc.corner_button(ButtonDesc::new(Action::Done, Icon::Home, "button.next_visitor"))
        }
        false => desc,
    }
}
