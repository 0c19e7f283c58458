//! The signs on the camera's picture, so that nobody has to read or to work out their own left.
//!
//! A small drawn head does what is asked, again and again, and an arrow says the same at a glance.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::RangeInclusive;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, lerp, vec2};

use super::arrow::{paint_arrow, paint_ink_arrow};
use super::drawn_head::{self, FrontHead};
use super::drawn_people::{paint_call_staff, paint_coming_back, paint_walker};
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{SIGN, SIGN_INK, SIGN_RED, SIGN_WHITE, Themed};
use crate::mesh::smoothstep;

const BADGE_RADIUS: f32 = 74.0;
/// Of a badge with an arrow in it.
const LARGE_BADGE_RADIUS: f32 = 107.0;
/// Where on the rim a sign goes that has no direction.
const CORNER: Vec2 = vec2(FRAC_1_SQRT_2, -FRAC_1_SQRT_2);
/// Half the width and height of the outline that a face should fill, as shares of the picture's side.
const OUTLINE: Vec2 = vec2(0.205, 0.28);
/// Of a sign with three icons: their size, and the distance between their middles.
const STRIP_ICON_SIZE: f32 = 92.0;
const STRIP_HEAD_SIZE: f32 = 44.0;
const STRIP_STEP: f32 = 122.0;
/// One demonstration takes this long.
const PERIOD_S: f64 = 1.6;

/// Directions are on the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The outline, with nobody in it yet.
    StepIn,
    /// For a visitor who has walked off. It has no camera picture under it.
    ComeBack,
    Move(Vec2),
    Closer,
    Further,
    Turn(Vec2),
    /// A smaller turn, which ends when the visitor faces the camera.
    TurnToFront(Vec2),
    Level,
    LookAhead,
    HoldStill,
    Ready,
    /// What is wrong, which only the staff can change.
    CallStaff(Icon),
    Icon(Icon),
    Number(u32),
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
        // A large badge reaches no higher than a small one, or it would cover the words.
        let large_corner = corner + vec2(0.0, LARGE_BADGE_RADIUS - BADGE_RADIUS);
        let head = match self {
            Self::StepIn => {
                paint_stepping_in(painter, square, phase);
                return paint_walk(painter, square, true, phase);
            }
            Self::ComeBack => {
                painter.circle_filled(centre, radius, SIGN_INK);
                return paint_coming_back(painter, square, phase);
            }
            Self::LookAhead | Self::Ready => FrontHead::default(),
            Self::Move(way) => {
                paint_straight_arrows(painter, square, way, phase);
                return paint_moving(painter, large_corner, way, phase);
            }
            Self::Closer | Self::Further => {
                paint_size_arrows(painter, square, self == Self::Closer, phase);
                return paint_walk(painter, square, self == Self::Closer, phase);
            }
            Self::Turn(way) if way.x == 0.0 => {
                paint_looking(painter, strip_place(square), [Vec2::ZERO, way]);
                return paint_nod(painter, large_corner, way.y, phase);
            }
            Self::Turn(way) => {
                paint_turning_arrow(painter, square, way, -0.3..=0.55 + 0.25 * phase);
                FrontHead { look: way * lerp(0.4..=1.0, phase), ..FrontHead::default() }
            }
            Self::TurnToFront(way) => {
                paint_looking(painter, strip_place(square), [-way, Vec2::ZERO]);
                if way.x == 0.0 {
                    return paint_nod(painter, large_corner, way.y, phase);
                }
                let above_strip = square.translate(Vec2::UP * 0.09 * square.height());
                return paint_turning_arrow(painter, above_strip, way, -0.6..=-0.15 + 0.1 * phase);
            }
            Self::Level => return paint_levelling(painter, strip_place(square), phase),
            Self::HoldStill => return paint_holding(painter, strip_place(square)),
            Self::CallStaff(about) => {
                // The picture stays as it is around them, as it shows what is wrong.
                painter.rect_filled(
                    Rect::from_center_size(centre, vec2(450.0, 280.0)),
                    8.0,
                    SIGN_INK,
                );
                return paint_call_staff(painter, centre, [about, Icon::Warning], time_s);
            }
            Self::Icon(icon) => {
                paint_badge(painter, corner, BADGE_RADIUS, SIGN);
                return icon.paint(painter, corner, 1.15 * BADGE_RADIUS, SIGN_INK);
            }
            Self::Number(number) => {
                paint_badge(painter, corner, BADGE_RADIUS, painter.colours().accent);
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
            BADGE_RADIUS,
            if self == Self::Ready { painter.colours().accent } else { SIGN },
        );
        head.paint(painter, corner, 0.6 * BADGE_RADIUS);
    }
}

