//! Finds the visitor's face in the colour image, and places its 468 landmarks in 3D with the depth
//! image.
//!
//! Detection is slow and coarse, so it runs only when no face is tracked, and once a second
//! otherwise. In the other frames, the landmark network looks where the face was in the frame
//! before.

mod detector;
mod face;
pub mod index;
pub mod inference;
mod iris;
mod network;
mod tensor;

use glam::{Vec2, Vec3};
use image::RgbImage;

use self::detector::Detector;
pub use self::detector::SearchArea;
pub use self::face::{Face, HeadAngles, USUAL_EYE_SPAN_M, face_frame};
pub use self::iris::EyeLandmarks;
use self::iris::IrisNetwork;
use self::network::{Crop, Network};
use crate::capture::Frame;
use crate::pack::{Pack, PackError};

/// The side of the landmark network's input.
const INPUT_PX: usize = 192;
/// The network was trained on crops this much larger than the face.
const CROP_MARGIN: f32 = 1.5;
/// How often the detector checks whether a more prominent person has arrived.
const DETECTION_INTERVAL_S: f64 = 1.0;
/// How much more prominent they must be to take over, so that tracking never flips between two
/// people.
const TAKEOVER_RATIO: f32 = 1.3;

/// The landmarks in an image. X and Y are in pixels, and Z is a depth in pixels that grows away
/// from the camera.
pub type ImageLandmarks = Vec<Vec3>;

/// The detector, the landmark network and the iris network. It keeps no state between images.
pub struct Landmarker {
    detector: Detector,
    network: Network,
    iris_network: IrisNetwork,
}

impl Landmarker {
    /// Loads the networks from the pack.
    pub fn load(pack: &Pack) -> Result<Self, PackError> {
        let network = Network::load(pack, "face_landmark", INPUT_PX, 0.0)?;
        Ok(Self {
            detector: Detector::load(pack)?,
            network,
            iris_network: IrisNetwork::load(pack)?,
        })
    }

    /// The landmarks of the nearest, most central face.
    pub fn search(&self, picture: &RgbImage) -> Option<ImageLandmarks> {
        self.read_detected(picture, self.detector.most_prominent(picture)?)
    }

    /// The landmarks of every face in one area, except those that cover one of the `known` pixels.
    pub fn search_area(
        &self,
        picture: &RgbImage,
        area: SearchArea,
        known: &[Vec2],
    ) -> Vec<ImageLandmarks> {
        let is_new = |crop: &Crop| {
            known.iter().all(|pixel| pixel.distance(crop.centre) > crop.across.length() / 2.0)
        };
        let crops = self.detector.faces_in(picture, area).into_iter().filter(is_new);
        crops.filter_map(|crop| self.read_detected(picture, crop)).collect()
    }

    fn read_detected(&self, picture: &RgbImage, crop: Crop) -> Option<ImageLandmarks> {
        // The detector's box is rough, and the landmarks are only as good as their crop.
        let rough = self.read(picture, crop)?;
        self.read(picture, crop_around(&pixels(&rough)))
    }

    /// The landmarks of the face that is about where `expected` landmarks are.
    pub fn near(&self, picture: &RgbImage, expected: &[Vec2]) -> Option<ImageLandmarks> {
        self.read(picture, crop_around(expected))
    }

    /// The lids and the iris of the eye that has about these corners.
    pub fn eye(&self, picture: &RgbImage, outer: Vec2, inner: Vec2) -> EyeLandmarks {
        self.iris_network.read(picture, outer, inner)
    }

    fn read(&self, picture: &RgbImage, crop: Crop) -> Option<ImageLandmarks> {
        let crop = Crop { across: crop.across * CROP_MARGIN, ..crop };
        let [marks, presence_logit] = self.network.run(picture, crop);
        let in_picture = |mark: &[f32]| {
            let mark = Vec3::from_slice(mark) / INPUT_PX as f32;
            crop.pixel(mark.truncate()).extend(mark.z * crop.across.length())
        };
        (presence_logit[0] > 0.0).then(|| marks.chunks_exact(3).map(in_picture).collect())
    }
}

/// Tracks one visitor's face from frame to frame.
#[derive(Default)]
pub struct FaceTracker {
    last: Option<Vec<Vec2>>,
    next_detection_s: f64,
}

impl FaceTracker {
    /// Finds the visitor's face in the next frame.
    pub fn follow(&mut self, landmarker: &Landmarker, frame: &Frame) -> Option<Face> {
        let picture = &frame.colour;
        let mut marks = self.last.as_ref().and_then(|last| landmarker.near(picture, last));
        if marks.is_none() || frame.time_s >= self.next_detection_s {
            self.next_detection_s = frame.time_s + DETECTION_INTERVAL_S;
            let prominence = |marks: &Option<ImageLandmarks>| {
                marks.as_ref().map_or(0.0, |marks| crop_around(&pixels(marks)).prominence(picture))
            };
            let found = landmarker.search(picture);
            if prominence(&found) > TAKEOVER_RATIO * prominence(&marks) {
                marks = found;
            }
        }
        self.last = marks.as_deref().map(pixels);
        marks.map(|marks| Face::lift(frame, &marks))
    }
}

fn pixels(marks: &[Vec3]) -> Vec<Vec2> {
    marks.iter().map(|mark| mark.truncate()).collect()
}

/// The smallest square around a face's landmarks that is level with its eyes.
fn crop_around(pixels: &[Vec2]) -> Crop {
    let [right, left] = index::EYES.map(|eye| pixels[eye.outer]);
    let level = (left - right).normalize_or(Vec2::X);
    let levelled = pixels.iter().map(|pixel| Vec2::new(pixel.dot(level), pixel.dot(level.perp())));
    let (low, high) = levelled.fold((Vec2::MAX, Vec2::MIN), |(l, h), p| (l.min(p), h.max(p)));
    Crop {
        centre: level.rotate(low.midpoint(high)),
        across: level * (high - low).max_element(),
        is_mirrored: false,
    }
}
