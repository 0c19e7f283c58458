//! Measures how well a fitted face matches the scan, in texture, shape and skin tone.
//!
//! One frame's depth is too noisy to tell two similar faces apart, so the texture's fine detail
//! decides most. Only contrast is compared, which depends little on the light. Shape and tone can
//! only lower the score, and a face with no relief gets none.

use glam::Vec3;

use super::eye_patch::EyePatch;
use super::face_fit::FaceFit;
use super::template::{self, FaceTemplate};
use super::texture::{self, Sampler};
use crate::capture::Frame;
use crate::mesh::smoothstep;

/// In cells. Detail that is finer than this blur is mostly pores, moles and the edges of features.
const DETAIL_RADIUS: usize = 1;
/// The correlation is corrected for the sensor's grain, which would count against dark skin and dim
/// rooms. Grain is taken to be at most this share of the detail's variance.
const MAX_GRAIN_SHARE: f32 = 0.5;

/// In cells. Depth errors that are finer than this blur are the sensor's noise.
const NOISE_RADIUS: usize = 2;
/// Less noise than the first is below the scan's own error. More than the second would hide any shape.
const NOISE_LIMITS_M: [f32; 2] = [0.0007, 0.0017];
/// What the score loses for each multiple of the noise by which the shape is further off than that,
const SHAPE_PENALTY: f32 = 0.22;
/// and at most. A real sensor has broad errors too, so a clear match of texture must outweigh it.
const MAX_SHAPE_PENALTY: f32 = 0.24;
/// No sensor is this far off, by the root mean square. A picture that is bent to a curve is.
const MAX_SHAPE_ERROR_M: f32 = 0.0045;
/// Depth that is further behind the face has missed it, and counts only as this far.
const MAX_GAP_M: f32 = 0.015;

/// In cells. What is finer than this blur is the relief of the nose, the sockets and the lips.
const RELIEF_RADIUS: usize = 6;
/// A face has this share of the scan's relief, or more. A flat picture has none.
const MIN_RELIEF: f32 = 0.55;

/// The skin's brightness is taken relative to the whites of the eyes, so the exposure does not matter.
/// Light can change that ratio by the first factor, and only another skin by the second.
const TONE_FACTORS: [f32; 2] = [1.25, 2.2];
const MAX_TONE_PENALTY: f32 = 0.2;
/// Between these correlations with the scan, an eye shows enough of its white to be used.
const OPEN_EYE_CORRELATIONS: [f32; 2] = [0.4, 0.6];

/// How alike one face in one frame and the scan are.
#[derive(Clone, Copy, Debug)]
pub struct Resemblance {
    /// The share of the face that is in view and has depth.
    pub visible: f32,
    /// About 0 for an unrelated face, and 1 for a perfect match.
    pub score: f32,
    /// What the score loses for a skin that seems lighter or darker than the scan's. Narrowed eyes also
    /// cause that, so it counts only against a new match.
    pub tone_penalty: f32,
}

impl Resemblance {
    pub fn of(template: &FaceTemplate, frame: &Frame, fit: &FaceFit) -> Self {
        let gaps_m =
            Vec::from_iter(fit.points.iter().zip(&fit.brightness).map(|(&point, seen)| {
                seen.and_then(|_| fit.head.gap_m(point)).map(|gap_m| gap_m.min(MAX_GAP_M))
            }));
        let visible = gaps_m.iter().flatten().count() as f32 / gaps_m.len().max(1) as f32;
        let sampler = Sampler::new(frame, fit.picture_from_face);
        let score = shape_penalty(template, fit, &gaps_m)
            .filter(|_| relief(template, fit, &gaps_m) > MIN_RELIEF)
            .map_or(0.0, |penalty| texture_match(template, &sampler, fit) - penalty);
        Self { visible, score, tone_penalty: tone_penalty(template, &sampler, fit) }
    }
}

