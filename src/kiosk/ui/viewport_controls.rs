//! The controls that lie over the 3D view: dragging to turn, and buttons for zoom, turn and wind.

use egui::{Align, Layout, Rect, Sense, Ui};

use super::widgets;
use crate::kiosk::paint::Viewport;
use crate::kiosk::theme::GAP;
use crate::language::Language;

const TURN_RAD_PER_POINT: f32 = 0.01;

/// Draws the viewport in `area`, with its controls.
pub fn show(ui: &mut Ui, viewport: &mut Viewport, area: Rect, language: &Language) {
    viewport.show(ui, area);
    let drag = ui.interact(area, ui.scope_id().with("viewport"), Sense::DRAG).drag_delta();
    viewport.turn_by(drag.x * TURN_RAD_PER_POINT);

    let corner = widgets::placed_at(area.shrink(GAP)).layout(Layout::bottom_up(Align::Max));
    ui.scope_builder(corner, |ui| {
        let mut pressed = |symbol: &str, phrase: &str| {
            widgets::chip(ui, &format!("{symbol} {}", language.text(phrase)), false)
        };
        if pressed("🔍", "button.zoom") {
            viewport.switch_framing();
        }
        if pressed("🔄", "button.turn") {
            viewport.turn_around();
        }
        if pressed("💨", "button.wind") {
            viewport.blow_gust();
        }
    });
}
