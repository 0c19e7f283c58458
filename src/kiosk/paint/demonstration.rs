//! Small round pictures of the host, which show a visitor how their own picture is and how it should be.

use egui::epaint::RectShape;
use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, TextureHandle, Vec2, vec2};

use super::camera_view::arc;
use super::drawn_people::paint_walker;
use super::outline::paint_outline;
use crate::kiosk::icon::Icon;
use crate::kiosk::theme::{SIGN, SIGN_INK, SIGN_RED, SIGN_WHITE, Themed};
use crate::kiosk::workers::{HeadMove, HostPoses};
use crate::mesh::smoothstep;

/// How far a head is from the middle when it is out of place, in radii of its picture.
const OFF_CENTRE: f32 = 0.75;
/// From the middle of a pair to each of its pictures, in their radii.
const SPACING: f32 = 1.48;
/// One demonstration takes this long. It moves for `MOVING_S`, and then holds still.
const PERIOD_S: f64 = 2.0;
const MOVING_S: f32 = 0.55;

/// What one picture shows. Directions are on the screen, and up to one long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Example {
    Looking(Vec2),
    /// To the right, or if negative to the left.
    Leaning(f32),
    /// Off the middle of the outline by this much.
    Placed(Vec2),
    Shaking,
    Empty,
    /// Someone walks off before the scan's ring is full.
    Leaving,
    /// The host stays until the ring is full.
    Staying,
}

#[derive(Default)]
pub struct Demonstrator {
    /// Of [`HostPoses`]. Until there is one, the pictures have no host in them.
    pub atlas: Option<TextureHandle>,
}

impl Example {
    pub const FRONT: Self = Self::Looking(Vec2::ZERO);

    /// Interpolates by `share`. Two different variants have nothing between them, so it then returns `other`.
    fn toward(self, other: Self, share: f32) -> Self {
        match (self, other) {
            (Self::Looking(from), Self::Looking(to)) => Self::Looking(from + share * (to - from)),
            (Self::Leaning(from), Self::Leaning(to)) => Self::Leaning(from + share * (to - from)),
            (Self::Placed(from), Self::Placed(to)) => Self::Placed(from + share * (to - from)),
            _ => other,
        }
    }

    /// The part of the atlas that shows it, from 0 to 1. Its left and right are swapped for a mirror image.
    fn in_atlas(self) -> Rect {
        let (movement, share, is_mirrored) = match self {
            Self::Looking(way) if way.y < 0.0 => (HeadMove::LookUp, -way.y, false),
            Self::Looking(way) if way.y > 0.0 => (HeadMove::LookDown, way.y, false),
            Self::Looking(way) => (HeadMove::TurnRight, way.x.abs(), way.x < 0.0),
            Self::Leaning(lean) => (HeadMove::LeanRight, lean.abs(), lean < 0.0),
            _ => (HeadMove::TurnRight, 0.0, false),
        };
        let shift = if let Self::Placed(way) = self { way * OFF_CENTRE } else { Vec2::ZERO };
        let [cell, cells] = [HostPoses::cell(movement, share), HostPoses::CELLS]
            .map(|it| vec2(it.x as f32, it.y as f32));
        let radius = HostPoses::HEAD_SHARE / 2.0;
        let middle = cell + Vec2::splat(0.5) - shift * radius;
        let half = vec2(if is_mirrored { -radius } else { radius }, radius);
        Rect::from_min_max(((middle - half) / cells).to_pos2(), ((middle + half) / cells).to_pos2())
    }
}

impl Demonstrator {
    /// What is `wrong` has a cross, and beside it what is `wanted` has a tick. The host in the second
    /// picture is a `share` of the way from the one to the other.
    pub fn paint_correction(
        &self,
        painter: &Painter,
        middle: Pos2,
        radius: f32,
        [wrong, wanted]: [Example; 2],
        share: f32,
    ) {
        self.paint_step(painter, middle, radius, [wrong, wanted], share);
        let first = middle + Vec2::LEFT * SPACING * radius;
        paint_verdict(painter, first, radius, Icon::Cross, [SIGN_RED, SIGN_INK]);
    }

