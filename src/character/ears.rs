//! Where the ears are on the unmorphed head, and how to make them stand out or lie flat.

use glam::{Vec2, Vec3};

use super::Character;
use crate::mesh::smoothstep;

/// An ear's middle and its radii, as a height and a depth from the nose tip.
const MIDDLE_M: Vec2 = Vec2::new(0.019, -0.119);
const RADII_M: Vec2 = Vec2::new(0.033, 0.02);
/// How far the rim stands out from the head.
const STANDS_OUT_M: f32 = 0.017;

/// One on an ellipse round an ear, for a point of the unmorphed head that is measured from the nose tip.
pub fn from_ear(point: Vec3) -> f32 {
    ((Vec2::new(point.y, point.z) - MIDDLE_M) / RADII_M).length()
}

impl Character {
    /// From the tip of one ear to the other.
    pub fn ear_span_m(&self, shape: &[Vec3]) -> f32 {
        2.0 * self.ear_shares().map(|(vertex, _)| shape[vertex].x.abs()).fold(0.0, f32::max)
    }

    /// Moves the rim of each ear outward, or inward by a negative distance.
    pub fn spread_ears(&self, shape: &mut [Vec3], by_m: f32) {
        for (vertex, share) in self.ear_shares() {
            shape[vertex].x += self.rest()[vertex].x.signum() * share * by_m;
        }
    }

    /// Each vertex of the ears, and from 0 to 1 how far out it is.
    fn ear_shares(&self) -> impl Iterator<Item = (usize, f32)> {
        self.skin_vertices().into_iter().filter_map(|vertex| {
            let point = self.rest()[vertex as usize] - self.nose_tip();
            let root_m = 0.069 + 0.06 * (point.y - MIDDLE_M.x);
            let out = ((point.x.abs() - root_m) / STANDS_OUT_M).min(1.0);
            let share = out * smoothstep(1.15, 0.95, from_ear(point));
            (share > 0.0).then_some((vertex as usize, share))
        })
    }
}
