//! A face in space: its landmarks in metres, and which way it looks.

use glam::{Affine3A, EulerRot, Mat3, Vec2, Vec3};
use serde::Serialize;

use super::index::{self, EYES};
use crate::capture::Frame;
use crate::mesh::{centroid, quantile};

/// Between an adult's outer eye corners: the scale of a face that depth cannot measure.
pub const USUAL_EYE_SPAN_M: f32 = 0.09;
/// Depth further than this from the network's estimate is of something else: a hand, or the wall.
const MAX_DISAGREEMENT_M: f32 = 0.02;

#[derive(Clone, Debug)]
pub struct Face {
    /// In the colour picture.
    pub pixels: Vec<Vec2>,
    /// In the colour camera's space.
    pub points: Vec<Vec3>,
    /// The share of the points that depth measured. The rest are the network's estimate.
    pub measured: f32,
    /// See [`face_frame`].
    pub colour_from_face: Affine3A,
}

/// How a head is turned from facing along the camera's axis, in its owner's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Angles {
    pub left_deg: f32,
    pub down_deg: f32,
    /// The crown's tilt toward the right shoulder.
    pub roll_deg: f32,
}

impl Face {
    pub fn lift(frame: &Frame, marks: &[Vec3]) -> Self {
        let lens = &frame.calibration.colour;
        let span_px = marks[EYES[0].outer].distance(marks[EYES[1].outer]);
        let by_size_m = lens.focal_px.x * USUAL_EYE_SPAN_M / span_px;
        // The network gives depth in pixels, from a plane through the middle of the head.
        let relief = |mark: &Vec3| 1.0 + mark.z / lens.focal_px.x;
        let lifted: Vec<Option<Vec3>> = marks
            .iter()
            .map(|mark| frame.lift(mark.truncate(), by_size_m * relief(mark)))
            .collect();

        // A face too near to be measured lets only its edges and the wall be seen.
        let distances_m: Vec<f32> = (marks.iter().zip(&lifted))
            .filter_map(|(mark, point)| Some(point.as_ref()?.z / relief(mark)))
            .filter(|distance_m| (0.5..1.5).contains(&(distance_m / by_size_m)))
            .collect();
        let enough = distances_m.len() > marks.len() / 3;
        let distance_m = quantile(distances_m, 0.5).filter(|_| enough).unwrap_or(by_size_m);

        let mut measured = 0;
        let points: Vec<Vec3> = (marks.iter().zip(lifted))
            .map(|(mark, lifted)| {
                let estimate = lens.ray(mark.truncate()) * distance_m * relief(mark);
                let lifted = lifted.filter(|point| point.distance(estimate) < MAX_DISAGREEMENT_M);
                measured += usize::from(lifted.is_some());
                lifted.unwrap_or(estimate)
            })
            .collect();
        Self {
            pixels: super::pixels(marks),
            measured: measured as f32 / marks.len() as f32,
            colour_from_face: face_frame(&points),
            points,
        }
    }

    /// The gap between the lids over the eye's width: about 0.3 when open, and under 0.15 when shut.
    pub fn eye_opening(&self) -> f32 {
        let gap = |a: usize, b: usize| self.pixels[a].distance(self.pixels[b]);
        let [right, left] =
            EYES.map(|eye| gap(eye.upper_lid[3], eye.lower_lid[3]) / gap(eye.outer, eye.inner));
        right.midpoint(left)
    }
}

impl Angles {
    pub fn of(camera_from_face: Affine3A) -> Self {
        let upright = Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0));
        let turn = upright * Mat3::from(camera_from_face.matrix3);
        let [left_deg, down_deg, roll_deg] =
            <[f32; 3]>::from(turn.to_euler(EulerRot::YXZ)).map(f32::to_degrees);
        Self { left_deg, down_deg, roll_deg }
    }
}

/// The frame that 468 landmarks define: the nose tip at the origin, +X to the face's own left, +Y up
/// and +Z out of the face. It maps that frame into the landmarks' space.
pub fn face_frame(points: &[Vec3]) -> Affine3A {
    let [right, left] = [0, 1].map(|side| {
        let marks =
            [EYES[side].outer, index::BROWS[side], index::CHEEKS[side], index::MOUTH_CORNERS[side]];
        centroid(marks.map(|mark| points[mark]))
    });
    let top = points[index::FOREHEAD].midpoint(points[index::BETWEEN_BROWS]);
    let bottom = points[index::UNDER_NOSE].midpoint(points[index::UNDER_LIP]);
    let x = (left - right).normalize_or(Vec3::X);
    let z = x.cross(top - bottom).normalize_or(x.any_orthonormal_vector());
    let axes = Mat3::from_cols(x, z.cross(x), z);
    Affine3A::from_mat3_translation(axes, points[index::NOSE_TIP])
}
