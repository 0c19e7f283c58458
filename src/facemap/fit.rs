//! Fits the figure's shape to the scan, to within about a millimetre. Displacement does the rest.
//!
//! Morphs come first, as they change the skull and the neck along with the face. A warp then does
//! what no morph can. Landmarks line up the features. They say little about the forehead, cheeks and
//! jaw, so those are pulled to the nearest part of the scan instead.

use glam::Vec3;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use serde::Deserialize;

use super::aligned_scan::AlignedScan;
use super::warp::{Constraint, Warp};
use crate::character::adjustments::MorphMix;
use crate::character::{Blendshape, Character, Points, morphed};
use crate::landmarks::index::{self, EYES};
use crate::mesh::nearest;
use crate::pack::{Morph, PackError};

/// How far a landmark may be wrong on a lid, on another feature, and on bare skin far from any.
const LID_ERROR_M: f32 = 0.0004;
const FEATURE_ERROR_M: f32 = 0.0008;
const BARE_ERROR_M: f32 = 0.004;
/// And how far behind a pair of glasses or a fringe.
const HIDDEN_ERROR_M: f32 = 0.01;
/// Further than this from the nose tip, a landmark is on bare skin.
const FEATURES_REACH_M: f32 = 0.075;
/// A landmark that is this far from its anchor is an outlier.
const MAX_MOVE_M: f32 = 0.025;

/// The skin is pulled to the scan at points this far apart,
const SKIN_SPACING_M: f32 = 0.016;
/// between these distances from the nose tip.
const SKIN_RING_M: std::ops::Range<f32> = 0.06..0.125;
const SKIN_ERROR_M: f32 = 0.0015;
/// The cosine between two normals below which they are not of the same skin.
const MIN_NORMAL_COSINE: f32 = 0.75;

/// What no mix of morphs can match. Neighbouring points share it, so it is counted generously.
const MORPH_ERROR_M: f32 = 0.004;
/// The figure rests with its lips a little apart, and this much of an expression closes them.
const LIPS_CLOSING: f32 = 0.05;
/// The usual strength of a morph in a real face.
const USUAL_STRENGTH: f32 = 0.4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FitFile {
    shapes: Vec<MorphMix>,
}

/// The points that are fitted are the landmarks' anchors, and then some on bare skin.
pub struct Fitter {
    skin: Points,
    skin_normals: Vec<Vec3>,
    /// Each morph, and where it takes the fitted points.
    morphs: Vec<(Morph, Vec<Vec3>)>,
}

/// Where one of the fitted points belongs, and how far that may be wrong.
struct Goal {
    point: usize,
    to: Vec3,
    error_m: f32,
}

impl Fitter {
    pub fn new(character: &Character) -> Result<Self, PackError> {
        let head = character.skin.head.on(character.rest());
        let (spread, normals) =
            (spread_over_face(&head.positions, character.nose_tip()), head.normals());
        let mut fitter = Self {
            skin: character
                .skin
                .head
                .points
                .pinned(spread.iter().map(|&vertex| (vertex, Vec3::ZERO))),
            skin_normals: spread.iter().map(|&vertex| normals[vertex]).collect(),
            morphs: Vec::new(),
        };
        let FitFile { shapes } = toml::from_str(include_str!("../../assets/fit.toml"))
            .expect("the tests check the shapes");
        for recipe in &shapes {
            let morph = character.mix(recipe)?;
            let points = fitter.points(character, &morphed(character.rest(), &morph));
            fitter.morphs.push((morph, points));
        }
        Ok(fitter)
    }

    /// The morphed figure, and the warp that takes it the rest of the way.
    pub fn fit(&self, character: &Character, aligned: &AlignedScan) -> (Vec<Vec3>, Warp) {
        let (landmarks, resting) =
            (landmark_goals(character, aligned), self.points(character, character.rest()));
        let skin = self.skin_goals(&resting, &landmarks, aligned);
        let mut shape = character.rest().to_vec();
        for ((morph, _), strength) in
            self.morphs.iter().zip(self.strengths(&resting, landmarks.iter().chain(&skin)))
        {
            morph.iter().for_each(|&(vertex, offset)| shape[vertex as usize] += offset * strength);
        }
        let closing = &character.blendshapes[Blendshape::MouthClose as usize];
        closing
            .iter()
            .for_each(|&(vertex, offset)| shape[vertex as usize] += offset * LIPS_CLOSING);
        let points = self.points(character, &shape);
        let skin = self.skin_goals(&points, &landmarks, aligned);
        (shape, warp(&points, landmarks.iter().chain(&skin)))
    }

