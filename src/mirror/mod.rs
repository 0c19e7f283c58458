//! The live mirror's tracker: from each frame and the visitor's own scan, it finds whether they are
//! there, how their head is turned, and their expression. `docs/mirror.md` describes the method.
//!
//! Every face in view is fitted with the scan, and is the visitor only if it then matches in shape
//! and in texture. What is learned about the visitor stays in the tracker's memory.

mod eye_patch;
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
mod symmetry;
mod template;
mod texture;

use glam::{Affine3A, Vec2, Vec3};

use self::eyes::EyeTracker;
use self::face_fit::FaceFit;
use self::followed::{Examination, FollowedFace, FrameContext};
use self::identity::{Identity, UsualScore};
use self::resemblance::Resemblance;
pub use self::rig::FaceRig;
use self::smoother::PoseSmoother;
use self::template::FaceTemplate;
use crate::capture::Frame;
use crate::character::Expression;
use crate::landmarks::{Face, HeadAngles, Landmarker, SearchArea};
use crate::scan::FaceScan;

/// While the visitor is not found, the detector searches one of these areas at a time, in turn. The
/// visitor is likeliest to be in the middle.
const SEARCH_AREAS: [SearchArea; 4] =
    [SearchArea::Middle, SearchArea::Start, SearchArea::Middle, SearchArea::End];
/// The time between two searches, which is just under two frames at 30 a second.
const SEARCH_INTERVAL_S: f64 = 0.06;
/// After a longer gap between two frames, nothing is assumed about who is where.
const MAX_GAP_S: f64 = 1.0;
/// Nobody is called a stranger this soon after the visitor was seen, as a passing hand can look like one.
const MIN_ABSENCE_S: f64 = 0.7;
/// The filters start again if the visitor was not seen for this long.
const MAX_SMOOTHED_GAP_S: f64 = 0.35;
/// The fit misplaces the skin by up to this much on a face at rest, and by this much more for each unit
/// of the sine of its turn.
const FIT_ERROR_M: f32 = 0.0004;
const FIT_ERROR_PER_TURN_M: f32 = 0.0005;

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
    usual_score: UsualScore,
    /// How many areas have been searched since a face was last lost.
    searches: usize,
    /// The times of the last frame, of the last search, and of the last sight of the visitor.
    frame_s: f64,
    search_s: f64,
    visitor_s: f64,
}

impl MirrorTracker {
    /// Prepares to follow the person whose scan this is.
    pub fn new(rig: &FaceRig, scan: &FaceScan) -> Self {
        let template = FaceTemplate::new(rig, scan);
        Self {
            eyes: EyeTracker::new(rig, scan, &template),
            template,
            smoother: PoseSmoother::new(),
            followed: None,
            usual_score: UsualScore::UNKNOWN,
            searches: 0,
            frame_s: f64::NEG_INFINITY,
            search_s: f64::NEG_INFINITY,
            visitor_s: f64::NEG_INFINITY,
        }
    }

    /// Learns what the visitor scores from a frame of their scan, which shows their landmarks near `pixels`.
    /// The first match is then as easy for smooth or dark skin, and as strict for any other, as later ones.
    /// Returns where their nose is, in the colour camera's space.
    pub fn calibrate(
        &mut self,
        landmarker: &Landmarker,
        frame: &Frame,
        pixels: &[Vec2],
    ) -> Option<Vec3> {
        let marks = landmarker.near(&frame.colour, pixels)?;
        let face = Face::lift(frame, &marks);
        let fit = FaceFit::find(&self.template, frame, &face, None);
        let score =
            fit.and_then(|fit| UsualScore::of(Resemblance::of(&self.template, frame, &fit)));
        self.usual_score = score.unwrap_or(self.usual_score);
        Some(face.colour_from_face.translation.into())
    }

    /// Looks for the visitor in the next frame. Frames may come at any rate, and their clock may
    /// start again.
    pub fn track(&mut self, landmarker: &Landmarker, frame: &Frame) -> Sighting {
        let mut elapsed_s = frame.time_s - std::mem::replace(&mut self.frame_s, frame.time_s);
        if !(0.0..MAX_GAP_S).contains(&elapsed_s) {
            (self.followed, self.searches, elapsed_s) = (None, 0, 0.0);
            (self.search_s, self.visitor_s) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        }
        let (template, usual_score) = (&self.template, &mut self.usual_score);
        let mut context =
            FrameContext { template, usual_score, frame, elapsed_s: elapsed_s as f32 };
        let mut best = None;
        if let Some(face) = self.followed.take() {
            best = face.follow(landmarker, &mut context);
            if best.is_none() {
                // A face that has only jumped is found again at once.
                (self.searches, self.search_s) = (0, f64::NEG_INFINITY);
            }
        }
        let has_just_searched = (0.0..SEARCH_INTERVAL_S).contains(&(frame.time_s - self.search_s));
        if !has_just_searched && !best.as_ref().is_some_and(Examination::may_be_visitor) {
            let area = SEARCH_AREAS[self.searches % SEARCH_AREAS.len()];
            (self.searches, self.search_s) = (self.searches + 1, frame.time_s);
            best = search(landmarker, &mut context, area, best);
        }
        let Some(Examination { face, identity, fit }) = best else { return Sighting::Nobody };
        self.followed = Some(face);
        match (fit, identity) {
            (Some(fit), _) => Sighting::Visitor(self.pose(landmarker, frame, &fit)),
            (None, Identity::Stranger) if frame.time_s - self.visitor_s > MIN_ABSENCE_S => {
                Sighting::Stranger
            }
            (None, _) => Sighting::Unsure,
        }
    }

    fn pose(&mut self, landmarker: &Landmarker, frame: &Frame, fit: &FaceFit) -> FacePose {
        let elapsed_s = frame.time_s - std::mem::replace(&mut self.visitor_s, frame.time_s);
        if !(0.0..MAX_SMOOTHED_GAP_S).contains(&elapsed_s) {
            self.smoother = PoseSmoother::new();
        }
        let elapsed_s = elapsed_s.min(MAX_SMOOTHED_GAP_S) as f32;
        let error_m =
            FIT_ERROR_M + FIT_ERROR_PER_TURN_M * fit.head.toward_camera().truncate().length();
        let mut expression = rig::expression(&fit.state.weights, &self.template.travels_m, error_m);
        expression += self.eyes.observe(&self.template, landmarker, frame, fit, elapsed_s);
        let colour_from_face = fit.pose();
        // A RealSense's own axes are its depth camera's.
        let depth_from_face = frame.calibration.colour_from_depth.inverse() * colour_from_face;
        let angles = HeadAngles::of(
            depth_from_face * Affine3A::from_quat(self.template.face_from_symmetric),
        );
        let pose = FacePose { angles, nose_m: colour_from_face.translation.into(), expression };
        self.smoother.step(pose, elapsed_s)
    }
}

/// Examines the faces in one area besides the `followed` one, and returns the one to follow next.
fn search(
    landmarker: &Landmarker,
    context: &mut FrameContext,
    area: SearchArea,
    mut followed: Option<Examination>,
) -> Option<Examination> {
    let known = followed.as_ref().and_then(|followed| followed.face.middle());
    for marks in landmarker.search_area(&context.frame.colour, area, known.as_slice()) {
        let other = FollowedFace::default().examine(context, &marks);
        if other.may_be_visitor() {
            return Some(other);
        }
        followed.get_or_insert(other);
    }
    followed
}
