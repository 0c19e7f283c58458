//! Says why a scan did not work, and offers another try.

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::scan::Refusal;

pub fn card<'a>(view: &VisitorView, refusal: Refusal) -> Card<'a> {
    let advice = match refusal {
        Refusal::NoFace => "visit.no_face",
        Refusal::LeftEarly => "visit.left_early",
        Refusal::TooLittleSeen => "visit.too_little",
    };
    Card::new(Picture::Symbol("🔄"), view.text("visit.refused"))
        .line(view.text(advice))
        .buttons(&[CardButton::CANCEL, CardButton::RETAKE.primary()])
}
