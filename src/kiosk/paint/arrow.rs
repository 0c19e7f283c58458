//! The arrows of the signs.

use egui::{Painter, Pos2, Shape, Stroke};

use crate::kiosk::theme::{SIGN, SIGN_INK};

/// Along a path of at least two points, with a dark edge that sets it off from any picture. Its head reaches
/// beyond the path.
pub fn paint_arrow(painter: &Painter, path: &[Pos2]) {
    let [.., before, end] = *path else { return };
    let way = (end - before).normalized();
    for (colour, edge) in [(SIGN_INK, 4.0), (SIGN, 0.0)] {
        painter.circle_filled(path[0], 9.0 + edge, colour);
        painter.add(Shape::line(path.to_vec(), Stroke::new(18.0 + 2.0 * edge, colour)));
        let (base, side) = (end - way * (4.0 + edge), way.rot90() * (26.0 + 2.0 * edge));
        let corners = vec![base - side, base + side, end + way * (30.0 + 1.6 * edge)];
        painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }
}
