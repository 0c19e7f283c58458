//! Where this visitor's features are, and so which parts of the head can move on their own.

use glam::{Vec2, Vec3};

use crate::landmarks::index::{self, EYES};
use crate::landmarks::{Face, USUAL_EYE_SPAN_M};
use crate::mesh::smoothstep;

/// How far from the nose tip of an average head a scan reaches: past the hairline, up to the ears.
const REACH_M: f32 = 0.135;
/// How far it reaches below the chin. The neck beyond that does not turn with the head.
const UNDER_CHIN_M: f32 = 0.012;

/// In the head's frame, which is the face's frame when the scan began.
#[derive(Clone, Debug)]
pub struct Anatomy {
    pub landmarks: Vec<Vec3>,
    /// The head's size over an average adult's.
    pub scale: f32,
    /// The middle of each eye seen from the front, and half its width.
    eyes: [(Vec2, f32); 2],
}

/// The parts that are not as they were when the scan began.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moved {
    pub jaw: bool,
    pub eyelids: bool,
}

impl Anatomy {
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

    /// Whether a point belongs in the scan.
    #[inline]
    pub fn holds(&self, point: Vec3) -> bool {
        point.length_squared() < self.reach_m().powi(2)
            && point.y > self.landmarks[index::CHIN].y - UNDER_CHIN_M
    }

    pub fn reach_m(&self) -> f32 {
        REACH_M * self.scale.max(1.0)
    }

    /// From 0 to 1: how much a point moves when the mouth does.
    #[inline]
    pub fn jaw(&self, point: Vec3) -> f32 {
        let lips_y = self.landmarks[index::MOUTH_CORNERS[0]].y;
        smoothstep(lips_y + 0.012, lips_y + 0.002, point.y)
            * smoothstep(-0.095, -0.065, point.z / self.scale)
    }

    /// From 0 to 1: how much a point is part of an eye or its lids.
    #[inline]
    pub fn eye(&self, point: Vec3) -> f32 {
        let (middle, half_width_m) = self.eyes[usize::from(point.x > 0.0)];
        let half_widths =
            ((point.truncate() - middle) * Vec2::new(1.0, 1.5)).length() / half_width_m;
        smoothstep(1.6, 1.1, half_widths)
    }

    /// From 0 to 1: how far a frame in which parts have `moved` can be trusted at a point.
    #[inline]
    pub fn trust(&self, point: Vec3, moved: Moved) -> f32 {
        let jaw = if moved.jaw { self.jaw(point) } else { 0.0 };
        let eye = if moved.eyelids { self.eye(point) } else { 0.0 };
        (1.0 - jaw) * (1.0 - eye)
    }
}
