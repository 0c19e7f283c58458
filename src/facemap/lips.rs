//! Finds the line between the lips of a scan, and shuts them.
//!
//! The character has its own teeth, and rests with its mouth shut. Whatever a scan shows between
//! parted lips would be painted on them, so it is squeezed into the line where they meet.

use glam::{Vec2, Vec3};

use super::aligned_scan::AlignedScan;
use super::tones;
use crate::landmarks::index::{INNER_LOWER_LIP, INNER_UPPER_LIP};
use crate::mesh::colour::luminance;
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
/// The lips reach about this far above and below their line.
const LIPS_M: f32 = 0.011;
/// Teeth have at least this many times the skin's ratio of green to red. Lips have less than the skin.
const TEETH: f32 = 1.15;
/// The brightest that the line between the lips may be, as a share of the skin.
const LINE: Vec3 = Vec3::new(0.4, 0.25, 0.25);

/// Moves the mesh and the landmarks. `tone` is the colour of the skin.
pub fn shut(aligned: &mut AlignedScan, tone: Vec3) {
    let [upper, lower] = inner_lips(aligned);
    let middle = upper.len() / 2;
    let parted = smoothstep(PARTED_M[0], PARTED_M[1], upper[middle].y - lower[middle].y);
    if parted > 0.0 && shows_inside(aligned, tone) {
        squeeze(aligned, tone, parted);
    } else {
        snap_to_line(aligned);
    }
}

fn inner_lips(aligned: &AlignedScan) -> [[Vec3; INNER_UPPER_LIP.len()]; 2] {
    [INNER_UPPER_LIP, INNER_LOWER_LIP].map(|lip| lip.map(|mark| aligned.landmarks[mark]))
}

/// Whether teeth or darkness lie between the landmarks of the lips. The network can take a pale upper lip
/// for a gap, and squeezing that would leave the visitor with one lip.
fn shows_inside(aligned: &AlignedScan, tone: Vec3) -> bool {
    let [upper, lower] = inner_lips(aligned);
    let is_between = |point: Vec3| {
        let edges = along(&upper, point.x).zip(along(&lower, point.x));
        edges.is_some_and(|(top, bottom)| {
            (bottom.y..top.y).contains(&point.y) && (point.z - top.z).abs() < REACH_M
        })
    };
    let colours = tones::colours_where(aligned, is_between);
    let is_inside = |colour: &&Vec3| {
        luminance(**colour) < luminance(tone * LINE)
            || colour.y * tone.x > TEETH * colour.x * tone.y
    };
    4 * colours.iter().filter(is_inside).count() >= colours.len()
}

/// Moves the landmarks of a shut mouth up or down on to the dark line between its lips. The network can miss
/// that by a few millimetres, and the mouth would then open through a lip.
fn snap_to_line(aligned: &mut AlignedScan) {
    /// Brightness is measured in this many steps to each side, and a lip is this many from the line.
    const STEPS: usize = 12;
    const TO_LIP: usize = 3;
    const STEP_M: f32 = 0.0005;
    let [upper, lower] = inner_lips(aligned);
    let middle = upper.len() / 2;
    let line = Vec::from_iter(upper.iter().zip(lower).map(|(upper, lower)| upper.midpoint(lower)));
    let mut sums = [Vec2::ZERO; 2 * STEPS + 1];
    for (vertex, point) in aligned.mesh.positions.iter().enumerate() {
        // Toward the corners the lips are too thin to tell apart.
        let on_line = along(&line[2..line.len() - 2], point.x);
        let Some(offset) = on_line.map(|on_line| point - on_line) else { continue };
        if offset.y.abs() < (STEPS as f32 + 0.5) * STEP_M && offset.z.abs() < REACH_M {
            let step = (offset.y / STEP_M + STEPS as f32).round() as usize;
            sums[step.min(2 * STEPS)] += Vec2::new(luminance(aligned.colour(vertex)), 1.0);
        }
    }
    let brightness = |step: usize| {
        let sum = sums[step - 1] + 2.0 * sums[step] + sums[step + 1];
        sum.x / sum.y
    };
    // It is darker than both lips, which the edge of a moustache is not. Further away it must be clearer.
    let cost = |&step: &usize| {
        let lips = brightness(step - TO_LIP).min(brightness(step + TO_LIP));
        brightness(step) / lips + 0.01 * step.abs_diff(STEPS) as f32
    };
    let darkest = (1 + TO_LIP..2 * STEPS - TO_LIP).filter(|step| cost(step).is_finite());
    let Some(step) = darkest.min_by(|a, b| cost(a).total_cmp(&cost(b))) else { return };
    let rise_m = (step as f32 - STEPS as f32) * STEP_M;
    let half_width_m = line[0].distance(line[line.len() - 1]) / 2.0;
    for (lip, side) in [(INNER_UPPER_LIP, 1.0), (INNER_LOWER_LIP, -1.0)] {
        for (mark, on_line) in lip.into_iter().zip(&line) {
            let beyond_m = side * (aligned.landmarks[mark].y - on_line.y) - PARTED_M[0] / 2.0;
            aligned.landmarks[mark].y -= side * beyond_m.max(0.0);
        }
    }
    for landmark in &mut aligned.landmarks {
        let from_mouth = (*landmark - line[middle]).truncate() / Vec2::new(half_width_m, LIPS_M);
        landmark.y += rise_m * smoothstep(1.7, 0.9, from_mouth.length());
    }
}

/// Closes the share `parted` of the gap.
fn squeeze(aligned: &mut AlignedScan, tone: Vec3, parted: f32) {
    let [upper, lower] = inner_lips(aligned);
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