/// The correlation of fine detail that there would be with no grain in the frame.
fn texture_match(template: &FaceTemplate, sampler: &Sampler, fit: &FaceFit) -> f32 {
    let [scanned, seen] = texture::details(&template.cells, &fit.brightness, DETAIL_RADIUS);
    let in_view = fit.points.iter().zip(&seen).filter(|(_, seen)| seen.is_some());
    let grain = texture::usual_size(in_view.map(|(point, _)| point), |&point| sampler.grain(point));
    let detail = texture::usual_size(seen.iter(), |&detail| detail);
    let grain_share = (grain / detail).powi(2).min(MAX_GRAIN_SHARE);
    texture::correlation(&scanned, &seen) / (1.0 - grain_share).sqrt()
}

/// Returns `None` if the shape is not the visitor's at all.
fn shape_penalty(template: &FaceTemplate, fit: &FaceFit, gaps_m: &[Option<f32>]) -> Option<f32> {
    let (cells, toward_camera) = (&template.cells, fit.head.toward_camera());
    let errors_m = cells
        .iter()
        .zip(gaps_m)
        .map(|(cell, &gap_m)| Some(gap_m? * cell.normal.dot(toward_camera)));
    let errors_m = Vec::from_iter(errors_m);
    let broad_m = template::blurred(cells, &errors_m, NOISE_RADIUS);
    let error_m = root_mean_square(broad_m.iter().flatten().copied());
    let noise_m =
        root_mean_square(template::pairs(&errors_m, &broad_m).map(|(all, broad)| all - broad));
    let excess = error_m / noise_m.clamp(NOISE_LIMITS_M[0], NOISE_LIMITS_M[1]) - 1.0;
    (error_m < MAX_SHAPE_ERROR_M).then(|| (SHAPE_PENALTY * excess).clamp(0.0, MAX_SHAPE_PENALTY))
}

/// The share of the scan's relief that the depth image shows, by regression.
fn relief(template: &FaceTemplate, fit: &FaceFit, gaps_m: &[Option<f32>]) -> f32 {
    let toward_camera = fit.head.toward_camera();
    let height_m = |(point, gap_m): (&Vec3, &Option<f32>)| gap_m.map(|_| point.dot(toward_camera));
    let heights_m = Vec::from_iter(fit.points.iter().zip(gaps_m).map(height_m));
    let [scanned_m, missing_m] = [&heights_m, gaps_m]
        .map(|values| template::high_passed(&template.cells, values, RELIEF_RADIUS));
    let missing: f32 = template::pairs(&scanned_m, &missing_m).map(|(a, b)| a * b).sum();
    1.0 - missing / scanned_m.iter().flatten().map(|a| a * a).sum::<f32>()
}

fn tone_penalty(template: &FaceTemplate, sampler: &Sampler, fit: &FaceFit) -> f32 {
    let scanned = Vec::from_iter(template.cells.iter().map(|cell| Some(cell.brightness)));
    let Some(skin_gain) = texture::gain(&scanned, &fit.brightness) else { return 0.0 };
    let (mut log_ratio, mut open_eyes) = (0.0, 0.0);
    for cells in &template.eyes {
        let [scanned, seen] = [EyePatch::scanned(cells), EyePatch::seen(cells, sampler)];
        let is_open = smoothstep(
            OPEN_EYE_CORRELATIONS[0],
            OPEN_EYE_CORRELATIONS[1],
            seen.correlation(&scanned),
        );
        if is_open > 0.0 {
            log_ratio += is_open * (seen.white / scanned.white / skin_gain).ln();
            open_eyes += is_open;
        }
    }
    let factor = (log_ratio / f32::max(open_eyes, 1.0)).abs().exp();
    MAX_TONE_PENALTY * smoothstep(TONE_FACTORS[0], TONE_FACTORS[1], factor)
}

fn root_mean_square(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.fold((0.0, 0), |(sum, count), value| (sum + value * value, count + 1));
    (sum / count.max(1) as f32).sqrt()
}
