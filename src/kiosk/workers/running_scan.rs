//! A visitor's scan in the booth: it has a clock of its own and a time limit, and may be recorded.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use crate::capture::{Frame, bag};
use crate::landmarks::Landmarker;
use crate::scan::{Cue, Outcome, Progress, Scanner};

/// A visitor who cannot make every turn gets a scan of what has been seen by then.
const LONGEST_SCAN_S: f64 = 25.0;

pub struct RunningScan<'a> {
    pub scanner: Scanner<'a>,
    /// By the camera's clock.
    began_s: f64,
    recorder: Option<bag::Writer<BufWriter<File>>>,
}

impl<'a> RunningScan<'a> {
    /// The frames are recorded on the disk of the folder `records_in`, in a file with no name.
    pub fn begin(landmarker: &'a Landmarker, began_s: f64, records_in: Option<&Path>) -> Self {
        let record = |folder| bag::Writer::new(BufWriter::new(tempfile::tempfile_in(folder)?));
        let recorder = records_in.and_then(|folder| warn_unrecorded(record(folder)));
        Self { scanner: Scanner::new(landmarker), began_s, recorder }
    }

    /// Puts the frame on the scan's clock, and adds it. The cue is `Done` if the scan is over for any
    /// reason.
    pub fn push(&mut self, frame: &mut Frame) -> Progress {
        frame.time_s -= self.began_s;
        self.recorder.take_if(|recorder| warn_unrecorded(recorder.write(frame)).is_none());
        self.scanner.push(frame);
        let progress = self.scanner.progress(frame);
        let is_over = self.scanner.is_abandoned() || frame.time_s > LONGEST_SCAN_S;
        if is_over { Progress { cue: Cue::Done, ..progress } } else { progress }
    }

    /// With the recording, unless the scan is refused.
    pub fn finish(self) -> (Outcome, Option<File>) {
        let outcome = self.scanner.finish();
        let recording = self.recorder.filter(|_| outcome.scan.is_ok()).and_then(|recorder| {
            warn_unrecorded(recorder.finish().and_then(|file| Ok(file.into_inner()?)))
        });
        (outcome, recording)
    }
}

/// A visit goes on without its recording.
fn warn_unrecorded<T>(outcome: io::Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("the scan is not recorded: {error}")).ok()
}
