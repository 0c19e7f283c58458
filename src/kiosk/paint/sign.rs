//! The signs on the camera's picture, so that nobody has to read or to work out their own left.
//!
//! A small drawn head does what is asked, again and again, and an arrow says the same at a glance.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use egui::emath::Rot2;
use egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, lerp, vec2,
};

use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{SIGN, SIGN_INK, SIGN_WHITE, Themed};
use crate::mesh::smoothstep;

const BADGE_RADIUS: f32 = 74.0;
/// Where on the rim a sign goes that has no direction.
const CORNER: Vec2 = vec2(FRAC_1_SQRT_2, -FRAC_1_SQRT_2);
/// Half the width and height of the outline that a face should fill, as shares of the picture's side.
const OUTLINE: Vec2 = vec2(0.235, 0.32);
/// One demonstration takes this long.
const PERIOD_S: f64 = 1.6;

/// Directions are on the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The outline, with nobody in it yet.
    StepIn,
    Move(Vec2),
    Closer,
    Further,
    Turn(Vec2),
    Level,
    LookAhead,
    Ready,
    Icon(Icon),
    Number(u32),
}

/// How the drawn head stands in its badge.
#[derive(Default)]
struct Head {
    offset: Vec2,
    /// Where it looks, up to a length of one.
    look: Vec2,
    roll_rad: f32,
}

impl Sign {
    /// `square` is the picture's.
    pub(super) fn paint(self, painter: &Painter, square: Rect, time_s: f64) {
        let phase = smoothstep(0.0, 0.45, (time_s / PERIOD_S).fract() as f32);
        let (centre, radius) = (square.center(), square.width() / 2.0);
        if matches!(self, Self::StepIn | Self::Move(_) | Self::Closer | Self::Further) {
            paint_outline(painter, square);
        }
        let corner = centre + CORNER * (radius + 0.2 * BADGE_RADIUS);
        let head = match self {
            Self::StepIn | Self::LookAhead | Self::Ready => Head::default(),
            Self::Move(way) => {
                paint_straight_arrow(painter, square, way, phase);
                Head { offset: way * lerp(-16.0..=16.0, phase), ..Head::default() }
            }
            Self::Closer | Self::Further => {
                return paint_side_view(painter, square, self == Self::Closer, phase);
            }
            // An arrow that curved up or down would be taken for a tilt.
            Self::Turn(way) if way.x == 0.0 => {
                paint_straight_arrow(painter, square, way, phase);
                Head { look: way * phase, ..Head::default() }
            }
            Self::Turn(way) => {
                // It bows as a band round the neck would, seen from a little above.
                let on_band = |step: u32| {
                    let along = lerp(-0.3..=0.55 + 0.25 * phase, step as f32 / 16.0);
                    centre + radius * (way * along + Vec2::DOWN * (0.74 - 0.55 * along * along))
                };
                paint_arrow(painter, &Vec::from_iter((0..=16).map(on_band)));
                Head { look: way * phase, ..Head::default() }
            }
            Self::Level => Head { roll_rad: 0.5 * (1.0 - phase), ..Head::default() },
            Self::Icon(icon) => return paint_icon_badge(painter, corner, icon),
            Self::Number(number) => {
                paint_badge(painter, corner, painter.colours().accent);
                let font = FontId::proportional(1.5 * BADGE_RADIUS);
                painter.text(
                    corner,
                    Align2::CENTER_CENTER,
                    number,
                    font,
                    painter.colours().on_accent,
                );
                return;
            }
        };
        paint_badge(
            painter,
            corner,
            if self == Self::Ready { painter.colours().accent } else { SIGN },
        );
        head.paint(painter, corner);
    }
}

