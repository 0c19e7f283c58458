//! Face scanning: turns frames of a turning head into one textured mesh.
//!
//! Each frame is tracked by [`icp`] and added by [`fusion`]. At the end, [`height_field`] cleans
//! the shape, and [`reconstruction`] refines and paints it from the best colour [`views`].
//! `docs/scanning.md` describes the method.
//!
//! Only a bounded set of frames is kept, so memory does not depend on the length of a scan, but a
//! frame that was fused cannot be taken back.
//!
//! The head's frame is the face's frame when the scan began. It is in metres, with the nose tip at
//! the origin, +Y up and +Z out of the face.

mod albedo;
mod anatomy;
mod background;
mod bundle_adjustment;
mod bundle_equations;
mod cast_cues;
mod colour_calibration;
mod colour_cast;
mod colour_view;
mod conditions;
mod coverage;
mod depth_patch;
mod depth_samples;
mod early_adjustment;
mod eyes;
mod files;
mod fusion;
mod height_field;
pub mod icp;
mod jaw;
mod landmark_observer;
mod least_squares;
mod light_estimator;
mod lighting;
mod lighting_fit;
mod offset_solver;
mod optical_flow;
mod projection;
mod realignment;
mod reconstruction;
mod report;
mod session;
mod shape_refinement;
mod texture;
mod unwrap;
mod view_light;
mod views;

use glam::{Vec2, Vec3};

pub use self::coverage::Cue;
pub use self::depth_patch::DepthPatch;
pub use self::files::{FaceScan, ScanFileError};
use self::report::ScanMeasurements;
pub use self::report::{Refusal, ScanReport};
use self::session::ScanSession;
use crate::capture::Frame;
use crate::landmarks::{Face, FaceTracker, Landmarker};

/// The middle of the part of the head that is scanned.
const HEAD_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.0, -0.05);
/// A scan begins only on a face that looks within this angle of the camera.
const MAX_START_BEARING_DEG: f32 = 20.0;
/// A scan begins only on a face that has depth at this share of its landmarks.
const MIN_MEASURED_SHARE: f32 = 0.6;
/// Lips that are further apart are not at rest.
const MAX_LIP_GAP_M: f32 = 0.0035;
/// A scan waits this long for them to shut. Some people's lips are parted at rest.
const LIPS_WAIT_S: f64 = 0.7;

/// The state of a scan, for the visitor's screen.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// What the visitor should do next.
    pub cue: Cue,
    /// How much of the scan is done, from 0 to 1.
    pub done: f32,
    /// Pixels of the colour image that show scanned skin, each with how well it is measured, from 0
    /// to 1.
    pub covered: Vec<(Vec2, f32)>,
}

/// The result of a scan.
pub struct Outcome {
    /// The face, or why there is none.
    pub scan: Result<FaceScan, Refusal>,
    /// The quality report, which a refused scan has too.
    pub report: ScanReport,
}

/// Waits for a usable frontal frame, and scans from there on.
pub struct Scanner<'a> {
    landmarker: &'a Landmarker,
    tracker: FaceTracker,
    session: Option<ScanSession>,
    frames: usize,
    /// When a usable face was first seen.
    first_seen_s: Option<f64>,
}

impl<'a> Scanner<'a> {
    /// Starts a scan, which waits for a face.
    pub fn new(landmarker: &'a Landmarker) -> Self {
        Self {
            landmarker,
            tracker: FaceTracker::default(),
            session: None,
            frames: 0,
            first_seen_s: None,
        }
    }

    /// Adds the next frame.
    pub fn push(&mut self, frame: &Frame) {
        self.frames += 1;
        if self.session.take_if(|session| session.is_false_start()).is_some() {
            (self.tracker, self.first_seen_s) = (FaceTracker::default(), None);
        }
        if let Some(session) = &mut self.session {
            return session.push(self.landmarker, frame);
        }
        let face = self.tracker.follow(self.landmarker, frame);
        if let Some(face) = face.filter(is_usable) {
            let waited_s = frame.time_s - *self.first_seen_s.get_or_insert(frame.time_s);
            let is_at_rest = face.lip_gap_m() < MAX_LIP_GAP_M || waited_s > LIPS_WAIT_S;
            self.session = is_at_rest.then(|| ScanSession::begin(frame, &face));
        }
    }

    /// Whether the visitor has gone, so that further frames could only show someone else.
    pub fn is_abandoned(&self) -> bool {
        self.session.as_ref().is_some_and(ScanSession::is_abandoned)
    }

    /// The state of the scan after `frame`, which must be the last one that was pushed.
    pub fn progress(&self, frame: &Frame) -> Progress {
        self.session.as_ref().map(|session| session.progress(frame)).unwrap_or_default()
    }

    /// The landmarks in the head's frame, and where `frame` shows each. It must be the last frame that
    /// was pushed.
    pub fn landmarks_in(&self, frame: &Frame) -> Option<(&[Vec3], Vec<Vec2>)> {
        self.session.as_ref()?.landmarks_in(frame)
    }

    /// Builds the mesh and its texture from the frames so far.
    pub fn finish(self) -> Outcome {
        match self.session {
            Some(session) => session.finish(self.landmarker, self.frames),
            None => {
                let report = ScanReport::on(ScanMeasurements {
                    frames: self.frames,
                    ..ScanMeasurements::default()
                });
                Outcome { scan: Err(Refusal::NoFace), report }
            }
        }
    }
}

fn is_usable(face: &Face) -> bool {
    face.measured > MIN_MEASURED_SHARE
        && views::bearing_deg(face.colour_from_face).length() < MAX_START_BEARING_DEG
}
