//! The screens: [`visitor`]'s, and the [`operator`]'s panel.
//!
//! A screen reads the state that it is given, and returns [`UiCommand`]s. It changes nothing but its
//! own widgets. Every click goes through [`press_guard`], as those of [`widgets`] and [`picture_widgets`] do.

mod badge;
mod command;
pub mod operator;
mod picture_widgets;
mod press_guard;
mod qr_code;
mod single_key;
mod timeout_warning;
mod viewport_controls;
pub mod visitor;
mod widgets;

pub use self::badge::ScreenBadge;
pub use self::command::UiCommand;
pub use self::timeout_warning::show as show_timeout_warning;
use super::paint::ScreenRotation;
use super::theme;

/// Sets egui up for a booth.
pub fn configure(context: &egui::Context) {
    context.add_plugin(ScreenRotation::default());
    // A visitor who finds a keyboard must not be able to close or zoom the booth.
    context.options_mut(|options| {
        options.quit_shortcuts.clear();
        options.zoom_with_keyboard = false;
    });
}

/// To be called before any screen. Returns whether the window is large enough to show one.
pub fn begin_frame(context: &egui::Context) -> bool {
    press_guard::begin_frame(context);
    theme::fit_to_window(context)
}
