//! A piece of a lock of hair, as a sculptor makes it: a tapering capsule that may be flattened and combed.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec3, Vec3A};

use super::block::Block;
use super::sheet::BAND;
use crate::mesh::Aabb;

/// The grooves of a combed lock are this far apart.
const GROOVE_SPACING_M: f32 = 0.0045;
/// The bottom of a groove is darker by this share.
const GROOVE_SHADE: f32 = 0.25;

/// An elliptical cross-section of a lock.
#[derive(Clone, Copy)]
pub struct Section {
    pub centre: Vec3,
    /// The unit direction in which it is widest.
    pub across: Vec3,
    pub half_width_m: f32,
    pub half_depth_m: f32,
}

/// What lies between two sections, with round ends.
#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [Section; 2],
    pub groove_depth_m: f32,
    /// In linear RGB.
    pub colour: Vec3,
}

impl Section {
    pub fn round(centre: Vec3, radius_m: f32) -> Self {
        Self { centre, across: Vec3::X, half_width_m: radius_m, half_depth_m: radius_m }
    }
}

impl Segment {
    /// Where it is drawn.
    pub fn bounds(&self, voxel_m: f32) -> Aabb {
        let corners = self.ends.iter().flat_map(|end| {
            let reach_m =
                end.across.abs() * (end.half_width_m - end.half_depth_m) + end.half_depth_m;
            [end.centre - reach_m, end.centre + reach_m]
        });
        Aabb::around(corners).grown(BAND * voxel_m)
    }

    pub fn draw(&self, block: &mut Block) {
        let [from, to] = self.ends;
        let (start, axis) = (Vec3A::from(from.centre), Vec3A::from(to.centre - from.centre));
        let per_length = axis / axis.length_squared().max(f32::MIN_POSITIVE);
        let band_m = BAND * block.voxel_m;
        block.update(self.bounds(block.voxel_m), |_, point, sample| {
            if sample.distance_m < -band_m {
                return;
            }
            let offset = Vec3A::from(point) - start;
            let share = offset.dot(per_length).clamp(0.0, 1.0);
            let offset = offset - axis * share;
            let aside_m = offset.dot(Vec3A::from(from.across).lerp(to.across.into(), share));
            let half_depth_m = from.half_depth_m.lerp(to.half_depth_m, share);
            let flatness = half_depth_m / from.half_width_m.lerp(to.half_width_m, share);
            let squared = offset.length_squared() - aside_m * aside_m * (1.0 - flatness * flatness);
            let distance_m = squared.max(0.0).sqrt() - half_depth_m;
            if distance_m >= sample.distance_m {
                sample.colour = sample.colour.or(Some(self.colour));
                return;
            }
            let groove = match self.groove_depth_m {
                0.0 => 0.0,
                _ => 0.5 - 0.5 * (TAU * aside_m / GROOVE_SPACING_M).cos(),
            };
            let distance_m = distance_m + groove * self.groove_depth_m;
            if distance_m < sample.distance_m {
                sample.distance_m = distance_m;
                sample.colour = Some(self.colour * (1.0 - GROOVE_SHADE * groove));
            }
        });
    }
}
