//! The arrows of the signs.

use std::ops::RangeInclusive;

use egui::{Painter, Pos2, Shape, Stroke};

use crate::kiosk::theme::{SIGN, SIGN_INK};

/// A thin arrow on a badge, along a path of at least two points.
pub fn paint_ink_arrow(painter: &Painter, path: &[Pos2]) {
    paint_plain_arrow(painter, path, Stroke::new(11.0, SIGN_INK), 18.0, 0.0..=26.0);
}

/// Along a path of at least two points, with a dark edge that sets it off from any picture.
pub fn paint_arrow(painter: &Painter, path: &[Pos2]) {
    for (colour, edge) in [(SIGN_INK, 4.0), (SIGN, 0.0)] {
        painter.circle_filled(path[0], 9.0 + edge, colour);
        let shaft = Stroke::new(18.0 + 2.0 * edge, colour);
        paint_plain_arrow(painter, path, shaft, 26.0 + 2.0 * edge, -4.0 - edge..=30.0 + 1.6 * edge);
    }
}

/// Its head reaches `half_width` to each side, and over `head` from the end of the path.
fn paint_plain_arrow(
    painter: &Painter,
    path: &[Pos2],
    shaft: Stroke,
    half_width: f32,
    head: RangeInclusive<f32>,
) {
    let [.., before, end] = *path else { return };
    let way = (end - before).normalized();
    painter.add(Shape::line(path.to_vec(), shaft));
    let (base, side) = (end + way * *head.start(), way.rot90() * half_width);
    let corners = vec![base - side, base + side, end + way * *head.end()];
    painter.add(Shape::convex_polygon(corners, shaft.color, Stroke::NONE));
}
