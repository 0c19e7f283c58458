//! Turns frames of a turning head into one textured face. `docs/scanning.md` has the method.
//!
//! The head's frame is the face's frame when the scan began: metres, the nose tip at the origin, +Y
//! up and +Z out of the face. Memory does not depend on the number of frames.

mod adjust;
mod anatomy;
mod chart;
mod coverage;
mod features;
mod files;
mod fuse;
mod layer;
mod light;
mod patch;
mod register;
mod relief;
mod report;
mod session;
mod sparse;
mod texture;
mod track;
mod views;

use glam::{Vec2, Vec3};

pub use self::coverage::Cue;
pub use self::files::{FaceScan, ScanFileError};
use self::report::Figures;
pub use self::report::{Refusal, Report};
use self::session::Session;
use crate::capture::Frame;
use crate::landmarks::{Face, FaceTracker, LandmarkError, Landmarker};

/// The middle of the part of the head that is scanned.
const HEAD_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.0, -0.05);
/// A scan begins on a face that looks within this of the camera,
const FRONTAL_DEG: f32 = 20.0;
/// and has this share of its landmarks measured.
const LEAST_MEASURED: f32 = 0.6;

/// How a scan stands, for the visitor's screen.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub cue: Cue,
    /// From 0 to 1.
    pub done: f32,
    /// Pixels of the colour picture that show scanned skin, and from 0 to 1 how well it is measured.
    pub covered: Vec<(Vec2, f32)>,
}

pub struct Outcome {
    pub scan: Result<FaceScan, Refusal>,
    pub report: Report,
}

/// Waits for a usable frontal frame, and scans from there on.
pub struct Scanner<'a> {
    landmarker: &'a Landmarker,
    follower: FaceTracker,
    session: Option<Session>,
    frames: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(landmarker: &'a Landmarker) -> Self {
        Self { landmarker, follower: FaceTracker::default(), session: None, frames: 0 }
    }

    pub fn push(&mut self, frame: &Frame) -> Result<(), LandmarkError> {
        self.frames += 1;
        self.session.take_if(|session| session.is_false_start());
        if let Some(session) = &mut self.session {
            return session.push(self.landmarker, frame);
        }
        let face = self.follower.follow(self.landmarker, frame)?;
        self.session = face.filter(is_usable).map(|face| Session::begin(frame, &face));
        Ok(())
    }

    /// Whether the visitor has gone, so that further frames could only show someone else.
    pub fn is_abandoned(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_abandoned)
    }

    /// How the scan stands after `frame`, the last that was pushed.
    pub fn progress(&self, frame: &Frame) -> Progress {
        self.session.as_ref().map(|session| session.progress(frame)).unwrap_or_default()
    }

    pub fn finish(self) -> Outcome {
        match self.session {
            Some(session) => session.finish(self.frames),
            None => {
                let report = Report::on(Figures { frames: self.frames, ..Figures::default() });
                Outcome { scan: Err(Refusal::NoFace), report }
            }
        }
    }
}

fn is_usable(face: &Face) -> bool {
    face.measured > LEAST_MEASURED
        && views::bearing_deg(face.colour_from_face).length() < FRONTAL_DEG
}
