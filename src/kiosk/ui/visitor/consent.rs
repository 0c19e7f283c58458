//! Says what is measured and kept, and asks for consent.

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::paint::Framing;

pub fn card<'a>(view: &VisitorView) -> Card<'a> {
    let settings = view.settings;
    let video = if settings.keep_recordings { "consent.video" } else { "consent.no_video" };
    let card = Card::new(Picture::Host(Framing::Face), view.text("consent.headline"))
        .symbol_line("📷", view.text("consent.scan"))
        .symbol_line("🔒", view.language.format("consent.keep", settings.keep_hours.0))
        .symbol_line("🎥", view.text(video))
        .buttons(&[
            CardButton::new(Action::Decline, "button.decline"),
            CardButton::new(Action::Agree, "button.agree").primary(),
        ]);
    Card { is_full: true, ..card }
}
