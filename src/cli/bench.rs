//! `facebooth bench`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;
use serde::Serialize;

use super::source::SourceName;
use super::vitals::Vitals;
use crate::avatar::{Animator, Blending, HairBenchmark, Look};
use crate::capture::FramePacer;
use crate::export::{self, MeshOrder, Unit};
use crate::gpu::{Gpu, GpuError};
use crate::guide::{Guide, Observation};
use crate::landmarks::{FaceTracker, Landmarker};
use crate::mesh::quantile;
use crate::motion::TexturingBenchmark;
use crate::scan::Scanner;
use crate::scene::{Actor, ActorBuilder, AdaptiveQuality, SceneRenderer, Shot};
use crate::sway::SwayBenchmark;

const SCREEN: UVec2 = UVec2::new(1280, 720);
/// The quality is left to settle before frames are timed.
const SETTLING_FRAMES: u32 = 50;
const DRAWN_FRAMES: u32 = 200;
const SWAYED_FRAMES: u32 = 3000;
const REPEATS: usize = 9;

/// Times each stage of a visit, and prints that and its peak memory as JSON.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file [default: the demo visitor].
    #[arg(value_name = "REC")]
    recording: Option<PathBuf>,
    /// The hair to build and draw. By default it is the visitor's own.
    #[arg(long, value_name = "NAME")]
    hair: Option<String>,
}

/// The stage as the booth draws it, without a window.
struct OffscreenView<'a> {
    gpu: &'a Gpu,
    renderer: SceneRenderer,
    adaptive: AdaptiveQuality,
}

/// In microseconds.
#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<f32>>);

#[derive(Serialize)]
struct Summary {
    count: usize,
    median_ms: Option<f64>,
    p99_ms: Option<f64>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let feed = self
            .recording
            .map_or(SourceName::Demo(None), SourceName::Recording)
            .open(&Default::default(), &crate::catalogue::Catalogue::built_in()?.into())?;
        let (pack, gpu, mut times) = (super::open_pack()?, Gpu::headless()?, Times::default());
        let landmarker = Landmarker::load(&pack)?;
        let mut screen = OffscreenView {
            gpu: &gpu,
            renderer: SceneRenderer::new(&gpu),
            adaptive: AdaptiveQuality::new(gpu.is_software()),
        };
        let (actors, host) = times.of("open_to_host", || {
            let actors = ActorBuilder::new(
                &gpu,
                super::open_avatar_builder(&gpu, super::open_catalogue())?.into(),
            )?;
            let host = actors.host(&Look::for_host(&actors.avatars.catalogue))?;
            screen.open_with(&host, Shot::BODY)?;
            anyhow::Ok((actors, host))
        })?;
        for (look, blending) in actors.warm_up_looks() {
            screen.open_with(&actors.restyled_host(&look, blending, &host)?, Shot::BODY)?;
        }
        let (builder, folder) = (&actors.avatars, tempfile::tempdir()?);
        builder.store_outfits(folder.path())?;
        let mut look = Look::for_booth(&builder.catalogue);
        look.hair = self.hair.unwrap_or(look.hair);

        let (mut follower, mut guide) = (FaceTracker::default(), Guide::default());
        let (mut frames, mut scanner) = (feed.frames()?, Scanner::new(&landmarker));
        let mut pacer = FramePacer::default();
        while let Some(frame) = times.of("read_frame", || frames.next()).transpose()? {
            pacer.wait_for(&frame);
            times.of("guide_frame", || {
                let face = follower.follow(&landmarker, &frame);
                guide.advise(&Observation::of(&frame, face.as_ref()))
            });
            times.of("scan_frame", || scanner.push(&frame));
        }
        let (scan, fit, mut actor) = times.spanning("last_frame_to_avatar", |times| {
            let scan = times.of("finish_scan", || scanner.finish()).scan?;
            let fit = times.of("fit_face", || builder.fit_for_screen(&scan))?;
            let actor =
                times.of("build_avatar", || actors.visitor_from_blank(&fit, &look, &host))?;
            times.of("first_picture", || screen.open_with(&actor, Shot::FACE))?;
            anyhow::Ok((scan, fit, actor))
        })?;

