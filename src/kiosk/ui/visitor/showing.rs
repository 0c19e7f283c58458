//! Shows the visitor their avatar, to restyle and then keep, retake or delete.

use super::card::{Card, CardButton, Picture, VisitorView};
use super::look_editor::{LookEditor, next_look};
use crate::kiosk::flow::Action;
use crate::kiosk::ui::command::UiCommand;
use crate::kiosk::ui::single_key::{KeyBinding, KeyBindings};

const KEEP: CardButton = CardButton::new(Action::Keep, "button.keep").primary();

pub fn card<'a>(
    view: &'a VisitorView,
    save_error: Option<&str>,
    editor: &'a mut LookEditor,
) -> Card<'a> {
    let restyle = UiCommand::Restyle(next_look(view.look, view.catalogue), editor.blending());
    let mut card = Card {
        is_full: true,
        small_print: save_error.map(String::from),
        buttons: vec![vec![KEEP], vec![CardButton::DELETE, CardButton::RETAKE]],
        keys: KeyBindings {
            press: Some(KeyBinding { phrase: "button.next_look", command: restyle }),
            hold: KEEP.binding(),
        },
        ..Card::new(Picture::Avatar, view.text("visit.showing"))
    };
    if save_error.is_some() {
        card = card.symbol_line("⚠", view.text("visit.not_saved"));
    }
    card.body(|ui| editor.show(ui, view))
}
