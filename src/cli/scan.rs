//! `facebooth scan`.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::capture::{self, Source, bag};
use crate::landmarks::Landmarker;
use crate::pack::Pack;
use crate::scan::{FaceScan, Outcome, Scanner};

/// Scans the face in a recording: face.obj, face.mtl, face.png, landmarks.json and report.json.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag file.
    recording: PathBuf,
    /// The folder to write into.
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let frames = open(&self.recording)?;
        let scan = scan(frames, &super::open_pack()?, &self.out)?;
        Ok(scan.save(&self.out)?)
    }
}

pub fn open(recording: &Path) -> anyhow::Result<impl Source + use<>> {
    Ok(capture::read_ahead(bag::Reader::open(recording)?))
}

/// Scans the frames, and leaves the report in `folder` whether or not the scan is refused.
pub fn scan(frames: impl Source, pack: &Pack, folder: &Path) -> anyhow::Result<FaceScan> {
    let landmarker = Landmarker::load(pack)?;
    let mut scanner = Scanner::new(&landmarker);
    let style = ProgressStyle::with_template("{spinner} scanning frame {pos}")?;
    let progress = ProgressBar::new_spinner().with_style(style);
    for frame in progress.wrap_iter(frames) {
        scanner.push(&frame?)?;
        if scanner.is_abandoned() {
            break;
        }
    }
    let Outcome { scan, report } = scanner.finish();
    progress.finish_and_clear();
    report.save(folder)?;
    Ok(scan?)
}
