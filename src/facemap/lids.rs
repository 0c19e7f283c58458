//! Seats the eyeballs behind the warped lids, and lays the lids on them.

use glam::{Vec2, Vec3};

use super::aligned_scan::AlignedScan;
use super::tones;
use crate::character::{Character, Eyeball, Points};
use crate::landmarks::index::{EYES, Eye};
use crate::mesh::colour::luminance;
use crate::mesh::{centroid, quantile, smoothstep};

/// Skin that rested nearer than this to the eyeball keeps its distance from it,
const ON_EYEBALL_M: f32 = 0.002;
/// and skin further than this is free, so long as it stays outside.
const FREE_M: f32 = 0.008;
/// A scanned eye that is open less than this share of the character's is taken to be shut.
const SHUT: f32 = 0.5;
/// The face network often draws an open eye on a shut lid. In a true one, the white is at least this
/// many times as bright as a dark iris,
const LEAST_CONTRAST: f32 = 2.2;
/// and a pale iris has this many times the share of blue that the lids have.
const LEAST_BLUENESS: f32 = 1.4;

/// The centre of an eye's iris, unless the eye is shut. It is for a scan that does not say.
pub fn guess_iris(eye: &Eye, aligned: &AlignedScan, anchors: &[Vec3]) -> Option<Vec3> {
    let gap_m = |points: &[Vec3]| {
        (2..5).map(|i| points[eye.upper_lid[i]].y - points[eye.lower_lid[i]].y).sum::<f32>()
    };
    let [outer, inner, top, bottom] = [eye.outer, eye.inner, eye.upper_lid[3], eye.lower_lid[3]]
        .map(|mark| aligned.landmarks[mark]);
    let radii = Vec2::new(0.42 * outer.distance(inner), 0.35 * (top.y - bottom.y));
    let within = |point: Vec3| ((point - top.midpoint(bottom)).truncate() / radii).length() < 1.0;
    let colours = tones::colours_where(aligned, within);
    let [dark, bright] = [0.25, 0.9]
        .map(|rank| quantile(colours.iter().copied().map(luminance), rank).unwrap_or(0.0));
    let blueness =
        |colours: &[Vec3]| tones::mean(colours).map_or(0.0, |mean| mean.z / mean.x.max(1e-4));
    let lids = tones::colours_where(aligned, |point| point.distance(top) < 2.0 * radii.x);
    let shows_eye =
        bright > LEAST_CONTRAST * dark || blueness(&colours) > LEAST_BLUENESS * blueness(&lids);
    (gap_m(&aligned.landmarks) >= SHUT * gap_m(anchors) && shows_eye).then(|| top.midpoint(bottom))
}

/// Moves the lid landmarks of a shut eye to where the character's open lids would be.
pub fn open(landmarks: &mut [Vec3], anchors: &[Vec3], eye: &Eye) {
    let [outer, inner] = [eye.outer, eye.inner].map(|corner| landmarks[corner] - anchors[corner]);
    for (i, (upper, lower)) in eye.upper_lid.into_iter().zip(eye.lower_lid).enumerate() {
        // Shut lids meet where the lower one rests, so that stays and the upper is raised from it.
        let along = outer.lerp(inner, (i + 1) as f32 / 8.0);
        let shift = along.midpoint(landmarks[lower] - anchors[lower]);
        landmarks[lower] = anchors[lower] + shift;
        landmarks[upper] = anchors[upper] + shift;
    }
}

/// Darkens the scan's own eyes. Only their edge shows, on the rims of the lids, where it then reads as
/// lashes and not as a second white.
pub fn darken_scanned_eyes(aligned: &mut AlignedScan, tone: Vec3) {
    /// It fades out over this distance from the landmarks.
    const FADE_M: f32 = 0.0018;
    /// The brightest that it may be, as a share of the skin.
    const LASHES: f32 = 0.35;
    for eye in &EYES {
        let ring = [eye.outer]
            .into_iter()
            .chain(eye.upper_lid)
            .chain([eye.inner])
            .chain(eye.lower_lid.into_iter().rev());
        let ring: Vec<Vec2> =
            ring.chain([eye.outer]).map(|mark| aligned.landmarks[mark].truncate()).collect();
        let middle = centroid(eye.rim().map(|mark| aligned.landmarks[mark]));
        for vertex in 0..aligned.gains.len() {
            let point = aligned.mesh.positions[vertex];
            if point.distance(middle) > 2.0 * ring[0].distance(middle.truncate()) {
                continue;
            }
            // An eye is nearly convex, so a point is as far out as it is beyond its furthest side.
            let beyond = |side: &[Vec2]| {
                let across = (side[1] - side[0]).perp().normalize_or_zero();
                across.dot(point.truncate() - side[0])
                    * across.dot(side[0] - middle.truncate()).signum()
            };
            let within =
                smoothstep(FADE_M, 0.0, ring.windows(2).map(beyond).fold(f32::MIN, f32::max));
            let gain =
                (tone * LASHES / aligned.colour(vertex).max(Vec3::splat(1e-4))).min(Vec3::ONE);
            aligned.gains[vertex] *= Vec3::ONE.lerp(gain, within);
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

/// Places a point of the skin on `shape`, as far from the eyeballs as it is on `plain`: the unmorphed figure,
/// with the same expression.
pub fn conform_to_eyeballs(
    character: &Character,
    skin: &Points,
    [shape, plain]: [&[Vec3]; 2],
    eyeballs: &[Eyeball; 2],
) -> impl Fn(usize) -> Vec3 {
    let resting = character.eyeballs(character.rest());
    move |point| {
        let position = skin.one_on(point, shape);
        if eyeballs.iter().all(|eyeball| eyeball.clearance_m(position) > 3.0 * FREE_M) {
            return position;
        }
        let rest = skin.one_on(point, plain);
        let side = usize::from(rest.x > 0.0);
        let (eyeball, rest_m) = (eyeballs[side], resting[side].clearance_m(rest));
        let now_m = eyeball.clearance_m(position);
        if rest_m > FREE_M && now_m > ON_EYEBALL_M {
            return position;
        }
        let free_m = now_m.max(rest_m.min(ON_EYEBALL_M));
        let clearance_m = rest_m + (free_m - rest_m) * smoothstep(ON_EYEBALL_M, FREE_M, rest_m);
        position + (position - eyeball.centre).normalize_or(Vec3::Z) * (clearance_m - now_m)
    }
}
