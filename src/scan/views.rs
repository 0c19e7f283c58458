//! Selects the colour keyframes for the texture: the best image from each direction.
//!
//! Each frame is scored once, as it arrives, so memory does not grow with the length of the scan.

use std::collections::BTreeMap;

use glam::{Affine3A, UVec2, Vec2, Vec3};
use image::RgbImage;

use super::background::Background;
use super::colour_calibration::ColourCalibration;
use super::colour_view::ColourView;
use super::depth_patch::TrackedDepth;
use super::fusion::Fusion;
use crate::capture::Frame;
use crate::mesh::{centroid, colour};

/// The size of one bin of directions, across and up.
const BIN_DEG: Vec2 = Vec2::new(10.0, 8.0);
/// The most views that are used. The time to finish a scan grows with their number.
const MAX_VIEWS: usize = 13;
/// A face that moves at this speed halves an image's score, because of motion blur.
const HALF_SCORE_SPEED_M_PER_S: f32 = 0.09;
/// A larger change of brightness between frames means that the exposure has not settled.
const STEADY_EXPOSURE: f32 = 0.03;
/// An image must score this many times better than the kept one to be worth copying.
const REPLACEMENT_RATIO: f32 = 1.03;
/// The portrait should be taken within this angle of the front.
const PORTRAIT_DEG: f32 = 15.0;

/// The head's velocity is smoothed over about this time, because single poses are noisy.
const VELOCITY_SMOOTHING_S: f32 = 0.03;

/// A view, and how good it is.
struct Candidate {
    view: ColourView,
    score: f32,
}

/// What is remembered of the last frame.
#[derive(Clone, Copy)]
struct LastFrame {
    time_s: f64,
    colour_from_head: Affine3A,
    velocity: Affine3A,
    brightness: f32,
}

/// The best views so far.
#[derive(Default)]
pub struct ViewSelector {
    by_direction: BTreeMap<[i32; 2], Candidate>,
    /// The one frontal image that the eyes are taken from.
    portrait: Option<Candidate>,
    last: Option<LastFrame>,
}

impl ViewSelector {
    /// Keeps the frame if it is the best from its direction. `hidden` is the share of the face that
    /// something hides, and `eye_opening` is given where it was measured on this very frame.
    ///
    /// Returns the frame's score.
    pub fn offer(
        &mut self,
        frame: &Frame,
        fusion: &Fusion,
        tracked: &TrackedDepth,
        hidden: f32,
        eye_opening: Option<f32>,
    ) -> f32 {
        let colour_from_head = frame.calibration.colour_from_depth * tracked.depth_from_head;
        let brightness = brightness(frame, fusion, colour_from_head);
        let velocity = self
            .last
            .map_or(Affine3A::ZERO, |last| last.velocity_to(frame.time_s, colour_from_head));
        let steady = self.last.is_some_and(|last| {
            (brightness - last.brightness).abs() < STEADY_EXPOSURE * brightness
        });
        self.last =
            Some(LastFrame { time_s: frame.time_s, colour_from_head, velocity, brightness });
        let penalty = |applies: bool, share: f32| if applies { share } else { 1.0 };
        let score = brightness.max(f32::EPSILON)
            / (1.0 + (velocity.translation.length() / HALF_SCORE_SPEED_M_PER_S).powi(2))
            * (1.0 - hidden).powi(8)
            * penalty(!steady, 0.2)
            * penalty(tracked.moved.jaw, 0.1)
            * penalty(tracked.moved.eyelids, 0.5);

        let view = |score: f32| {
            let lens = &frame.calibration.colour;
            let middle = colour_from_head.transform_point3(super::HEAD_MIDDLE_M);
            let (corner, size) = lens.window(middle, fusion.anatomy.radius_m());
            let view = || ColourView {
                picture: cropped(&frame.colour, corner, size).into(),
                lens: lens.cropped(corner, size),
                colour_from_depth: frame.calibration.colour_from_depth,
                calibration: ColourCalibration::default(),
                tracked: tracked.clone(),
                velocity,
                stated_delay_s: frame.colour_delay_s as f32,
                background: Background::around(&frame.colour, corner, size),
                brightness,
            };
            (size.min_element() > 0).then(|| Candidate { view: view(), score })
        };
        let beats = |score: f32, kept: Option<&Candidate>| {
            kept.is_none_or(|kept| score > REPLACEMENT_RATIO * kept.score)
        };

        let bearing_deg = bearing_deg(colour_from_head);
        let bin = (bearing_deg / BIN_DEG).round().as_ivec2().to_array();
        if beats(score, self.by_direction.get(&bin)) {
            self.by_direction.extend(view(score).map(|view| (bin, view)));
        }
        if let Some(opening) = eye_opening {
            let score =
                score * (0.1 + opening) / (1.0 + (bearing_deg.length() / PORTRAIT_DEG).powi(4));
            if beats(score, self.portrait.as_ref()) {
                self.portrait = view(score).or(self.portrait.take());
            }
        }
        score
    }