    /// The same without the cross, for the next step of something that goes well.
    pub fn paint_step(
        &self,
        painter: &Painter,
        middle: Pos2,
        radius: f32,
        [now, wanted]: [Example; 2],
        share: f32,
    ) {
        paint_chevron(painter, middle);
        let offset = Vec2::RIGHT * SPACING * radius;
        self.paint(painter, middle - offset, radius, now);
        self.paint_wanted(painter, middle + offset, radius, now.toward(wanted, share));
    }

    /// One picture, with a tick.
    pub fn paint_wanted(&self, painter: &Painter, middle: Pos2, radius: f32, example: Example) {
        let colours = painter.colours();
        self.paint(painter, middle, radius, example);
        paint_verdict(painter, middle, radius, Icon::Check, [colours.accent, colours.on_accent]);
    }

    fn paint(&self, painter: &Painter, middle: Pos2, radius: f32, example: Example) {
        let square = Rect::from_center_size(middle, Vec2::splat(2.0 * radius));
        let host = |example: Example, opacity: f32| {
            let Some(atlas) = &self.atlas else { return };
            let disc = RectShape::filled(square, radius, Color32::WHITE.gamma_multiply(opacity));
            painter.add(disc.with_texture(atlas.id(), example.in_atlas()));
        };
        painter.circle_filled(middle, radius, painter.colours().raised);
        match example {
            Example::Empty => {}
            Example::Leaving => paint_walker(painter, middle, vec2(-1.0, 1.0) * radius / 125.0),
            Example::Shaking => {
                for (shift, opacity) in [(-0.3, 1.0), (0.3, 0.5), (0.0, 0.33)] {
                    host(Example::Placed(Vec2::RIGHT * shift), opacity);
                }
                paint_motion_lines(painter, middle, radius);
            }
            _ => host(example, 1.0),
        }
        painter.circle_stroke(middle, radius - 1.0, (3.0, SIGN_WHITE));
        let ring = Stroke::new(10.0, painter.colours().accent);
        match example {
            Example::Placed(_) | Example::Empty => {
                paint_outline(painter, square.expand(0.2 * radius))
            }
            Example::Leaving => drop(painter.add(arc(middle, radius, 0.3, ring))),
            Example::Staying => drop(painter.add(arc(middle, radius, 1.0, ring))),
            _ => {}
        }
    }
}

/// How much of a demonstrated movement is done, from 0 to 1.
pub fn share_at(time_s: f64) -> f32 {
    smoothstep(0.0, MOVING_S, (time_s % PERIOD_S) as f32)
}

/// Between what is and what should be. An arrow would say to move that way.
fn paint_chevron(painter: &Painter, middle: Pos2) {
    let corners = [vec2(-10.0, -22.0), vec2(12.0, 0.0), vec2(-10.0, 22.0)];
    let stroke = Stroke::new(9.0, SIGN_WHITE);
    painter.add(Shape::line(corners.map(|corner| middle + corner).into(), stroke));
}

/// At the lower right of a picture.
fn paint_verdict(
    painter: &Painter,
    middle: Pos2,
    radius: f32,
    icon: Icon,
    [fill, ink]: [Color32; 2],
) {
    let corner = middle + vec2(0.76, 0.74) * radius;
    painter.circle(corner, 0.32 * radius, fill, Stroke::new(4.0, SIGN_INK));
    icon.paint(painter, corner, 0.44 * radius, ink);
}

fn paint_motion_lines(painter: &Painter, middle: Pos2, radius: f32) {
    for side in [-1.0, 1.0] {
        for distance in [0.84, 1.16] {
            let on_arc = |step: i32| Vec2::angled(0.09 * step as f32) * vec2(side, 1.0);
            let line = (-5..=4).map(|step| middle + on_arc(step) * distance * radius);
            painter.add(Shape::line(line.collect(), Stroke::new(5.0, SIGN)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_example_shows_a_neighbour_in_the_atlas_and_leftward_ones_are_mirrored() {
        let cells = vec2(HostPoses::CELLS.x as f32, HostPoses::CELLS.y as f32);
        for way in [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN] {
            for example in [Example::Looking(way), Example::Leaning(way.x), Example::Placed(way)] {
                let Rect { min, max } = example.in_atlas();
                let [first, last] = [min, max].map(|corner| (corner.to_vec2() * cells).floor());
                assert_eq!(first, last, "{example:?}");
                let is_leftward = way == Vec2::LEFT && !matches!(example, Example::Placed(_));
                assert_eq!(max.x < min.x, is_leftward, "{example:?}");
            }
        }
    }
}
