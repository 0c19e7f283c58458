//! Selects the colour keyframes for the texture: the best image from each direction.
//!
//! Each frame is scored once, as it arrives, so memory does not grow with the length of the scan.

use std::collections::BTreeMap;

use glam::{Affine3A, UVec2, Vec2, Vec3};
use image::RgbImage;

use super::depth_patch::TrackedDepth;
use super::fusion::Fusion;
use crate::capture::{Frame, Lens};
use crate::mesh::{centroid, colour};

/// The size of one bin of directions, across and up.
const BIN_DEG: Vec2 = Vec2::new(14.0, 11.0);
/// A face that moves this far between two frames halves an image's score, because of motion blur.
const HALF_SCORE_MOTION_M: f32 = 0.003;
/// A larger change of brightness between frames means that the exposure has not settled.
const STEADY_EXPOSURE: f32 = 0.03;
/// An image must score this many times better than the kept one to be worth copying.
const REPLACEMENT_RATIO: f32 = 1.03;
/// The portrait should be taken within this angle of the front.
const PORTRAIT_DEG: f32 = 15.0;

/// A colour image of the head, with its pose.
#[derive(Clone)]
pub struct ColourView {
    /// The image, cropped to the head.
    pub picture: RgbImage,
    /// The intrinsics of the cropped image.
    pub lens: Lens,
    colour_from_depth: Affine3A,
    /// The depth of the same moment, which gives the pose and shows what hid the face.
    pub tracked: TrackedDepth,
    /// The linear luminance of the face.
    pub brightness: f32,
    score: f32,
}

impl ColourView {
    /// The head's pose in the colour camera's space.
    pub fn colour_from_head(&self) -> Affine3A {
        self.colour_from_depth * self.tracked.depth_from_head
    }
}

/// The best views so far.
#[derive(Default)]
pub struct ViewSelector {
    by_direction: BTreeMap<[i32; 2], ColourView>,
    /// The one frontal image that the eyes are taken from.
    portrait: Option<ColourView>,
    /// The last frame's pose and brightness.
    last: Option<(Affine3A, f32)>,
}

impl ViewSelector {
    /// Keeps the frame if it is the best from its direction. `hidden` is the share of the face that
    /// something hides, and `eye_opening` is given where it was measured on this very frame.
    pub fn offer(
        &mut self,
        frame: &Frame,
        fusion: &Fusion,
        tracked: &TrackedDepth,
        hidden: f32,
        eye_opening: Option<f32>,
    ) {
        let colour_from_head = frame.calibration.colour_from_depth * tracked.depth_from_head;
        let brightness = brightness(frame, fusion, colour_from_head);
        let (last_pose, last_brightness) =
            self.last.replace((colour_from_head, brightness)).unwrap_or((colour_from_head, 0.0));
        let motion_m = last_pose.translation.distance(colour_from_head.translation);
        let steady = (brightness - last_brightness).abs() < STEADY_EXPOSURE * brightness;
        let penalty = |applies: bool, share: f32| if applies { share } else { 1.0 };
        let score = brightness.max(f32::EPSILON) / (1.0 + (motion_m / HALF_SCORE_MOTION_M).powi(2))
            * (1.0 - hidden).powi(8)
            * penalty(!steady, 0.2)
            * penalty(tracked.moved.jaw, 0.1)
            * penalty(tracked.moved.eyelids, 0.5);

        let view = |score: f32| {
            let lens = &frame.calibration.colour;
            let middle = colour_from_head.transform_point3(super::HEAD_MIDDLE_M);
            let (corner, size) = lens.window(middle, fusion.anatomy.radius_m());
            (size.min_element() > 0).then(|| ColourView {
                picture: cropped(&frame.colour, corner, size),
                lens: lens.cropped(corner, size),
                colour_from_depth: frame.calibration.colour_from_depth,
                tracked: tracked.clone(),
                brightness,
                score,
            })
        };
        let beats = |score: f32, kept: Option<&ColourView>| {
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
    }

    /// The portrait, then the views that are not much darker than it.
    pub fn finish(self) -> Vec<ColourView> {
        const MIN_BRIGHTNESS_RATIO: f32 = 0.6;
        let least =
            self.portrait.as_ref().map_or(0.0, |view| MIN_BRIGHTNESS_RATIO * view.brightness);
        let others = self.by_direction.into_values().filter(|view| view.brightness >= least);
        self.portrait.into_iter().chain(others).collect()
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
