//! RGB-D capture: frames of depth and colour, their calibration, and the cameras and recordings
//! that they come from.
//!
//! Depth is not resampled to match the colour image. Each keeps its own lens, which loses no
//! detail, but users must project between them.
//!
//! Camera space is librealsense's: metres, with +X right, +Y down and +Z ahead. Frames are never
//! mirrored.

pub mod bag;
pub mod camera;
mod clocks;
mod container;
mod db3;
mod error;
mod lens;
pub mod models;
mod pairing;
mod raw_image;
mod recording;
mod synchroniser;
#[cfg(test)]
mod tests;
mod warning;
mod wire;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use glam::{Affine3A, Mat3, Vec2, Vec3};
use image::{ImageBuffer, Luma, RgbImage, imageops};
use serde::{Deserialize, Serialize};

use self::camera::{Camera, CameraFault};
pub use self::error::RecordingError;
pub use self::lens::{Distortion, Lens};
pub use self::recording::Recording;

/// Distances along +Z in the camera's depth units; zero where nothing was measured.
pub type DepthImage = ImageBuffer<Luma<u16>, Vec<u16>>;

/// Why a source gave no frame.
#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}", .0.display())]
    Recording(PathBuf, #[source] RecordingError),
    /// This fault is temporary: the same source continues when the camera is back.
    #[error(transparent)]
    Camera(#[from] CameraFault),
}

/// The intrinsics and extrinsics of an RGB-D camera.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The camera's name for itself, such as "Intel RealSense D435".
    pub device: String,
    pub depth: Lens,
    pub colour: Lens,
    pub colour_from_depth: Affine3A,
    /// The length of one unit of a [`DepthImage`].
    pub depth_unit_m: f32,
    pub frames_per_second: u32,
}

/// A depth image and the colour image nearest to it in time.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The depth image's time, since the source's first frame.
    pub time_s: f64,
    /// The colour image's timestamp minus the depth image's, after any correction of their clocks.
    pub colour_delay_s: f64,
    /// The frame numbers of the depth image and the colour image, if the source has them.
    pub numbers: Option<[u32; 2]>,
    pub calibration: Arc<Calibration>,
    pub depth: DepthImage,
    pub colour: RgbImage,
}

/// Anything that yields frames in order of time.
pub trait Source: Iterator<Item = Result<Frame, CaptureError>> + Send {}

impl<T: Iterator<Item = Result<Frame, CaptureError>> + Send> Source for T {}

/// Where a booth's frames come from.
pub enum Feed {
    /// A camera, which runs whether or not its frames are read.
    Live(Camera),
    /// A function that opens a recording or a demo, from its beginning each time.
    Played(Box<dyn Fn() -> Result<Box<dyn Source>, CaptureError> + Send>),
}

impl Feed {
    /// Starts reading frames.
    pub fn frames(&self) -> Result<Box<dyn Source>, CaptureError> {
        match self {
            Self::Live(camera) => Ok(Box::new(camera.frames())),
            // These are taken at their own speed, and each holds 4 MB.
            Self::Played(open) => Ok(Box::new(read_ahead_by(2, open()?))),
        }
    }
}

impl Calibration {
    /// The calibration of images that are rotated a quarter turn clockwise.
    fn turned(self) -> Self {
        // A matrix made from an angle would be rounded, and a full turn would change the scan.
        let turn = Affine3A::from_mat3(Mat3::from_cols(Vec3::Y, Vec3::NEG_X, Vec3::Z));
        Self {
            depth: self.depth.turned(),
            colour: self.colour.turned(),
            colour_from_depth: turn * self.colour_from_depth * turn.inverse(),
            ..self
        }
    }

    /// The furthest that a visitor may be scanned from, as a multiple of the best distance.
    pub const FURTHEST_RATIO: f32 = 1.5;

