//! The live mirror's tracker: from each frame and the visitor's own scan, it finds whether they are
//! there, how their head is turned, and their expression. `docs/mirror.md` describes the method.
//!
//! Every face in view is fitted with the scan, and is the visitor only if it then matches in shape
//! and in texture. What is learned about the visitor stays in the tracker's memory.

mod eyes;
mod face_fit;
mod filter;
mod followed;
mod head_pose;
mod identity;
mod landmark_fit;
mod resemblance;
mod rig;
mod smoother;
mod solver;
mod template;
mod texture;

use glam::Vec3;

use self::eyes::EyeTracker;
use self::face_fit::FaceFit;
use self::followed::{Examination, FollowedFace};
use self::identity::Identity;
pub use self::rig::FaceRig;
use self::smoother::PoseSmoother;
use self::template::FaceTemplate;
use crate::capture::Frame;
use crate::character::Expression;
use crate::landmarks::{HeadAngles, LandmarkError, Landmarker, SearchArea};
use crate::scan::FaceScan;

/// While the visitor is not found, the detector searches one of these areas at a time, in turn. The
/// visitor is likeliest to be in the middle.
const SEARCH_AREAS: [SearchArea; 4] =
    [SearchArea::Middle, SearchArea::Start, SearchArea::Middle, SearchArea::End];
/// The time between two searches, which is just under two frames at 30 a second.
const SEARCH_INTERVAL_S: f64 = 0.06;
/// After a longer gap between two frames, nothing is assumed about who is where.
const MAX_GAP_S: f64 = 1.0;
/// The filters start again if the visitor was not seen for this long.
const MAX_SMOOTHED_GAP_S: f64 = 0.35;

/// Who is in front of the camera in one frame.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each frame")]
pub enum Sighting {
    /// There is no face.
    Nobody,
    /// There is a face, but too little of it has been seen to say whose.
    Unsure,
    /// There is a face, and it is not the visitor's.
    Stranger,
    Visitor(FacePose),
}

/// The visitor's head and face in one frame, smoothed over time. Nothing in it is mirrored.
#[derive(Clone, Copy, Debug)]
pub struct FacePose {
    pub angles: HeadAngles,
    /// The nose tip, in the colour camera's space.
    pub nose_m: Vec3,
    /// Left is the visitor's own. The face that was scanned has no weights.
    pub expression: Expression,
}

/// Follows one visitor from frame to frame.
pub struct MirrorTracker {
    template: FaceTemplate,
    eyes: EyeTracker,
    smoother: PoseSmoother,
    /// The visitor's face, or else the one other face that is watched until they come.
    followed: Option<FollowedFace>,
    searches: usize,
    /// The times of the last frame, of the last search, and of the last sight of the visitor.
    frame_s: f64,
    search_s: f64,
    visitor_s: f64,
}

impl MirrorTracker {
    /// Prepares to follow the person whose scan this is.
    pub fn new(rig: &FaceRig, scan: &FaceScan) -> Self {
        Self {
            template: FaceTemplate::new(rig, scan),
            eyes: EyeTracker::new(rig, scan),
            smoother: PoseSmoother::new(),
            followed: None,
            searches: 0,
            frame_s: f64::NEG_INFINITY,
            search_s: f64::NEG_INFINITY,
            visitor_s: f64::NEG_INFINITY,
        }
    }

    /// Looks for the visitor in the next frame. Frames may come at any rate, and their clock may
    /// start again.
    pub fn track(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
    ) -> Result<Sighting, LandmarkError> {
        let mut elapsed_s = frame.time_s - std::mem::replace(&mut self.frame_s, frame.time_s);
        if !(0.0..MAX_GAP_S).contains(&elapsed_s) {
            (self.followed, self.searches, elapsed_s) = (None, 0, 0.0);
            (self.search_s, self.visitor_s) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        }
        let mut best = None;
        if let Some(face) = self.followed.take() {
            let marks = landmarker.near(&frame.colour, &face.pixels)?;
            best = marks.map(|marks| face.examine(&self.template, frame, &marks, elapsed_s as f32));
            if best.is_none() {
                // A face that has only jumped is found again at once.
                (self.searches, self.search_s) = (0, f64::NEG_INFINITY);
            }
        }
        let has_visitor = best.as_ref().is_some_and(|best| best.identity == Identity::Visitor);
        if !has_visitor && frame.time_s - self.search_s >= SEARCH_INTERVAL_S {
            best = self.search(landmarker, frame, best)?;
        }
        let Some(Examination { face, identity, fit }) = best else { return Ok(Sighting::Nobody) };
        self.followed = Some(face);
        let sighting = match (fit, identity) {
            (Some(fit), _) => Sighting::Visitor(self.pose(landmarker, frame, &fit)?),
            (None, Identity::Stranger) => Sighting::Stranger,
            (None, _) => Sighting::Unsure,
        };
        Ok(sighting)
    }

    /// Examines the other faces in the next area, and returns the one to follow.
    fn search(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
        mut best: Option<Examination>,
    ) -> Result<Option<Examination>, LandmarkError> {
        let area = SEARCH_AREAS[self.searches % SEARCH_AREAS.len()];
        (self.searches, self.search_s) = (self.searches + 1, frame.time_s);
        let known = best.as_ref().and_then(|best| best.face.middle());
        for marks in landmarker.search_area(&frame.colour, area, known.as_slice())? {
            let other = FollowedFace::default().examine(&self.template, frame, &marks, 0.0);
            if other.identity == Identity::Visitor {
                return Ok(Some(other));
            }
            best.get_or_insert(other);
        }
        Ok(best)
    }

    fn pose(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
        fit: &FaceFit,
    ) -> Result<FacePose, LandmarkError> {
        let elapsed_s = frame.time_s - std::mem::replace(&mut self.visitor_s, frame.time_s);
        if elapsed_s > MAX_SMOOTHED_GAP_S {
            self.smoother = PoseSmoother::new();
        }
        let elapsed_s = elapsed_s.min(MAX_SMOOTHED_GAP_S) as f32;
        let mut expression = rig::expression(&fit.state.weights);
        expression += self.eyes.observe(landmarker, frame, fit, elapsed_s)?;
        let colour_from_face = fit.head.colour_from_face;
        let angles = HeadAngles::of(colour_from_face);
        let pose = FacePose { angles, nose_m: colour_from_face.translation.into(), expression };
        Ok(self.smoother.step(pose, elapsed_s))
    }
}
