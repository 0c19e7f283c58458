//! Says where coils and short locks gather into clumps.

use glam::Vec3;

use crate::mesh::sphere_map::spread_directions;

/// Clumps are about this far apart.
const CLUMP_M: f32 = 0.024;

/// Smooth noise from about -1 to 1, and its slope: a sum of waves in unrelated directions.
pub fn clumps(point: Vec3) -> (f32, Vec3) {
    spread_directions(7).fold((0.0, Vec3::ZERO), |(sum, slope), way| {
        let (sine, cosine) =
            (std::f32::consts::TAU * point.dot(way) / CLUMP_M + 9.0 * way.x).sin_cos();
        (sum + 0.3 * sine, slope + 0.3 * cosine * way)
    })
}
