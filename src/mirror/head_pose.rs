//! Finds the pose at which the visitor's face best fits a face in the depth image, whoever it is.
//!
//! The landmarks or the last frame give a first guess, and the scan's ICP refines it.

use glam::{Affine3A, Vec3};

use super::solver::Equations;
use super::template::{Cell, FaceTemplate, MIDDLE_M, SIZE};
use crate::capture::Frame;
use crate::landmarks::{Face, index};
use crate::mesh::align;
use crate::scan::DepthPatch;
use crate::scan::icp::{self, Surfel};

/// The sphere that holds the template, with room for a poor guess.
const RADIUS_M: f32 = 0.11;
/// A measurement that is this much nearer than the face is of something in front of it.
const HIDDEN_GAP_M: f32 = 0.015;
/// Where the cosine of the viewing angle is below this, the texture is too foreshortened to compare.
const MIN_FACING_COSINE: f32 = 0.35;
/// Skin that an expression has moved further than this is left out, as the rig is not exact.
const MAX_MOVE_M: f32 = 0.002;

/// A pose of the template, and the depth around it.
pub struct HeadFit {
    pub depth_from_face: Affine3A,
    pub colour_from_face: Affine3A,
    /// For each cell, whether it faces the camera with nothing in front of it.
    pub in_view: Vec<bool>,
    /// The share of the cells that face the camera and are hidden.
    pub hidden: f32,
    patch: DepthPatch,
}

impl HeadFit {
    /// `points` are the template's cells in the expression that is expected, and `guess` is in the depth
    /// camera's space. Returns `None` if there is too little depth.
    pub fn find(
        template: &FaceTemplate,
        points: &[Vec3],
        frame: &Frame,
        guess: Affine3A,
    ) -> Option<Self> {
        let patch = DepthPatch::around(frame, guess.transform_point3(MIDDLE_M), RADIUS_M);

        // Depth is blurred over several cells, so half of them are enough.
        let is_used = |cell: &Cell| (cell.index + cell.index / SIZE.x as usize).is_multiple_of(2);
        let surfels = template.cells.iter().zip(points).filter(|(cell, _)| is_used(cell));
        let surfels = Vec::from_iter(surfels.map(|(cell, &point)| Surfel {
            point,
            normal: cell.normal,
            on_jaw: point.distance_squared(cell.point) > MAX_MOVE_M.powi(2),
            weight: 1.0,
        }));
        let depth_from_face =
            icp::refine(&surfels, &patch, guess).filter(|pose| pose.is_finite())?;
        let colour_from_face = frame.calibration.colour_from_depth * depth_from_face;
        let mut fit =
            Self { depth_from_face, colour_from_face, in_view: Vec::new(), hidden: 0.0, patch };
        let toward_camera = fit.toward_camera();
        let is_facing = |cell: &Cell| cell.normal.dot(toward_camera) > MIN_FACING_COSINE;
        let cells = template.cells.iter().zip(points);
        fit.in_view =
            cells.map(|(cell, &point)| is_facing(cell) && !fit.is_hidden(point)).collect();
        let facing = template.cells.iter().filter(|cell| is_facing(cell)).count();
        let in_view = fit.in_view.iter().filter(|is_in_view| **is_in_view).count();
        fit.hidden = 1.0 - in_view as f32 / facing.max(1) as f32;
        Some(fit)
    }

    /// What depth says about the weights, from the cells at `points`. It sees lips that come forward,
    /// which the colour image hardly does.
    pub fn equations(&self, template: &FaceTemplate, points: &[Vec3]) -> Equations {
        /// Only every so many cells are used, as the sensor's errors are broad.
        const STRIDE: usize = 7;
        /// The error of each, counted generously for the same reason.
        const ERROR_M: f32 = 0.003;
        /// The standard deviations of the error that ICP leaves in the pose.
        const TURN_RAD: f32 = 0.02;
        const SHIFT_M: f32 = 0.003;
        let toward_camera = self.toward_camera();
        let mut equations = Equations::new(TURN_RAD, SHIFT_M);
        for ((cell, &point), &is_in_view) in
            template.cells.iter().zip(points).zip(&self.in_view).step_by(STRIDE)
        {
            let Some(gap_m) = self.gap_m(point).filter(|_| is_in_view) else { continue };
            let outward_m = -gap_m * cell.normal.dot(toward_camera);
            let value = outward_m + cell.normal.dot(point - cell.point);
            let weight = 1.0 / (ERROR_M.powi(2) + outward_m.powi(2));
            equations.add(point, cell.normal, &cell.rates(cell.normal), value, weight);
        }
        equations
    }

    /// How far behind a point of the face the measured depth is, if there is any.
    pub fn gap_m(&self, point: Vec3) -> Option<f32> {
        let expected = self.depth_from_face.transform_point3(point);
        Some(self.patch.depth_toward(expected)? - expected.z)
    }

    /// Whether something, such as a hand or the nose, is in front of a point of the face.
    pub fn is_hidden(&self, point: Vec3) -> bool {
        self.gap_m(point).is_some_and(|gap_m| gap_m < -HIDDEN_GAP_M)
    }

    /// The unit vector from the face to the colour camera, in the face's frame.
    pub fn toward_camera(&self) -> Vec3 {
        (Vec3::from(self.colour_from_face.inverse().translation) - MIDDLE_M).normalize_or(Vec3::Z)
    }
}

/// A face's pose in the depth camera's space, from the landmarks above its mouth.
pub fn guess(template: &FaceTemplate, frame: &Frame, face: &Face) -> Affine3A {
    let nose_y = template.landmarks[index::UNDER_NOSE].y;
    let upper = index::inner_landmarks().filter(|&mark| template.landmarks[mark].y > nose_y);
    let (from, to): (Vec<Vec3>, Vec<Vec3>) =
        upper.map(|mark| (template.landmarks[mark], face.points[mark])).unzip();
    frame.calibration.colour_from_depth.inverse() * align::rigid(&from, &to)
}
