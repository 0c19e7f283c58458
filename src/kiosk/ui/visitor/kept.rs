//! Gives the visitor their code, and the QR code of their take-home page if there is one.

use super::card::{Card, CardButton, Picture, VisitorView};
use super::{away, qr_code};
use crate::kiosk::flow::KeptVisit;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Staging;
use crate::kiosk::ui::picture_widgets::Tone;

const QR_CODE_HEIGHT: f32 = 290.0;

pub fn card<'a>(view: &VisitorView, visit: &'a KeptVisit) -> Card<'a> {
    if view.flow.is_code_hidden() {
        return away::card(view, "visit.code_hidden");
    }
    let picture =
        if view.flow.is_face_hidden() { Picture::None } else { Picture::Avatar(Staging::SHOW) };
    let mut card = Card::sheet(picture, view.language.format("visit.kept", &visit.code))
        .button(CardButton::DONE)
        .corner_button(CardButton::DELETE);
    let Some(link) = &visit.link else {
        let ask = view.language.format("visit.ask", view.settings.keep_hours.0);
        return Card { emblem: Some(Icon::Ticket), ..card.icon_line(Icon::Clock, ask) };
    };
    // Green has meant "go on" so far, and a visitor would press it before they have scanned the code.
    card.buttons[0] = CardButton { icon: Icon::Cross, tone: Tone::Plain, ..CardButton::DONE };
    card.icon_line(Icon::Phone, view.text("visit.phone")).body(QR_CODE_HEIGHT, |ui, place| {
        qr_code::show(ui, place, link);
        Vec::new()
    })
}
