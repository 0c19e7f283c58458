//! Asks before a visitor's scan is lost.
//!
//! Repeating what led here must answer no. Every button that leads here is beside the sheet, so a tap
//! there is "no". On the single key a long press chooses the marked answer, which is "no" until a short
//! press marks the other.

use super::emblem::Emblem;
use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::{Action, Question};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Staging;
use crate::kiosk::ui::picture_widgets::Tone;
use crate::kiosk::ui::single_key::KeyBindings;

/// `is_yes_marked` is None for a visitor who does not use the key.
pub fn describe<'a>(
    view: &VisitorView,
    question: &Question,
    is_yes_marked: Option<bool>,
) -> ScreenDesc<'a> {
    let (emblem, icon, headline, yes) = match question {
        Question::Retake => (Emblem::Rescan, Icon::Rescan, "visit.ask_retake", "button.yes_retake"),
        Question::Discard | Question::Delete(_) => {
            (Emblem::Icon(Icon::Bin), Icon::Bin, "visit.ask_delete", "button.yes_delete")
        }
    };
    let yes = ButtonDesc { tone: Tone::Danger, ..ButtonDesc::new(Action::Confirm, icon, yes) };
    let no = ButtonDesc::new(Action::Back, Icon::Back, "button.back");
    let marked = if is_yes_marked == Some(true) { yes } else { no };
    ScreenDesc {
        emblem: Some(emblem),
        buttons: vec![yes, no],
        tap_beside: Some(Action::Back),
        keys: KeyBindings {
            press: ButtonDesc::new(Action::MarkOtherAnswer, icon, "button.other_answer").binding(),
            hold: marked.binding(),
        },
        marked: is_yes_marked.map(|_| marked.action),
        ..ScreenDesc::sheet(Picture::Avatar(Staging::FACE), view.text(headline))
            .line(view.text("visit.no_undo"))
    }
}
