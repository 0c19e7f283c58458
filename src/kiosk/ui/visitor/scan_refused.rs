//! Says why a scan did not work, and offers another try.

use super::emblem::Emblem;
use super::screen_desc::{ButtonDesc, ScreenDesc, VisitorView};
use crate::kiosk::icon::Icon;
use crate::kiosk::phrases;
use crate::scan::Refusal;

pub fn describe<'a>(view: &VisitorView, refusal: Refusal) -> ScreenDesc<'a> {
    ScreenDesc::notice(Emblem::Icon(Icon::NoFaceScan), view.text("visit.refused"))
        .line(view.text(phrases::of_refusal(refusal)))
        .button(ButtonDesc { icon: Icon::Again, ..ButtonDesc::RETAKE.primary() })
        .button(ButtonDesc::CANCEL)
}