    /// From the camera to the nose.
    pub fn best_distance_m(&self) -> f32 {
        /// The share of the image's shorter side that a face should fill, if the camera's model is unknown.
        const BEST_FACE_HEIGHT: f32 = 0.55;
        const USUAL_FACE_HEIGHT_M: f32 = 0.18;
        let face_px = BEST_FACE_HEIGHT * self.colour.size.min_element() as f32;
        let by_size_m = USUAL_FACE_HEIGHT_M * self.colour.focal_px.y / face_px;
        models::of(&self.device).map_or(by_size_m, |model| model.best_distance_m)
    }
}

impl Frame {
    /// The frame with both images rotated clockwise, and its calibration to match.
    pub fn turned(self, quarter_turns: u32) -> Self {
        let (depth, colour) = match quarter_turns % 4 {
            0 => return self,
            1 => (imageops::rotate90(&self.depth), imageops::rotate90(&self.colour)),
            2 => (imageops::rotate180(&self.depth), imageops::rotate180(&self.colour)),
            _ => (imageops::rotate270(&self.depth), imageops::rotate270(&self.colour)),
        };
        let calibration =
            (0..quarter_turns % 4).fold((*self.calibration).clone(), |last, _| last.turned());
        Self { calibration: Arc::new(calibration), depth, colour, ..self }
    }

    /// Back-projects a colour pixel to a point in the colour camera's space, if depth was measured
    /// there.
    ///
    /// The depth camera is to one side of the colour camera, so this iterates along the colour ray.
    /// It starts from `guess_m`, and finds the surface nearest to that depth.
    pub fn lift(&self, pixel: Vec2, guess_m: f32) -> Option<Vec3> {
        const STEPS: usize = 3;
        let Calibration { depth, colour, colour_from_depth, depth_unit_m, .. } = &*self.calibration;
        let ray = colour.ray(pixel);
        let depth_from_colour = colour_from_depth.inverse();
        (0..STEPS).try_fold(ray * guess_m, |point, _| {
            let in_depth = depth_from_colour.transform_point3(point);
            let at = (depth.project(in_depth) + 0.5).floor().as_ivec2();
            let units = self.depth.get_pixel_checked(at.x as u32, at.y as u32)?[0];
            (units != 0).then(|| ray * (point.z + f32::from(units) * depth_unit_m - in_depth.z))
        })
    }
}

/// Reads a source on another thread, a few frames ahead of the caller. No frame is dropped.
pub fn read_ahead(source: impl Source + 'static) -> impl Source {
    // Some frames take far longer than others, and the reader must not run dry or stall meanwhile.
    read_ahead_by(10, source)
}

fn read_ahead_by(frames: usize, mut source: impl Source + 'static) -> impl Source {
    let (sender, receiver) = mpsc::sync_channel(frames);
    spawn("frame-reader", move || source.try_for_each(|frame| sender.send(frame).ok()));
    receiver.into_iter()
}

/// The same frames, each no sooner after the last than it was recorded.
pub fn at_own_speed(frames: impl Source) -> impl Source {
    let mut pacer = FramePacer::default();
    frames.inspect(move |frame| {
        if let Ok(frame) = frame {
            pacer.wait_for(frame);
        }
    })
}

/// Holds a recording's frames back to the speed at which they were recorded.
#[derive(Default)]
pub struct FramePacer {
    /// When the last frame was let through, and its time in the recording.
    last: Option<(Instant, f64)>,
}

impl FramePacer {
    pub fn wait_for(&mut self, frame: &Frame) {
        /// A longer gap in a recording's times is not waited for.
        const LONGEST_GAP: Duration = Duration::from_millis(500);
        if let Some((shown, last_s)) = self.last {
            let gap = Duration::try_from_secs_f64(frame.time_s - last_s).unwrap_or_default();
            thread::sleep(gap.min(LONGEST_GAP).saturating_sub(shown.elapsed()));
        }
        self.last = Some((Instant::now(), frame.time_s));
    }
}

/// Starts a named thread. Like [`thread::spawn`], it panics if the system refuses.
fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    thread::Builder::new().name(name.into()).spawn(work).expect("a thread can be started")
}
