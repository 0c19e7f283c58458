//! A hairstyle laid out on one scalp: where it grows, and how thick it is.

use glam::{Vec2, Vec3};

use super::scalp::CROWN_M;
use super::{Hairstyle, Scalp, Strands};
use crate::mesh::smoothstep;
use crate::mesh::sphere_map::{SphereMap, direction_at};

/// No direction to the scalp has a lower sine than this.
const LOWEST_ROOT: f32 = -0.89;
/// The outermost cards stand about this far over their guides, and tufts over their layer.
const LIFT_M: f32 = 0.003;
/// Hanging hair falls from here over the crown, which would otherwise be bare from behind.
const HANGING_WHORL_M: Vec3 = Vec3::new(0.0, 0.156, -0.118);
/// A fringe grows within this distance of the front of the hairline, and this far to each side.
const FRINGE_DEPTH_M: f32 = 0.045;
const FRINGE_HALF_WIDTH_M: f32 = 0.057;
/// Below this sine is the point of the temple, where a lock of fringe would lie alone.
const LOWEST_FRINGE: f32 = 0.22;

/// Its directions are unit vectors from the middle of the skull.
pub struct Comb<'a> {
    pub style: &'a Hairstyle,
    pub scalp: &'a Scalp<'a>,
    depths_m: SphereMap<f32>,
    volume_m: SphereMap<f32>,
}

impl<'a> Comb<'a> {
    pub fn new(style: &'a Hairstyle, scalp: &'a Scalp) -> Self {
        let depths_m = SphereMap::from_fn(scalp.unmorphed.0.size().x, |direction| {
            // Straight down is the inside of the neck, where the map is only filled in.
            let over_neck_m = 0.3 * (direction.y - LOWEST_ROOT);
            style.hairline.depth_m(scalp.unmorphed.at(direction)).min(over_neck_m)
        });
        let seen_m = (!style.outline.is_empty()).then(|| scalp.thickness_m(&style.outline));
        let volume_m = SphereMap::from_fn(48, |direction| {
            let styled_m = style.volume_mm.at_m(direction);
            // The camera sees neither the back of the head nor much of the nape.
            let is_seen =
                smoothstep(-0.65, -0.2, direction.z) * smoothstep(-0.75, -0.4, direction.y);
            // They stand up on top, and lie flat on the sides.
            let lifted_m = LIFT_M * (0.2 + 1.3 * direction.y.max(0.0));
            let seen_m = seen_m
                .as_ref()
                .map_or(styled_m, |seen_m| (seen_m.at(direction) - lifted_m).max(0.0035));
            styled_m + (seen_m - styled_m) * is_seen
        });
        // Coils are picked out to one round shape.
        let volume_m = if style.strands == Strands::Coiled {
            SphereMap(volume_m.0.blurred(4))
        } else {
            volume_m
        };
        Self { style, scalp, depths_m, volume_m }
    }

    /// How far the skin in a direction is inside the hairline.
    pub fn depth_m(&self, direction: Vec3) -> f32 {
        self.depths_m.at(direction)
    }

    /// How thick the hair is in a direction.
    pub fn volume_m(&self, direction: Vec3) -> f32 {
        self.volume_m.at(direction)
    }

    /// Whether the hair in a direction is combed into a fringe.
    pub fn is_in_fringe(&self, direction: Vec3) -> bool {
        self.is_near_fringe(direction, 0.0)
    }

    /// The same, or no further than this behind it.
    pub fn is_near_fringe(&self, direction: Vec3, behind_m: f32) -> bool {
        let aside = self.scalp.skull.point(direction, 0.0).x.abs() / FRINGE_HALF_WIDTH_M;
        let deepest_m = FRINGE_DEPTH_M * smoothstep(1.4, 0.6, aside);
        self.style.fringe_mm.is_some()
            && direction.z > 0.0
            && direction.y > LOWEST_FRINGE
            && aside < 1.2
            && self.depth_m(direction) < deepest_m + behind_m
    }

    /// The point from which hair lies outward, and at which a parting ends.
    pub fn whorl(&self) -> Vec3 {
        let whorl = if self.style.hangs.is_some() { HANGING_WHORL_M } else { CROWN_M };
        self.style.parting_mm.map_or(whorl, |parting_mm| whorl.with_x(parting_mm / 1000.0))
    }

    /// Where a tie is on the skull.
    pub fn tie_point(&self, at_deg: Vec2) -> Vec3 {
        self.scalp.skull.point(direction_at(at_deg), 0.0)
    }
}
