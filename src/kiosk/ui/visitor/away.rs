//! Takes the place of a character whose visitor is not seen. It shows nothing of them.

use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::{AWAY_S, Action};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Sign;

/// `phrase` says what the visitor gets back by returning. The camera's picture is left out, as
/// whoever is there now has not agreed to be shown. Its ring runs down with the time that is left.
pub fn describe<'a>(view: &VisitorView, phrase: &str) -> ScreenDesc<'a> {
    let picture = picture(view.flow.next_timeout().left_s);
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

/// While a visit is being saved, no time runs out.
fn picture(left_s: f64) -> Picture {
    match left_s.is_finite() {
        true => Picture::Camera(Sign::ComeBack(left_s.ceil() as u32), (left_s / AWAY_S) as f32),
        false => Picture::Camera(Sign::StepIn, 0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kiosk::flow::{Flow, State};

    #[test]
    fn clock_is_shown_only_when_time_runs_out() {
        assert!(matches!(picture(10.0), Picture::Camera(Sign::ComeBack(10), 0.5)));
        let while_saving_s = Flow::at(State::Saving).next_timeout().left_s;
        assert!(matches!(picture(while_saving_s), Picture::Camera(Sign::StepIn, _)));
    }
}
