//! The controls that lie over the 3D view: dragging to turn, and buttons for a spin and a gust.

use egui::{Rect, Sense, Ui, vec2};

use super::picture_widgets::{self, SMALL_BUTTON, Tone};
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Viewport;
use crate::kiosk::theme::{GAP, INSET};
use crate::language::Language;

const TURN_RAD_PER_POINT: f32 = 0.01;
/// The buttons begin this far down the left edge of the view, below any caption.
const BUTTONS_TOP: f32 = 44.0;

/// To be called after the viewport has been drawn in `area`.
pub fn show(ui: &mut Ui, viewport: &mut Viewport, area: Rect, language: &Language) {
    let Some(playback) = viewport.playback() else { return };
    let drag = ui.interact(area, ui.scope_id().with("viewport"), Sense::DRAG);
    if drag.dragged() {
        playback.drag_by(drag.drag_delta().x * TURN_RAD_PER_POINT);
    }
    let mut pressed = |row: f32, icon, phrase| {
        let corner = area.min + vec2(INSET, BUTTONS_TOP + row * (SMALL_BUTTON.y + GAP));
        picture_widgets::small_button(
            ui,
            Rect::from_min_size(corner, SMALL_BUTTON),
            icon,
            language.text(phrase),
            Tone::OverStage,
            true,
        )
    };
    if pressed(0.0, Icon::Turn, "button.turn") {
        playback.spin();
    }
    if pressed(1.0, Icon::Wind, "button.wind") {
        playback.blow_gust();
    }
}
