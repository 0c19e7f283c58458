//! The first screen: a face becomes the host, and a visitor chooses their language and begins.

use egui::{Align, Rect, Ui};

use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{GAP, TOUCH_SIZE};
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::single_key::KeyBinding;
use crate::kiosk::ui::widgets;

const LANGUAGES_PER_ROW: usize = 3;

pub fn describe<'a>(view: &'a VisitorView) -> ScreenDesc<'a> {
    let all = view.catalogue.languages.offered();
    let mut desc = ScreenDesc::sheet(Picture::Welcome, view.text("attract.headline"))
        .line(view.text("attract.detail"))
        .button(ButtonDesc::new(Action::Begin, Icon::Forward, "button.begin").primary());
    let count = all.clone().count();
    if count == 1 {
        return desc;
    }
    let rows = count.div_ceil(LANGUAGES_PER_ROW) as f32;
    desc = desc.body(rows * (TOUCH_SIZE + GAP), |ui, place| languages(ui, place, view));
    let later = all.clone().skip_while(|(code, _)| *code != view.language.code()).skip(1);
    desc.keys.hold = later.chain(all).next().map(|(_, language)| KeyBinding {
        phrase: "button.language",
        command: UiCommand::SetLanguage(language.clone()),
    });
    desc
}

fn languages(ui: &mut Ui, place: Rect, view: &VisitorView) -> Vec<UiCommand> {
    let all = Vec::from_iter(view.catalogue.languages.offered());
    let mut commands = Vec::new();
    widgets::within(ui, place, Align::Center, |ui| {
        let mut rest = &*all;
        // The rows are about equally full, so that no language is alone in the last.
        for rows_left in (1..=all.len().div_ceil(LANGUAGES_PER_ROW)).rev() {
            let row;
            (row, rest) = rest.split_at(rest.len().div_ceil(rows_left));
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
    });
    commands
}