/// The head from the side, as only that tells a nod from a move. Every moment of it shows the way.
fn paint_nod(painter: &Painter, badge: Pos2, down: f32, phase: f32) {
    const RADIUS: f32 = LARGE_BADGE_RADIUS;
    paint_badge(painter, badge, RADIUS, SIGN);
    let head = badge - vec2(0.22, 0.08) * RADIUS;
    drawn_head::paint_profile(painter, head, 0.46 * RADIUS, down * lerp(0.25..=0.55, phase));
    let on_arc = |step: u32| {
        head + Vec2::angled(0.08 + down * lerp(-0.5..=0.4, step as f32 / 8.0)) * 0.92 * RADIUS
    };
    paint_ink_arrow(painter, &Vec::from_iter((0..=8).map(on_arc)));
}

/// A leaning head becomes an upright one. It always leans to the left, as the hint does not say which way
/// the visitor does.
fn paint_levelling(painter: &Painter, middle: Pos2, phase: f32) {
    let [before, after] = paint_change(painter, middle);
    let roll_rad = lerp(-0.75..=-0.5, phase);
    for (place, roll_rad) in [(before, roll_rad), (after, 0.0)] {
        let up = Vec2::angled(roll_rad - TAU / 4.0) * 0.62 * STRIP_ICON_SIZE;
        painter.line_segment([place - up, place + up], (6.0, SIGN));
    }
    FrontHead { roll_rad, ..FrontHead::default() }.paint(painter, before, STRIP_HEAD_SIZE);
    paint_right_head(painter, after, Vec2::ZERO);
}

/// A head that shakes is struck out, and gives way to one that is still.
fn paint_holding(painter: &Painter, middle: Pos2) {
    let [before, after] = paint_change(painter, middle);
    for side in [-1.0, 1.0] {
        for gap in [1.08, 1.34] {
            let on_arc = |step: i32| Vec2::angled(0.13 * step as f32) * vec2(side, 1.0);
            let arc = (-4..=4).map(|step| before + on_arc(step) * gap * STRIP_HEAD_SIZE);
            painter.add(Shape::line(arc.collect(), Stroke::new(5.0, SIGN_WHITE)));
        }
    }
    FrontHead::default().paint(painter, before, STRIP_HEAD_SIZE);
    let half = Vec2::splat(STRIP_HEAD_SIZE);
    painter.line_segment([before - half, before + half], (11.0, SIGN_RED));
    paint_right_head(painter, after, Vec2::ZERO);
}

/// A head that looks one way comes to look another.
fn paint_looking(painter: &Painter, middle: Pos2, [from, to]: [Vec2; 2]) {
    let [before, after] = paint_change(painter, middle);
    FrontHead { look: from, ..FrontHead::default() }.paint(painter, before, STRIP_HEAD_SIZE);
    paint_right_head(painter, after, to);
}

/// Returns the places for what is and for what should be. A chevron is between them, as an arrow would
/// say to move.
fn paint_change(painter: &Painter, middle: Pos2) -> [Pos2; 2] {
    paint_strip(painter, middle);
    let chevron = [vec2(-10.0, -22.0), vec2(12.0, 0.0), vec2(-10.0, 22.0)];
    let stroke = Stroke::new(9.0, SIGN_WHITE.gamma_multiply(0.7));
    painter.add(Shape::line(chevron.map(|corner| middle + corner).into(), stroke));
    [-0.85, 0.85].map(|side| middle + Vec2::RIGHT * side * STRIP_STEP)
}

/// A head with a tick.
fn paint_right_head(painter: &Painter, middle: Pos2, look: Vec2) {
    FrontHead { look, ..FrontHead::default() }.paint(painter, middle, STRIP_HEAD_SIZE);
    let (corner, colours) = (middle + vec2(1.1, 0.6) * STRIP_HEAD_SIZE, painter.colours());
    painter.circle(corner, 20.0, colours.accent, Stroke::new(4.0, SIGN_INK));
    Icon::Check.paint(painter, corner, 28.0, colours.on_accent);
}

/// A head that is out of the outline goes `way` into it.
fn paint_moving(painter: &Painter, badge: Pos2, way: Vec2, phase: f32) {
    const RADIUS: f32 = LARGE_BADGE_RADIUS;
    paint_badge(painter, badge, RADIUS, SIGN);
    let at = |share: f32| badge + way * share * RADIUS;
    let outline = oval(at(0.5), vec2(0.3, 0.36) * RADIUS);
    painter.extend(Shape::dashed_line(&outline, Stroke::new(5.0, SIGN_INK), 10.0, 7.0));
    FrontHead::default().paint(painter, at(lerp(-0.58..=-0.5, phase)), 0.31 * RADIUS);
    paint_ink_arrow(painter, &[at(-0.12), at(lerp(0.15..=0.3, phase))]);
}

