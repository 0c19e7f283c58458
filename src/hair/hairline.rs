//! The edge of the scalp, on the unmorphed head.

use glam::{Vec2, Vec3, vec2};
use serde::Deserialize;

use super::scalp::MIDDLE_M;
use crate::mesh::sphere_map::angles_deg;

/// The usual distance of the scalp from the middle of the skull.
const RADIUS_M: f32 = 0.09;
/// From the temple, round the sideburn and the ear, to the nape: azimuths and elevations in degrees.
const SIDES_AND_BACK: [Vec2; 11] = [
    vec2(52.0, 10.0),
    vec2(57.0, -3.0),
    vec2(70.0, -13.0),
    vec2(76.0, -28.0),
    vec2(82.0, -28.0),
    vec2(85.0, -12.0),
    vec2(92.0, -7.0),
    vec2(105.0, -9.0),
    vec2(113.0, -26.0),
    vec2(130.0, -45.0),
    vec2(180.0, -49.0),
];
/// A bald crown reaches down to this elevation at the sides, and to this one at the back.
const CROWN_DEG: [f32; 2] = [22.0, 28.0];

/// `assets/hair.toml` explains each field.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hairline {
    pub forehead_mm: f32,
    pub temples_mm: f32,
    pub bald_crown: bool,
}

impl Default for Hairline {
    fn default() -> Self {
        Self { forehead_mm: 108.0, temples_mm: 105.0, bald_crown: false }
    }
}

impl Hairline {
    /// How far a point of the unmorphed head is inside the scalp. It is negative on bare skin.
    pub fn depth_m(&self, point: Vec3) -> f32 {
        let here = angles_deg((point - MIDDLE_M).with_x(point.x.abs()));
        let elevation = |height_mm: f32| {
            ((height_mm / 1000.0 - MIDDLE_M.y) / 0.098).clamp(0.0, 0.97).asin().to_degrees()
        };
        let [middle, corner] = [self.forehead_mm, self.temples_mm].map(elevation);
        let front = [
            vec2(0.0, middle),
            vec2(18.0, middle + 0.4 * (corner - middle) + 1.0),
            vec2(36.0, corner),
            vec2(47.0, 0.8 * corner),
        ];
        let line = || front.iter().chain(&SIDES_AND_BACK);
        // Meridians are nearer together toward the top.
        let scale = vec2(here.y.to_radians().cos(), 1.0);
        let (mut squared_deg, mut is_inside) = (f32::MAX, false);
        for (from, to) in line().zip(line().skip(1)) {
            let (offset, span) = ((here - from) * scale, (to - from) * scale);
            let share = (offset.dot(span) / span.length_squared().max(1e-6)).clamp(0.0, 1.0);
            squared_deg = squared_deg.min(offset.distance_squared(span * share));
            is_inside |=
                (from.x..=to.x).contains(&here.x) && (to - from).perp_dot(here - from) >= 0.0;
        }
        let mut depth_deg = squared_deg.sqrt() * if is_inside { 1.0 } else { -1.0 };
        if self.bald_crown {
            let [side, back] = CROWN_DEG;
            depth_deg = depth_deg.min(side + (back - side) * (here.x / 90.0 - 1.0) - here.y);
        }
        depth_deg.to_radians() * RADIUS_M
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crown_and_nape_are_scalp_and_the_brow_cheek_and_ear_are_not() {
        let depth_m = |mm: [f32; 3]| Hairline::default().depth_m(Vec3::from(mm) / 1000.0);
        for scalp in [[0.0, 158.0, -113.0], [0.0, 0.0, -188.0], [-74.0, 75.0, -115.0]] {
            assert!(depth_m(scalp) > 0.01, "{scalp:?}");
        }
        for bare in [[0.0, 85.0, -18.0], [60.0, 10.0, -55.0], [-82.0, 20.0, -118.0]] {
            assert!(depth_m(bare) < -0.005, "{bare:?}");
        }
        let balding = Hairline { bald_crown: true, ..Hairline::default() };
        assert!(balding.depth_m(Vec3::new(0.0, 0.158, -0.113)) < -0.05);
    }
}
