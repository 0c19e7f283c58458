//! The first screen: the host performs, and a visitor chooses their language and begins.

use egui::Ui;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::paint::Framing;
use crate::kiosk::theme::MARGIN;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::widgets;

const LANGUAGES_PER_ROW: usize = 3;

pub fn card<'a>(view: &'a VisitorView) -> Card<'a> {
    Card::new(Picture::Host(Framing::Body), view.text("attract.headline"))
        .line(view.text("attract.detail"))
        .body(|ui| languages(ui, view))
        .buttons(&[CardButton::new(Action::Begin, "button.begin").primary()])
}

fn languages(ui: &mut Ui, view: &VisitorView) -> Vec<UiCommand> {
    ui.add_space(MARGIN);
    let all = Vec::from_iter(view.catalogue.languages.iter());
    let mut commands = Vec::new();
    for row in all.chunks(LANGUAGES_PER_ROW) {
        ui.columns(row.len(), |columns| {
            for (ui, &(code, language)) in columns.iter_mut().zip(row) {
                let is_chosen = code == view.language.code();
                ui.vertical_centered_justified(|ui| {
                    if widgets::chip(ui, language.text("language.name"), is_chosen) {
                        commands.push(UiCommand::SetLanguage(language.clone()));
                    }
                });
            }
        });
    }
    commands
}
