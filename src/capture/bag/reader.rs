//! Turns a recording's messages into calibrated frames.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fs_err::File;
use glam::{Affine3A, UVec2};
use image::RgbImage;

use super::Fault;
use super::messages::{self, Picture};
use super::records::Messages;
use super::wire::Decoder;
use crate::capture::pairing::{self, Waiting};
use crate::capture::{Calibration, CaptureError, DepthImage, Frame, Lens};

/// The frames of a recording. Where it is cut off or damaged after its first frame, they end there
/// with a warning.
pub struct Reader {
    path: PathBuf,
    messages: Messages<BufReader<File>>,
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
struct Contents {
    device: Option<String>,
    depth_unit_m: Option<f32>,
    depth: Stream<DepthImage>,
    colour: Stream<RgbImage>,
}

#[derive(Default)]
struct Stream<T> {
    lens: Option<Lens>,
    stream_from_reference: Affine3A,
    frames_per_second: Option<u32>,
    waiting: Waiting<T>,
    pictures: usize,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, CaptureError> {
        let messages = Messages::new(BufReader::new(File::open(path)?))
            .map_err(|fault| CaptureError::Recording(path.into(), fault))?;
        let (path, contents) = (path.into(), Contents::default());
        Ok(Self {
            path,
            messages,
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
        let taken = self.messages.next().and_then(|message| {
            message.map(|(topic, message)| self.contents.take(topic, message)).transpose()
        });
        self.ended = !matches!(taken, Ok(Some(())));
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

impl Iterator for Reader {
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
    fn take(&mut self, topic: &str, mut message: Decoder) -> Result<(), Fault> {
        let Some(topic) = topic.strip_prefix("/device_0/") else { return Ok(()) };
        match topic.split('/').collect::<Vec<_>>()[..] {
            ["info"] if message.bytes()? == b"Name" => self.device = Some(message.text()?.into()),
            [_, "option", "Depth_Units" | "Depth Units", "value"] => {
                self.depth_unit_m = Some(message.get()?);
            }
            [_, "Depth_0", "image", "data"] => {
                let picture = Picture::decode(message)?;
                if picture.depth_unit_m > 0.0 {
                    self.depth_unit_m = Some(picture.depth_unit_m);
                }
                self.depth.add(&picture, picture.to_depth()?);
            }
            [_, "Color_0", "image", "data"] => {
                let picture = Picture::decode(message)?;
                self.colour.add(&picture, picture.to_colour()?);
            }
            [_, "Depth_0", ref rest @ ..] => self.depth.describe(rest, message)?,
            [_, "Color_0", ref rest @ ..] => self.colour.describe(rest, message)?,
            _ => {}
        }
        Ok(())
    }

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
    fn add(&mut self, picture: &Picture, pixels: T) {
        self.pictures += 1;
        self.waiting.push(picture.time.as_secs_f64(), pixels);
    }

    fn describe(&mut self, topic: &[&str], mut message: Decoder) -> Result<(), Fault> {
        match topic {
            ["info"] => self.frames_per_second = Some(message.get()?),
            ["info", "camera_info"] => self.lens = Some(messages::decode_lens(message)?),
            ["tf", _] => self.stream_from_reference = messages::decode_transform(message)?,
            _ => {}
        }
        Ok(())
    }
}
