//! Says why a scan did not work, and offers another try.

use super::card::{Card, CardButton, VisitorView};
use crate::kiosk::icon::Icon;
use crate::kiosk::phrases;
use crate::scan::Refusal;

pub fn card<'a>(view: &VisitorView, refusal: Refusal) -> Card<'a> {
    Card::notice(Icon::FaceScan, view.text("visit.refused"))
        .line(view.text(phrases::of_refusal(refusal)))
        .button(CardButton::RETAKE.primary())
        .button(CardButton::CANCEL)
}
