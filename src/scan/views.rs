//! Keeps the best colour picture from each direction, so memory does not grow with the scan.

use std::collections::BTreeMap;

use glam::{Affine3A, UVec2, Vec2, Vec3};
use image::RgbImage;

use super::fuse::Fusion;
use super::patch::Shot;
use crate::capture::{Frame, Lens};
use crate::mesh::{centroid, colour};

/// The directions of one bin differ by up to this, across and up.
const BIN_DEG: Vec2 = Vec2::new(14.0, 11.0);
/// The face's movement between frames that halves a picture's merit, through blur.
const HALF_MERIT_MOTION_M: f32 = 0.003;
/// A larger change of brightness between frames means that the exposure has not settled.
const STEADY_EXPOSURE: f32 = 0.03;
/// A picture must be this much better to be worth copying.
const WORTH_REPLACING: f32 = 1.03;
/// The portrait is taken within this of the front.
const PORTRAIT_DEG: f32 = 15.0;

#[derive(Clone)]
pub struct View {
    pub picture: RgbImage,
    pub lens: Lens,
    colour_from_depth: Affine3A,
    /// Tells what hid the face.
    pub shot: Shot,
    /// Linear luminance of the face.
    pub brightness: f32,
    merit: f32,
}

impl View {
    pub fn colour_from_head(&self) -> Affine3A {
        self.colour_from_depth * self.shot.depth_from_head
    }
}

#[derive(Default)]
pub struct Views {
    by_direction: BTreeMap<[i32; 2], View>,
    /// The one frontal picture that the eyes are taken from.
    portrait: Option<View>,
    /// The last frame's pose and brightness.
    last: Option<(Affine3A, f32)>,
}

impl Views {
    /// Keeps the frame if it is the best from its direction. `hidden` is the share of the face that
    /// something hides, and `eye_opening` is given where it was measured on this very frame.
    pub fn offer(
        &mut self,
        frame: &Frame,
        fusion: &Fusion,
        shot: &Shot,
        hidden: f32,
        eye_opening: Option<f32>,
    ) {
        let colour_from_head = frame.calibration.colour_from_depth * shot.depth_from_head;
        let brightness = brightness(frame, fusion, colour_from_head);
        let (last_pose, last_brightness) =
            self.last.replace((colour_from_head, brightness)).unwrap_or((colour_from_head, 0.0));
        let motion_m = last_pose.translation.distance(colour_from_head.translation);
        let steady = (brightness - last_brightness).abs() < STEADY_EXPOSURE * brightness;
        let unless = |fault: bool, share: f32| if fault { share } else { 1.0 };
        let merit = brightness.max(f32::EPSILON) / (1.0 + (motion_m / HALF_MERIT_MOTION_M).powi(2))
            * (1.0 - hidden).powi(8)
            * unless(!steady, 0.2)
            * unless(shot.moved.jaw, 0.1)
            * unless(shot.moved.eyelids, 0.5);

        let view = |merit: f32| {
            let lens = &frame.calibration.colour;
            let middle = colour_from_head.transform_point3(super::HEAD_MIDDLE_M);
            let (corner, size) = lens.window(middle, fusion.anatomy.reach_m());
            (size.min_element() > 0).then(|| View {
                picture: cropped(&frame.colour, corner, size),
                lens: lens.cropped(corner, size),
                colour_from_depth: frame.calibration.colour_from_depth,
                shot: shot.clone(),
                brightness,
                merit,
            })
        };
        let beats = |merit: f32, kept: Option<&View>| {
            kept.is_none_or(|kept| merit > WORTH_REPLACING * kept.merit)
        };

        let bearing_deg = bearing_deg(colour_from_head);
        let bin = (bearing_deg / BIN_DEG).round().as_ivec2().to_array();
        if beats(merit, self.by_direction.get(&bin)) {
            self.by_direction.extend(view(merit).map(|view| (bin, view)));
        }
        if let Some(opening) = eye_opening {
            let merit =
                merit * (0.1 + opening) / (1.0 + (bearing_deg.length() / PORTRAIT_DEG).powi(4));
            if beats(merit, self.portrait.as_ref()) {
                self.portrait = view(merit).or(self.portrait.take());
            }
        }
    }

    /// The portrait, then the views that are not much darker than it.
    pub fn finish(self) -> Vec<View> {
        const LEAST_BRIGHTNESS: f32 = 0.6;
        let least = self.portrait.as_ref().map_or(0.0, |view| LEAST_BRIGHTNESS * view.brightness);
        let others = self.by_direction.into_values().filter(|view| view.brightness >= least);
        self.portrait.into_iter().chain(others).collect()
    }
}

/// Where the camera is, seen from the head: toward its left, and above it.
pub fn bearing_deg(camera_from_head: Affine3A) -> Vec2 {
    let camera = Vec3::from(camera_from_head.inverse().translation) - super::HEAD_MIDDLE_M;
    Vec2::new(camera.x.atan2(camera.z), (camera.y / camera.length()).asin()).map(f32::to_degrees)
}

/// By rows: `image` would copy it pixel by pixel.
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
