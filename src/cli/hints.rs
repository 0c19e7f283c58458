//! `facebooth hints`.

use std::path::PathBuf;

use serde::Serialize;

use crate::capture::{self, Recording};
use crate::guide::{Guide, Head, Hint, Observation};
use crate::landmarks::{FaceTracker, Landmarker};

/// Prints the advice for each frame of a recording, one JSON object a line.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file.
    recording: PathBuf,
}

#[derive(Serialize)]
struct Line {
    frame: usize,
    hint: Hint,
    time_s: f64,
    head: Option<Head>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let opened = Recording::open(&self.recording)?;
        let landmarker = Landmarker::load(&super::open_pack()?)?;
        let frames =
            capture::read_ahead(super::source::upright(opened, &self.recording, &landmarker)?);
        let mut tracker = FaceTracker::default();
        let mut guide = Guide::default();
        for (index, frame) in frames.enumerate() {
            let frame = frame?;
            let seen = Observation::of(&frame, tracker.follow(&landmarker, &frame).as_ref());
            let hint = guide.advise(&seen);
            let line = Line { frame: index, hint, time_s: seen.time_s, head: seen.head };
            if !super::output::print_if_read(serde_json::to_string(&line)?)? {
                break;
            }
        }
        Ok(())
    }
}
