//! Measures the light and the camera that a scan was taken with, and advises the operator on them.
//!
//! The scan corrects much of what is wrong with either. Advice is given only where what remains is
//! likely to show.

use glam::Vec3;
use serde::Serialize;

use super::colour_view::ColourView;
use super::lighting_fit::LightingFit;
use crate::mesh::colour;

/// Below this linear luminance, which is 40 of 255, the face's texture is mostly noise.
pub const MIN_LUMINANCE: f32 = 0.02;
/// A channel that is brighter than this is clipped. The value is linear.
const CLIPPED: f32 = 0.97;
/// More clipped skin than this is more than highlights.
const MAX_CLIPPED_PCT: f32 = 15.0;
/// A face that has this many times more light on one side than on another is mostly noise on the
/// dark side.
const MAX_LIGHT_RATIO: f32 = 4.0;
/// After a larger cast, the skin's hue is more a guess than a measurement.
const MAX_CAST_PCT: f32 = 45.0;
/// Beyond this, shadows or flicker are left in the texture. A plain room leaves about half as much.
const MAX_MISMATCH_PCT: f32 = 9.0;
/// Errors of the colour camera that are larger than these are beyond what a take corrects in full.
const MAX_ROTATION_DEG: f32 = 0.6;
const MAX_DELAY_MS: f32 = 40.0;
/// Larger pixels show no lashes or pores.
const MAX_PIXEL_MM: f32 = 1.3;

/// The light and the camera, as one scan shows them.
#[derive(Clone, Debug, Serialize)]
pub struct Conditions {
    /// The linear luminance of the face in the portrait.
    pub luminance: f32,
    /// The share of the face that is overexposed in the portrait.
    pub clipped_pct: f32,
    /// The most light on any side of the face, over the least.
    pub light_ratio: f32,
    /// How much more the colour cast took from one channel than from another.
    pub cast_pct: f32,
    /// How far the views differ once the light is taken out, as a median.
    pub mismatch_pct: f32,
    /// How far the colour camera points from where it says.
    pub colour_rotation_deg: f32,
    /// How long after their timestamps its images are exposed.
    pub colour_delay_ms: f32,
    /// The size of a colour pixel on the face.
    pub pixel_mm: f32,
}

impl Conditions {
    /// `correction` is the gain that took out the colour cast.
    pub fn measure(
        portrait: &ColourView,
        light: &LightingFit,
        landmarks: &[Vec3],
        correction: Vec3,
    ) -> Self {
        let projection = portrait.projection();
        let is_clipped = |point: &&Vec3| {
            let pixel = projection.pixel(&portrait.lens, **point);
            colour::sample_linear(&portrait.picture, pixel).truncate().max_element() > CLIPPED
        };
        Self {
            luminance: portrait.brightness,
            clipped_pct: 100.0 * landmarks.iter().filter(is_clipped).count() as f32
                / landmarks.len() as f32,
            light_ratio: light.lighting().ratio(),
            cast_pct: 100.0 * (correction.max_element() / correction.min_element() - 1.0),
            mismatch_pct: 100.0 * light.error,
            colour_rotation_deg: portrait.calibration.rotation_rad.truncate().length().to_degrees(),
            colour_delay_ms: 1000.0 * portrait.calibration.delay_s,
            pixel_mm: 1000.0 * portrait.pixel_m(),
        }
    }

    /// Sentences that tell the operator what to change.
    pub fn advice(&self) -> Vec<&'static str> {
        let advice = [
            (self.luminance < MIN_LUMINANCE, "The face is too dark. Add light beside the screen."),
            (
                self.clipped_pct > MAX_CLIPPED_PCT,
                "The face is overexposed. Dim the light, or measure a white sheet.",
            ),
            (
                self.light_ratio > MAX_LIGHT_RATIO,
                "The light comes from one side. Add soft light from the front.",
            ),
            (
                self.cast_pct > MAX_CAST_PCT,
                "The light is strongly coloured. Measure a white sheet, or use white lamps.",
            ),
            (
                self.mismatch_pct > MAX_MISMATCH_PCT,
                "The light changed during the scan. Shield the booth from moving or flickering lights.",
            ),
            (
                self.colour_rotation_deg > MAX_ROTATION_DEG,
                "The colour and depth pictures do not line up. Have the camera calibrated.",
            ),
            (
                self.colour_delay_ms.abs() > MAX_DELAY_MS,
                "The colour and depth pictures are out of step. Give the camera a USB 3 port of its own.",
            ),
            (
                self.pixel_mm > MAX_PIXEL_MM,
                "The face is too small in the picture. Put the seat nearer to the camera.",
            ),
        ];
        advice.into_iter().filter(|(is_due, _)| *is_due).map(|(_, advice)| advice).collect()
    }
}
