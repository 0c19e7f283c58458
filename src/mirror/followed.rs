//! One face that is followed from frame to frame, and what is known of whose it is.

use glam::Vec2;

use super::face_fit::{FaceFit, FitState};
use super::identity::{Evidence, Identity, IdentityFilter, UsualScore};
use super::resemblance::Resemblance;
use super::rig::Weights;
use super::template::FaceTemplate;
use super::texture;
use crate::capture::Frame;
use crate::landmarks::{Face, ImageLandmarks, Landmarker, index};

/// In cells. Two frames in a row share their light, so broader contrast is compared than with the scan.
const CONTINUITY_RADIUS: usize = 3;
/// A frame continues another if it correlates this well with it,
const MIN_CONTINUOUS_CORRELATION: f32 = 0.7;
/// is brighter or darker by less than this factor,
const MAX_CONTINUOUS_GAIN: f32 = 1.2;
/// and has not lost this much of its score.
const MAX_CONTINUOUS_LOSS: f32 = 0.3;
/// A frame is compared with an accepted one that is at most this old.
const MAX_CONTINUITY_GAP_S: f64 = 0.5;
/// A face is in clear view if the cosine of its angle to the camera is above this,
const MIN_CLEAR_COSINE: f32 = 0.8;
/// and no more than this share of it is hidden.
const MAX_CLEAR_HIDDEN: f32 = 0.1;
/// The landmarks are read again after this long,
const MAX_LANDMARK_AGE_S: f64 = 0.32;
/// or when an expression has moved the skin this far,
const MAX_UNREAD_MOVE_M: f32 = 0.0015;
/// or when the score has fallen by this much.
const MAX_UNREAD_LOSS: f32 = 0.08;

/// What the examinations of one frame share.
pub struct FrameContext<'a> {
    pub template: &'a FaceTemplate,
    pub usual_score: &'a mut UsualScore,
    pub frame: &'a Frame,
    /// The time since the frame before.
    pub elapsed_s: f32,
}

/// A face that was in the last frame.
#[derive(Default)]
pub struct FollowedFace {
    /// Its landmarks in the colour image.
    pixels: Vec<Vec2>,
    filter: IdentityFilter,
    /// The last frame in which it was the visitor's.
    accepted: Option<AcceptedFrame>,
    /// The last frame in which its landmarks were read, if it was the visitor's and held still.
    keyframe: Option<Keyframe>,
}

struct AcceptedFrame {
    time_s: f64,
    state: FitState,
    score: f32,
    brightness: Vec<Option<f32>>,
    contrast: Vec<Option<f32>>,
}

impl AcceptedFrame {
    /// Whether a later frame looks like the same face a moment on.
    fn is_continued_by(&self, next: &Self) -> bool {
        let gain = texture::gain(&self.brightness, &next.brightness);
        gain.is_some_and(|gain| gain.max(gain.recip()) < MAX_CONTINUOUS_GAIN)
            && self.score - next.score < MAX_CONTINUOUS_LOSS
            && texture::correlation(&self.contrast, &next.contrast) > MIN_CONTINUOUS_CORRELATION
    }
}

struct Keyframe {
    time_s: f64,
    weights: Weights,
    score: f32,
}

/// A followed face in one frame.
pub struct Examination {
    pub face: FollowedFace,
    pub identity: Identity,
    /// There is one if the face is the visitor's.
    pub fit: Option<FaceFit>,
}

impl Examination {
    /// Whether the face is the visitor's, or will be if the next frame agrees.
    pub fn may_be_visitor(&self) -> bool {
        self.identity == Identity::Visitor || self.face.filter.is_matching
    }
}

impl FollowedFace {
    /// The middle of the face in the colour image.
    pub fn middle(&self) -> Option<Vec2> {
        self.pixels.get(index::NOSE_TIP).copied()
    }

    /// Finds the face again in the next frame, unless it has gone.
    pub fn follow(
        mut self,
        landmarker: &Landmarker,
        context: &mut FrameContext,
    ) -> Option<Examination> {
        let FrameContext { template, frame, .. } = *context;
        self.accepted.take_if(|accepted| frame.time_s - accepted.time_s > MAX_CONTINUITY_GAP_S);
        if let Some((fit, resemblance)) = self.fit_without_landmarks(template, frame) {
            self.pixels = fit.landmark_pixels(template, frame);
            return Some(self.identify(context, fit, resemblance));
        }
        let marks = landmarker.near(&frame.colour, &self.pixels);
        marks.map(|marks| self.examine(context, &marks))
    }

    /// Fits the template to the face's `marks` in a new frame, and decides whose it is.
    pub fn examine(mut self, context: &mut FrameContext, marks: &ImageLandmarks) -> Examination {
        let FrameContext { template, frame, .. } = *context;
        let face = Face::lift(frame, marks);
        let last = self.accepted.as_ref().map(|accepted| &accepted.state);
        let fit = FaceFit::find(template, frame, &face, last);
        (self.pixels, self.keyframe) = (face.pixels, None);
        let Some(fit) = fit else {
            return Examination { identity: self.filter.skip(), face: self, fit: None };
        };
        let (resemblance, weights) = (Resemblance::of(template, frame, &fit), fit.state.weights);
        if last.is_some_and(|last| {
            template.change_m(&last.weights, &weights) < MAX_UNREAD_MOVE_M / 2.0
        }) {
            self.keyframe =
                Some(Keyframe { time_s: frame.time_s, weights, score: resemblance.score });
        }
        self.identify(context, fit, resemblance)
    }

    /// The network takes longer than all the rest, so it is spared while little changes.
    fn fit_without_landmarks(
        &self,
        template: &FaceTemplate,
        frame: &Frame,
    ) -> Option<(FaceFit, Resemblance)> {
        let keyframe =
            self.keyframe.as_ref().filter(|key| frame.time_s - key.time_s < MAX_LANDMARK_AGE_S)?;
        let fit = FaceFit::follow(template, frame, &self.accepted.as_ref()?.state)?;
        let resemblance = Resemblance::of(template, frame, &fit);
        let is_unchanged = template.change_m(&keyframe.weights, &fit.state.weights)
            < MAX_UNREAD_MOVE_M
            && keyframe.score - resemblance.score < MAX_UNREAD_LOSS;
        is_unchanged.then_some((fit, resemblance))
    }

    fn identify(
        mut self,
        context: &mut FrameContext,
        fit: FaceFit,
        resemblance: Resemblance,
    ) -> Examination {
        let FrameContext { template, frame, elapsed_s, .. } = *context;
        let this = AcceptedFrame {
            time_s: frame.time_s,
            state: fit.state.clone(),
            score: resemblance.score,
            brightness: fit.brightness.clone(),
            contrast: texture::contrast(&template.cells, &fit.brightness, CONTINUITY_RADIUS),
        };
        let evidence = Evidence {
            resemblance,
            is_continuous: self.accepted.as_ref().is_some_and(|last| last.is_continued_by(&this)),
            is_in_clear_view: fit.head.toward_camera().z > MIN_CLEAR_COSINE
                && fit.head.hidden < MAX_CLEAR_HIDDEN,
        };
        let identity = self.filter.step(evidence, context.usual_score, frame.time_s, elapsed_s);
        let is_visitor = identity == Identity::Visitor;
        if is_visitor {
            self.accepted = Some(this);
        } else {
            self.keyframe = None;
        }
        Examination { face: self, identity, fit: is_visitor.then_some(fit) }
    }
}
