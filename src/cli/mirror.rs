//! `facebooth mirror`.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use glam::UVec2;
use serde::Serialize;

use crate::avatar::Blending;
use crate::capture::{self, Recording};
use crate::character::Blendshape;
use crate::export::{self, ClipMotion, ClipTier, VideoClip};
use crate::gpu::Gpu;
use crate::landmarks::{HeadAngles, Landmarker};
use crate::mirror::{FacePose, FaceRig, MirrorTracker, Sighting};
use crate::scene::{SceneRenderer, Shot};

const CLIP_SIZE: UVec2 = UVec2::new(480, 600);
const MAX_CLIP_S: f64 = 3600.0;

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
    /// Also draws the avatar as the visitor's mirror image, into a .gif or an .mp4.
    #[arg(short, long, value_name = "CLIP")]
    out: Option<PathBuf>,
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
        let kind =
            self.out.as_ref().map(|out| super::ending_among(out, &["gif", "mp4"])).transpose()?;
        let (scan, look) = export::load(&self.avatar)?;
        let opened = Recording::open(&self.recording)?;
        let pack = super::open_pack()?;
        let landmarker = Landmarker::load(&pack)?;
        let mut tracker = MirrorTracker::new(&FaceRig::load(&pack)?, &scan);
        let frames =
            capture::read_ahead(super::source::upright(opened, &self.recording, &landmarker)?);
        let (mut poses, mut duration_s) = (Vec::new(), 0.0);
        for (index, frame) in frames.enumerate() {
            let frame = frame?;
            let sighting = tracker.track(&landmarker, &frame);
            duration_s = frame.time_s;
            if let (Sighting::Visitor(pose), Some(_)) = (&sighting, kind) {
                poses.push((frame.time_s, *pose));
            }
            let line = Line::new(index, frame.time_s, sighting);
            if !super::output::print_if_read(serde_json::to_string(&line)?)? && kind.is_none() {
                break;
            }
        }
        let Some((out, kind)) = self.out.zip(kind) else { return Ok(()) };
        ensure!(
            duration_s <= MAX_CLIP_S,
            "a clip may last {MAX_CLIP_S} s, and the recording lasts {duration_s:.0} s"
        );

        let gpu = Gpu::headless()?;
        let builder = super::open_avatar_builder(&gpu, super::open_catalogue())?;
        let avatar = &Arc::new(builder.build(&builder.fit(&scan)?, &look, Blending::Baked)?);
        let motion = ClipMotion::Mirror { poses: &poses, duration_s };
        let clip =
            VideoClip { avatar, shot: Shot::FACE, size: CLIP_SIZE, motion, tier: ClipTier::Best };
        let save = if kind == "gif" { VideoClip::save_gif } else { VideoClip::save_mp4 };
        super::make_parent(&out)?;
        Ok(save(&clip, &out, &mut SceneRenderer::new(&gpu), &|_, _| ControlFlow::Continue(()))?)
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