    /// The portrait, then the views that are best and furthest from those before them. Views that
    /// are much darker than the portrait are left out.
    pub fn chosen(&self) -> Vec<ColourView> {
        const MIN_BRIGHTNESS_RATIO: f32 = 0.6;
        /// A second view from the same direction is worth as much as a gap of this angle.
        const SAME_DIRECTION_DEG: f32 = 2.0;
        /// An open jaw drags the cheeks, so such a view is used only to fill a gap of this angle.
        const NEEDED_GAP_DEG: f32 = 15.0;
        let mut chosen = Vec::from_iter(self.portrait.as_ref().map(|kept| kept.view.clone()));
        let least = chosen.first().map_or(0.0, |view| MIN_BRIGHTNESS_RATIO * view.brightness);
        let mut others = Vec::from_iter(self.by_direction.values());
        others.retain(|other| other.view.brightness >= least);
        while chosen.len() < MAX_VIEWS {
            let gap_deg = |view: &ColourView| {
                let bearing = |view: &ColourView| bearing_deg(view.tracked.depth_from_head);
                let gaps_deg = chosen.iter().map(|other| bearing(other).distance(bearing(view)));
                gaps_deg.fold(180.0, f32::min)
            };
            others.retain(|other| {
                !other.view.tracked.moved.jaw || gap_deg(&other.view) > NEEDED_GAP_DEG
            });
            let worth = |index: &usize| {
                let Candidate { view, score } = others[*index];
                score.sqrt() * (gap_deg(view) + SAME_DIRECTION_DEG)
            };
            let Some(best) = (0..others.len()).max_by(|a, b| worth(a).total_cmp(&worth(b))) else {
                break;
            };
            chosen.push(others.swap_remove(best).view.clone());
        }
        chosen
    }
}

impl LastFrame {
    /// The smoothed velocity of the head, if it has this pose in the next frame.
    fn velocity_to(&self, time_s: f64, colour_from_head: Affine3A) -> Affine3A {
        let span_s = (time_s - self.time_s).max(0.0) as f32 + VELOCITY_SMOOTHING_S;
        let [now, before, velocity] =
            [colour_from_head, self.colour_from_head, self.velocity].map(|map| map.to_cols_array());
        Affine3A::from_cols_array(&std::array::from_fn(|i| {
            (now[i] - before[i] + velocity[i] * VELOCITY_SMOOTHING_S) / span_s
        }))
    }
}

/// The camera's direction from the head, as angles toward the head's left and above it.
pub fn bearing_deg(camera_from_head: Affine3A) -> Vec2 {
    let camera = Vec3::from(camera_from_head.inverse().translation) - super::HEAD_MIDDLE_M;
    Vec2::new(camera.x.atan2(camera.z), (camera.y / camera.length()).asin()).map(f32::to_degrees)
}

/// Copies part of an image row by row, which is faster than the `image` crate's copy of each pixel.
fn cropped(picture: &RgbImage, corner: UVec2, size: UVec2) -> RgbImage {
    let mut part = RgbImage::new(size.x, size.y);
    let rows = picture.chunks(3 * picture.width() as usize).skip(corner.y as usize);
    for (to, from) in part.chunks_mut(3 * size.x as usize).zip(rows) {
        to.copy_from_slice(&from[3 * corner.x as usize..][..to.len()]);
    }
    part
}

fn brightness(frame: &Frame, fusion: &Fusion, colour_from_head: Affine3A) -> f32 {
    let inner = fusion.anatomy.landmarks.iter().filter(|point| point.x.abs() < 0.04);
    colour::luminance(centroid(inner.map(|point| {
        let pixel = frame.calibration.colour.project(colour_from_head.transform_point3(*point));
        colour::sample_linear(&frame.colour, pixel).truncate()
    })))
}
