//! `facebooth bench`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::UVec2;
use serde::Serialize;

use super::source::SourceName;
use crate::avatar::{Blending, Look, Performance};
use crate::export;
use crate::gpu::Gpu;
use crate::guide::{Guide, Observation};
use crate::landmarks::{Follower, Landmarker};
use crate::mesh::quantile;
use crate::motion::Rehearsal;
use crate::scan::Scanner;
use crate::stage::{Shot, Stage};
use crate::sway::Trial;

const SCREEN: UVec2 = UVec2::new(1280, 720);
const DRAWN_FRAMES: u32 = 60;
const SWAYED_FRAMES: u32 = 3000;
const REPEATS: usize = 9;

/// Times each stage of a visit, and prints the milliseconds as JSON.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file [default: the demo visitor].
    #[arg(value_name = "REC")]
    recording: Option<PathBuf>,
}

#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<f32>>);

#[derive(Serialize)]
struct Summary {
    count: usize,
    median_ms: Option<f32>,
    p99_ms: Option<f32>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let feed = self
            .recording
            .map_or(SourceName::Demo(None), SourceName::Recording)
            .open(&Default::default())?;
        let (pack, gpu, mut times) = (super::open_pack()?, Gpu::headless()?, Times::default());
        let landmarker = Landmarker::load(&pack)?;
        let studio = times.of("open_studio", || super::open_studio(&gpu))?;

        let (mut follower, mut guide) = (Follower::default(), Guide::default());
        let (mut frames, mut scanner) = (feed.frames()?, Scanner::new(&landmarker));
        while let Some(frame) = times.of("read_frame", || frames.next()).transpose()? {
            times.of("guide_frame", || {
                let face = follower.follow(&landmarker, &frame);
                face.map(|face| guide.advise(&Observation::of(&frame, face.as_ref())))
            })?;
            times.of("scan_frame", || scanner.push(&frame))?;
        }
        let scan = times.of("finish_scan", || scanner.finish()).scan?;

        let mut stage = Stage::new(&gpu);
        let (fit, avatar) = times.of("scan_to_first_picture", || {
            let fit = studio.fit(&scan)?;
            let avatar = Arc::new(studio.build(&fit, &Look::default(), Blending::Baked)?);
            stage.photograph(&Performance::at(avatar.clone(), 0.0), Shot::FACE, SCREEN)?;
            anyhow::Ok((fit, avatar))
        })?;
        let mut performance = Performance::at(avatar.clone(), 0.0);
        for frame in 0..DRAWN_FRAMES {
            times.of("move_frame", || performance.seek(f64::from(frame) / 60.0));
            times.of("draw_frame", || stage.photograph(&performance, Shot::BODY, SCREEN))?;
        }
        let (folder, rehearsals) =
            (tempfile::tempdir()?, [Rehearsal::new(&pack, 1)?, Rehearsal::new(&pack, 10)?]);
        times.of("export", || {
            export::save(folder.path(), &scan, &avatar, &mut stage, export::Unit::M)
        })?;
        for _ in 0..REPEATS {
            times.of("restyle", || studio.build(&fit, &Look::default(), Blending::Live))?;
            times.of("texture_10s_from_1min", || rehearsals[0].run())?;
            times.of("texture_10s_from_10min", || rehearsals[1].run())?;
        }
        let mut trial = Trial::of_size(1.0);
        for frame in 0..SWAYED_FRAMES {
            times.of("sway_200_joints_frame", || trial.frame(f64::from(frame) / 60.0));
        }
        Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&times.summaries())?)?)
    }
}

impl Times {
    fn of<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        self.0.entry(stage).or_default().push(began.elapsed().as_micros() as f32 / 1000.0);
        result
    }

    fn summaries(&self) -> BTreeMap<&'static str, Summary> {
        let summary = |all_ms: &[f32]| {
            let [median_ms, p99_ms] =
                [0.5, 0.99].map(|rank| quantile(all_ms.iter().copied(), rank));
            Summary { count: all_ms.len(), median_ms, p99_ms }
        };
        self.0.iter().map(|(stage, all_ms)| (*stage, summary(all_ms))).collect()
    }
}