/// Someone walks toward the screen or away from it, seen from the side.
fn paint_walk(painter: &Painter, square: Rect, is_toward: bool, phase: f32) {
    let (middle, way) = (strip_place(square), if is_toward { 1.0 } else { -1.0 });
    paint_strip(painter, middle);
    let walker = middle + vec2(way * 14.0 * (phase - 0.5) - 1.05 * STRIP_STEP, 0.0);
    paint_walker(painter, walker, vec2(way, 1.0) * 0.55);
    paint_arrow(
        painter,
        &[middle - vec2(way * 52.0 + 8.0, 0.0), middle + vec2(way * 28.0 - 8.0, 0.0)],
    );
    Icon::Screen.paint(painter, middle + vec2(STRIP_STEP, 0.0), STRIP_ICON_SIZE, SIGN);
}

/// Arrows from the outline's four corners, which ask for a larger face or a smaller one.
fn paint_size_arrows(painter: &Painter, square: Rect, is_larger: bool, phase: f32) {
    for way in [vec2(-0.8, -0.6), vec2(0.8, -0.6), vec2(-0.92, 0.39), vec2(0.92, 0.39)] {
        let [from, to] = if is_larger { [0.23, 0.31] } else { [0.42, 0.33] };
        let at = |share: f32| {
            square.center() + way * (share + 0.3 * (to - from) * phase) * square.width()
        };
        paint_arrow(painter, &[at(from), at(to)]);
    }
}

/// A scan is kept for so many hours, and is then deleted.
pub fn paint_storage(painter: &Painter, middle: Pos2, hours: u32) {
    paint_strip(painter, middle);
    for (icon, side) in [(Icon::FaceScan, -1.0), (Icon::Bin, 1.0)] {
        icon.paint(painter, middle + vec2(side * 1.1 * STRIP_STEP, 0.0), STRIP_ICON_SIZE, SIGN);
    }
    Icon::Clock.paint(painter, middle + vec2(-48.0, -24.0), 46.0, SIGN_WHITE);
    let (place, font) = (middle + vec2(-20.0, -24.0), FontId::proportional(36.0));
    painter.text(place, Align2::LEFT_CENTER, format!("{hours} h"), font, SIGN_WHITE);
    paint_arrow(painter, &[middle + vec2(-64.0, 26.0), middle + vec2(44.0, 26.0)]);
}

/// A face that is pulled goes to the camera.
pub fn paint_posing(painter: &Painter, middle: Pos2) {
    let [before, after] = paint_change(painter, middle);
    Icon::Wink.paint(painter, before, STRIP_ICON_SIZE, SIGN_WHITE);
    Icon::Camera.paint(painter, after, STRIP_ICON_SIZE, SIGN);
}

/// A head beside the outline, which goes into it.
fn paint_stepping_in(painter: &Painter, square: Rect, phase: f32) {
    let at = |share: f32| square.center() + Vec2::RIGHT * share * square.width();
    FrontHead::default().paint(painter, at(lerp(-0.43..=-0.38, phase)), 0.14 * square.width());
    paint_arrow(painter, &[at(lerp(-0.27..=-0.22, phase)), at(lerp(-0.1..=-0.05, phase))]);
}

fn strip_place(square: Rect) -> Pos2 {
    square.center_bottom() - vec2(0.0, 40.0)
}

/// It is dark and square, so that nobody takes it for a button.
fn paint_strip(painter: &Painter, middle: Pos2) {
    painter.rect_filled(Rect::from_center_size(middle, vec2(380.0, 120.0)), 8.0, SIGN_INK);
}

/// It bows as a band round the neck would, seen from a little above. `span` is in radii from the middle.
fn paint_turning_arrow(painter: &Painter, square: Rect, way: Vec2, span: RangeInclusive<f32>) {
    let on_band = |step: u32| {
        let along = lerp(span.clone(), step as f32 / 16.0);
        let offset = way * along + Vec2::DOWN * (0.74 - 0.55 * along * along);
        square.center() + offset * square.width() / 2.0
    };
    paint_arrow(painter, &Vec::from_iter((0..=16).map(on_band)));
}

/// One on each side of the outline.
fn paint_straight_arrows(painter: &Painter, square: Rect, way: Vec2, phase: f32) {
    let radius = square.width() / 2.0;
    for side in [-0.78, 0.78] {
        let from =
            square.center() + (side * way.rot90() + way * lerp(-0.28..=-0.18, phase)) * radius;
        paint_arrow(painter, &[from, from + way * 0.32 * radius]);
    }
}

fn oval(middle: Pos2, radii: Vec2) -> Vec<Pos2> {
    (0..=96).map(|step| middle + Vec2::angled(TAU * step as f32 / 96.0) * radii).collect()
}

fn paint_outline(painter: &Painter, square: Rect) {
    painter.extend(Shape::dashed_line(
        &oval(square.center(), OUTLINE * square.width()),
        Stroke::new(6.0, SIGN_WHITE.gamma_multiply(0.9)),
        18.0,
        12.0,
    ));
}

fn paint_badge(painter: &Painter, middle: Pos2, radius: f32, colour: Color32) {
    painter.circle(middle, radius, colour, Stroke::new(6.0, SIGN_INK));
}
