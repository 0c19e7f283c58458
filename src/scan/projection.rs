//! The spherical parameterisation of a face: a grid of directions from a point inside the head.
//!
//! A face has one distance along each direction, so its shape is a height field with one number for
//! each node of the grid. That cannot represent the back of an ear or the inside of a nostril,
//! which the camera never sees. In return, it is a hundredth the size of a TSDF volume, it cannot
//! fold, its holes can be filled as in an image, and the grid is also its texture layout. The
//! projection is Lambert's azimuthal equal-area one, so the nodes are evenly spread.

use std::sync::LazyLock;

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::anatomy::Anatomy;
use crate::mesh::Grid;
use crate::mesh::lanes::{LANES, Simd, SimdBase, SimdFloat, Vec2x8, Vec3x8, f32x8, mask32x8};

/// The grid's size in nodes. They are about a millimetre apart, which is as fine as any RealSense
/// resolves.
pub const SIZE: UVec2 = UVec2::splat(256);
/// The nodes in a row.
pub const WIDTH: usize = SIZE.x as usize;
/// The projected radius at the edge of the grid. That is 95° from the nose, at the ears.
const EDGE_RADIUS: f32 = 1.475;
/// The centre of projection, from the nose tip of an average head. It is between the ears, and high
/// enough that the underside of the nose is visible from it.
pub const CENTRE_M: Vec3 = Vec3::new(0.0, 0.01, -0.10);

const MIDDLE: f32 = (SIZE.x - 1) as f32 / 2.0;
/// Y is negative because rows run down the face.
const NODES_PER_UNIT: Vec2 = Vec2::new(MIDDLE / EDGE_RADIUS, -MIDDLE / EDGE_RADIUS);

/// The [`direction`] of every node.
pub static DIRECTIONS: LazyLock<Grid<Vec3>> =
    LazyLock::new(|| Grid::from_fn(SIZE, |at| direction(at.as_vec2())));

/// Converts between points in the head's frame and positions on the grid.
#[derive(Clone, Copy, Debug)]
pub struct SphericalProjection {
    pub centre: Vec3,
}

impl SphericalProjection {
    /// The projection for a head of this size.
    pub fn new(anatomy: &Anatomy) -> Self {
        Self { centre: CENTRE_M * anatomy.scale }
    }

    /// A point's position on the grid, and its distance from the centre.
    #[inline]
    pub fn locate(&self, point: Vec3) -> (Vec2, f32) {
        let offset = point - self.centre;
        let radius_m = offset.length();
        let flat = offset.truncate() * (2.0 / (radius_m * (radius_m + offset.z))).sqrt();
        (flat * NODES_PER_UNIT + MIDDLE, radius_m)
    }

    /// [`Self::locate`] for eight points.
    #[inline(always)]
    pub fn locate_lanes<S: Simd>(&self, point: Vec3x8<S>) -> (Vec2x8<S>, f32x8<S>) {
        let offset = point - self.centre;
        let radius_m = offset.length_squared().sqrt();
        let flat = offset.truncate() * (2.0 / (radius_m * (radius_m + offset.z))).sqrt();
        (flat * NODES_PER_UNIT + MIDDLE, radius_m)
    }

    /// The inverse of [`Self::locate`].
    #[inline]
    pub fn point(&self, place: Vec2, radius_m: f32) -> Vec3 {
        self.centre + direction(place) * radius_m
    }
}

/// The unit direction of a position on the grid.
#[inline]
pub fn direction(place: Vec2) -> Vec3 {
    let flat = (place - MIDDLE) / NODES_PER_UNIT;
    let squared = flat.length_squared().min(4.0);
    (flat * (1.0 - squared / 4.0).sqrt()).extend(1.0 - squared / 2.0)
}

/// Whether a position is inside the disc of the grid that is used.
pub fn contains(place: Vec2) -> bool {
    (place - MIDDLE).length_squared() < (MIDDLE - 1.0).powi(2)
}

/// [`contains`] for eight positions.
#[inline(always)]
pub fn contains_lanes<S: Simd>(place: Vec2x8<S>) -> mask32x8<S> {
    (place - MIDDLE).length_squared().simd_lt((MIDDLE - 1.0).powi(2))
}

/// The first node of each group of eight. A group lies in one row.
pub fn groups() -> impl Iterator<Item = usize> {
    (0..SIZE.element_product() as usize).step_by(LANES)
}

/// The coordinates of a node.
#[inline(always)]
pub fn place_of(node: usize) -> IVec2 {
    IVec2::new((node % WIDTH) as i32, (node / WIDTH) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_round_trip_and_keep_their_sides() {
        let projection = SphericalProjection { centre: CENTRE_M };
        let left_temple = Vec3::new(0.07, 0.05, -0.09);
        let (place, radius_m) = projection.locate(left_temple);
        assert!(contains(place) && place.x > MIDDLE && place.y < MIDDLE);
        assert!(projection.point(place, radius_m).abs_diff_eq(left_temple, 1e-6));
        let in_lanes = crate::mesh::lanes::vectorised!(simd => {
            let (place, radius_m) = projection.locate_lanes(Vec3x8::splat(simd, left_temple));
            (place.lane(0), radius_m[0])
        });
        assert_eq!(in_lanes, (place, radius_m));
    }
}
