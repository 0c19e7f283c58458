//! Finds the iris and the lids of one eye, with MediaPipe's iris network.
//!
//! It sees the eye three times as large as the face network does, so its lids are more exact, and
//! it tells an open eye from a shut one whatever the colour of the iris.

use glam::{Vec2, Vec3};
use image::RgbImage;

use super::network::{Crop, Network};
use crate::pack::{Pack, PackError};

/// The side of the network's input.
const INPUT_PX: usize = 64;
/// The network was trained on crops this many times as wide as the eye.
const CROP_MARGIN: f32 = 2.3;
/// An eye is open if the gap between its lids is this share of its width.
const MIN_OPENING: f32 = 0.17;

/// One eye in an image. Every position is in pixels.
#[derive(Clone, Debug)]
pub struct EyeLandmarks {
    /// The points around the opening, in the order of [`super::index::Eye::rim`].
    pub rim: [Vec2; 16],
    /// The centre of the iris, unless the eye is shut.
    pub iris: Option<Vec2>,
}

/// The iris network.
pub struct IrisNetwork(Network);

impl IrisNetwork {
    /// Loads the network from the pack.
    pub fn load(pack: &Pack) -> Result<Self, PackError> {
        Network::load(pack, "iris_landmark", INPUT_PX, 0.0).map(Self)
    }

    /// The eye that has about these corners.
    pub fn read(&self, picture: &RgbImage, outer: Vec2, inner: Vec2) -> EyeLandmarks {
        /// The network's order is the outer corner, the lower lid, the inner corner and the upper lid.
        const RIM: [usize; 16] = [0, 8, 9, 10, 11, 12, 13, 14, 15, 1, 2, 3, 4, 5, 6, 7];
        const MIDDLE_OF_LIDS: [usize; 2] = [4, 12];
        // It knows only the eye on the left of the image, so the other is mirrored.
        let is_mirrored = outer.x > inner.x;
        let across = CROP_MARGIN * if is_mirrored { outer - inner } else { inner - outer };
        let crop = Crop { centre: outer.midpoint(inner), across, is_mirrored };
        let [contours, iris] = self.0.run(picture, crop);
        let pixel = |marks: &[f32], mark: usize| {
            crop.pixel(Vec3::from_slice(&marks[3 * mark..]).truncate() / INPUT_PX as f32)
        };
        let rim = RIM.map(|mark| pixel(&contours, mark));
        let [lower, upper] = MIDDLE_OF_LIDS.map(|mark| pixel(&contours, mark));
        let opening = lower.distance(upper) / rim[0].distance(rim[1]);
        EyeLandmarks { rim, iris: (opening > MIN_OPENING).then(|| pixel(&iris, 0)) }
    }
}
