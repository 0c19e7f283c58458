//! Gives the visitor their code, and the QR code of their take-home page if there is one.

use super::card::{Card, CardButton, Picture, VisitorView};
use super::qr_code;
use crate::kiosk::flow::KeptVisit;

pub fn card<'a>(view: &VisitorView, visit: &'a KeptVisit) -> Card<'a> {
    let buttons = &[CardButton::DELETE, CardButton::DONE];
    if view.flow.is_code_hidden() {
        return Card::new(Picture::Avatar, view.text("visit.away"))
            .line(view.text("visit.code_hidden"))
            .buttons(buttons);
    }
    let headline = view.language.format("visit.kept", &visit.code);
    let card = Card::new(Picture::Avatar, headline).buttons(buttons);
    let Some(link) = &visit.link else {
        return card.line(view.language.format("visit.ask", view.settings.keep_hours.0));
    };
    Card { is_full: true, ..card }.symbol_line("📱", view.text("visit.phone")).body(|ui| {
        qr_code::show(ui, link);
        Vec::new()
    })
}
