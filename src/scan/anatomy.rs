//! The size and the landmarks of this visitor's head, and masks for the parts that are not rigid.
//!
//! The jaw and the eyelids are not modelled. They are left out of any frame in which they have
//! moved.

use glam::{Vec2, Vec3};

use crate::landmarks::index::{self, EYES};
use crate::landmarks::{Face, USUAL_EYE_SPAN_M};
use crate::mesh::lanes::{Simd, SimdBase, Vec3x8, mask32x8};
use crate::mesh::smoothstep;

/// How far a scan extends from the nose tip of an average head: past the hairline, and up to the
/// ears.
const SCAN_RADIUS_M: f32 = 0.135;
/// How far a scan extends below the chin. The neck beyond that does not turn with the head.
const UNDER_CHIN_M: f32 = 0.012;

/// The layout of one face. Positions are in the head's frame, which is the face's frame when the
/// scan began.
#[derive(Clone, Debug)]
pub struct Anatomy {
    /// The landmarks of the first frame.
    pub landmarks: Vec<Vec3>,
    /// The head's size, relative to an average adult's.
    pub scale: f32,
    /// The middle of each eye seen from the front, and half its width.
    eyes: [(Vec2, f32); 2],
}

/// Which parts of the face have moved since the scan began.
#[derive(Clone, Copy, Debug, Default)]
pub struct MovedParts {
    pub jaw: bool,
    pub eyelids: bool,
    /// Whether the lips have parted lately, so that the mouth may have moved by too little to be
    /// seen in depth.
    pub lips: bool,
}

impl Anatomy {
    /// Measures a face in the first frame of a scan.
    pub fn of(face: &Face) -> Self {
        let face_from_colour = face.colour_from_face.inverse();
        let landmarks: Vec<Vec3> =
            face.points.iter().map(|point| face_from_colour.transform_point3(*point)).collect();
        let eyes = EYES.map(|eye| {
            let [outer, inner] = [eye.outer, eye.inner].map(|mark| landmarks[mark].truncate());
            (outer.midpoint(inner), outer.distance(inner) / 2.0)
        });
        let scale = landmarks[EYES[0].outer].distance(landmarks[EYES[1].outer]) / USUAL_EYE_SPAN_M;
        Self { landmarks, scale, eyes }
    }

    /// Whether each point belongs in the scan.
    #[inline(always)]
    pub fn contains<S: Simd>(&self, point: Vec3x8<S>) -> mask32x8<S> {
        point.length_squared().simd_lt(self.radius_m().powi(2))
            & point.y.simd_gt(self.landmarks[index::CHIN].y - UNDER_CHIN_M)
    }

    /// How far the scan extends from the nose tip.
    pub fn radius_m(&self) -> f32 {
        SCAN_RADIUS_M * self.scale.max(1.0)
    }

    /// How much a point moves with the jaw, from 0 to 1.
    #[inline]
    pub fn jaw(&self, point: Vec3) -> f32 {
        let lips_y = self.landmarks[index::MOUTH_CORNERS[0]].y;
        smoothstep(lips_y + 0.012, lips_y + 0.002, point.y)
            * smoothstep(-0.095, -0.065, point.z / self.scale)
    }

    /// How much a point is dragged by talking, from 0 to 1. That is the jaw, the lips and the cheeks.
    #[inline]
    fn lower_face(&self, point: Vec3) -> f32 {
        let nose_y = self.landmarks[index::UNDER_NOSE].y;
        smoothstep(nose_y + 0.01, nose_y - 0.005, point.y)
    }

    /// How much a point belongs to an eye or its lids, from 0 to 1.
    #[inline]
    pub fn eye(&self, point: Vec3) -> f32 {
        smoothstep(1.6, 1.1, self.half_widths_from_eye(point, 1.5))
    }

    /// How much a point belongs to the opening between the lids, from 0 to 1. It changes with the
    /// gaze.
    #[inline]
    fn eye_opening(&self, point: Vec3) -> f32 {
        smoothstep(1.15, 0.95, self.half_widths_from_eye(point, 2.3))
    }

    /// The distance from the middle of the nearer eye, where an ellipse of this aspect ratio that
    /// passes through its corners is at one.
    #[inline]
    fn half_widths_from_eye(&self, point: Vec3, aspect: f32) -> f32 {
        let (middle, half_width_m) = self.eyes[usize::from(point.x > 0.0)];
        ((point.truncate() - middle) * Vec2::new(1.0, aspect)).length() / half_width_m
    }

    /// The weight of a point's colour, from 0 to 1, in any view but the portrait.
    #[inline]
    pub fn colour_weight(&self, point: Vec3, moved: MovedParts) -> f32 {
        /// The share of its weight that the lower face loses while the visitor talks.
        const TALKING_PENALTY: f32 = 0.9;
        let talking = if moved.lips { TALKING_PENALTY * self.lower_face(point) } else { 0.0 };
        self.rigid_weight(point, moved) * (1.0 - self.eye_opening(point)) * (1.0 - talking)
    }

    /// The weight of a point, from 0 to 1, in a frame in which some parts have `moved`.
    #[inline]
    pub fn rigid_weight(&self, point: Vec3, moved: MovedParts) -> f32 {
        let jaw = if moved.jaw { self.jaw(point) } else { 0.0 };
        let eye = if moved.eyelids { self.eye(point) } else { 0.0 };
        (1.0 - jaw) * (1.0 - eye)
    }
}
