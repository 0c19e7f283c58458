//! Says and shows why a scan did not work, and offers another try.

use egui::Vec2;

use super::emblem::Emblem;
use super::screen_desc::{ButtonDesc, ScreenDesc, VisitorView};
use crate::kiosk::paint::Example;
use crate::kiosk::phrases;
use crate::scan::Refusal;

pub fn describe<'a>(view: &VisitorView, refusal: Refusal) -> ScreenDesc<'a> {
    let examples = match refusal {
        Refusal::NoFace => [Example::Empty, Example::Placed(Vec2::ZERO)],
        Refusal::LeftEarly => [Example::Leaving, Example::Staying],
        Refusal::TooLittleSeen => [Example::Placed(Vec2::LEFT), Example::Placed(Vec2::ZERO)],
    };
    ScreenDesc::notice(Emblem::Correction(examples), view.text("visit.refused"))
        .line(view.text(phrases::of_refusal(refusal)))
        .button(ButtonDesc::RETAKE.primary())
        .button(ButtonDesc::CANCEL)
}
