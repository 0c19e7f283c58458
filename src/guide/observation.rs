//! Reduces a frame and its face to the few numbers that the guide needs.
//!
//! Brightness is estimated from a sparse grid of pixels, which is cheap enough for every frame.

use glam::{UVec2, Vec2, Vec3};
use serde::Serialize;

use crate::capture::Frame;
use crate::landmarks::{Face, HeadAngles, index};
use crate::mesh::{centroid, colour, quantile};

/// The centre of a head, from its nose tip. Turning the head does not move this point.
const HEAD_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.02, -0.07);
/// A pixel with more linear luminance than this is overexposed.
const CLIPPED_LUMINANCE: f32 = 0.92;

/// What the guide knows about one frame.
#[derive(Clone, Debug)]
pub struct Observation {
    pub time_s: f64,
    /// The linear luminance of the bright parts of the image or of the face, whichever is brighter.
    /// The skin alone cannot tell a dark room from a dark complexion.
    pub highlight: f32,
    /// The visitor's head, if a face was found.
    pub head: Option<Head>,
}

/// The position, pose and exposure of a head.
#[derive(Clone, Debug, Serialize)]
pub struct Head {
    /// The nose tip, in the colour camera's space.
    pub nose_m: Vec3,
    #[serde(flatten)]
    pub angles: HeadAngles,
    /// The offset of the head's centre from the camera's axis, as a share of its distance.
    #[serde(skip)]
    pub offset: Vec2,
    /// The head's distance, relative to the camera's best distance.
    #[serde(skip)]
    pub distance_ratio: f32,
    /// The share of the face that is overexposed.
    #[serde(skip)]
    pub clipped: f32,
}

impl Observation {
    /// Measures a frame, and the face that was found in it.
    pub fn of(frame: &Frame, face: Option<&Face>) -> Self {
        let pixels = face.iter().flat_map(|face| &face.pixels);
        let on_face = Vec::from_iter(pixels.map(|pixel| luminance_at(frame, *pixel)));
        let highlights = [quantile(sparse_luminances(frame), 0.95), quantile(on_face.clone(), 0.9)];
        let head = face.map(|face| {
            let nose_m = Vec3::from(face.colour_from_face.translation);
            let middle_m = face.colour_from_face.transform_point3(HEAD_MIDDLE_M);
            let clipped_count = on_face.iter().filter(|&&value| value > CLIPPED_LUMINANCE).count();
            Head {
                nose_m,
                angles: HeadAngles::of(face.colour_from_face),
                offset: middle_m.truncate() / middle_m.z,
                distance_ratio: distance_ratio(frame, face),
                clipped: clipped_count as f32 / on_face.len() as f32,
            }
        });
        let highlight = highlights.into_iter().flatten().fold(0.0, f32::max);
        Self { time_s: frame.time_s, highlight, head }
    }
}

fn distance_ratio(frame: &Frame, face: &Face) -> f32 {
    let nose_m = centroid([index::NOSE_TIP, index::UNDER_NOSE].map(|mark| face.points[mark]));
    nose_m.z / frame.calibration.best_distance_m()
}

pub(super) fn luminance_at(frame: &Frame, pixel: Vec2) -> f32 {
    colour::luminance(colour::sample_linear(&frame.colour, pixel).truncate())
}

/// On an even grid over the whole picture.
pub(super) fn sparse_luminances(frame: &Frame) -> impl ExactSizeIterator<Item = f32> {
    const GRID: u32 = 24;
    let cell = frame.calibration.colour.size.as_vec2() / GRID as f32;
    let middle = move |index: u32| (UVec2::new(index % GRID, index / GRID).as_vec2() + 0.5) * cell;
    (0..GRID * GRID).map(move |index| luminance_at(frame, middle(index)))
}
