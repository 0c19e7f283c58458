//! Frames of depth and colour, their calibration, and where they come from.
//!
//! Camera space is librealsense's: metres, +X right, +Y down, +Z ahead. Frames are never mirrored.

pub mod bag;
pub mod camera;
mod db3;
mod lens;
pub mod models;
mod pairing;
mod picture;
mod recording;
#[cfg(test)]
mod tests;
mod wire;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use glam::{Affine3A, Vec2, Vec3};
use image::{ImageBuffer, Luma, RgbImage, imageops};
use serde::{Deserialize, Serialize};

use self::camera::{Camera, CameraFault};
pub use self::lens::{Distortion, Lens};
pub use self::recording::{Fault, Recording};

/// Distances along +Z in the camera's depth units; zero where nothing was measured.
pub type DepthImage = ImageBuffer<Luma<u16>, Vec<u16>>;

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}", .0.display())]
    Recording(PathBuf, #[source] Fault),
    /// It passes: the same source goes on once the camera is back.
    #[error(transparent)]
    Camera(#[from] CameraFault),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The camera's name for itself, such as "Intel RealSense D435".
    pub device: String,
    pub depth: Lens,
    pub colour: Lens,
    pub colour_from_depth: Affine3A,
    pub depth_unit_m: f32,
    pub frames_per_second: u32,
}

/// A depth picture and the colour picture nearest to it in time.
#[derive(Clone, Debug)]
pub struct Frame {
    /// From the source's first frame.
    pub time_s: f64,
    pub calibration: Arc<Calibration>,
    pub depth: DepthImage,
    pub colour: RgbImage,
}

/// Anything that yields frames in order of time.
pub trait Source: Iterator<Item = Result<Frame, CaptureError>> + Send {}

impl<T: Iterator<Item = Result<Frame, CaptureError>> + Send> Source for T {}

/// Where a booth's frames come from.
pub enum Feed {
    Live(Camera),
    /// Starts from its beginning, as often as it is called.
    Played(Box<dyn Fn() -> Result<Box<dyn Source>, CaptureError> + Send>),
}

impl Feed {
    pub fn frames(&self) -> Result<Box<dyn Source>, CaptureError> {
        match self {
            Self::Live(camera) => Ok(Box::new(camera.frames())),
            Self::Played(open) => Ok(Box::new(read_ahead(open()?))),
        }
    }
}

impl Frame {
    /// As the camera would see it if it were rolled a quarter turn: the picture turns clockwise.
    pub fn turned(&self) -> Self {
        let (calibration, turn) =
            (&*self.calibration, Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_2));
        Self {
            time_s: self.time_s,
            calibration: Arc::new(Calibration {
                depth: calibration.depth.turned(),
                colour: calibration.colour.turned(),
                colour_from_depth: turn * calibration.colour_from_depth * turn.inverse(),
                ..calibration.clone()
            }),
            depth: imageops::rotate90(&self.depth),
            colour: imageops::rotate90(&self.colour),
        }
    }

    /// What the colour camera sees at `pixel`, in its own space, if depth was measured there.
    ///
    /// The depth camera stands to one side, so the search walks along the colour ray from
    /// `guess_m`, and finds the surface nearest to that guess.
    pub fn lift(&self, pixel: Vec2, guess_m: f32) -> Option<Vec3> {
        const STEPS: usize = 3;
        let Calibration { depth, colour, colour_from_depth, depth_unit_m, .. } = &*self.calibration;
        let (ray, depth_from_colour) = (colour.ray(pixel), colour_from_depth.inverse());
        (0..STEPS).try_fold(ray * guess_m, |point, _| {
            let in_depth = depth_from_colour.transform_point3(point);
            let at = (depth.project(in_depth) + 0.5).floor().as_ivec2();
            let units = self.depth.get_pixel_checked(at.x as u32, at.y as u32)?[0];
            (units != 0).then(|| ray * (point.z + f32::from(units) * depth_unit_m - in_depth.z))
        })
    }
}

/// The same frames, none dropped, produced on another thread while the caller works.
pub fn read_ahead(mut source: impl Source + 'static) -> impl Source {
    const FRAMES_AHEAD: usize = 4;
    let (sender, receiver) = mpsc::sync_channel(FRAMES_AHEAD);
    std::thread::spawn(move || source.try_for_each(|frame| sender.send(frame).ok()));
    receiver.into_iter()
}
