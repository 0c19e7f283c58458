//! `facebooth scan`.

use std::path::{Path, PathBuf};

use crate::capture::{self, Recording};
use crate::landmarks::Landmarker;
use crate::scan::{FaceScan, Outcome, Scanner};

/// Scans the face in a recording: face.obj, face.mtl, face.png, landmarks.json, appearance.json and report.json.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file.
    #[arg(value_name = "REC")]
    recording: PathBuf,
    /// The folder to write into.
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        Ok(scan(&self.recording, &self.out)?.save(&self.out)?)
    }
}

/// Scans a recording, and leaves the report in `folder` whether or not the scan is refused.
pub fn scan(recording: &Path, folder: &Path) -> anyhow::Result<FaceScan> {
    // It is read while the networks load.
    let opened = capture::read_ahead(Recording::open(recording)?);
    let landmarker = Landmarker::load(&super::open_pack()?)?;
    let frames = super::source::upright(opened, recording, &landmarker)?;
    let mut scanner = Scanner::new(&landmarker);
    for frame in super::counted(frames, "scanning") {
        scanner.push(&frame?);
        if scanner.is_abandoned() {
            break;
        }
    }
    let Outcome { scan, report } = scanner.finish();
    report.save(folder)?;
    for advice in &report.operator_advice {
        tracing::warn!("{advice}");
    }
    Ok(scan?)
}
