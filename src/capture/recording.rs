//! Turns the messages of a `.bag` or `.db3` recording into calibrated frames.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fs_err::File;
use glam::{Affine3A, UVec2};
use image::RgbImage;

use super::pairing::{self, Waiting};
use super::{Calibration, CaptureError, DepthImage, Distortion, Frame, Lens, bag, db3};

/// Thirty times a 1080p picture, which is the most that a record really holds.
pub const MAX_RECORD_BYTES: u32 = 256 << 20;

/// What is wrong with a recording.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("not a RealSense .bag or .db3 recording")]
    Foreign,
    #[error("the recording is cut off")]
    CutOff,
    #[error("the recording is damaged ({0})")]
    Damaged(&'static str),
    #[error("the recording is damaged, or is no RealSense's ({0})")]
    Database(String),
    #[error("a record is larger than the limit of 256 MiB")]
    TooLarge,
    #[error("the recording has no {0}")]
    Missing(&'static str),
    #[error("{0} is not supported")]
    Unsupported(String),
}

/// One kind of file.
pub trait Container: Send {
    /// Tells `contents` of the next message. False at the end.
    fn read_into(&mut self, contents: &mut Contents) -> Result<bool, Fault>;
}

/// The frames of a recording. Where it is cut off or damaged after its first frame, they end there
/// with a warning.
pub struct Recording {
    path: PathBuf,
    container: Box<dyn Container>,
    contents: Contents,
    /// No more messages will come, though pictures may still wait to be paired.
    ended: bool,
    /// No more frames will come.
    stopped: bool,
    /// What ended the reading early.
    fault: Option<Fault>,
    /// The calibration and time of the first frame.
    first: Option<(Arc<Calibration>, f64)>,
    frames: usize,
}

/// What the messages so far have told.
#[derive(Default)]
pub struct Contents {
    pub device: Option<String>,
    pub depth_unit_m: Option<f32>,
    pub depth: Stream<DepthImage>,
    pub colour: Stream<RgbImage>,
}

#[derive(Default)]
pub struct Stream<T> {
    lens: Option<Lens>,
    stream_from_reference: Affine3A,
    pub frames_per_second: Option<u32>,
    waiting: Waiting<T>,
    pictures: usize,
}

impl Recording {
    /// The file's first bytes tell its kind, whatever it is called.
    pub fn open(path: &Path) -> Result<Self, CaptureError> {
        let mut file = BufReader::new(File::open(path)?);
        let container: Result<Box<dyn Container>, Fault> =
            match file.fill_buf()?.starts_with(db3::MAGIC) {
                true => db3::Database::open(path).map(|database| Box::new(database) as _),
                false => bag::Messages::new(file).map(|messages| Box::new(messages) as _),
            };
        let container = container.map_err(|fault| CaptureError::Recording(path.into(), fault))?;
        let (path, contents) = (path.into(), Contents::default());
        Ok(Self {
            path,
            container,
            contents,
            ended: false,
            stopped: false,
            fault: None,
            first: None,
            frames: 0,
        })
    }

    /// How many depth and colour pictures have been read, paired or not.
    pub fn pictures(&self) -> [usize; 2] {
        [self.contents.depth.pictures, self.contents.colour.pictures]
    }

    fn read_message(&mut self) {
        let taken = self.container.read_into(&mut self.contents);
        self.ended = !matches!(taken, Ok(true));
        self.fault = taken.err();
    }

    fn next_frame(&mut self) -> Result<Option<Frame>, Fault> {
        let (time_s, depth, colour) = loop {
            let period_s = f64::from(self.contents.frames_per_second()).recip();
            let Contents { depth, colour, .. } = &mut self.contents;
            match pairing::next_pair(&mut depth.waiting, &mut colour.waiting, period_s, self.ended)
            {
                Some(pair) => break pair,
                None if self.ended => return self.finish(),
                None => self.read_message(),
            }
        };
        let (calibration, start_s) = match self.first.take() {
            Some(first) => first,
            None => (Arc::new(self.calibrate()?), time_s),
        };
        self.first = Some((calibration.clone(), start_s));
        let sizes = [depth.dimensions(), colour.dimensions()].map(UVec2::from);
        if sizes != [calibration.depth.size, calibration.colour.size] {
            return Err(Fault::Damaged("a picture's size differs from its calibration"));
        }
        self.frames += 1;
        Ok(Some(Frame { time_s: time_s - start_s, calibration, depth, colour }))
    }

    /// A stream's placement follows its first picture, so that may still be unread.
    fn calibrate(&mut self) -> Result<Calibration, Fault> {
        const MAX_MESSAGES: usize = 200;
        for _ in 0..MAX_MESSAGES {
            if self.ended || self.pictures().iter().all(|&count| count > 1) {
                break;
            }
            self.read_message();
        }
        self.contents.calibration()
    }

    fn finish(&mut self) -> Result<Option<Frame>, Fault> {
        match self.fault.take() {
            Some(fault) => Err(fault),
            None if self.frames == 0 => {
                self.contents.calibration()?;
                Err(Fault::Missing("depth and colour of the same moment"))
            }
            None => Ok(None),
        }
    }
}

impl Iterator for Recording {
    type Item = Result<Frame, CaptureError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.stopped {
            return None;
        }
        let frame = self.next_frame();
        self.stopped = !matches!(frame, Ok(Some(_)));
        match frame {
            Ok(frame) => frame.map(Ok),
            Err(fault) if self.frames == 0 || matches!(fault, Fault::Io(_)) => {
                Some(Err(CaptureError::Recording(self.path.clone(), fault)))
            }
            Err(fault) => {
                let (path, frames) = (self.path.display(), self.frames);
                tracing::warn!("{path}: {fault}; using the {frames} frames before that");
                None
            }
        }
    }
}

