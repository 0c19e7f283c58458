//! Seats the eyeballs behind the warped lids, and lays the lids on them.

use glam::Vec3;

use crate::character::{Character, Eyeball, Piece};
use crate::landmarks::index::{EYES, Eye};
use crate::mesh::{Mesh, centroid, smoothstep};

/// Skin that rested nearer than this to the eyeball keeps its distance from it,
const ON_EYEBALL_M: f32 = 0.002;
/// and skin further than this is free, so long as it stays outside.
const FREE_M: f32 = 0.008;
/// A scanned eye that is open less than this share of the character's is taken to be shut.
pub const SHUT: f32 = 0.5;

/// How far an eye is open, as a share of how far the character's is.
pub fn opening(eye: &Eye, landmarks: &[Vec3], anchors: &[Vec3]) -> f32 {
    let gap_m = |points: &[Vec3]| {
        (2..5).map(|i| points[eye.upper_lid[i]].y - points[eye.lower_lid[i]].y).sum::<f32>()
    };
    gap_m(landmarks) / gap_m(anchors)
}

/// Moves the lid landmarks of shut eyes to where the character's open lids would be.
pub fn open(landmarks: &mut [Vec3], anchors: &[Vec3]) {
    for eye in &EYES {
        if opening(eye, landmarks, anchors) >= SHUT {
            continue;
        }
        let [outer, inner] =
            [eye.outer, eye.inner].map(|corner| landmarks[corner] - anchors[corner]);
        for (i, (upper, lower)) in eye.upper_lid.into_iter().zip(eye.lower_lid).enumerate() {
            // Shut lids meet where the lower one rests, so that stays and the upper is raised from it.
            let along = outer.lerp(inner, (i + 1) as f32 / 8.0);
            let shift = along.midpoint(landmarks[lower] - anchors[lower]);
            landmarks[lower] = anchors[lower] + shift;
            landmarks[upper] = anchors[upper] + shift;
        }
    }
}

/// Each eyeball follows the rim of its lids.
pub fn seat_eyeballs(character: &Character, shape: &[Vec3]) -> [Eyeball; 2] {
    let (before, after) = (character.anchors.on(character.rest()), character.anchors.on(shape));
    let resting = character.eyeballs(character.rest());
    [0, 1].map(|side| {
        let shift = centroid(EYES[side].rim().map(|mark| after[mark] - before[mark]));
        Eyeball { centre: resting[side].centre + shift, ..resting[side] }
    })
}

/// A piece of skin on `shape`, as far from the eyeballs as it was on the unmorphed figure.
pub fn laid_on(
    character: &Character,
    piece: &Piece,
    shape: &[Vec3],
    eyeballs: &[Eyeball; 2],
) -> Mesh {
    let resting = character.eyeballs(character.rest());
    let mut mesh = piece.on(shape);
    for (position, rest) in mesh.positions.iter_mut().zip(piece.points.on(character.rest())) {
        let side = usize::from(rest.x > 0.0);
        let (eyeball, rest_m) = (eyeballs[side], resting[side].clearance_m(rest));
        let free_m = eyeball.clearance_m(*position).max(rest_m.min(ON_EYEBALL_M));
        let clearance_m = rest_m + (free_m - rest_m) * smoothstep(ON_EYEBALL_M, FREE_M, rest_m);
        let outward = (*position - eyeball.centre).normalize_or(Vec3::Z);
        *position += outward * (clearance_m - eyeball.clearance_m(*position));
    }
    mesh
}
