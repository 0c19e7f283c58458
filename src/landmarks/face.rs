//! A face in 3D: its landmarks in metres, and its pose.
//!
//! A landmark takes its position from the depth image where that agrees with the network, and from
//! the network's estimate elsewhere. So a face is always whole, though parts of it may be less
//! exact.

use glam::{Affine3A, EulerRot, Mat3, Vec2, Vec3};
use serde::Serialize;

use super::index::{self, EYES};
use crate::capture::Frame;
use crate::mesh::{centroid, quantile};

/// The distance between an adult's outer eye corners. It gives the scale of a face that has no
/// depth.
pub const USUAL_EYE_SPAN_M: f32 = 0.09;
/// Depth that is further than this from the network's estimate belongs to something else, such as a
/// hand or the wall.
const MAX_DISAGREEMENT_M: f32 = 0.02;

/// The 468 landmarks of one face in one frame, numbered as in [`index`].
#[derive(Clone, Debug)]
pub struct Face {
    /// The landmarks in the colour image.
    pub pixels: Vec<Vec2>,
    /// The landmarks in the colour camera's space.
    pub points: Vec<Vec3>,
    /// The share of the points that depth measured. The rest are the network's estimate.
    pub measured: f32,
    /// The head's pose in the colour camera's space. See [`face_frame`].
    pub colour_from_face: Affine3A,
}

/// A head's yaw, pitch and roll, from the person's own point of view. All are zero when the head
/// faces along the camera's axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct HeadAngles {
    /// Yaw: the turn to the left.
    pub left_deg: f32,
    /// Pitch: the nod downward.
    pub down_deg: f32,
    /// Roll: the tilt of the crown toward the right shoulder.
    pub roll_deg: f32,
}

impl Face {
    /// Back-projects the network's landmarks into 3D, with the frame's depth.
    pub fn lift(frame: &Frame, marks: &[Vec3]) -> Self {
        let lens = &frame.calibration.colour;
        let span_px = marks[EYES[0].outer].distance(marks[EYES[1].outer]);
        let by_size_m = lens.focal_px.x * USUAL_EYE_SPAN_M / span_px;
        // The network gives depth in pixels, from a plane through the middle of the head.
        let relative_depth = |mark: &Vec3| 1.0 + mark.z / lens.focal_px.x;
        let lifted: Vec<Option<Vec3>> = marks
            .iter()
            .map(|mark| frame.lift(mark.truncate(), by_size_m * relative_depth(mark)))
            .collect();

        // If a face is too near to be measured, only its edges and the wall have depth.
        let distances_m: Vec<f32> = (marks.iter().zip(&lifted))
            .filter_map(|(mark, point)| Some(point.as_ref()?.z / relative_depth(mark)))
            .filter(|distance_m| (0.5..1.5).contains(&(distance_m / by_size_m)))
            .collect();
        let enough = distances_m.len() > marks.len() / 3;
        let distance_m = quantile(distances_m, 0.5).filter(|_| enough).unwrap_or(by_size_m);

        let mut measured = 0;
        let points: Vec<Vec3> = (marks.iter().zip(lifted))
            .map(|(mark, lifted)| {
                let estimate = lens.ray(mark.truncate()) * distance_m * relative_depth(mark);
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

    /// The eye aspect ratio, which is the gap between the lids over the eye's width. It is about
    /// 0.3 when the eyes are open, and under 0.15 when they are shut.
    pub fn eye_opening(&self) -> f32 {
        let gap = |a: usize, b: usize| self.pixels[a].distance(self.pixels[b]);
        let [right, left] =
            EYES.map(|eye| gap(eye.upper_lid[3], eye.lower_lid[3]) / gap(eye.outer, eye.inner));
        right.midpoint(left)
    }

    /// The gap between the lips, as seen by the camera.
    pub fn lip_gap_m(&self) -> f32 {
        let [upper, lower] = [index::INNER_UPPER_LIP, index::INNER_LOWER_LIP]
            .map(|lip| self.points[lip[lip.len() / 2]]);
        (upper - lower * upper.z / lower.z).length()
    }
}

impl HeadAngles {
    /// The angles of a head's pose. They are zero for a level head with the usual profile.
    pub fn of(camera_from_face: Affine3A) -> Self {
        /// The face's frame runs from the lips to the forehead, which leans back by this much on a level
        /// head. It is the mean of three scanned heads, and people differ from it by a few degrees.
        const PROFILE_SLOPE_DEG: f32 = 3.0;
        let upright = Mat3::from_diagonal(Vec3::new(1.0, -1.0, -1.0));
        let face_from_head = Mat3::from_rotation_x(PROFILE_SLOPE_DEG.to_radians());
        let turn = upright * Mat3::from(camera_from_face.matrix3) * face_from_head;
        let [left_deg, down_deg, roll_deg] =
            <[f32; 3]>::from(turn.to_euler(EulerRot::YXZ)).map(f32::to_degrees);
        Self { left_deg, down_deg, roll_deg }
    }
}

/// The pose of a face, from its 468 landmarks. It maps the face's frame into the landmarks' space.
/// In the face's frame, the nose tip is the origin, +X is the face's own left, +Y is up and +Z
/// points out of the face.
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
