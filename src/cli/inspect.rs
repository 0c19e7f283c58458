//! `facebooth inspect`.

use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

use crate::capture::{Lens, Recording};

/// Describes a recording as JSON.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file.
    recording: PathBuf,
}

#[derive(Serialize)]
struct Description<'a> {
    device: &'a str,
    depth: Stream,
    colour: Stream,
    pairs: usize,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Stream {
    width: u32,
    height: u32,
    fx: f32,
    fy: f32,
    ppx: f32,
    ppy: f32,
    frames: usize,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let mut reader = Recording::open(&self.recording)?;
        let calibration = reader.next().context("the recording has no frames")??.calibration;
        let pairs = reader.by_ref().try_fold(1, |pairs, frame| frame.map(|_| pairs + 1))?;
        let [depth_frames, colour_frames] = reader.pictures();
        let description = Description {
            device: &calibration.device,
            depth: Stream::new(&calibration.depth, depth_frames),
            colour: Stream::new(&calibration.colour, colour_frames),
            pairs,
            warnings: reader.warnings().iter().map(ToString::to_string).collect(),
        };
        Ok(super::output::print(serde_json::to_string_pretty(&description)?)?)
    }
}

impl Stream {
    fn new(lens: &Lens, frames: usize) -> Self {
        let ([width, height], [fx, fy]) = (lens.size.to_array(), lens.focal_px.to_array());
        let [ppx, ppy] = lens.principal_px.to_array();
        Self { width, height, fx, fy, ppx, ppy, frames }
    }
}
