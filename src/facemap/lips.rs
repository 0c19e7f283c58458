//! Shuts the lips of a scan.
//!
//! The character has its own teeth, and rests with its mouth shut. Whatever a scan shows between
//! parted lips would be painted on them, so it is squeezed into the line where they meet.

use glam::Vec3;

use super::aligned_scan::AlignedScan;
use crate::landmarks::index::{INNER_LOWER_LIP, INNER_UPPER_LIP};
use crate::mesh::smoothstep;

/// The landmarks of shut lips are up to this far apart. From the second distance they are surely
/// parted.
const PARTED_M: [f32; 2] = [0.002, 0.003];
/// This much of each lip goes with the gap, because the landmarks are not exact.
const MARGIN_M: f32 = 0.0006;
/// The upper lip closes this share of the gap, and the lower lip the rest.
const UPPER_SHARE: f32 = 0.3;
/// The skin follows each lip for this distance.
const REACH_M: f32 = 0.03;
/// The brightest that the line between the lips may be, as a share of the skin.
const LINE: Vec3 = Vec3::new(0.4, 0.25, 0.25);

/// Moves the mesh and the landmarks. `tone` is the colour of the skin.
pub fn shut(aligned: &mut AlignedScan, tone: Vec3) {
    let [upper, lower] =
        [INNER_UPPER_LIP, INNER_LOWER_LIP].map(|lip| lip.map(|mark| aligned.landmarks[mark]));
    let middle = upper.len() / 2;
    let parted = smoothstep(PARTED_M[0], PARTED_M[1], upper[middle].y - lower[middle].y);
    // The movement of a point, and whether it lies between the lips.
    let closing = |point: Vec3| {
        let (top, bottom) = (along(&upper, point.x)?, along(&lower, point.x)?);
        let margin_m = MARGIN_M.min((top.y - bottom.y).max(0.0));
        let (top_y, bottom_y) = (top.y + margin_m, bottom.y.min(top.y) - margin_m);
        let nearest_y = point.y.max(bottom_y).min(top_y);
        let line_y = top_y + (bottom_y - top_y) * UPPER_SHARE;
        let share = parted * smoothstep(REACH_M, 0.0, (point.y - nearest_y).abs());
        let is_near = (point.z - top.z).abs() < REACH_M;
        is_near.then_some((Vec3::Y * (line_y - nearest_y) * share, nearest_y == point.y))
    };
    for vertex in 0..aligned.gains.len() {
        let Some((movement, is_between)) = closing(aligned.mesh.positions[vertex]) else {
            continue;
        };
        aligned.mesh.positions[vertex] += movement;
        if is_between {
            let gain = (tone * LINE / aligned.colour(vertex).max(Vec3::splat(1e-4))).min(Vec3::ONE);
            aligned.gains[vertex] *= Vec3::ONE.lerp(gain, parted);
        }
    }
    for landmark in &mut aligned.landmarks {
        *landmark += closing(*landmark).map_or(Vec3::ZERO, |(movement, _)| movement);
    }
}

/// The point of a lip that has this X, or `None` beyond the corners of the mouth.
fn along(lip: &[Vec3], x: f32) -> Option<Vec3> {
    let [from, to] = lip.array_windows().find(|[from, to]| (from.x..to.x).contains(&x))?;
    Some(from.lerp(*to, (x - from.x) / (to.x - from.x)))
}
