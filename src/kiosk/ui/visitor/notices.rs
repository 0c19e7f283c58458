//! The screens that only say what the booth is doing, or why it cannot go on.

use egui::Ui;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::theme;
use crate::kiosk::ui::command::UiCommand;

pub fn building<'a>(view: &VisitorView) -> Card<'a> {
    Card::new(Picture::HostStill, view.text("visit.building"))
}

pub fn saving<'a>(view: &VisitorView) -> Card<'a> {
    Card::new(Picture::Avatar, view.text("visit.saving")).body(spinner)
}

pub fn deleting<'a>(view: &VisitorView) -> Card<'a> {
    Card::new(Picture::Symbol("🗑"), view.text("visit.deleting")).body(spinner)
}

pub fn deleted<'a>(view: &VisitorView) -> Card<'a> {
    Card::new(Picture::Symbol("🗑"), view.text("visit.deleted"))
        .line(view.text("visit.nothing_kept"))
        .buttons(&[CardButton::DONE])
}

/// `phrase` is for the visitor, and `reason` for the staff.
pub fn paused<'a>(
    view: &VisitorView,
    symbol: &'static str,
    phrase: &str,
    reason: &str,
) -> Card<'a> {
    let card = Card::new(Picture::Symbol(symbol), view.text("visit.paused"));
    Card { small_print: Some(reason.into()), ..card.line(view.text(phrase)) }
}

fn spinner(ui: &mut Ui) -> Vec<UiCommand> {
    ui.add(egui::Spinner::new().size(90.0).color(theme::ACCENT));
    Vec::new()
}
