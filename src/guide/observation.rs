//! Boils a frame and its face down to the few numbers that guidance needs.

use glam::{UVec2, Vec2, Vec3};
use serde::Serialize;

use crate::capture::{Frame, models};
use crate::landmarks::{Angles, Face, index};
use crate::mesh::{centroid, colour, quantile};

/// For a camera of no known model: the share of the picture's shorter side that a face should fill.
const BEST_FACE_HEIGHT: f32 = 0.55;
const USUAL_FACE_HEIGHT_M: f32 = 0.18;
/// The middle of a head is this far behind its nose tip. Turning does not move it.
const HEAD_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.02, -0.07);
/// Linear luminance from which a pixel holds no detail.
const BURNT_OUT: f32 = 0.92;

#[derive(Clone, Debug)]
pub struct Observation {
    pub time_s: f64,
    /// Linear luminance of the bright parts of the picture or the face, whichever is brighter.
    /// Skin alone cannot tell a dark room from a dark complexion.
    pub highlight: f32,
    pub head: Option<Head>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Head {
    /// In the colour camera's space.
    pub nose_m: Vec3,
    #[serde(flatten)]
    pub angles: Angles,
    /// The middle of the head from the camera's axis, as a share of its distance.
    #[serde(skip)]
    pub offset: Vec2,
    /// The distance over the best one.
    #[serde(skip)]
    pub distance_ratio: f32,
    /// The share of the face that is burnt out.
    #[serde(skip)]
    pub clipped: f32,
}

impl Observation {
    pub fn of(frame: &Frame, face: Option<&Face>) -> Self {
        const GRID: u32 = 24;
        let brightness =
            |pixel| colour::luminance(colour::sample_linear(&frame.colour, pixel).truncate());
        let cell = frame.calibration.colour.size.as_vec2() / GRID as f32;
        let grid =
            (0..GRID * GRID).map(|i| (UVec2::new(i % GRID, i / GRID).as_vec2() + 0.5) * cell);
        let on_face: Vec<f32> =
            face.iter().flat_map(|face| &face.pixels).map(|pixel| brightness(*pixel)).collect();
        let highlights = [quantile(grid.map(brightness), 0.95), quantile(on_face.clone(), 0.9)];
        let head = face.map(|face| {
            let nose_m = Vec3::from(face.colour_from_face.translation);
            let middle_m = face.colour_from_face.transform_point3(HEAD_MIDDLE_M);
            let burnt_out = on_face.iter().filter(|&&value| value > BURNT_OUT).count();
            Head {
                nose_m,
                angles: Angles::of(face.colour_from_face),
                offset: middle_m.truncate() / middle_m.z,
                distance_ratio: distance_ratio(frame, face),
                clipped: burnt_out as f32 / on_face.len() as f32,
            }
        });
        let highlight = highlights.into_iter().flatten().fold(0.0, f32::max);
        Self { time_s: frame.time_s, highlight, head }
    }
}

fn distance_ratio(frame: &Frame, face: &Face) -> f32 {
    let calibration = &frame.calibration;
    let lens = &calibration.colour;
    let by_size_m =
        USUAL_FACE_HEIGHT_M * lens.focal_px.y / (BEST_FACE_HEIGHT * lens.size.min_element() as f32);
    let nose_m = centroid([index::NOSE_TIP, index::UNDER_NOSE].map(|mark| face.points[mark]));
    nose_m.z / models::of(&calibration.device).map_or(by_size_m, |model| model.best_distance_m)
}