        let mut qualities = BTreeMap::new();
        for (name, shot) in [("body_frame", Shot::BODY), ("face_frame", Shot::FACE)] {
            let mut animator = Animator::at(actor.avatar.clone(), 0.0);
            for frame in 0..SETTLING_FRAMES + DRAWN_FRAMES {
                times.of("move_frame", || animator.seek(f64::from(frame) / 30.0));
                let took = screen.draw(&animator, shot)?;
                screen.adaptive.note(took.as_secs_f32());
                if frame >= SETTLING_FRAMES {
                    times.note(name, took);
                }
            }
            qualities.insert(name, screen.adaptive.quality());
        }
        let wardrobe = &builder.catalogue.wardrobe;
        let mut change = |stage: &'static str, look: Look| {
            let build = || actors.visitor(&fit, &look, Blending::Baked, Some(&actor));
            actor = times.of(stage, build)?;
            anyhow::Ok(gpu.flush()?)
        };
        for hair in wardrobe.hair.names() {
            change("change_hair", Look { hair, ..look.clone() })?;
        }
        for outfit in wardrobe.outfits.names() {
            change("change_outfit", Look { outfit, ..look.clone() })?;
        }
        let whole = Arc::new(builder.build(
            &builder.fit(&scan)?,
            &Look::default_in(&builder.catalogue),
            Blending::Baked,
        )?);
        times.of("export", || {
            export::save(
                folder.path(),
                &scan,
                &whole,
                &mut screen.renderer,
                Unit::M,
                MeshOrder::WithPortrait,
            )
        })?;
        let peak_memory_mb = Vitals::now(&gpu)?.peak_memory_mb;

        let texturing = [TexturingBenchmark::new(&pack, 1)?, TexturingBenchmark::new(&pack, 10)?];
        for _ in 0..REPEATS {
            times.of("restyle", || actors.visitor(&fit, &look, Blending::Live, None))?;
            gpu.flush()?;
            times.of("texture_10s_from_1min", || texturing[0].run())?;
            times.of("texture_10s_from_10min", || texturing[1].run())?;
        }
        let mut hair = HairBenchmark::new(builder, &fit, &look)?;
        for name in builder.catalogue.wardrobe.hair.names() {
            let look = Look { hair: name, ..look.clone() };
            times.of("grow_hair", || hair.run(&look))?;
        }
        let mut sway = SwayBenchmark::of_size(1.0);
        for frame in 0..SWAYED_FRAMES {
            times.of("sway_200_joints_frame", || sway.frame(f64::from(frame) / 60.0));
        }
        let report = serde_json::json!({
            "graphics": gpu.device.adapter_info().name,
            "stages": times.summaries(),
            "qualities": qualities,
            "peak_memory_mb": peak_memory_mb,
        });
        Ok(super::output::print(format_args!("{report:#}"))?)
    }
}

impl OffscreenView<'_> {
    /// A first picture includes uploads and the compiling of shaders, so the quality takes no note of it.
    fn open_with(&mut self, actor: &Actor, shot: Shot) -> Result<Duration, GpuError> {
        self.renderer.set_actor(actor);
        self.draw(&Animator::at(actor.avatar.clone(), 0.0), shot)
    }

    fn draw(&mut self, animator: &Animator, shot: Shot) -> Result<Duration, GpuError> {
        let began = Instant::now();
        self.renderer.draw(animator, shot, SCREEN, self.adaptive.quality());
        self.gpu.finish()?;
        Ok(began.elapsed())
    }
}

impl Times {
    fn of<T>(&mut self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        self.spanning(stage, |_| work())
    }

    /// For work that times its own parts.
    fn spanning<T>(&mut self, stage: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let began = Instant::now();
        let result = work(self);
        self.note(stage, began.elapsed());
        result
    }

    fn note(&mut self, stage: &'static str, took: Duration) {
        self.0.entry(stage).or_default().push(took.as_micros() as f32);
    }

    fn summaries(&self) -> BTreeMap<&'static str, Summary> {
        let summary = |all_us: &[f32]| {
            let [median_ms, p99_ms] = [0.5, 0.99].map(|rank| {
                quantile(all_us.iter().copied(), rank).map(|us| f64::from(us) / 1000.0)
            });
            Summary { count: all_us.len(), median_ms, p99_ms }
        };
        self.0.iter().map(|(stage, all_us)| (*stage, summary(all_us))).collect()
    }
}
