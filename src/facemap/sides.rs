//! Smooths the temples and the sides of the cheeks. The camera sees them only at a slant, so their shape
//! is the noisiest, and a light from the side would show lumps.

use glam::{Vec2, Vec3};

use super::aligned_scan::AlignedScan;
use super::unrolled::{AXIS_M, CELLS, place};
use crate::mesh::{Grid, smoothstep};

/// The sides begin between these distances from the middle, and their lumps are at most this high.
const SIDES_M: [f32; 2] = [0.05, 0.06];
const LUMP_M: f32 = 0.003;
const LUMP_BLUR: usize = 5;

pub fn smooth(aligned: &mut AlignedScan, nose_tip: Vec3) {
    let from_axis = |point: Vec3| (point - nose_tip + Vec3::Z * AXIS_M).with_y(0.0);
    // The underside of the jaw has no one distance from the axis.
    let is_upright = |normal: &Vec3| smoothstep(0.7, 0.45, normal.y.abs());
    let mut sums = Grid::filled(CELLS, Vec2::ZERO);
    for point in &aligned.mesh.positions {
        if let Some(cell) = sums.index_of(place(point - nose_tip).round().as_ivec2()) {
            sums[cell] += Vec2::new(from_axis(*point).length(), 1.0);
        }
    }
    let sums = sums.blurred(LUMP_BLUR);
    for (point, normal) in aligned.mesh.positions.iter_mut().zip(&aligned.normals) {
        let (offset, (outward, radius_m)) =
            (*point - nose_tip, from_axis(*point).normalize_and_length());
        let sum = sums.sample(place(offset));
        let change_m = (sum.x / sum.y.max(1e-6) - radius_m).clamp(-LUMP_M, LUMP_M);
        *point += outward
            * change_m
            * smoothstep(SIDES_M[0], SIDES_M[1], offset.x.abs())
            * is_upright(normal);
    }
}
