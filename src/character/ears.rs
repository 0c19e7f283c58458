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

/// From -1 at the bottom of an ear to 1 at its top.
fn height_on_ear(point: Vec3) -> f32 {
    (point.y - MIDDLE_M.x) / RADII_M.x
}

/// How far a point of an ear is from the side of the head.
fn stands_out_m(point: Vec3) -> f32 {
    point.x.abs() - 0.069 - 0.06 * (point.y - MIDDLE_M.x)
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

    /// Raises the outer corner of each lobe, which is square on the pack's figure.
    pub fn round_ear_lobes(&self, shape: &mut [Vec3]) {
        /// The rise is a parabola, with this radius where the lobe leaves the head.
        const RADIUS_M: f32 = 0.0045;
        for vertex in self.skin_vertices().into_iter().map(|vertex| vertex as usize) {
            let point = self.rest()[vertex] - self.nose_tip();
            let on_lobe = smoothstep(-0.3, -0.85, height_on_ear(point))
                * smoothstep(1.3, 1.1, from_ear(point));
            shape[vertex].y +=
                on_lobe * (stands_out_m(point).max(0.0).powi(2) / (2.0 * RADIUS_M)).min(RADIUS_M);
        }
    }

    /// Each vertex of the ears, and from 0 to 1 how far out it is.
    fn ear_shares(&self) -> impl Iterator<Item = (usize, f32)> {
        self.skin_vertices().into_iter().filter_map(|vertex| {
            let point = self.rest()[vertex as usize] - self.nose_tip();
            let out = (stands_out_m(point) / STANDS_OUT_M).min(1.0);
            // The lobe stays where it is. Moved with the rim, it would be square.
            let over_lobe = smoothstep(-1.0, -0.1, height_on_ear(point));
            let share = out * over_lobe * smoothstep(1.15, 0.95, from_ear(point));
            (share > 0.0).then_some((vertex as usize, share))
        })
    }
}
