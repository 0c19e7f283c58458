//! Crops a depth image to the head, converts it to metres, and downsamples it to about a millimetre
//! a pixel.
//!
//! This makes the cost of a frame nearly the same for every camera.

use glam::{Affine3A, IVec2, UVec2, Vec2, Vec3};

use super::anatomy::MovedParts;
use crate::capture::{DepthImage, Frame, Lens};
use crate::mesh::Grid;
use crate::mesh::bilinear::{Squares, rounded};
use crate::mesh::lanes::{self, *};

/// Smaller pixels are merged. Stereo matching blurs over several of them, so they add time but no
/// detail.
const FINEST_PIXEL_M: f32 = 0.001;
/// Neighbouring pixels that differ by more are on different surfaces.
const MAX_STEP_M: f32 = 0.008;

/// The part of a depth image that contains the head.
#[derive(Clone)]
pub struct DepthPatch {
    /// The intrinsics of the patch itself.
    pub lens: Lens,
    /// The depth of each pixel. It is zero where nothing was measured.
    pub depth_m: Grid<f32>,
}

/// A depth patch in which the head was tracked, with the head's pose. Those that are kept are the
/// keyframes.
#[derive(Clone)]
pub struct TrackedDepth {
    pub patch: DepthPatch,
    pub depth_from_head: Affine3A,
    pub moved: MovedParts,
}

impl TrackedDepth {
    /// How far the face has moved relative to the sensor since another pose. It is the larger of
    /// the movements of the nose and of an ear.
    pub fn moved_from_m(&self, other: &Affine3A) -> f32 {
        let [nose, ear] = [Vec3::ZERO, Vec3::new(0.07, 0.0, -0.1)]
            .map(|p| self.depth_from_head.transform_point3(p).distance(other.transform_point3(p)));
        nose.max(ear)
    }
}

impl DepthPatch {
    /// Crops a frame's depth image to a sphere, which is given in the depth camera's space.
    pub fn around(frame: &Frame, centre: Vec3, radius_m: f32) -> Self {
        let (whole, unit_m) = (&frame.calibration.depth, frame.calibration.depth_unit_m);
        let merge = ((FINEST_PIXEL_M * whole.focal_px.x / centre.z).round() as u32).clamp(1, 4);
        let (corner, size) = whole.window(centre, radius_m);
        let lens = whole.cropped(corner, size).reduced(merge);
        let depth_m = match merge {
            1 => merged::<1>(&frame.depth, corner, lens.size, unit_m),
            2 => merged::<2>(&frame.depth, corner, lens.size, unit_m),
            3 => merged::<3>(&frame.depth, corner, lens.size, unit_m),
            _ => merged::<4>(&frame.depth, corner, lens.size, unit_m),
        };
        Self { lens, depth_m }
    }

    /// The width and height, in pixels.
    pub fn size(&self) -> UVec2 {
        self.lens.size
    }

    /// The depth measured along the ray through `point`, or `None` at a hole or a depth
    /// discontinuity.
    #[inline]
    pub fn depth_toward(&self, point: Vec3) -> Option<f32> {
        let pixel = self.lens.project(point);
        let low = rounded((pixel - 0.5).max(Vec2::NEG_ONE).min(self.size().as_vec2()));
        let at = |x: i32, y: i32| self.depth_m.at(low + IVec2::new(x, y));
        let a = at(0, 0);
        let b = at(1, 0);
        let c = at(0, 1);
        let d = at(1, 1);
        let (least, most) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        let t = pixel - low.as_vec2();
        let [top, bottom] = [a + (b - a) * t.x, c + (d - c) * t.x];
        (least > 0.0 && most - least < MAX_STEP_M).then_some(top + (bottom - top) * t.y)
    }

    /// [`Self::depth_toward`] for eight points, with zero for `None`.
    #[inline(always)]
    pub fn depth_toward_lanes<S: Simd>(&self, point: Vec3x8<S>) -> f32x8<S> {
        if self.depth_m.is_empty() {
            return f32x8::splat(point.x.simd, 0.0);
        }
        let pixel = self.lens.project_lanes(point);
        let last = self.size().as_vec2() - 1.0;
        let is_inside =
            pixel.x.min(pixel.y).simd_ge(0.0) & pixel.x.simd_lt(last.x) & pixel.y.simd_lt(last.y);
        let squares = Squares::around(pixel, self.size());
        let [a, b, c, d] = squares.values(&self.depth_m);
        let (least, most) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        let is_smooth = least.simd_gt(0.0) & (most - least).simd_lt(MAX_STEP_M);
        lanes::only(is_inside & is_smooth, squares.mix([a, b, c, d]))
    }

