//! Where the figure is cut off, and the turned base that it stands on.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::block::Sample;
use crate::mesh::colour;

/// The height at which the chest meets the base,
pub const CHEST_M: f32 = -0.125;
/// and that of the base's underside.
pub const FLOOR_M: f32 = CHEST_M - 0.0625;
/// The place of the base's axis in X and Z, which is under the bust's centre of mass.
const AXIS_M: Vec2 = Vec2::new(0.0, 0.02);
/// The chest is cut along a cone of 45°, which needs no support. This is its radius at the base.
const CONE_RADIUS_M: f32 = 0.06;
/// The arms are cut off only below this height, so that wide hair stays.
const SHOULDER_TOP_M: f32 = 0.075;
/// The widths over which the cut's edges are rounded: with the figure, and between the cone and an arm.
const EDGE_ROUNDING_M: f32 = 0.004;
const CORNER_ROUNDING_M: f32 = 0.04;
const SRGB: [u8; 3] = [58, 56, 60];
/// The base's outline from the middle of its underside, as radii and heights over the floor. No part of
/// it overhangs by more than 45°.
const PROFILE_MM: [[f32; 2]; 19] = [
    [0.0, 0.0],
    [91.0, 0.0],
    [93.0, 2.5],
    [93.0, 14.0],
    [91.0, 16.0],
    [85.0, 16.0],
    [85.0, 20.0],
    [83.0, 23.5],
    [79.0, 25.0],
    [72.0, 26.0],
    [65.0, 29.0],
    [59.5, 34.0],
    [57.0, 41.0],
    [58.0, 47.0],
    [62.0, 52.5],
    [67.0, 57.5],
    [67.0, 62.5],
    [60.0, 66.0],
    [0.0, 80.0],
];

pub struct Base {
    half_width_m: f32,
}

impl Base {
    /// A point in the middle of its underside.
    pub const UNDERSIDE_M: Vec3 = Vec3::new(AXIS_M.x, FLOOR_M, AXIS_M.y);

    /// For shoulder joints that are this far apart.
    pub fn under(shoulders_m: f32) -> Self {
        Self { half_width_m: shoulders_m / 2.0 }
    }

    /// Cuts a sample of the figure, and adds the base to it.
    pub fn apply(&self, point: Vec3, sample: &mut Sample) {
        let colour = Some(colour::linear_from_srgb(SRGB));
        let radius_m = point.xz().distance(AXIS_M);
        let cut_m = self.cut_m(point, radius_m);
        if cut_m > sample.distance_m {
            sample.colour = colour;
        }
        sample.distance_m = smooth_max(cut_m, sample.distance_m, EDGE_ROUNDING_M);
        if point.y < CHEST_M + 0.03 {
            let distance_m = profile_mm(Vec2::new(radius_m, point.y - FLOOR_M) * 1000.0) / 1000.0;
            if distance_m < sample.distance_m {
                *sample = Sample { distance_m, colour };
            }
        }
    }

    /// How far a point is in what is cut away: under a cone that rises from the base, or in an arm.
    fn cut_m(&self, point: Vec3, radius_m: f32) -> f32 {
        let under_m = CHEST_M + radius_m - CONE_RADIUS_M - point.y;
        let cone_m = (under_m * FRAC_1_SQRT_2).max(CHEST_M - point.y);
        let arm_m = (point.x.abs() - self.half_width_m).min(SHOULDER_TOP_M - point.y);
        smooth_max(cone_m, arm_m, CORNER_ROUNDING_M)
    }
}

/// The greater of two distances, with the edge between their surfaces rounded over `width_m`.
fn smooth_max(a: f32, b: f32, width_m: f32) -> f32 {
    a.max(b) + (width_m - (a - b).abs()).max(0.0).powi(2) / (4.0 * width_m)
}

/// The signed distance from the profile.
fn profile_mm(point: Vec2) -> f32 {
    let (mut least, mut is_inside) = (f32::MAX, false);
    for ends in PROFILE_MM.array_windows::<2>() {
        let [from, to] = ends.map(|end| Vec2::from(end) - point);
        let share = (from.dot(from - to) / from.distance_squared(to)).clamp(0.0, 1.0);
        least = least.min(from.lerp(to, share).length_squared());
        is_inside ^= (from.y > 0.0) != (to.y > 0.0) && (from.perp_dot(to) > 0.0) == (to.y > 0.0);
    }
    if is_inside { -least.sqrt() } else { least.sqrt() }
}
