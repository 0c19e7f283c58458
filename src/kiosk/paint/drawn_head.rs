//! The small head that demonstrates what a sign asks for, from the front or from the side.

use std::f32::consts::TAU;

use egui::emath::Rot2;
use egui::{Painter, Pos2, Shape, Stroke, Vec2, vec2};

use crate::kiosk::theme::{SIGN_INK, SIGN_WHITE};

/// Of a line, as a share of the head's size.
const LINE_WIDTH: f32 = 0.11;

/// A head that faces the viewer.
#[derive(Default)]
pub struct FrontHead {
    /// Where it looks, up to a length of one.
    pub look: Vec2,
    pub roll_rad: f32,
}

impl FrontHead {
    /// `size` is half its height.
    pub fn paint(&self, painter: &Painter, middle: Pos2, size: f32) {
        let place = |point: Vec2| middle + Rot2::from_angle(self.roll_rad) * point * size;
        let feature = |x: f32, y: f32| {
            place(vec2(x, y) * (Vec2::splat(1.0) - 0.35 * self.look.abs()) + 0.42 * self.look)
        };
        let skull =
            (0..40).map(|step| place(Vec2::angled(TAU * step as f32 / 40.0) * vec2(0.84, 1.0)));
        let stroke = Stroke::new(LINE_WIDTH * size, SIGN_INK);
        painter.add(Shape::convex_polygon(skull.collect(), SIGN_WHITE, stroke));
        for side in [-1.0, 1.0] {
            painter.circle_filled(feature(0.32 * side, -0.2), 0.11 * size, SIGN_INK);
        }
        let smile =
            (-4..=4).map(|step| step as f32 / 4.0).map(|x| feature(0.32 * x, 0.48 - 0.15 * x * x));
        painter.add(Shape::line(smile.collect(), stroke));
    }
}

/// A head on its shoulders that faces to the right, and nods down by `nod_rad`.
pub fn paint_profile(painter: &Painter, middle: Pos2, size: f32, nod_rad: f32) {
    const NECK: Vec2 = vec2(-0.15, 0.55);
    let fixed = |x: f32, y: f32| middle + vec2(x, y) * size;
    let on_head =
        |x: f32, y: f32| middle + (NECK + Rot2::from_angle(nod_rad) * (vec2(x, y) - NECK)) * size;
    let skull = |step: u32| {
        let point = Vec2::angled(TAU * step as f32 / 32.0) * vec2(0.85, 0.8);
        on_head(point.x - 0.05, point.y - 0.2)
    };
    let shoulder = |step: u32| {
        let point = Vec2::angled(TAU * (0.5 + step as f32 / 24.0)) * vec2(0.6, 0.5);
        fixed(point.x - 0.17, point.y + 1.55)
    };
    let parts = [
        vec![fixed(-0.5, 0.3), fixed(0.15, 0.3), fixed(0.15, 1.25), fixed(-0.5, 1.25)],
        (0..=12).map(shoulder).collect(),
        vec![
            on_head(-0.2, 0.0),
            on_head(0.78, -0.1),
            on_head(0.76, 0.75),
            on_head(0.55, 0.92),
            on_head(0.0, 0.7),
        ],
        vec![on_head(0.72, -0.25), on_head(1.0, 0.15), on_head(0.97, 0.27), on_head(0.7, 0.36)],
        (0..32).map(skull).collect(),
    ];
    // Each part is convex. Filling all of them over all of their edges leaves one outline.
    for stroke in [Stroke::new(2.0 * LINE_WIDTH * size, SIGN_INK), Stroke::NONE] {
        painter.extend(parts.clone().map(|part| Shape::convex_polygon(part, SIGN_WHITE, stroke)));
    }
    painter.add(Shape::convex_polygon(
        (13..=28).map(skull).collect(),
        SIGN_INK,
        Stroke::new(2.0, SIGN_INK),
    ));
    painter.circle_filled(on_head(0.45, -0.15), 0.1 * size, SIGN_INK);
    painter.line_segment(
        [on_head(0.42, 0.5), on_head(0.78, 0.55)],
        (0.8 * LINE_WIDTH * size, SIGN_INK),
    );
}