    fn points(&self, character: &Character, shape: &[Vec3]) -> Vec<Vec3> {
        [character.anchors.on(shape), self.skin.on(shape)].concat()
    }

    /// Once the landmarks are met, each point of bare skin belongs on the scan right above it.
    fn skin_goals(&self, points: &[Vec3], landmarks: &[Goal], aligned: &AlignedScan) -> Vec<Goal> {
        // It only has to say which way the skin lies, so a few of the landmarks will do.
        let rough = warp(points, landmarks.iter().step_by(4)).apply(&points[index::COUNT..]);
        let goal = |(i, rough): (usize, Vec3)| {
            let found = nearest(&aligned.mesh.positions, rough)?;
            let (to, normal) = (aligned.mesh.positions[found], aligned.normals[found]);
            let same_skin = normal.dot(self.skin_normals[i]).abs() > MIN_NORMAL_COSINE
                && to.distance(rough) < MAX_MOVE_M;
            (same_skin && aligned.trust[found] > 0.2).then(|| Goal {
                point: index::COUNT + i,
                to: rough + (to - rough).project_onto_normalized(normal),
                error_m: SKIN_ERROR_M / aligned.trust[found],
            })
        };
        rough.into_par_iter().enumerate().filter_map(goal).collect()
    }

    /// The likeliest strength of each morph: ridge regression.
    fn strengths<'a>(&self, resting: &[Vec3], goals: impl Iterator<Item = &'a Goal>) -> Vec<f32> {
        let count = self.morphs.len();
        let mut matrix = DMatrix::from_diagonal_element(count, count, USUAL_STRENGTH.powi(-2));
        let mut gradient = DVector::zeros(count);
        for Goal { point, to, error_m } in goals {
            let (from, weight) = (resting[*point], error_m.hypot(MORPH_ERROR_M).powi(-2));
            for axis in 0..3 {
                let row =
                    DVector::from_fn(count, |morph, _| (self.morphs[morph].1[*point] - from)[axis]);
                matrix.ger(weight, &row, &row, 1.0);
                gradient.axpy(weight * (to - from)[axis], &row, 1.0);
            }
        }
        let strengths = matrix.cholesky().map(|factors| factors.solve(&gradient));
        strengths.iter().flatten().map(|strength| strength.clamp(-1.0, 1.0)).collect()
    }
}

fn warp<'a>(points: &[Vec3], goals: impl IntoIterator<Item = &'a Goal>) -> Warp {
    let constraint =
        |goal: &Goal| Constraint { from: points[goal.point], to: goal.to, error_m: goal.error_m };
    Warp::fit(&goals.into_iter().map(constraint).collect::<Vec<_>>())
}

fn landmark_goals(character: &Character, aligned: &AlignedScan) -> Vec<Goal> {
    let anchors = character.anchors.on(character.rest());
    let on_lid = |mark: usize| EYES.iter().flat_map(|eye| eye.rim()).any(|other| other == mark);
    let goal = |mark: usize| {
        let error_m = match anchors[mark].distance(character.nose_tip()) {
            _ if on_lid(mark) => LID_ERROR_M,
            _ if aligned.hidden_landmarks[mark] => HIDDEN_ERROR_M,
            ..FEATURES_REACH_M => FEATURE_ERROR_M,
            _ => BARE_ERROR_M,
        };
        Goal { point: mark, to: aligned.landmarks[mark], error_m }
    };
    let goals = index::inner_landmarks().chain([index::CHIN]).map(goal);
    goals.filter(|goal| anchors[goal.point].distance(goal.to) < MAX_MOVE_M).collect()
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
