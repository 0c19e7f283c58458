//! What the `.bag` and `.db3` readers have in common: the state that their messages build up.
//!
//! A reader only decodes messages. The calibration is checked and the images are paired in one
//! place, for both formats.

use glam::{Affine3A, Quat, Vec3};
use image::RgbImage;

use super::pairing::PairingQueue;
use super::{Calibration, DepthImage, Distortion, Lens, RecordingError};

/// The limit on one record. It is thirty times a 1080p image, which is the most that a real record
/// holds.
pub const MAX_RECORD_BYTES: u32 = 256 << 20;

/// A file format that holds a recording's messages.
pub trait Container: Send {
    /// Reads the next message into `contents`. Returns false at the end of the file.
    fn read_into(&mut self, contents: &mut RecordingState) -> Result<bool, RecordingError>;
}

/// The calibration and the unpaired images from the messages that have been read so far.
#[derive(Default)]
pub struct RecordingState {
    pub device: Option<String>,
    pub depth_unit_m: Option<f32>,
    pub depth: StreamState<DepthImage>,
    pub colour: StreamState<RgbImage>,
}

/// The calibration and the unpaired images of the depth stream, or of the colour stream.
#[derive(Default)]
pub struct StreamState<T> {
    lens: Option<Lens>,
    stream_from_reference: Affine3A,
    pub frames_per_second: Option<u32>,
    /// The images that wait to be paired.
    pub waiting: PairingQueue<T>,
    /// How many images have been read.
    pub pictures: usize,
}

impl RecordingState {
    /// The frame rate of the slower stream.
    pub fn frames_per_second(&self) -> u32 {
        const USUAL: u32 = 30;
        let rates = [self.depth.frames_per_second, self.colour.frames_per_second];
        rates.into_iter().flatten().filter(|&rate| rate > 0).min().unwrap_or(USUAL)
    }

    /// The calibration, or the first part of it that is missing or impossible.
    pub fn calibration(&self) -> Result<Calibration, RecordingError> {
        /// librealsense assumes this unit if a file gives none.
        const DEFAULT_DEPTH_UNIT_M: f32 = 0.001;
        let Self { depth, colour, .. } = self;
        match (depth.pictures, colour.pictures) {
            (0, 0) => return Err(RecordingError::Missing("RealSense depth or colour pictures")),
            (0, _) => return Err(RecordingError::Missing("depth pictures")),
            (_, 0) => return Err(RecordingError::Missing("colour pictures")),
            _ => {}
        }
        let depth_unit_m = self.depth_unit_m.unwrap_or(DEFAULT_DEPTH_UNIT_M);
        if !(1e-7..1.0).contains(&depth_unit_m) {
            return Err(RecordingError::Damaged("the depth unit is impossible"));
        }
        Ok(Calibration {
            device: self.device.clone().unwrap_or_else(|| "unknown".into()),
            depth: depth.lens.ok_or(RecordingError::Missing("depth calibration"))?,
            colour: colour.lens.ok_or(RecordingError::Missing("colour calibration"))?,
            colour_from_depth: colour.stream_from_reference * depth.stream_from_reference.inverse(),
            depth_unit_m,
            frames_per_second: self.frames_per_second(),
        })
    }
}

impl<T> StreamState<T> {
    /// Queues an image for pairing.
    pub fn add(&mut self, time_s: f64, pixels: T) {
        self.pictures += 1;
        self.waiting.push(time_s, pixels);
    }

    /// Sets the intrinsics. `model` is librealsense's name for the distortion, which `lens` does
    /// not have yet.
    pub fn set_lens(&mut self, lens: Lens, model: &str) -> Result<(), RecordingError> {
        let known = Distortion::ALL.into_iter().find(|(_, name)| *name == model);
        let (distortion, _) = known.ok_or_else(|| {
            RecordingError::Unsupported(format!("the distortion model {model:?}"))
        })?;
        self.lens = Some(
            Lens { distortion, ..lens }
                .checked()
                .ok_or(RecordingError::Damaged("a lens has impossible numbers"))?,
        );
        Ok(())
    }

    /// Sets the extrinsics: the transform from the reference stream's space to this stream's.
    pub fn set_extrinsics(
        &mut self,
        rotation: Quat,
        translation_m: Vec3,
    ) -> Result<(), RecordingError> {
        if !translation_m.is_finite() || !(0.9..1.1).contains(&rotation.length()) {
            return Err(RecordingError::Damaged("a camera's placement has impossible numbers"));
        }
        self.stream_from_reference =
            Affine3A::from_rotation_translation(rotation.normalize(), translation_m);
        Ok(())
    }
}
