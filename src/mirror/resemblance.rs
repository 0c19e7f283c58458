//! Measures how well a fitted face matches the scan, in shape and in texture.
//!
//! One frame's depth is too noisy to tell two similar faces apart, so the texture's fine detail
//! decides most. Only contrast is compared, which depends little on the light. Depth then rules out
//! what has the right picture and the wrong shape.

use super::face_fit::FaceFit;
use super::template::{self, FaceTemplate};
use super::texture::{self, correlation};

/// In cells. Detail that is finer than this blur is mostly pores, moles and the edges of features.
const DETAIL_RADIUS: usize = 1;
/// In cells. Depth errors that are finer than this blur are the sensor's noise.
const NOISE_RADIUS: usize = 2;
/// In cells. What is finer than this blur is the relief of the nose, the sockets and the lips.
const RELIEF_RADIUS: usize = 6;
/// Depth that is further behind the face has missed it, and counts only as this far.
const MAX_GAP_M: f32 = 0.015;
/// The sensor's noise is taken to be at least this, which is about the scan's own error.
const MIN_NOISE_M: f32 = 0.0007;
/// What the score loses for each multiple of the noise by which the shape is further off than that,
const SHAPE_PENALTY: f32 = 0.2;
/// and at most. A real sensor has broad errors too, so a clear match of texture must outweigh it.
const MAX_SHAPE_PENALTY: f32 = 0.24;
/// A face has this share of the scan's relief, or more. A flat picture has none.
const MIN_RELIEF: f32 = 0.55;
/// No sensor is this far off, by the root mean square. A picture that is bent to a curve is.
const MAX_SHAPE_ERROR_M: f32 = 0.0045;

/// How alike one face in one frame and the scan are.
#[derive(Clone, Copy, Debug)]
pub struct Resemblance {
    /// The share of the face that is in view and has depth.
    pub visible: f32,
    /// About 0 for an unrelated face, and 1 for a perfect match.
    pub score: f32,
}

impl Resemblance {
    pub fn of(template: &FaceTemplate, fit: &FaceFit) -> Self {
        let (cells, toward_camera) = (&template.cells, fit.head.toward_camera());
        let gaps_m = Vec::from_iter((0..cells.len()).map(|number| {
            fit.brightness[number]?;
            Some(fit.head.gap_m(fit.points[number])?.min(MAX_GAP_M))
        }));
        let errors_m = cells.iter().zip(&gaps_m);
        let errors_m = Vec::from_iter(
            errors_m.map(|(cell, gap_m)| Some((*gap_m)? * cell.normal.dot(toward_camera))),
        );
        let broad_m = template::blurred(cells, &errors_m, NOISE_RADIUS);
        let shape_error_m = root_mean_square(broad_m.iter().flatten().copied());
        let noise_m = root_mean_square(template::pairs(&errors_m, &broad_m).map(|(a, b)| a - b));

        let heights_m = fit.points.iter().zip(&gaps_m);
        let heights_m =
            Vec::from_iter(heights_m.map(|(point, gap_m)| gap_m.map(|_| point.dot(toward_camera))));
        let [scanned_m, missing_m] =
            [&heights_m, &gaps_m].map(|values| template::high_passed(cells, values, RELIEF_RADIUS));
        let missing: f32 = template::pairs(&scanned_m, &missing_m).map(|(a, b)| a * b).sum();
        let relief = 1.0 - missing / scanned_m.iter().flatten().map(|a| a * a).sum::<f32>();

        let [scanned, seen] = texture::details(cells, &fit.brightness, DETAIL_RADIUS);
        let excess = shape_error_m / noise_m.max(MIN_NOISE_M) - 1.0;
        let score =
            correlation(&scanned, &seen) - (SHAPE_PENALTY * excess).clamp(0.0, MAX_SHAPE_PENALTY);
        let has_shape = relief > MIN_RELIEF && shape_error_m < MAX_SHAPE_ERROR_M;
        let visible = gaps_m.iter().flatten().count() as f32 / cells.len().max(1) as f32;
        Self { visible, score: if has_shape { score } else { 0.0 } }
    }
}

fn root_mean_square(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.fold((0.0, 0), |(sum, count), value| (sum + value * value, count + 1));
    (sum / count.max(1) as f32).sqrt()
}
