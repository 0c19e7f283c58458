//! The small figures of the signs that say to ask the staff, and to walk.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use super::arrow::paint_arrow;
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{SIGN, SIGN_INK, SIGN_WHITE};

pub const CALL_STAFF_HEIGHT: f32 = 230.0;
const LIMB_WIDTH: f32 = 17.0;

/// A visitor waves to a member of staff, and says two icons.
pub fn paint_call_staff(painter: &Painter, middle: Pos2, said: [Icon; 2], time_s: f64) {
    let bubble = paint_talking_to_staff(painter, middle, time_s);
    for (icon, side) in said.into_iter().zip([-1.0, 1.0]) {
        icon.paint(painter, bubble + vec2(40.0 * side, 0.0), 76.0, SIGN_INK);
    }
    paint_arrow(painter, &[middle + vec2(-70.0, 68.0), middle + vec2(44.0, 68.0)]);
}

/// A visitor tells a member of staff their code, and is handed their picture.
pub fn paint_telling_code(painter: &Painter, middle: Pos2, code: &str, time_s: f64) {
    let bubble = paint_talking_to_staff(painter, middle, time_s);
    painter.text(bubble, Align2::CENTER_CENTER, code, FontId::proportional(36.0), SIGN_INK);
    Icon::Photo.paint(painter, middle + vec2(62.0, 66.0), 84.0, SIGN_WHITE);
    paint_arrow(painter, &[middle + vec2(4.0, 68.0), middle + vec2(-66.0, 68.0)]);
}

/// Returns the middle of the empty speech bubble.
fn paint_talking_to_staff(painter: &Painter, middle: Pos2, time_s: f64) -> Pos2 {
    let [visitor, staff] = [-160.0, 160.0].map(|x| middle + vec2(x, -46.0));
    paint_person(painter, visitor, SIGN_WHITE);
    let elbow = visitor + vec2(-46.0, 14.0);
    let hand = elbow + 42.0 * Vec2::angled(-1.7 + 0.3 * (7.0 * time_s).sin() as f32);
    paint_limb(painter, &[visitor + vec2(-14.0, 40.0), elbow, hand], SIGN_WHITE);
    paint_limb(painter, &[visitor + vec2(18.0, 40.0), visitor + vec2(38.0, 94.0)], SIGN_WHITE);

    paint_person(painter, staff, SIGN);
    for side in [-1.0, 1.0] {
        paint_limb(
            painter,
            &[staff + vec2(18.0 * side, 40.0), staff + vec2(38.0 * side, 94.0)],
            SIGN,
        );
    }
    let cap = Rect::from_min_size(staff + vec2(-24.0, -34.0), vec2(48.0, 22.0));
    painter.rect_filled(cap, 9.0, SIGN_WHITE);
    painter.hline(staff.x - 42.0..=staff.x + 24.0, cap.max.y - 3.0, (8.0, SIGN_WHITE));
    Icon::Information.paint(painter, staff + vec2(0.0, 60.0), 42.0, SIGN_INK);

    let bubble = Rect::from_center_size(middle + vec2(0.0, -46.0), vec2(184.0, 116.0));
    let tail = [vec2(2.0, -16.0), vec2(2.0, 20.0), vec2(-38.0, 8.0)];
    let tail = tail.map(|offset| bubble.left_center() + offset);
    painter.add(Shape::convex_polygon(tail.into(), SIGN_WHITE, Stroke::NONE));
    painter.rect_filled(bubble, 30.0, SIGN_WHITE);
    bubble.center()
}

/// From the side, about 180 high. It walks to the right, unless the X of `scale` is negative.
pub fn paint_walker(painter: &Painter, middle: Pos2, scale: Vec2) {
    let at = |(x, y): (f32, f32)| middle + vec2(x, y) * scale;
    painter.circle_filled(at((4.0, -68.0)), 23.0 * scale.y, SIGN_WHITE);
    let trunk = Rect::from_two_pos(at((-22.0, -38.0)), at((14.0, 30.0)));
    painter.rect_filled(trunk, 14.0 * scale.y, SIGN_WHITE);
    let limbs = [
        [(0.0, -26.0), (22.0, 2.0), (48.0, 10.0)],
        [(-8.0, -26.0), (-38.0, -10.0), (-46.0, 16.0)],
        [(0.0, 22.0), (22.0, 50.0), (30.0, 82.0)],
        [(-8.0, 22.0), (-18.0, 54.0), (-42.0, 80.0)],
    ];
    for limb in limbs {
        paint_round_line(painter, &limb.map(at), Stroke::new(LIMB_WIDTH * scale.y, SIGN_WHITE));
    }
}

/// Without arms.
fn paint_person(painter: &Painter, head: Pos2, colour: Color32) {
    painter.circle_filled(head, 23.0, colour);
    let trunk = Rect::from_min_size(head + vec2(-23.0, 30.0), vec2(46.0, 70.0));
    painter.rect_filled(trunk, 12.0, colour);
    for x in [-13.0, 13.0] {
        paint_limb(painter, &[head + vec2(x, 90.0), head + vec2(1.2 * x, 150.0)], colour);
    }
}

fn paint_limb(painter: &Painter, joints: &[Pos2], colour: Color32) {
    paint_round_line(painter, joints, Stroke::new(LIMB_WIDTH, colour));
}

fn paint_round_line(painter: &Painter, points: &[Pos2], stroke: Stroke) {
    for &segment in points.array_windows() {
        painter.line_segment(segment, stroke);
    }
    for &point in points {
        painter.circle_filled(point, stroke.width / 2.0, stroke.color);
    }
}
