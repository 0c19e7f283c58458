//! Crops a depth image to the head, converts it to metres, and downsamples it to about a millimetre
//! a pixel.
//!
//! This makes the cost of a frame nearly the same for every camera.

use glam::{Affine3A, IVec2, UVec2, Vec2, Vec3};

use super::anatomy::MovedParts;
use crate::capture::{Frame, Lens};
use crate::mesh::Grid;
use crate::mesh::bilinear::rounded;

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
        let merge = (FINEST_PIXEL_M * whole.focal_px.x / centre.z).round().clamp(1.0, 4.0) as u32;
        let (corner, size) = whole.window(centre, radius_m);
        let lens = whole.cropped(corner, size).reduced(merge);
        let units = frame.depth.as_raw();
        let stride = whole.size.x;
        let depth_m = Grid::from_fn(lens.size, |at| {
            let first = corner + at.as_uvec2() * merge;
            let mut least = u16::MAX;
            let mut most = 0;
            let mut sum = 0;
            for y in first.y..first.y + merge {
                for &value in &units[(y * stride + first.x) as usize..][..merge as usize] {
                    (least, most, sum) =
                        (least.min(value), most.max(value), sum + u32::from(value));
                }
            }
            let whole = least > 0 && f32::from(most - least) * unit_m < MAX_STEP_M;
            if whole { sum as f32 * unit_m / (merge * merge) as f32 } else { 0.0 }
        });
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

    /// The cosine between a pixel's ray and its surface, and whether a hole is beside it.
    ///
    /// The cosine is near zero on the flying pixels that join a silhouette to what is behind it.
    #[inline]
    pub fn facing(&self, at: IVec2, ray: Vec3) -> (f32, bool) {
        /// The slope is measured to neighbours this far away. Nearer ones share too much of the
        /// pixel's noise.
        const SLOPE_RADIUS_PX: i32 = 2;
        let depth_m = self.depth_m.at(at);
        let mut beside_hole = false;
        let slope = Vec2::from(IVec2::AXES.map(|axis| {
            let sides =
                [-SLOPE_RADIUS_PX, SLOPE_RADIUS_PX].map(|step| self.depth_m.at(at + axis * step));
            let [before, after] = sides.map(|side| if side > 0.0 { side } else { depth_m });
            let known = sides.iter().filter(|side| **side > 0.0).count() as i32;
            beside_hole |= known < 2;
            (after - before) / (known.max(1) * SLOPE_RADIUS_PX) as f32
        })) * self.lens.focal_px
            / depth_m;
        let normal = (-slope).extend(1.0 + slope.dot(ray.truncate()));
        ((normal.length_squared() * ray.length_squared()).sqrt().recip(), beside_hole)
    }
}
