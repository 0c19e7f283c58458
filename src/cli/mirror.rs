//! `facebooth mirror`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::capture::{self, Recording};
use crate::character::Blendshape;
use crate::export;
use crate::landmarks::{HeadAngles, Landmarker};
use crate::mirror::{FacePose, FaceRig, MirrorTracker, Sighting};

/// Prints who is in each frame of a recording, and the visitor's head pose and expression, one JSON
/// object a line.
#[derive(clap::Args)]
pub struct Args {
    /// A folder that `avatar` wrote. The visitor is the person whose avatar it is.
    #[arg(value_name = "AVATAR_DIR")]
    avatar: PathBuf,
    /// A RealSense .bag or .db3 file.
    #[arg(value_name = "REC")]
    recording: PathBuf,
}

#[derive(Serialize)]
struct Line {
    frame: usize,
    time_s: f64,
    is_visitor: Option<bool>,
    #[serde(flatten)]
    pose: Option<PoseFields>,
}

#[derive(Serialize)]
struct PoseFields {
    #[serde(flatten)]
    angles: HeadAngles,
    expression: BTreeMap<&'static str, f32>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let (scan, _) = export::load(&self.avatar)?;
        let opened = Recording::open(&self.recording)?;
        let pack = super::open_pack()?;
        let landmarker = Landmarker::load(&pack)?;
        let mut tracker = MirrorTracker::new(&FaceRig::load(&pack)?, &scan);
        let frames =
            capture::read_ahead(super::source::upright(opened, &self.recording, &landmarker)?);
        for (index, frame) in frames.enumerate() {
            let frame = frame?;
            let line = Line::new(index, frame.time_s, tracker.track(&landmarker, &frame)?);
            if !super::output::print_if_read(serde_json::to_string(&line)?)? {
                break;
            }
        }
        Ok(())
    }
}

impl Line {
    fn new(frame: usize, time_s: f64, sighting: Sighting) -> Self {
        let (is_visitor, pose) = match sighting {
            Sighting::Nobody | Sighting::Unsure => (None, None),
            Sighting::Stranger => (Some(false), None),
            Sighting::Visitor(pose) => (Some(true), Some(PoseFields::of(pose))),
        };
        Self { frame, time_s, is_visitor, pose }
    }
}

impl PoseFields {
    fn of(pose: FacePose) -> Self {
        /// Weights are rounded to thousandths, which keeps the lines short.
        const STEPS: f32 = 1000.0;
        let weight =
            |&shape: &Blendshape| (shape.name(), (pose.expression[shape] * STEPS).round() / STEPS);
        Self { angles: pose.angles, expression: Blendshape::ALL.iter().map(weight).collect() }
    }
}
