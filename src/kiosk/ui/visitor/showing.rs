//! Reveals the visitor's avatar, and then shows it as their mirror, to restyle and keep, retake or delete.

use super::look_editor::LookEditor;
use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, ScreenLayout, VisitorView};
use crate::kiosk::icon::Icon;

/// The words above the character go after this long, as they hide some of its hair.
const GREETING_S: f32 = 6.0;

/// It has no words, so that the visitor only watches.
pub fn describe_reveal<'a>() -> ScreenDesc<'a> {
    ScreenDesc::banner(Picture::Reveal, String::new())
}

/// The screen has been shown for `age_s`, to a visitor who `has_key` or touches it.
pub fn describe<'a>(
    view: &'a VisitorView,
    save_error: Option<&str>,
    editor: &'a mut LookEditor,
    has_key: bool,
    age_s: f32,
) -> ScreenDesc<'a> {
    let is_greeting = age_s < GREETING_S && save_error.is_none();
    let headline = if is_greeting { view.text("visit.showing") } else { String::new() };
    let mut desc = ScreenDesc {
        layout: ScreenLayout::Panel,
        small_print: save_error.map(String::from),
        corner_buttons: vec![ButtonDesc::DELETE, ButtonDesc::RETAKE],
        keys: editor.key_focus.bindings(view, editor.blending()),
        marked: editor.key_focus.action().filter(|_| has_key),
        ..ScreenDesc::sheet(Picture::TouchableAvatar(editor.staging()), headline)
    };
    if save_error.is_some() {
        desc = desc.icon_line(Icon::Warning, view.text("visit.not_saved"));
    }
    desc.body(0.0, move |ui, place| editor.show(ui, place, view, has_key))
}
