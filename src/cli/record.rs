//! `facebooth record`.

use std::io::BufWriter;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::source::{SOURCES, SourceName, demo_feed};
use crate::capture::camera::CameraFault;
use crate::capture::{CaptureError, Source, bag};
use crate::catalogue::Catalogue;
use crate::demo::{self, Visitor};
use crate::visits::Settings;

/// Saves what a source sees as a .bag file that librealsense can play.
#[derive(clap::Args)]
pub struct Args {
    /// The .bag file to write. It must not exist yet.
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// [default: a camera if there is one, and else the demo visitor]
    #[arg(long, value_name = SOURCES)]
    source: Option<SourceName>,
    /// Stops after this long, if the source has not ended by then. Ctrl-C stops it too.
    #[arg(long, value_name = "S", value_parser = super::seconds)]
    seconds: Option<f64>,
    /// The demo visitor pulls faces, for `mirror`, and does not turn for a scan.
    #[arg(long)]
    faces: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let limit_s = self.seconds.unwrap_or(f64::INFINITY);
        ensure!(limit_s > 0.0, "--seconds must be more than zero");
        let catalogue = Arc::new(Catalogue::built_in()?);
        let settings = Settings::load(&super::data_folder(), &catalogue)?;
        let feed = match (self.source, self.faces) {
            (None, true) => demo_feed(None, &catalogue, film_faces)?,
            (Some(SourceName::Demo(name)), true) => {
                demo_feed(name.as_deref(), &catalogue, film_faces)?
            }
            (Some(_), true) => bail!("--faces needs a demo visitor as its source"),
            (source, false) => source
                .unwrap_or_else(|| SourceName::default_for(&settings))
                .open(&settings, &catalogue)?,
        };
        let mut frames = feed
            .frames()?
            .skip_while(|frame| matches!(frame, Err(CaptureError::Camera(CameraFault::Starting))));
        let first = frames.next().context("the source has no frames")??;

        let is_stopped = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, is_stopped.clone())?;
        }
        super::make_parent(&self.out)?;
        // A recording of a person cannot be made again, so none is ever overwritten.
        let mut writer = bag::Writer::new(BufWriter::new(fs_err::File::create_new(&self.out)?))?;
        let outcome = super::counted([Ok(first)].into_iter().chain(frames), "recording")
            .take_while(|frame| {
                !is_stopped.load(Ordering::Relaxed)
                    && !frame.as_ref().is_ok_and(|frame| frame.time_s >= limit_s)
            })
            .try_for_each(|frame| anyhow::Ok(writer.write(&frame?)?));
        // What came before a lost camera is still a whole file.
        writer.finish()?.into_inner().map_err(std::io::IntoInnerError::into_error)?;
        outcome
    }
}

fn film_faces(visitor: Visitor) -> impl Source {
    demo::film(visitor, demo::faces())
}