    /// For eight pixels in a row: the cosine between each one's ray and its surface, and whether a
    /// hole is beside it.
    ///
    /// The cosine is near zero on the flying pixels that join a silhouette to what is behind it.
    #[inline(always)]
    pub fn facing<S: Simd>(&self, first: IVec2, ray: Vec3x8<S>) -> (f32x8<S>, mask32x8<S>) {
        let depth_m = self.depth_m.row_lanes(ray.x.simd, first);
        let (x, is_whole_across) = self.slope(first, IVec2::X, depth_m);
        let (y, is_whole_down) = self.slope(first, IVec2::Y, depth_m);
        let slope = Vec2x8 { x, y } * self.lens.focal_px * (1.0 / depth_m);
        let normal = slope.extend(1.0 + slope.dot(ray.truncate()));
        let cosine = 1.0 / (normal.length_squared() * ray.length_squared()).sqrt();
        (cosine, !(is_whole_across & is_whole_down))
    }

    /// The change of depth for each pixel along an axis, and whether both sides were measured.
    #[inline(always)]
    fn slope<S: Simd>(
        &self,
        first: IVec2,
        axis: IVec2,
        depth_m: f32x8<S>,
    ) -> (f32x8<S>, mask32x8<S>) {
        /// The slope is measured to neighbours this far away. Nearer ones share too much of the
        /// pixel's noise.
        const RADIUS_PX: i32 = 2;
        let before = self.depth_m.row_lanes(depth_m.simd, first - axis * RADIUS_PX);
        let after = self.depth_m.row_lanes(depth_m.simd, first + axis * RADIUS_PX);
        let (has_before, has_after) = (before.simd_gt(0.0), after.simd_gt(0.0));
        let change_m = has_after.select(after, depth_m) - has_before.select(before, depth_m);
        let has_both = has_before & has_after;
        (has_both.select(change_m * 0.5, change_m) * (RADIUS_PX as f32).recip(), has_both)
    }
}

/// The mean depth of each square of `MERGE` pixels a side, or zero if it has a hole or a step.
fn merged<const MERGE: usize>(
    depth: &DepthImage,
    corner: UVec2,
    size: UVec2,
    unit_m: f32,
) -> Grid<f32> {
    let (stride, width) = (depth.width() as usize, size.x as usize);
    let mut depth_m = Grid::filled(size, 0.0);
    for (y, row) in depth_m.chunks_mut(width.max(1)).enumerate() {
        let rows: [&[[u16; MERGE]]; MERGE] = std::array::from_fn(|row| {
            let first = (corner.y as usize + y * MERGE + row) * stride + corner.x as usize;
            &depth.as_raw()[first..].as_chunks().0[..width]
        });
        for (x, depth_m) in row[..width].iter_mut().enumerate() {
            let (mut least, mut most, mut sum) = (i32::MAX, 0, 0);
            for row in rows {
                for value in row[x].map(i32::from) {
                    (least, most, sum) = (least.min(value), most.max(value), sum + value);
                }
            }
            let is_whole = least > 0 && (most - least) as f32 * unit_m < MAX_STEP_M;
            *depth_m = if is_whole { sum as f32 * unit_m / (MERGE * MERGE) as f32 } else { 0.0 };
        }
    }
    depth_m
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patch_around_no_place_is_empty() {
        use crate::demo::{self, Moment, VisitorSpec};
        let mut film = demo::for_tests(VisitorSpec::named("pale").unwrap(), [Moment::IN_PLACE]);
        let frame = film.next().unwrap().unwrap();
        assert!(DepthPatch::around(&frame, Vec3::NAN, 0.1).depth_m.is_empty());
    }

    #[test]
    fn lanes_find_the_same_depths_holes_and_borders_as_single_points() {
        let (mut rng, size) = (fastrand::Rng::with_seed(1), UVec2::new(12, 9));
        let depth_m =
            Grid::from_fn(size, |_| if rng.f32() < 0.1 { 0.0 } else { 0.5 + 0.01 * rng.f32() });
        let lens = Lens::pinhole(size, Vec2::splat(10.0), size.as_vec2() / 2.0);
        let (patch, mut found) = (DepthPatch { lens, depth_m }, 0);
        for _ in 0..200 {
            let points = [(); LANES].map(|()| Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, 0.7));
            let depths_m =
                vectorised!(simd => *patch.depth_toward_lanes(Vec3x8::load(simd, &points)));
            for (point, depth_m) in points.into_iter().zip(depths_m) {
                let expected_m = patch.depth_toward(point).unwrap_or(0.0);
                assert!(
                    (depth_m - expected_m).abs() < 1e-6,
                    "{depth_m} for {expected_m} at {point}"
                );
                found += usize::from(depth_m > 0.0);
            }
        }
        assert!((100..1500).contains(&found), "{found} points were on the surface");
    }
}
