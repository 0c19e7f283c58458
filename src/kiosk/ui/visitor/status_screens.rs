//! The screens that only say what the booth is doing, or why it cannot go on.

use super::emblem::Emblem;
use super::screen_desc::{ButtonDesc, ScreenDesc, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;

pub fn deleting<'a>(view: &VisitorView) -> ScreenDesc<'a> {
    ScreenDesc::notice(Emblem::Waiting(Icon::Bin), view.text("visit.deleting"))
}

pub fn deleted<'a>(view: &VisitorView) -> ScreenDesc<'a> {
    let notice = ScreenDesc::notice(Emblem::Done(Icon::Bin), view.text("visit.deleted"));
    ScreenDesc { timed: Some(Action::Done), ..notice }
        .line(view.text("visit.nothing_kept"))
        .button(ButtonDesc::DONE)
}

/// `phrase` is for the visitor, and `reason` for the staff.
pub fn paused<'a>(
    view: &VisitorView,
    emblem: Emblem,
    phrase: &str,
    reason: &str,
) -> ScreenDesc<'a> {
    let desc = ScreenDesc::notice(emblem, view.text("visit.paused"));
    ScreenDesc { small_print: Some(reason.into()), ..desc.line(view.text(phrase)) }
}
