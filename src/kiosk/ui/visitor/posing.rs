//! The countdown in which a visitor strikes a pose for their portrait, and the flash that ends it.

use super::card::{Card, CardButton, Picture, VisitorView};

pub fn card<'a>(view: &VisitorView) -> Card<'a> {
    Card::banner(Picture::Viewfinder(view.flow.countdown()), view.text("visit.pose"))
        .corner_button(CardButton::CANCEL)
}

pub fn saving_card<'a>(view: &VisitorView) -> Card<'a> {
    Card::banner(Picture::Portrait, view.text("visit.saving"))
}
