//! An axis-aligned bounding box.

use glam::{IVec3, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub low: Vec3,
    pub high: Vec3,
}

impl Aabb {
    /// With no points, `low` is above `high`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { low: Vec3::MAX, high: Vec3::MIN };
        let add = |all: Self, point| Self { low: all.low.min(point), high: all.high.max(point) };
        points.into_iter().fold(empty, add)
    }

    pub fn grown(self, by_m: f32) -> Self {
        Self { low: self.low - by_m, high: self.high + by_m }
    }

    /// The first and the last place of a lattice that are inside it.
    pub fn places(self, voxel_m: f32) -> [IVec3; 2] {
        [(self.low / voxel_m).ceil().as_ivec3(), (self.high / voxel_m).floor().as_ivec3()]
    }
}
