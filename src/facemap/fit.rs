//! Shapes the figure to the scan, so that displacement has only the last millimetre to do.
//!
//! Landmarks line up the features. They say little about the forehead, cheeks and jaw, so those are
//! pulled to the nearest part of the scan instead.

use glam::Vec3;
use rayon::prelude::*;

use super::lids;
use super::target::{Target, inner_landmarks};
use super::warp::{Pull, Warp};
use crate::character::Character;
use crate::landmarks::index::{self, EYES};
use crate::mesh::nearest;

/// How far a landmark may be wrong on a lid, on another feature, and on bare skin far from any.
const LID_ERROR_M: f32 = 0.0004;
const FEATURE_ERROR_M: f32 = 0.0008;
const BARE_ERROR_M: f32 = 0.004;
/// Further than this from the nose tip, a landmark is on bare skin.
const FEATURES_REACH_M: f32 = 0.075;
/// A landmark that asks to move this far has gone astray.
const MAX_PULL_M: f32 = 0.025;

/// The skin is pulled to the scan at points this far apart,
const SKIN_SPACING_M: f32 = 0.016;
/// between these distances from the nose tip.
const SKIN_RING_M: std::ops::Range<f32> = 0.06..0.125;
const SKIN_ERROR_M: f32 = 0.0015;
/// The cosine between two normals below which they are not of the same skin.
const LEAST_ALIKE: f32 = 0.75;

/// The figure's shape, warped to the scan.
pub fn warped(character: &Character, target: &Target) -> Vec<Vec3> {
    let rest = character.rest();
    let mut pulls = landmark_pulls(character, target);
    let head = character.skin.head.on(rest);
    let normals = head.normals();
    let spread = spread_over_face(&head.positions, character.nose_tip());
    let from: Vec<Vec3> = spread.iter().map(|&vertex| head.positions[vertex]).collect();
    let rough = Warp::fit(&pulls).apply(&from);
    pulls.par_extend((0..spread.len()).into_par_iter().filter_map(|i| {
        let found = nearest(&target.mesh.positions, rough[i])?;
        let (to, normal) = (target.mesh.positions[found], target.normals[found]);
        let same_skin = normal.dot(normals[spread[i]]).abs() > LEAST_ALIKE
            && to.distance(rough[i]) < MAX_PULL_M;
        (same_skin && target.trust[found] > 0.2).then(|| Pull {
            from: from[i],
            to: rough[i] + (to - rough[i]).project_onto_normalized(normal),
            error_m: SKIN_ERROR_M / target.trust[found],
        })
    }));
    Warp::fit(&pulls).apply(rest)
}

fn landmark_pulls(character: &Character, target: &Target) -> Vec<Pull> {
    let anchors = character.anchors.on(character.rest());
    let mut wanted = target.landmarks.clone();
    lids::open(&mut wanted, &anchors);
    let on_lid = |mark: usize| EYES.iter().flat_map(|eye| eye.rim()).any(|other| other == mark);
    let pull = |mark: usize| {
        let error_m = match anchors[mark].distance(character.nose_tip()) {
            _ if on_lid(mark) => LID_ERROR_M,
            ..FEATURES_REACH_M => FEATURE_ERROR_M,
            _ => BARE_ERROR_M,
        };
        Pull { from: anchors[mark], to: wanted[mark], error_m }
    };
    let pulls = inner_landmarks().chain([index::CHIN]).map(pull);
    pulls.filter(|pull| pull.from.distance(pull.to) < MAX_PULL_M).collect()
}

/// Evenly spread vertices of the forehead, cheeks and jaw.
fn spread_over_face(head: &[Vec3], nose_tip: Vec3) -> Vec<usize> {
    /// The eyes lie in the ring too, below this height and within this distance of the middle.
    const EYES_M: Vec3 = Vec3::new(0.055, 0.058, 0.0);
    let mut chosen: Vec<usize> = Vec::new();
    for (vertex, position) in head.iter().enumerate() {
        let offset = *position - nose_tip;
        let near_eyes = offset.x.abs() < EYES_M.x && (0.015..EYES_M.y).contains(&offset.y);
        let apart = || chosen.iter().all(|&other| head[other].distance(*position) > SKIN_SPACING_M);
        if SKIN_RING_M.contains(&offset.length()) && !near_eyes && apart() {
            chosen.push(vertex);
        }
    }
    chosen
}
