//! Fits the visitor's template to one face in one frame: its pose, and the weights of its controls.
//!
//! Depth gives the pose, and the landmarks a rough expression. Both are then refined against the
//! scan's own texture, which is exact but only works from nearby. While the expression holds still,
//! the last fit is near enough, and the landmark network need not run.

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::head_pose::{self, HeadFit};
use super::landmark_fit::LandmarkFit;
use super::rig::{self, Deltas, MAX_WEIGHT, Weights};
use super::template::{self, FaceTemplate, MIDDLE_M};
use super::texture;
use crate::capture::Frame;
use crate::landmarks::Face;

/// The steps of the refinement, from the landmarks and from the last fit.
const STEPS: usize = 3;
const FOLLOWING_STEPS: usize = 2;
/// In cells. Contrast that is broader than this blur is mostly light, and is not aligned.
const DETAIL_RADIUS: usize = 3;
/// The standard deviations by which a weight must differ from zero.
const THRESHOLD: f32 = 2.5;

/// What the fit of the next frame may start from.
#[derive(Clone)]
pub struct FitState {
    pub weights: Weights,
    depth_from_face: Affine3A,
    /// How far the face in the colour image is from its pose in depth, in the face's frame. It comes
    /// from the camera's errors of calibration and timing.
    shift_m: Vec3,
    /// What the landmarks said when they were last read.
    landmarks: LandmarkFit,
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

/// The inputs of the refinement against the texture.
struct Refinement<'a> {
    template: &'a FaceTemplate,
    frame: &'a Frame,
    head: HeadFit,
    landmarks: LandmarkFit,
}

impl FaceFit {
    /// Fits a face whose landmarks were read. `last` is from a recent frame of the same face. Returns
    /// `None` if there is too little depth.
    pub fn find(
        template: &FaceTemplate,
        frame: &Frame,
        face: &Face,
        last: Option<&FitState>,
    ) -> Option<Self> {
        let expected = template.deformed(&last.map_or(Weights::default(), |last| last.weights));
        let head =
            HeadFit::find(template, &expected, frame, head_pose::guess(template, frame, face))?;
        let landmarks = LandmarkFit::find(template, frame, face, &head)?;
        // The landmarks' errors change slowly, so their change is a better guide than they are.
        let continued = last.map(|last| {
            let weight = |slot: usize| {
                last.weights[slot] + landmarks.weights[slot] - last.landmarks.weights[slot]
            };
            (std::array::from_fn(|slot| weight(slot).clamp(0.0, MAX_WEIGHT)), last.shift_m)
        });
        // They can also be far off, as in a beard.
        let at_rest = (Weights::default(), last.map_or(Vec3::ZERO, |last| last.shift_m));
        let starts = continued.into_iter().chain([(landmarks.weights, landmarks.shift_m), at_rest]);
        let refinement = Refinement { template, frame, head, landmarks };
        let scored = starts.map(|(weights, shift_m)| {
            let guess = refinement.start(template.deformed(&weights), shift_m);
            (texture::correlation(&guess.details[0], &guess.details[1]), guess)
        });
        let (_, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(refinement.run(best, STEPS))
    }

    /// Fits a face that has hardly changed since the `last` fit, without its landmarks.
    pub fn follow(template: &FaceTemplate, frame: &Frame, last: &FitState) -> Option<Self> {
        let expected = template.deformed(&last.weights);
        let head = HeadFit::find(template, &expected, frame, last.depth_from_face)?;
        let refinement = Refinement { template, frame, head, landmarks: last.landmarks.clone() };
        let start = refinement.start(expected, last.shift_m);
        Some(refinement.run(start, FOLLOWING_STEPS))
    }

    /// The head's pose in the colour camera's space. Depth and colour err independently, so its
    /// rotation is halfway between theirs.
    pub fn pose(&self) -> Affine3A {
        let [by_depth, by_colour] = [self.head.colour_from_face, self.picture_from_face]
            .map(|pose| Quat::from_mat3a(&pose.matrix3));
        Affine3A::from_rotation_translation(
            by_depth.slerp(by_colour, 0.5).normalize(),
            self.head.colour_from_face.translation.into(),
        )
    }

    /// Where the fit puts the landmarks in the colour image.
    pub fn landmark_pixels(&self, template: &FaceTemplate, frame: &Frame) -> Vec<Vec2> {
        let pixel = |(point, deltas): (&Vec3, &Deltas)| {
            let moved = point + rig::displacement(deltas, &self.state.weights);
            frame.calibration.colour.project(self.picture_from_face.transform_point3(moved))
        };
        template.landmarks.iter().zip(&template.deltas).map(pixel).collect()
    }
}

impl Refinement<'_> {
    fn start(&self, points: Vec<Vec3>, shift_m: Vec3) -> Guess {
        self.guess(points, self.head.colour_from_face * Affine3A::from_translation(shift_m))
    }

    fn guess(&self, points: Vec<Vec3>, picture_from_face: Affine3A) -> Guess {
        let brightness = texture::sample(self.frame, &self.head, picture_from_face, &points);
        let details = texture::details(&self.template.cells, &brightness, DETAIL_RADIUS);
        Guess { picture_from_face, points, details }
    }

    /// Gauss-Newton, for this many steps.
    fn run(self, mut guess: Guess, steps: usize) -> FaceFit {
        let Self { template, frame, .. } = self;
        let toward_camera = self.head.toward_camera();
        let others = self
            .landmarks
            .equations
            .and(&self.head.equations(template, &guess.points).for_weights());
        let step = |from: &Guess| {
            let equations =
                texture::equations(template, &from.points, toward_camera, &from.details);
            let weights = others.and(&equations.for_weights()).solve(THRESHOLD);
            (weights, from.picture_from_face * equations.motion(&weights))
        };
        // The first step sees blurred detail, and so reaches further.
        guess.details = guess.details.map(|detail| template::blurred(&template.cells, &detail, 1));
        for _ in 1..steps {
            let (weights, picture_from_face) = step(&guess);
            guess = self.guess(template.deformed(&weights), picture_from_face);
        }
        let (weights, picture_from_face) = step(&guess);
        let points = template.deformed(&weights);
        let correction = self.head.colour_from_face.inverse() * picture_from_face;
        FaceFit {
            state: FitState {
                weights,
                depth_from_face: self.head.depth_from_face,
                // A shift along the line of sight would grow from frame to frame, and pass for brows.
                shift_m: (correction.transform_point3(MIDDLE_M) - MIDDLE_M)
                    .reject_from(toward_camera),
                landmarks: self.landmarks,
            },
            brightness: texture::sample(frame, &self.head, picture_from_face, &points),
            head: self.head,
            picture_from_face,
            points,
        }
    }
}
