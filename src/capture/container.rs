//! What the `.bag` and `.db3` readers have in common: the state that their messages build up.
//!
//! A reader only decodes messages. The calibration is checked and the images are paired in one
//! place, for both formats.

use glam::{Affine3A, Quat, Vec3};

use super::synchroniser::Synchroniser;
use super::warning::CaptureWarning;
use super::{Calibration, Distortion, Lens, RecordingError};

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
    /// Depth, and then colour.
    pub streams: [StreamState; 2],
    pub synchroniser: Synchroniser,
}

/// The calibration of the depth stream, or of the colour stream.
#[derive(Default)]
pub struct StreamState {
    lens: Option<Lens>,
    /// The name of the stream's reference. librealsense gives two streams different references if
    /// it knows no extrinsics between them.
    reference: Option<String>,
    stream_from_reference: Affine3A,
}

impl RecordingState {
    /// The calibration, or the first part of it that is missing or impossible.
    pub fn calibration(&self) -> Result<Calibration, RecordingError> {
        /// librealsense assumes this unit if a file gives none.
        const DEFAULT_DEPTH_UNIT_M: f32 = 0.001;
        let [depth, colour] = &self.streams;
        match self.synchroniser.pictures() {
            [0, 0] => return Err(RecordingError::Missing("RealSense depth or colour pictures")),
            [0, _] => return Err(RecordingError::Missing("depth pictures")),
            [_, 0] => return Err(RecordingError::Missing("colour pictures")),
            _ => {}
        }
        let depth_unit_m = self.depth_unit_m.unwrap_or(DEFAULT_DEPTH_UNIT_M);
        if !(1e-7..1.0).contains(&depth_unit_m) {
            return Err(RecordingError::Damaged("the depth unit is impossible"));
        }
        let colour_from_depth = match (&depth.reference, &colour.reference) {
            (Some(one), Some(other)) if one != other => Affine3A::IDENTITY,
            _ => colour.stream_from_reference * depth.stream_from_reference.inverse(),
        };
        Ok(Calibration {
            device: self.device.clone().unwrap_or_else(|| "unknown".into()),
            depth: depth.lens.ok_or(RecordingError::Missing("depth calibration"))?,
            colour: colour.lens.ok_or(RecordingError::Missing("colour calibration"))?,
            colour_from_depth,
            depth_unit_m,
            frames_per_second: self.synchroniser.frames_per_second(),
        })
    }

    /// The parts of [`Self::calibration`] that the file does not give.
    pub fn assumptions(&self) -> impl Iterator<Item = CaptureWarning> + use<> {
        let [depth, colour] = &self.streams;
        let lacks_extrinsics = colour.reference.is_none() || colour.reference != depth.reference;
        let extrinsics = lacks_extrinsics.then_some(CaptureWarning::NoExtrinsics);
        let unit = self.depth_unit_m.is_none().then_some(CaptureWarning::NoDepthUnit);
        extrinsics.into_iter().chain(unit)
    }
}

impl StreamState {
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

    /// Sets the extrinsics: the transform from the space of `reference` to this stream's.
    pub fn set_extrinsics(
        &mut self,
        reference: &str,
        rotation: Quat,
        translation_m: Vec3,
    ) -> Result<(), RecordingError> {
        if !translation_m.is_finite() || !(0.9..1.1).contains(&rotation.length()) {
            return Err(RecordingError::Damaged("a camera's placement has impossible numbers"));
        }
        self.reference = Some(reference.into());
        self.stream_from_reference =
            Affine3A::from_rotation_translation(rotation.normalize(), translation_m);
        Ok(())
    }
}
