//! One face that is followed from frame to frame, and what is known of whose it is.

use glam::Vec2;

use super::face_fit::{FaceFit, FitState};
use super::identity::{Evidence, Identity, IdentityFilter};
use super::resemblance::Resemblance;
use super::template::FaceTemplate;
use super::texture;
use crate::capture::Frame;
use crate::landmarks::{Face, ImageLandmarks, index};

/// In cells. Two frames in a row share their shading, so broader contrast is compared than with the
/// scan.
const CONTINUITY_RADIUS: usize = 1;
/// A frame is compared with an accepted one that is at most this old.
const MAX_CONTINUITY_GAP_S: f64 = 0.5;
/// A face is in clear view if the cosine of its angle to the camera is above this,
const MIN_CLEAR_COSINE: f32 = 0.8;
/// and no more than this share of it is hidden.
const MAX_CLEAR_HIDDEN: f32 = 0.1;

/// A face that was in the last frame.
#[derive(Default)]
pub struct FollowedFace {
    /// Its landmarks in the colour image.
    pub pixels: Vec<Vec2>,
    filter: IdentityFilter,
    /// The last frame in which it was the visitor's.
    accepted: Option<AcceptedFrame>,
}

struct AcceptedFrame {
    time_s: f64,
    state: FitState,
    contrast: Vec<Option<f32>>,
}

/// A followed face in one frame.
pub struct Examination {
    pub face: FollowedFace,
    pub identity: Identity,
    /// There is one if the face is the visitor's.
    pub fit: Option<FaceFit>,
}

impl FollowedFace {
    /// The middle of the face in the colour image.
    pub fn middle(&self) -> Option<Vec2> {
        self.pixels.get(index::NOSE_TIP).copied()
    }

    /// Fits the template to the face's `marks` in a new frame, and decides whose it is.
    pub fn examine(
        mut self,
        template: &FaceTemplate,
        frame: &Frame,
        marks: &ImageLandmarks,
        elapsed_s: f32,
    ) -> Examination {
        let face = Face::lift(frame, marks);
        self.accepted.take_if(|accepted| frame.time_s - accepted.time_s > MAX_CONTINUITY_GAP_S);
        let fit =
            FaceFit::find(template, frame, &face, self.accepted.as_ref().map(|last| &last.state));
        self.pixels = face.pixels;
        let Some(fit) = fit else {
            return Examination { identity: self.filter.without_evidence(), face: self, fit: None };
        };
        let contrast = texture::contrast(&template.cells, &fit.brightness, CONTINUITY_RADIUS);
        let evidence = Evidence {
            resemblance: Resemblance::of(template, &fit),
            continuity: self
                .accepted
                .as_ref()
                .map_or(0.0, |last| texture::correlation(&last.contrast, &contrast)),
            is_in_clear_view: fit.head.toward_camera().z > MIN_CLEAR_COSINE
                && fit.head.hidden < MAX_CLEAR_HIDDEN,
        };
        let identity = self.filter.step(evidence, frame.time_s, elapsed_s);
        let fit = (identity == Identity::Visitor).then_some(fit);
        if let Some(fit) = &fit {
            self.accepted =
                Some(AcceptedFrame { time_s: frame.time_s, state: fit.state, contrast });
        }
        Examination { face: self, identity, fit }
    }
}
