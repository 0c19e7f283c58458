//! The signs on the camera's picture, so that nobody has to read or to work out their own left.
//!
//! Arrows on the picture say what to do at a glance. In a strip beside it the host does that, again and again.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::ops::RangeInclusive;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, lerp, vec2};

use super::arrow::paint_arrow;
use super::camera_view::RING_WIDTH;
use super::demonstration::{self, Demonstrator, Example};
use super::drawn_people::{paint_call_staff, paint_walker};
use super::outline::paint_outline;
use super::strip::{self, paint_strip};
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{GAP, SIGN, SIGN_INK, Themed};

/// A badge on a small picture is smaller.
const MAX_BADGE_RADIUS: f32 = 74.0;
pub const STRIP_SIZE: Vec2 = vec2(340.0, 152.0);
/// Of a picture of the host in a strip.
const EXAMPLE_RADIUS: f32 = 62.0;

/// Directions are on the screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The outline, with nobody in it.
    StepIn,
    /// The same, with the seconds that are left for it.
    ComeBack(u32),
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

/// One moment of a sign.
pub(super) struct SignPainter<'a> {
    pub painter: &'a Painter,
    /// The picture's.
    pub square: Rect,
    pub demonstrator: &'a Demonstrator,
    /// 1 if the head in the picture leans to the right, and −1 if to the left.
    pub lean: f32,
    pub time_s: f64,
}

