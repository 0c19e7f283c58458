//! Runs a neural network on a rotated square crop of an image.
//!
//! Inference is on one CPU thread, so it needs no GPU and leaves the other cores free.

use glam::{UVec2, Vec2, Vec4};
use image::RgbImage;

use super::inference::{INPUT_STRIDE, Model};
use crate::mesh::lanes::{LANES, Simd, Vec2x8, vectorised};
use crate::mesh::{quantile, rgb_lanes};
use crate::pack::{Pack, PackError};

/// A dim crop is brightened until its highlights reach this value. A face in a dark room is then
/// still found, and the visitor can be told that it is too dark.
const WANTED_HIGHLIGHT: f32 = 0.7;
/// More gain would only amplify the sensor's noise.
const MAX_GAIN: f32 = 8.0;

/// A square in an image, at any angle.
#[derive(Clone, Copy, Debug)]
pub struct Crop {
    pub centre: Vec2,
    /// The vector from its left edge to its right edge, in pixels.
    pub across: Vec2,
    /// Whether the network sees it with left and right swapped.
    pub is_mirrored: bool,
}

impl Crop {
    /// The image's pixel at a place in the square, from (0, 0) at its top left to (1, 1).
    pub fn pixel(&self, place: Vec2) -> Vec2 {
        let sides = Vec2::new(if self.is_mirrored { -1.0 } else { 1.0 }, 1.0);
        self.centre + self.across.rotate((place - 0.5) * sides)
    }

    /// A score that grows as a face comes nearer, and as it moves toward the middle of the image.
    pub fn prominence(&self, picture: &RgbImage) -> f32 {
        let size = UVec2::from(picture.dimensions()).as_vec2();
        self.across.length() / (1.0 + self.centre.distance(size / 2.0) / size.min_element())
    }
}

/// A network that takes one square RGB image and has two outputs.
pub struct Network {
    model: Model,
    side_px: usize,
    /// The input value for black. White is 1.
    black: f32,
}

impl Network {
    /// Loads a network from the pack. Its input has `side_px` pixels on each side, which is a
    /// multiple of eight, with values from `black` to 1.
    pub fn load(pack: &Pack, name: &str, side_px: usize, black: f32) -> Result<Self, PackError> {
        Ok(Self { model: Model::new(pack.network(name)?), side_px, black })
    }

    /// The network's two outputs, flattened.
    pub fn run(&self, picture: &RgbImage, crop: Crop) -> [Vec<f32>; 2] {
        let mut pixels = vectorised!(simd => self.resample(simd, picture, crop));
        let brightest = pixels.iter().step_by(17).map(|pixel| Vec4::from(*pixel).max_element());
        let highlight = quantile(brightest, 0.95).unwrap_or(1.0);
        let gain = (WANTED_HIGHLIGHT / highlight).clamp(1.0, MAX_GAIN);
        let black = Vec4::splat(self.black).with_w(0.0);
        for pixel in &mut pixels {
            let value = (Vec4::from(*pixel) * gain).min(Vec4::ONE);
            *pixel = (black + (1.0 - self.black) * value).into();
        }
        self.model.run(pixels).try_into().expect("the pinned networks have two outputs")
    }

    #[inline(always)]
    fn resample<S: Simd>(
        &self,
        simd: S,
        picture: &RgbImage,
        crop: Crop,
    ) -> Vec<[f32; INPUT_STRIDE]> {
        let side = self.side_px as f32;
        let first = crop.pixel(Vec2::splat(0.5 / side));
        let [right, down] = Vec2::AXES
            .map(|axis| Vec2x8::splat(simd, (crop.pixel(axis) - crop.pixel(Vec2::ZERO)) / side));
        let mut pixels = vec![[0.0; INPUT_STRIDE]; self.side_px * self.side_px];
        for (y, row) in pixels.chunks_mut(self.side_px).enumerate() {
            for (group, pixels) in row.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let at = Vec2x8::row_from(simd, Vec2::new((group * LANES) as f32, y as f32));
                let colours = rgb_lanes::sample_stored(picture, right * at.x + down * at.y + first);
                for (lane, pixel) in pixels.iter_mut().enumerate() {
                    *pixel = colours.lane(lane).extend(0.0).into();
                }
            }
        }
        pixels
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;

    use super::*;

    /// The expected values are LiteRT's, from the original TFLite files.
    #[test]
    fn baked_networks_agree_with_litert() {
        let pack = crate::pack::for_tests();
        for (name, side, expected) in [
            ("face_landmark", 192, [94.95425, 118.09796, -11.80135, 96.21103]),
            ("face_detection_short_range", 128, [1.2205, -0.09648, 28.10872, 28.10839]),
        ] {
            let interleaved = |i: usize| (i * 7919 % 255) as f32 / 255.0;
            let pixel = |p: usize| Vec4::from([0, 1, 2, 3].map(|c| interleaved(3 * p + c)));
            let pixels = Vec::from_iter((0..side * side).map(|p| pixel(p).with_w(0.0).to_array()));
            let network = Network::load(&pack, name, side, 0.0).unwrap();
            for level in [Level::new(), Level::baseline()] {
                let outputs = network.model.run_with(level, pixels.clone());
                for (found, expected) in outputs[0].iter().zip(expected) {
                    assert!((found - expected).abs() < 1e-3, "{name}: {found} for {expected}");
                }
            }
        }
    }
}
