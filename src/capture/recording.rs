//! Plays a `.bag` or `.db3` recording as calibrated frames.
//!
//! It streams the file, so memory is constant, but damage is only found when it is reached.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fs_err::File;
use glam::UVec2;

use super::container::{Container, RecordingState};
use super::warning::CaptureWarning;
use super::{Calibration, CaptureError, Frame, RecordingError, bag, db3};

/// The frames of a recording. If the file is truncated or damaged after its first frame, the frames
/// end there with a warning. Whatever is corrected, assumed or left out is logged too.
pub struct Recording {
    path: PathBuf,
    container: Box<dyn Container>,
    contents: RecordingState,
    /// Whether the messages have ended. Images may still be waiting to be paired.
    ended: bool,
    /// Whether the frames have ended.
    stopped: bool,
    /// What ended the reading early.
    error: Option<RecordingError>,
    /// The calibration and time of the first frame.
    first: Option<(Arc<Calibration>, f64)>,
    frames: usize,
    warnings: Vec<CaptureWarning>,
    is_quiet: bool,
}

impl Recording {
    /// Opens a file. Its format is recognised from its first bytes, not from its name.
    pub fn open(path: &Path) -> Result<Self, CaptureError> {
        let mut file = BufReader::new(File::open(path)?);
        let container: Result<Box<dyn Container>, RecordingError> =
            match file.fill_buf()?.starts_with(db3::MAGIC) {
                true => db3::Db3Reader::open(path).map(|database| Box::new(database) as _),
                false => bag::BagReader::new(file).map(|messages| Box::new(messages) as _),
            };
        let container = container.map_err(|error| CaptureError::Recording(path.into(), error))?;
        let path = path.into();
        let contents = RecordingState::default();
        Ok(Self {
            path,
            container,
            contents,
            ended: false,
            stopped: false,
            error: None,
            first: None,
            frames: 0,
            warnings: Vec::new(),
            is_quiet: false,
        })
    }

    /// Logs nothing. It is for a look at a file that is then read again.
    pub fn quiet(mut self) -> Self {
        self.is_quiet = true;
        self
    }

    /// What has been corrected, assumed or left out so far.
    pub fn warnings(&self) -> &[CaptureWarning] {
        &self.warnings
    }

    /// How many depth and colour images have been read, paired or not.
    pub fn pictures(&self) -> [usize; 2] {
        self.contents.synchroniser.pictures()
    }

    fn read_message(&mut self) {
        let taken = self.container.read_into(&mut self.contents);
        self.ended = !matches!(taken, Ok(true));
        self.error = taken.err();
        for warning in self.contents.synchroniser.take_warnings() {
            self.warn(warning);
        }
    }

    fn warn(&mut self, warning: CaptureWarning) {
        if !self.is_quiet {
            warning.log(self.path.display());
        }
        self.warnings.push(warning);
    }

    fn next_frame(&mut self) -> Result<Option<Frame>, RecordingError> {
        let pair = loop {
            match self.contents.synchroniser.next_pair(self.ended) {
                Some(pair) => break pair,
                None if self.ended => return self.finish(),
                None => self.read_message(),
            }
        };
        let (calibration, start_s) = match self.first.take() {
            Some(first) => first,
            None => (Arc::new(self.calibrate()?), pair.time_s()),
        };
        self.first = Some((calibration.clone(), start_s));
        let frame = pair.into_frame(calibration, start_s);
        let sizes = [frame.depth.dimensions(), frame.colour.dimensions()].map(UVec2::from);
        if sizes != [frame.calibration.depth.size, frame.calibration.colour.size] {
            return Err(RecordingError::Damaged("a picture's size differs from its calibration"));
        }
        self.frames += 1;
        Ok(Some(frame))
    }

    /// A stream's extrinsics come after its first image, so this reads ahead to find them.
    fn calibrate(&mut self) -> Result<Calibration, RecordingError> {
        const MAX_MESSAGES: usize = 200;
        for _ in 0..MAX_MESSAGES {
            if self.ended || self.pictures().iter().all(|&count| count > 1) {
                break;
            }
            self.read_message();
        }
        let calibration = self.contents.calibration()?;
        for assumption in self.contents.assumptions() {
            self.warn(assumption);
        }
        Ok(calibration)
    }

    fn finish(&mut self) -> Result<Option<Frame>, RecordingError> {
        match self.error.take() {
            Some(error) => Err(error),
            None if self.frames == 0 => {
                self.contents.calibration()?;
                Err(RecordingError::Missing("depth and colour of the same moment"))
            }
            None => Ok(None),
        }
    }

    fn report_unpaired(&mut self, ended: bool) {
        if let Some(unpaired) = self.contents.synchroniser.unpaired(ended) {
            self.warn(unpaired);
        }
    }

    /// It is one line, as the damage usually parts the last pair too.
    fn report_damage(&mut self, error: &RecordingError) {
        let unpaired = self.contents.synchroniser.unpaired(true);
        if !self.is_quiet {
            let (path, frames) = (self.path.display(), self.frames);
            let rest = unpaired.as_ref().map(|count| format!("; {count}")).unwrap_or_default();
            tracing::warn!("{path}: {error}; using the {frames} frames before that{rest}");
        }
        self.warnings.extend(unpaired);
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
            Ok(Some(frame)) => Some(Ok(frame)),
            Ok(None) => {
                self.report_unpaired(true);
                None
            }
            Err(error) if self.frames == 0 || matches!(error, RecordingError::Io(_)) => {
                Some(Err(CaptureError::Recording(self.path.clone(), error)))
            }
            Err(error) => {
                self.report_damage(&error);
                None
            }
        }
    }
}

impl Drop for Recording {
    /// A reader that stops early is still told what was left out until then.
    fn drop(&mut self) {
        if !self.stopped {
            self.report_unpaired(false);
        }
    }
}
