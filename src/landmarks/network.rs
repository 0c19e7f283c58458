//! Runs a neural network on a rotated square crop of an image.
//!
//! Inference is on one CPU thread, so it needs no GPU and leaves the other cores free.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use image::RgbImage;
use rten::{Model, RunOptions, ThreadPool};
use rten_tensor::Tensor;

use super::LandmarkError;
use crate::mesh::{colour, quantile};
use crate::pack::Pack;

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
    name: &'static str,
    model: Model,
    side_px: usize,
    /// The input value for black. White is 1.
    black: f32,
    /// These networks are too small to gain from a second thread.
    thread: Arc<ThreadPool>,
}

impl Network {
    /// Loads a network from the pack. Its input has `side_px` pixels on each side, with values from
    /// `black` to 1.
    pub fn load(
        pack: &Pack,
        name: &'static str,
        side_px: usize,
        black: f32,
    ) -> Result<Self, LandmarkError> {
        let model = Model::load(pack.network(name)?)
            .map_err(|error| LandmarkError::Network(name, error.to_string()))?;
        Ok(Self { name, model, side_px, black, thread: Arc::new(ThreadPool::with_num_threads(1)) })
    }

    /// The network's two outputs, flattened.
    pub fn run(&self, picture: &RgbImage, crop: Crop) -> Result<[Vec<f32>; 2], LandmarkError> {
        let side = self.side_px;
        let colours: Vec<Vec3> = (0..side * side)
            .map(|i| (Vec2::new((i % side) as f32, (i / side) as f32) + 0.5) / side as f32)
            .map(|place| colour::sample_stored(picture, crop.pixel(place)).truncate())
            .collect();
        let highlight = quantile(colours.iter().step_by(17).map(|c| c.max_element()), 0.95);
        let gain = (WANTED_HIGHLIGHT / highlight.unwrap_or(1.0)).clamp(1.0, MAX_GAIN);
        let input = |value: f32| self.black + (1.0 - self.black) * (value * gain).min(1.0);
        let planes = (0..3).flat_map(|channel| colours.iter().map(move |c| input(c[channel])));
        self.infer(planes.collect())
            .map_err(|error| LandmarkError::Network(self.name, error.to_string()))
    }

    fn infer(&self, planes: Vec<f32>) -> Result<[Vec<f32>; 2], Box<dyn std::error::Error>> {
        let input = Tensor::from_data(&[1, 3, self.side_px, self.side_px], planes);
        let inputs = vec![(self.model.input_ids()[0], input.into())];
        let options = RunOptions::default().with_thread_pool(Some(self.thread.clone()));
        let outputs =
            self.model.run_n(inputs, self.model.output_ids().try_into()?, Some(options))?;
        let [first, second] = outputs.map(Tensor::<f32>::try_from);
        Ok([first?.into_data(), second?.into_data()])
    }
}

#[cfg(test)]
mod tests {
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
            let planes = (0..3).flat_map(|c| (0..side * side).map(move |p| interleaved(3 * p + c)));
            let network = Network::load(&pack, name, side, 0.0).unwrap();
            let [output, _] = network.infer(planes.collect()).unwrap();
            for (found, expected) in output.iter().zip(expected) {
                assert!((found - expected).abs() < 1e-3, "{name}: {found} for {expected}");
            }
        }
    }
}
