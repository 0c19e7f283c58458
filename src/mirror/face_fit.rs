//! Fits the visitor's template to one face in one frame: its pose, and the weights of its controls.
//!
//! Depth gives the pose, and the landmarks a rough expression. Both are then refined against the
//! scan's own texture, which is exact but only works from nearby.

use glam::{Affine3A, Vec3};

use super::head_pose::HeadFit;
use super::landmark_fit::LandmarkFit;
use super::rig::Weights;
use super::template::{self, FaceTemplate, MIDDLE_M};
use super::texture;
use crate::capture::Frame;
use crate::landmarks::Face;

/// What the fit of the next frame may start from.
#[derive(Clone, Copy)]
pub struct FitState {
    pub weights: Weights,
    /// How far the face in the colour image is from its pose in depth, in the face's frame. It comes
    /// from the camera's errors of calibration and timing.
    shift_m: Vec3,
}

/// The template as it fits one face.
pub struct FaceFit {
    pub head: HeadFit,
    pub state: FitState,
    /// The pose at which the texture lines up with the colour image.
    pub picture_from_face: Affine3A,
    /// Each cell in this expression.
    pub points: Vec<Vec3>,
    /// The linear luminance that the frame shows in each cell that is in view.
    pub brightness: Vec<Option<f32>>,
}

/// The frame's texture, as one guess at the fit sees it.
struct Guess {
    picture_from_face: Affine3A,
    points: Vec<Vec3>,
    details: [Vec<Option<f32>>; 2],
}

impl FaceFit {
    /// `last` is from a recent frame of the same face. Returns `None` if there is too little depth.
    pub fn find(
        template: &FaceTemplate,
        frame: &Frame,
        face: &Face,
        last: Option<&FitState>,
    ) -> Option<Self> {
        let expected = last.map_or(Weights::default(), |last| last.weights);
        let head = HeadFit::find(template, &template.deformed(&expected), frame, face)?;
        let landmarks = LandmarkFit::find(template, frame, face, &head)?;
        let guess = |weights: Weights, picture_from_face: Affine3A| {
            let points = template.deformed(&weights);
            let brightness = texture::sample(frame, &head, picture_from_face, &points);
            let details = texture::details(&template.cells, &brightness, 3.0_f32 as usize);
            Guess { picture_from_face, points, details }
        };
        let start = |FitState { weights, shift_m }| {
            let guess = guess(weights, head.colour_from_face * Affine3A::from_translation(shift_m));
            (texture::correlation(&guess.details[0], &guess.details[1]), guess)
        };
        let of_landmarks = FitState { weights: landmarks.weights, shift_m: landmarks.shift_m };
        let starts = last.copied().into_iter().chain([of_landmarks]).map(start);
        let (_, mut best) = starts.max_by(|a, b| a.0.total_cmp(&b.0))?;

        let step = |from: &Guess| {
            let equations =
                texture::equations(template, &from.points, head.toward_camera(), &from.details);
            let weights = landmarks.equations.and(&equations.for_weights()).solve(1.0_f32);
            (weights, from.picture_from_face * equations.motion(&weights))
        };
        // The first step sees blurred detail, and so reaches further.
        best.details = best.details.map(|detail| template::blurred(&template.cells, &detail, 1));
        for _ in 1..3.0_f32 as usize {
            let (weights, picture_from_face) = step(&best);
            best = guess(weights, picture_from_face);
        }
        let (weights, picture_from_face) = step(&best);
        let points = template.deformed(&weights);
        let correction = head.colour_from_face.inverse() * picture_from_face;
        Some(Self {
            state: FitState { weights, shift_m: correction.transform_point3(MIDDLE_M) - MIDDLE_M },
            brightness: texture::sample(frame, &head, picture_from_face, &points),
            head,
            picture_from_face,
            points,
        })
    }
}
