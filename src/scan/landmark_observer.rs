//! Runs the landmark network during a scan, to detect blinks and parted lips, and to place the
//! landmarks on the finished face.
//!
//! The network is slow, so it runs on only some frames, and can miss a short blink.

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

use super::anatomy::Anatomy;
use super::colour_calibration::ColourCalibration;
use super::height_field::RadialHeightField;
use super::views::bearing_deg;
use crate::capture::Frame;
use crate::landmarks::{Face, Landmarker};
use crate::mesh::{centroid, quantile};

/// The time between two runs until there are enough observations, and during a blink.
const SHORT_INTERVAL_S: f64 = 0.09;
/// The time between two runs otherwise. A blink that is missed does little harm: other frames
/// outweigh it in the shape, and the eyes are textured only from a frame that was checked.
const LONG_INTERVAL_S: f64 = 0.19;
/// Beyond this angle, the network cannot see both eyes.
const MAX_BEARING_DEG: f32 = 30.0;
/// An eye opening below this share of the usual one is a blink.
const BLINK_RATIO: f32 = 0.6;
/// Lips have parted if their gap has grown by this much.
const PARTED_M: f32 = 0.002;
/// The usual opening is the median of the first measurements, up to this many.
const MAX_OPENINGS: usize = 100;
/// The landmarks are averaged over this many of the most frontal observations.
const MAX_OBSERVATIONS: usize = 8;

/// The best observations of the landmarks so far, and the state of the eyes and lips.
pub struct LandmarkObserver {
    next_s: f64,
    openings: Vec<f32>,
    observations: Vec<LandmarkObservation>,
    /// Whether the eyes were shut when the network last ran.
    pub blinking: bool,
    first_lip_gap_m: f32,
    /// Whether the lips were then further apart than when the scan began.
    pub lips_parted: bool,
}

/// The landmarks of one frame.
struct LandmarkObservation {
    /// The head's pose by the camera's stated calibration.
    colour_from_head: Affine3A,
    /// The landmarks in the colour camera's space.
    points: Vec<Vec3>,
    /// The angle from the front in degrees, plus a penalty for a blink or parted lips.
    penalty: f32,
}

impl LandmarkObserver {
    /// Starts from the face of the scan's first frame.
    pub fn new(face: &Face) -> Self {
        Self {
            next_s: 0.0,
            openings: Vec::new(),
            observations: Vec::new(),
            blinking: false,
            first_lip_gap_m: face.lip_gap_m(),
            lips_parted: false,
        }
    }

    /// Runs the network if that is due, and in that case returns how far the eyes are open.
    pub fn observe(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
        anatomy: &Anatomy,
        colour_from_head: Affine3A,
    ) -> Option<f32> {
        let away_deg = bearing_deg(colour_from_head).length();
        if away_deg > MAX_BEARING_DEG {
            (self.blinking, self.lips_parted) = (false, false);
            return None;
        } else if frame.time_s < self.next_s {
            return None;
        }
        self.next_s = frame.time_s + SHORT_INTERVAL_S;
        let project = |point: &Vec3| {
            frame.calibration.colour.project(colour_from_head.transform_point3(*point))
        };
        let expected: Vec<_> = anatomy.landmarks.iter().map(project).collect();
        let marks = landmarker.near(&frame.colour, &expected)?;

        let face = Face::lift(frame, &marks);
        let opening = face.eye_opening();
        if self.openings.len() < MAX_OPENINGS {
            self.openings.push(opening);
        }
        self.blinking = quantile(self.openings.iter().copied(), 0.5)
            .is_some_and(|usual| opening < BLINK_RATIO * usual);

        self.lips_parted = face.lip_gap_m() > self.first_lip_gap_m + PARTED_M;

        let has_moved = self.blinking || self.lips_parted;
        self.observations.push(LandmarkObservation {
            colour_from_head,
            points: face.points,
            penalty: away_deg + if has_moved { MAX_BEARING_DEG } else { 0.0 },
        });
        self.observations.sort_by(|a, b| a.penalty.total_cmp(&b.penalty));
        self.observations.truncate(MAX_OBSERVATIONS);
        if self.observations.len() == MAX_OBSERVATIONS && !self.blinking {
            self.next_s = frame.time_s + LONG_INTERVAL_S;
        }
        Some(opening)
    }

    /// The final landmarks: the mean of the points where each one's rays meet the finished surface.
    pub fn place(
        &self,
        height_field: &RadialHeightField,
        anatomy: &Anatomy,
        calibration: &ColourCalibration,
    ) -> Vec<Vec3> {
        /// Observations whose penalty exceeds the lowest by this much are left out.
        const MARGIN: f32 = 8.0;
        let Some(best) = self.observations.first() else { return anatomy.landmarks.clone() };
        let correction = Affine3A::from_quat(Quat::from_scaled_axis(calibration.rotation_rad));
        let good = self.observations.iter().filter(|other| other.penalty < best.penalty + MARGIN);
        let good = Vec::from_iter(
            good.map(|seen| ((correction * seen.colour_from_head).inverse(), &seen.points)),
        );
        let place = |mark: usize| {
            centroid(good.iter().map(|(head_from_colour, points)| {
                let camera = Vec3::from(head_from_colour.translation);
                let point = head_from_colour.transform_point3(points[mark]);
                height_field.intersect(camera, (point - camera).normalize(), point)
            }))
        };
        (0..anatomy.landmarks.len()).into_par_iter().map(place).collect()
    }
}
