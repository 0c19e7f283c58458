//! Says why a scan did not work, and offers another try.

use super::card::{Card, CardButton, VisitorView};
use crate::kiosk::icon::Icon;
use crate::scan::Refusal;

pub fn card<'a>(view: &VisitorView, refusal: Refusal) -> Card<'a> {
    let advice = match refusal {
        Refusal::NoFace => "visit.no_face",
        Refusal::LeftEarly => "visit.left_early",
        Refusal::TooLittleSeen => "visit.too_little",
    };
    Card::notice(Icon::FaceScan, view.text("visit.refused"))
        .line(view.text(advice))
        .button(CardButton::RETAKE.primary())
        .button(CardButton::CANCEL)
}
