//! What the character's blendshapes do at the landmarks, for the part of the face that the solver
//! covers: the brows, the jaw and the mouth.
//!
//! Many of the 52 blendshapes look alike to a camera, so the solver has fewer unknowns, the
//! controls. Each sets one blendshape or a pair.

use glam::Vec3;

use crate::character::Blendshape::{self, *};
use crate::character::{self, Expression, Eyeball, NOSE_TIP_VERTEX, Skin, morphed};
use crate::landmarks::index::{self, EYES, LIP_COLUMNS};
use crate::mesh::smoothstep;
use crate::pack::{Pack, PackError};

/// One unknown of the solver.
pub struct Control {
    /// The blendshapes that all take its weight.
    pub blendshapes: &'static [Blendshape],
    /// How much evidence it needs, relative to the common expressions. A rare one must not take the
    /// place of a common one that looks similar.
    pub rarity: f32,
}

const fn control(blendshapes: &'static [Blendshape], rarity: f32) -> Control {
    Control { blendshapes, rarity }
}

pub const CONTROLS: [Control; 19] = [
    control(&[JawOpen], 1.0),
    control(&[MouthSmileLeft], 1.0),
    control(&[MouthSmileRight], 1.0),
    control(&[MouthPucker], 1.0),
    control(&[BrowInnerUp], 1.0),
    control(&[BrowOuterUpLeft], 1.0),
    control(&[BrowOuterUpRight], 1.0),
    control(&[BrowDownLeft], 1.0),
    control(&[BrowDownRight], 1.0),
    control(&[CheekSquintLeft, CheekSquintRight], 2.0),
    control(&[JawLeft], 3.0),
    control(&[JawRight], 3.0),
    control(&[MouthLeft], 3.0),
    control(&[MouthRight], 3.0),
    control(&[MouthFunnel], 3.0),
    control(&[MouthFrownLeft, MouthFrownRight], 3.0),
    control(&[MouthStretchLeft, MouthStretchRight], 3.0),
    control(&[MouthUpperUpLeft, MouthUpperUpRight], 3.0),
    control(&[MouthLowerDownLeft, MouthLowerDownRight], 3.0),
];

/// Real brows and lips go further than the character's, and the fit must follow them there.
pub const MAX_WEIGHT: f32 = 2.0;

/// The weight of each of the [`CONTROLS`], from 0 to [`MAX_WEIGHT`].
pub type Weights = [f32; CONTROLS.len()];
/// How far each of the [`CONTROLS`] moves one point at full weight.
pub type Deltas = [Vec3; CONTROLS.len()];

/// The character's blendshapes, reduced to what the tracker needs. It is the same for every visitor.
#[derive(Clone)]
pub struct FaceRig {
    /// The character's own landmarks, from its nose tip.
    pub(super) landmarks: Vec<Vec3>,
    /// For each landmark.
    pub(super) deltas: Vec<Deltas>,
    pub(super) gaze: GazeRange,
}

/// What the gaze's blendshapes do at full weight.
#[derive(Clone, Copy, Debug)]
pub struct GazeRange {
    /// The sines of the eye's turn.
    pub sideways: f32,
    pub up: f32,
    pub down: f32,
}

impl FaceRig {
    /// Reads the figure and its blendshapes from the pack.
    pub fn load(pack: &Pack) -> Result<Self, PackError> {
        let figure = pack.figure()?;
        let anchors = character::anchors(&figure, &Skin::new(&figure, NOSE_TIP_VERTEX as u32));
        let rest = anchors.on(&figure.positions);
        let mut deltas = vec![Deltas::default(); index::COUNT];
        for (slot, control) in CONTROLS.iter().enumerate() {
            for blendshape in control.blendshapes {
                let shape = morphed(&figure.positions, &pack.expression(blendshape.name())?);
                for (mark, moved) in anchors.on(&shape).into_iter().enumerate() {
                    deltas[mark][slot] += moved - rest[mark];
                }
            }
        }
        // Where the lips meet, the nearest skin to a landmark may be the other lip's.
        for [inner, second, middle] in LIP_COLUMNS {
            deltas[inner] = deltas[middle];
            deltas[second] = deltas[middle];
        }
        let sine = |blendshape: Blendshape| {
            let [_, left] = Eyeball::turns(&figure, &pack.expression(blendshape.name())?);
            Ok::<_, PackError>((left * Vec3::Z).truncate().length())
        };
        let gaze = GazeRange {
            sideways: sine(EyeLookInLeft)?.midpoint(sine(EyeLookOutLeft)?),
            up: sine(EyeLookUpLeft)?,
            down: sine(EyeLookDownLeft)?,
        };
        let nose_tip = figure.positions[NOSE_TIP_VERTEX];
        Ok(Self { landmarks: rest.iter().map(|point| point - nose_tip).collect(), deltas, gaze })
    }

    /// The furthest that each control moves any landmark.
    pub(super) fn travels_m(&self) -> Weights {
        let travel_m = |slot| self.deltas.iter().map(move |deltas: &Deltas| deltas[slot]);
        std::array::from_fn(|slot: usize| travel_m(slot).map(Vec3::length).fold(0.0, f32::max))
    }

    /// How many times larger than the character's a face with these landmarks is.
    pub(super) fn scale_of(&self, landmarks: &[Vec3]) -> f32 {
        let span = |marks: &[Vec3]| marks[EYES[0].outer].distance(marks[EYES[1].outer]);
        span(landmarks) / span(&self.landmarks)
    }
}

/// How far some weights move a point.
pub fn displacement(deltas: &Deltas, weights: &Weights) -> Vec3 {
    deltas.iter().zip(weights).map(|(delta, weight)| delta * weight).sum()
}

/// The blendshapes that some weights set. A control that moves the skin by no more than `error_m` is
/// taken to be at rest, and one that moves it three times as far keeps its whole weight.
pub fn expression(weights: &Weights, travels_m: &Weights, error_m: f32) -> Expression {
    let set = |slot: usize| {
        let share = smoothstep(error_m, 3.0 * error_m, weights[slot] * travels_m[slot]);
        let weight = (weights[slot] * share).min(1.0);
        CONTROLS[slot].blendshapes.iter().map(move |&blendshape| (blendshape, weight))
    };
    (0..CONTROLS.len()).flat_map(set).collect()
}