impl Head {
    fn paint(&self, painter: &Painter, badge: Pos2) {
        let size = 0.6 * BADGE_RADIUS;
        let place =
            |point: Vec2| badge + self.offset + Rot2::from_angle(self.roll_rad) * point * size;
        let feature = |x: f32, y: f32| {
            place(vec2(x, y) * (Vec2::splat(1.0) - 0.35 * self.look.abs()) + 0.42 * self.look)
        };
        let skull =
            (0..40).map(|step| place(Vec2::angled(TAU * step as f32 / 40.0) * vec2(0.84, 1.0)));
        let stroke = Stroke::new(0.11 * size, SIGN_INK);
        painter.add(Shape::convex_polygon(skull.collect(), SIGN_WHITE, stroke));
        for side in [-1.0, 1.0] {
            painter.circle_filled(feature(0.32 * side, -0.2), 0.11 * size, SIGN_INK);
        }
        let smile =
            (-4..=4).map(|step| step as f32 / 4.0).map(|x| feature(0.32 * x, 0.48 - 0.15 * x * x));
        painter.add(Shape::line(smile.collect(), stroke));
    }
}

/// The head and the booth's screen, seen from the side. No arrow on the picture itself can point at it.
fn paint_side_view(painter: &Painter, square: Rect, is_closer: bool, phase: f32) {
    let panel =
        Rect::from_center_size(square.center_bottom() - vec2(0.0, 58.0), vec2(400.0, 136.0));
    painter.rect(panel, 68.0, SIGN, Stroke::new(6.0, SIGN_INK), StrokeKind::Middle);
    Icon::Screen.paint(painter, panel.right_center() - vec2(76.0, 0.0), 104.0, SIGN_INK);
    let (way, step) = if is_closer { (1.0, phase) } else { (-1.0, 1.0 - phase) };
    let head = panel.left_center() + vec2(if is_closer { 66.0 } else { 176.0 } + 44.0 * step, 0.0);
    Head { look: Vec2::RIGHT, ..Head::default() }.paint(painter, head);
    for ahead in [64.0, 90.0] {
        let tip = head + vec2(way * (ahead + 10.0), 0.0);
        let chevron = vec![tip + vec2(-way * 20.0, -22.0), tip, tip + vec2(-way * 20.0, 22.0)];
        painter.add(Shape::line(chevron, Stroke::new(10.0, SIGN_INK)));
    }
}

fn paint_straight_arrow(painter: &Painter, square: Rect, way: Vec2, phase: f32) {
    let radius = square.width() / 2.0;
    let start = square.center() + way * (0.56 * radius + 14.0 * phase);
    paint_arrow(painter, &[start, start + way * 0.26 * radius]);
}

fn paint_outline(painter: &Painter, square: Rect) {
    let point = |step: u32| {
        square.center() + Vec2::angled(TAU * step as f32 / 96.0) * OUTLINE * square.width()
    };
    let oval = Vec::from_iter((0..=96).map(point));
    painter.extend(Shape::dashed_line(
        &oval,
        Stroke::new(6.0, SIGN_WHITE.gamma_multiply(0.9)),
        18.0,
        12.0,
    ));
}

/// Along a path of at least two points, with a dark edge that sets it off from any picture.
fn paint_arrow(painter: &Painter, path: &[Pos2]) {
    let [.., before, tip] = *path else { return };
    let way = (tip - before).normalized();
    for (colour, edge) in [(SIGN_INK, 4.0), (SIGN, 0.0)] {
        painter.add(Shape::line(path.to_vec(), Stroke::new(18.0 + 2.0 * edge, colour)));
        painter.circle_filled(path[0], 9.0 + edge, colour);
        let (base, side) = (tip - way * (4.0 + edge), way.rot90() * (26.0 + 2.0 * edge));
        let corners = vec![base - side, base + side, tip + way * (30.0 + 1.6 * edge)];
        painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }
}

fn paint_badge(painter: &Painter, middle: Pos2, colour: Color32) {
    painter.circle(middle, BADGE_RADIUS, colour, Stroke::new(6.0, SIGN_INK));
}

fn paint_icon_badge(painter: &Painter, middle: Pos2, icon: Icon) {
    paint_badge(painter, middle, SIGN);
    icon.paint(painter, middle, 1.15 * BADGE_RADIUS, SIGN_INK);
}
