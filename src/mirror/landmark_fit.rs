//! Estimates the controls' weights from the landmark network's points.
//!
//! They find an expression of any size, but they are off by a millimetre or two, differently at each
//! angle, and they show only part of a movement of the brows or the lips.

use glam::{Affine3A, Vec2, Vec3};

use super::head_pose::HeadFit;
use super::rig::{self, Weights};
use super::solver::{Equations, WeightEquations};
use super::template::{FaceTemplate, MIDDLE_M};
use crate::capture::Frame;
use crate::landmarks::Face;
use crate::landmarks::index::{self, EYES};
use crate::mesh::quantile;

/// The error of a landmark on a feature and on bare skin. Neighbours share their errors, so these are
/// generous.
const FEATURE_ERROR_M: f32 = 0.002;
const BARE_ERROR_M: f32 = 0.005;
/// The errors grow by this share for each unit of the squared sine of the face's turn.
const ERROR_GROWTH: f32 = 2.0;
/// The standard deviations of the motion between the network's pose and depth's.
const TURN_RAD: f32 = 0.1;
const SHIFT_M: f32 = 0.02;
/// The standard deviations by which a weight must differ from zero. It is low, as this is only a start.
const THRESHOLD: f32 = 1.0;
/// Landmarks that are this far from their fit, by the median, have half of their weight.
const POOR_FIT_M: f32 = 0.002;

/// What the landmarks of one frame say.
#[derive(Clone)]
pub struct LandmarkFit {
    pub equations: WeightEquations,
    pub weights: Weights,
    /// How far the face is from its pose in depth, across the line of sight and in its own frame.
    pub shift_m: Vec3,
}

impl LandmarkFit {
    /// Returns `None` if every landmark is hidden.
    pub fn find(
        template: &FaceTemplate,
        frame: &Frame,
        face: &Face,
        head: &HeadFit,
    ) -> Option<Self> {
        let observations = LandmarkObservation::all(template, frame, face, head);
        let with_motion = landmark_equations(template, &observations, head);
        let equations = with_motion.for_weights();
        let weights = equations.solve(THRESHOLD);
        let motion = with_motion.motion(&weights);
        let error_m = quantile(
            observations.iter().map(|seen| seen.error_m(template, &weights, motion)),
            0.5,
        )?;
        // The network's idea of the rotation is worse than depth's, so only its shift is taken.
        let shift_m =
            (motion.transform_point3(MIDDLE_M) - MIDDLE_M).reject_from(head.toward_camera());
        let trust = 1.0 / (1.0 + (error_m / POOR_FIT_M).powi(2));
        Some(Self { equations: equations.scaled(trust), weights, shift_m })
    }
}

/// How far one landmark is from its place at rest, across the line of sight.
struct LandmarkObservation {
    mark: usize,
    /// The image's axes, in the face's frame.
    directions: [Vec3; 2],
    offset_m: Vec2,
}

impl LandmarkObservation {
    /// The landmarks that are in view, except those that slide or that the eyes move.
    fn all(template: &FaceTemplate, frame: &Frame, face: &Face, head: &HeadFit) -> Vec<Self> {
        let is_used = |&mark: &usize| {
            let on_lid = EYES
                .iter()
                .any(|eye| eye.upper_lid.contains(&mark) || eye.lower_lid.contains(&mark));
            !on_lid && !index::OUTLINE.contains(&mark) && !head.is_hidden(template.landmarks[mark])
        };
        let face_from_colour = head.colour_from_face.matrix3.transpose();
        let observe = |mark: usize| {
            let rest = head.colour_from_face.transform_point3(template.landmarks[mark]);
            let ray = frame.calibration.colour.ray(face.pixels[mark]);
            let axes = [Vec3::new(1.0, 0.0, -ray.x), Vec3::new(0.0, 1.0, -ray.y)];
            Self {
                mark,
                directions: axes.map(|axis| face_from_colour * axis),
                offset_m: (ray * rest.z - rest).truncate(),
            }
        };
        (0..index::COUNT).filter(is_used).map(observe).collect()
    }

    fn error_m(&self, template: &FaceTemplate, weights: &Weights, motion: Affine3A) -> f32 {
        let rest = template.landmarks[self.mark];
        let moved = motion.transform_point3(rest) - rest
            + rig::displacement(&template.deltas[self.mark], weights);
        self.offset_m.distance(self.directions.map(|direction| direction.dot(moved)).into())
    }
}

fn landmark_equations(
    template: &FaceTemplate,
    observations: &[LandmarkObservation],
    head: &HeadFit,
) -> Equations {
    let mut equations = Equations::new(TURN_RAD, SHIFT_M);
    let turn = head.toward_camera().truncate().length();
    for LandmarkObservation { mark, directions, offset_m } in observations {
        let error_m = if is_on_feature(*mark) { FEATURE_ERROR_M } else { BARE_ERROR_M }
            * (1.0 + ERROR_GROWTH * turn.powi(2));
        for (direction, value) in directions.iter().zip(offset_m.to_array()) {
            let by_control = template.deltas[*mark].map(|delta| delta.dot(*direction));
            equations.add(
                template.landmarks[*mark],
                *direction,
                &by_control,
                value,
                error_m.powi(-2),
            );
        }
    }
    equations
}

/// Whether the network can see a landmark. It only infers those on bare skin.
fn is_on_feature(mark: usize) -> bool {
    let lists: [&[usize]; 6] = [
        index::UPPER_BROWS.as_flattened(),
        index::LOWER_BROWS.as_flattened(),
        &index::INNER_UPPER_LIP,
        &index::INNER_LOWER_LIP,
        &index::OUTER_LIPS,
        &[
            index::NOSE_TIP,
            index::UNDER_NOSE,
            EYES[0].outer,
            EYES[0].inner,
            EYES[1].outer,
            EYES[1].inner,
        ],
    ];
    lists.iter().any(|list| list.contains(&mark))
}