impl SignPainter<'_> {
    pub fn paint(&self, sign: Sign) {
        let (painter, colours) = (self.painter, self.painter.colours());
        if matches!(sign, Sign::StepIn | Sign::Move(_) | Sign::Closer | Sign::Further) {
            paint_outline(painter, self.square);
        }
        match sign {
            Sign::ComeBack(seconds) => {
                self.paint(Sign::StepIn);
                self.paint_number(seconds, [SIGN, SIGN_INK]);
            }
            Sign::StepIn => {
                self.paint_stepping_in();
                self.paint_correction(Example::Empty, Example::Placed(Vec2::ZERO));
            }
            Sign::Move(way) => {
                self.paint_straight_arrows(way);
                self.paint_correction(Example::Placed(-way), Example::Placed(Vec2::ZERO));
            }
            Sign::Closer | Sign::Further => {
                self.paint_size_arrows(sign == Sign::Closer);
                self.paint_walk(sign == Sign::Closer);
            }
            Sign::Turn(way) => {
                self.paint_turning_arrows(way, -0.3..=0.35 + 0.2 * self.share());
                let (middle, step) = (self.paint_strip(), [Example::FRONT, Example::Looking(way)]);
                self.demonstrator.paint_step(painter, middle, EXAMPLE_RADIUS, step, self.share());
            }
            Sign::TurnToFront(way) => {
                self.paint_turning_arrows(way, -0.5..=-0.1 + 0.1 * self.share());
                self.paint_correction(Example::Looking(-way), Example::FRONT);
            }
            Sign::Level => {
                self.paint_levelling_arrow();
                self.paint_correction(Example::Leaning(self.lean), Example::Leaning(0.0));
            }
            Sign::HoldStill => self.paint_correction(Example::Shaking, Example::FRONT),
            Sign::LookAhead | Sign::Ready => self.demonstrator.paint_wanted(
                painter,
                self.strip_middle(),
                EXAMPLE_RADIUS,
                Example::FRONT,
            ),
            Sign::CallStaff(about) => {
                // The picture stays as it is around them, as it shows what is wrong.
                let middle = self.at(Vec2::DOWN * 0.55);
                paint_strip(painter, middle, vec2(470.0, 270.0));
                paint_call_staff(painter, middle, [about, Icon::Warning], self.time_s);
            }
            Sign::Icon(icon) => {
                icon.paint(painter, self.paint_badge(SIGN), 1.15 * self.badge_radius(), SIGN_INK)
            }
            Sign::Number(number) => self.paint_number(number, [colours.accent, colours.on_accent]),
        }
    }

    /// How much of the demonstrated movement is done, from 0 to 1.
    fn share(&self) -> f32 {
        demonstration::share_at(self.time_s)
    }

    /// `offset` is from the middle of the picture, in its radii.
    fn at(&self, offset: Vec2) -> Pos2 {
        self.square.center() + offset * self.square.width() / 2.0
    }

    /// To the left of the picture, or else below it. On a screen with room for neither it covers the picture's foot.
    fn strip_middle(&self) -> Pos2 {
        let (screen, taken) = (self.painter.clip_rect(), self.square.expand(RING_WIDTH));
        if taken.min.x - screen.min.x >= STRIP_SIZE.x {
            return Pos2::new(screen.min.x.midpoint(taken.min.x), taken.center().y);
        }
        let foot_y = screen.max.y.min(taken.max.y + GAP + STRIP_SIZE.y);
        Pos2::new(taken.center().x, foot_y - STRIP_SIZE.y / 2.0)
    }

    /// Returns its middle.
    fn paint_strip(&self) -> Pos2 {
        paint_strip(self.painter, self.strip_middle(), STRIP_SIZE);
        self.strip_middle()
    }

    fn badge_radius(&self) -> f32 {
        MAX_BADGE_RADIUS.min(0.2 * self.square.width())
    }

    /// On the rim, at the upper right. Returns its middle.
    fn paint_badge(&self, colour: Color32) -> Pos2 {
        let way = vec2(FRAC_1_SQRT_2, -FRAC_1_SQRT_2);
        let middle = self.at(way) + way * 0.2 * self.badge_radius();
        self.painter.circle(middle, self.badge_radius(), colour, Stroke::new(6.0, SIGN_INK));
        middle
    }

    fn paint_number(&self, number: u32, [fill, ink]: [Color32; 2]) {
        let font = FontId::proportional(1.3 * self.badge_radius());
        self.painter.text(self.paint_badge(fill), Align2::CENTER_CENTER, number, font, ink);
    }

    fn paint_correction(&self, wrong: Example, wanted: Example) {
        let (middle, pair) = (self.paint_strip(), [wrong, wanted]);
        self.demonstrator.paint_correction(
            self.painter,
            middle,
            EXAMPLE_RADIUS,
            pair,
            self.share(),
        );
    }

    /// Someone walks toward the screen or away from it, seen from the side.
    fn paint_walk(&self, is_toward: bool) {
        let (middle, way) = (self.paint_strip(), if is_toward { 1.0 } else { -1.0 });
        let at = |x: f32| middle + Vec2::RIGHT * x;
        let walker = at(way * 14.0 * (self.share() - 0.5) - 116.0);
        paint_walker(self.painter, walker, vec2(way, 1.0) * 0.68);
        paint_arrow(self.painter, &[at(-way * 42.0 - 4.0), at(way * 18.0 - 4.0)]);
        Icon::Screen.paint(self.painter, at(110.0), strip::ICON_SIZE, SIGN);
    }

    /// Someone walks up to the outline.
    fn paint_stepping_in(&self) {
        let at = |x: f32| self.at(Vec2::RIGHT * (x + 0.08 * self.share()));
        paint_walker(self.painter, at(-0.8), Vec2::splat(self.square.width() / 470.0));
        paint_arrow(self.painter, &[at(-0.5), at(-0.18)]);
    }

    /// From the outline's four corners, which ask for a larger face or a smaller one.
    fn paint_size_arrows(&self, is_larger: bool) {
        let [from, to] = if is_larger { [0.46, 0.62] } else { [0.84, 0.66] };
        for way in [vec2(-0.8, -0.6), vec2(0.8, -0.6), vec2(-0.92, 0.39), vec2(0.92, 0.39)] {
            let at = |distance: f32| self.at(way * (distance + 0.3 * (to - from) * self.share()));
            paint_arrow(self.painter, &[at(from), at(to)]);
        }
    }

    /// One on each side of the outline.
    fn paint_straight_arrows(&self, way: Vec2) {
        for side in [-0.76, 0.76].map(|side| side * way.rot90()) {
            let from = side + way * lerp(-0.28..=-0.18, self.share());
            paint_arrow(self.painter, &[self.at(from), self.at(from + 0.32 * way)]);
        }
    }

    /// They bow as a band round the head would: one under the chin for a turn, and one beside each cheek
    /// for a nod. `span` is along the `way`, in radii from the middle.
    fn paint_turning_arrows(&self, way: Vec2, span: RangeInclusive<f32>) {
        let (sides, middle): (&[Vec2], _) = match way.y == 0.0 {
            true => (&[Vec2::DOWN], Vec2::UP * 0.12),
            false => (&[Vec2::LEFT, Vec2::RIGHT], Vec2::UP * 0.08),
        };
        for &side in sides {
            self.paint_bent_arrow(|share| {
                let along = lerp(span.clone(), share);
                middle + way * along + side * (0.78 - 0.6 * along * along)
            });
        }
    }

    /// Over the crown, from where it leans to the top.
    fn paint_levelling_arrow(&self) {
        let span_rad = 0.85..=0.25 - 0.2 * self.share();
        self.paint_bent_arrow(|share| {
            0.84 * Vec2::angled(self.lean * lerp(span_rad.clone(), share) - TAU / 4.0)
        });
    }

    /// `path` takes a share of its length to an offset for [`Self::at`].
    fn paint_bent_arrow(&self, path: impl Fn(f32) -> Vec2) {
        let points = (0..=16).map(|step| self.at(path(step as f32 / 16.0)));
        paint_arrow(self.painter, &Vec::from_iter(points));
    }
}
