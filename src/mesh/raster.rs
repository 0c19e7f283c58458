//! A small software rasteriser, for work that must give the same result on every machine.
//!
//! It finds the pixels that each triangle covers, and leaves the depth test and shading to the
//! caller. Barycentric weights are not perspective-correct, because the triangles that it is given
//! span only a few pixels.

use glam::{UVec2, Vec2, Vec3};

use super::bilinear::rounded;
use super::corners;

/// A triangle at one pixel, with barycentric weights and an interpolated depth.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub triangle: [u32; 3],
    pub weights: Vec3,
    pub depth: f32,
}

/// Calls `visit` with the row-major index of every pixel that each triangle covers.
///
/// `projected` holds pixel coordinates, with centres at whole numbers, and a depth.
pub fn cover(
    size: UVec2,
    projected: &[Vec3],
    triangles: &[[u32; 3]],
    mut visit: impl FnMut(usize, Fragment),
) {
    /// This is slightly negative, to close the cracks that rounding leaves along shared edges.
    const MIN_WEIGHT: f32 = -1e-4;
    for &triangle in triangles {
        let [a, b, c] = corners(projected, triangle);
        let clipped = |place: Vec3| place.truncate().max(Vec2::ZERO).min(size.as_vec2());
        let low = rounded(clipped(a.min(b).min(c) + 0.499)).as_uvec2();
        let high = rounded(clipped(a.max(b).max(c) + 0.501)).as_uvec2();
        let (ab, ac) = ((b - a).truncate(), (c - a).truncate());
        let inverse_area = ab.perp_dot(ac).recip();
        for y in low.y..high.y {
            for x in low.x..high.x {
                let offset = UVec2::new(x, y).as_ivec2().as_vec2() - a.truncate();
                let (v, w) =
                    (offset.perp_dot(ac) * inverse_area, ab.perp_dot(offset) * inverse_area);
                if v >= MIN_WEIGHT && w >= MIN_WEIGHT && 1.0 - v - w >= MIN_WEIGHT {
                    let weights = Vec3::new(1.0 - v - w, v, w);
                    let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
                    visit((y * size.x + x) as usize, Fragment { triangle, weights, depth });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    fn fragments(projected: &[Vec3], triangles: &[[u32; 3]]) -> Vec<(usize, f32)> {
        let mut all = Vec::new();
        cover(UVec2::splat(2), projected, triangles, |pixel, fragment| {
            all.push((pixel, fragment.depth))
        });
        all
    }

    #[test]
    fn either_winding_is_covered_and_the_picture_clips() {
        let ramp = [vec3(-8.0, -8.0, -8.0), vec3(24.0, -8.0, 24.0), vec3(-8.0, 24.0, -8.0)];
        for triangle in [[0, 1, 2], [0, 2, 1]] {
            assert_eq!(fragments(&ramp, &[triangle]), [(0, 0.0), (1, 1.0), (2, 0.0), (3, 1.0)]);
        }
    }

    #[test]
    fn flat_and_nan_triangles_cover_nothing() {
        let projected = [Vec3::ZERO, Vec3::ONE, Vec3::splat(2.0), Vec3::NAN];
        assert_eq!(fragments(&projected, &[[0, 1, 2], [0, 1, 3]]), []);
    }
}
