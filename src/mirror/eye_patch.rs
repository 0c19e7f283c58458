//! A small picture of one eye, which tells cheaply whether the eye has changed.

use super::template::{self, Cell};
use super::texture::Sampler;
use crate::mesh::quantile;

/// In cells. What is finer than the first blur is lashes and grain, and what is broader than the second
/// is light.
const BLUR_RADII: [usize; 2] = [1, 5];
/// The brightness at this rank is that of the eye's white.
const WHITE_RANK: f32 = 0.95;

/// The cells of one eye and its lids.
pub struct EyePatch {
    /// A value for each cell, as a vector of unit length.
    pattern: Vec<f32>,
    /// The linear luminance of its brightest part.
    pub white: f32,
}

impl EyePatch {
    /// The eye as the scan shows it.
    pub fn scanned(cells: &[Cell]) -> Self {
        Self::of(cells, cells.iter().map(|cell| cell.brightness).collect())
    }

    /// The eye as a frame shows it.
    pub fn seen(cells: &[Cell], sampler: &Sampler) -> Self {
        Self::of(
            cells,
            cells.iter().map(|cell| sampler.brightness(cell.point).unwrap_or(0.0)).collect(),
        )
    }

    fn of(cells: &[Cell], brightness: Vec<f32>) -> Self {
        // The square root evens out the grain between the white and the pupil.
        let sharp = Vec::from_iter(brightness.iter().map(|value| Some(value.sqrt())));
        let [fine, broad] = BLUR_RADII.map(|radius| template::blurred(cells, &sharp, radius));
        let band = Vec::from_iter(template::pairs(&fine, &broad).map(|(fine, broad)| fine - broad));
        let length =
            band.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Self {
            pattern: band.iter().map(|value| value / length).collect(),
            white: quantile(brightness, WHITE_RANK).unwrap_or(0.0),
        }
    }

    /// From -1 to 1. Both must be of the same cells.
    pub fn correlation(&self, other: &Self) -> f32 {
        self.pattern.iter().zip(&other.pattern).map(|(a, b)| a * b).sum()
    }
}
