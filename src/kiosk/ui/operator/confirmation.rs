//! The second step before anything is erased.

use egui::Ui;

use crate::kiosk::theme::{self, Themed};
use crate::kiosk::ui::widgets;

/// Takes the place of a tab's controls, and returns the answer once there is one.
///
/// "Yes" is at the very top. The button that asks must lie lower, so that it is not under the finger.
pub fn show(ui: &mut Ui, yes: &str, no: &str, consequence: &str) -> Option<bool> {
    let is_yes = widgets::chip(ui, yes, false);
    ui.label(theme::remark(consequence).color(ui.colours().notice));
    let is_no = widgets::primary_chip(ui, no);
    (is_yes || is_no).then_some(is_yes)
}
