//! The map on which a face is kept: a grid of directions from a point inside the head.
//!
//! A face has one distance along each of them, so its shape is one number a node. That cannot hold
//! the back of an ear or the inside of a nostril, which the camera never sees. In return it is a
//! hundredth the size of a volume, cannot fold, has its holes filled as a picture does, and is its
//! own texture layout. The projection is Lambert's equal-area one, so the nodes are evenly spread.

use glam::{UVec2, Vec2, Vec3};

use super::anatomy::Anatomy;

/// About a millimetre between nodes, which is as fine as any RealSense resolves.
pub const SIZE: UVec2 = UVec2::splat(256);
/// Lambert's radius at the edge of the chart: 95° from the nose, at the ears.
const REACH: f32 = 1.475;
/// From the nose tip of an average head: between the ears, and high enough to see the underside of
/// the nose from within.
const CENTRE_M: Vec3 = Vec3::new(0.0, 0.01, -0.10);

const MIDDLE: f32 = (SIZE.x - 1) as f32 / 2.0;
/// Rows run down the face.
const NODES_PER_UNIT: Vec2 = Vec2::new(MIDDLE / REACH, -MIDDLE / REACH);

#[derive(Clone, Copy, Debug)]
pub struct Chart {
    pub centre: Vec3,
}

impl Chart {
    pub fn new(anatomy: &Anatomy) -> Self {
        Self { centre: CENTRE_M * anatomy.scale }
    }

    /// The place on the chart of a point of the head, and its distance from the centre.
    #[inline]
    pub fn locate(&self, point: Vec3) -> (Vec2, f32) {
        let offset = point - self.centre;
        let radius_m = offset.length();
        let flat = offset.truncate() * (2.0 / (radius_m * (radius_m + offset.z))).sqrt();
        (flat * NODES_PER_UNIT + MIDDLE, radius_m)
    }

    #[inline]
    pub fn point(&self, place: Vec2, radius_m: f32) -> Vec3 {
        self.centre + direction(place) * radius_m
    }
}

#[inline]
pub fn direction(place: Vec2) -> Vec3 {
    let flat = (place - MIDDLE) / NODES_PER_UNIT;
    let squared = flat.length_squared().min(4.0);
    (flat * (1.0 - squared / 4.0).sqrt()).extend(1.0 - squared / 2.0)
}

pub fn contains(place: Vec2) -> bool {
    (place - MIDDLE).length_squared() < (MIDDLE - 1.0).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_round_trip_and_keep_their_sides() {
        let chart = Chart { centre: CENTRE_M };
        let left_temple = Vec3::new(0.07, 0.05, -0.09);
        let (place, radius_m) = chart.locate(left_temple);
        assert!(contains(place) && place.x > MIDDLE && place.y < MIDDLE);
        assert!(chart.point(place, radius_m).abs_diff_eq(left_temple, 1e-6));
    }
}