impl Contents {
    /// Of the slower stream.
    fn frames_per_second(&self) -> u32 {
        const USUAL: u32 = 30;
        let rates = [self.depth.frames_per_second, self.colour.frames_per_second];
        rates.into_iter().flatten().filter(|&rate| rate > 0).min().unwrap_or(USUAL)
    }

    fn calibration(&self) -> Result<Calibration, Fault> {
        /// What librealsense assumes of a file that does not say.
        const DEFAULT_DEPTH_UNIT_M: f32 = 0.001;
        let Self { depth, colour, .. } = self;
        match (depth.pictures, colour.pictures) {
            (0, 0) => return Err(Fault::Missing("RealSense depth or colour pictures")),
            (0, _) => return Err(Fault::Missing("depth pictures")),
            (_, 0) => return Err(Fault::Missing("colour pictures")),
            _ => {}
        }
        let depth_unit_m = self.depth_unit_m.unwrap_or(DEFAULT_DEPTH_UNIT_M);
        if !(1e-7..1.0).contains(&depth_unit_m) {
            return Err(Fault::Damaged("the depth unit is impossible"));
        }
        Ok(Calibration {
            device: self.device.clone().unwrap_or_else(|| "unknown".into()),
            depth: depth.lens.ok_or(Fault::Missing("depth calibration"))?,
            colour: colour.lens.ok_or(Fault::Missing("colour calibration"))?,
            colour_from_depth: colour.stream_from_reference * depth.stream_from_reference.inverse(),
            depth_unit_m,
            frames_per_second: self.frames_per_second(),
        })
    }
}

impl<T> Stream<T> {
    pub fn add(&mut self, time_s: f64, pixels: T) {
        self.pictures += 1;
        self.waiting.push(time_s, pixels);
    }

    /// `model` is librealsense's name for the distortion, which `lens` lacks.
    pub fn set_lens(&mut self, lens: Lens, model: &str) -> Result<(), Fault> {
        let known = Distortion::ALL.into_iter().find(|(_, name)| *name == model);
        let (distortion, _) =
            known.ok_or_else(|| Fault::Unsupported(format!("the distortion model {model:?}")))?;
        self.lens = Some(
            Lens { distortion, ..lens }
                .checked()
                .ok_or(Fault::Damaged("a lens has impossible numbers"))?,
        );
        Ok(())
    }

    pub fn place(&mut self, rotation: glam::Quat, translation_m: glam::Vec3) -> Result<(), Fault> {
        if !translation_m.is_finite() || !(0.9..1.1).contains(&rotation.length()) {
            return Err(Fault::Damaged("a camera's placement has impossible numbers"));
        }
        self.stream_from_reference =
            Affine3A::from_rotation_translation(rotation.normalize(), translation_m);
        Ok(())
    }
}
