//! The dashed outline that a face should fill.

use std::f32::consts::TAU;

use egui::{Painter, Rect, Shape, Stroke, Vec2, vec2};

use crate::kiosk::theme::SIGN_WHITE;

/// Half its width and height, as shares of the picture's side.
const RADII: Vec2 = vec2(0.205, 0.28);

/// `square` is the picture's.
pub fn paint_outline(painter: &Painter, square: Rect) {
    let on_oval = |step: u32| {
        square.center() + Vec2::angled(TAU * step as f32 / 96.0) * RADII * square.width()
    };
    let width = 0.26 * square.width().sqrt();
    painter.extend(Shape::dashed_line(
        &Vec::from_iter((0..=96).map(on_oval)),
        Stroke::new(width, SIGN_WHITE.gamma_multiply(0.9)),
        3.0 * width,
        2.0 * width,
    ));
}
