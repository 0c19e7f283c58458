//! `facebooth render`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use glam::UVec2;

use crate::avatar::{Performance, Studio};
use crate::export;
use crate::gpu::Gpu;
use crate::stage::{Shot, Stage};

/// Four times as many samples as this has pixels still fit in a small computer's memory.
const MAX_SIDE_PX: u32 = 4096;

/// Draws a still of an avatar's show, with no window.
#[derive(clap::Args)]
pub struct Args {
    /// A folder that `avatar` wrote.
    #[arg(value_name = "AVATAR_DIR")]
    avatar: PathBuf,
    /// The .png file to write.
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Seconds into the show, which loops.
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = super::seconds)]
    time: f64,
    #[arg(long, value_enum, default_value_t = View::Body)]
    view: View,
    /// Moves the camera around the avatar, toward its left side.
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true, value_parser = degrees)]
    yaw: f32,
    #[arg(long, value_name = "WxH", default_value = "960x1200", value_parser = size)]
    size: UVec2,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    Face,
    Body,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let is_png =
            self.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        ensure!(is_png, "{} must end in .png", self.out.display());
        let (scan, look) = export::load(&self.avatar)?;
        let (gpu, pack) = (Gpu::headless()?, super::open_pack()?);
        let limit_px = gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            self.size.max_element() <= limit_px,
            "this graphics device draws at most {limit_px} pixels a side"
        );

        let avatar = Arc::new(Studio::open(&gpu, &pack)?.build(&scan, &look)?);
        let shot = match self.view {
            View::Face => Shot { yaw_deg: self.yaw, ..Shot::FACE },
            View::Body => Shot { yaw_deg: self.yaw, ..Shot::BODY },
        };
        let picture =
            Stage::new(&gpu).photograph(&Performance::at(avatar, self.time), shot, self.size)?;
        super::make_parent(&self.out)?;
        Ok(export::save_picture(&self.out, &picture)?)
    }
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|degrees: &f32| degrees.is_finite())
        .ok_or("expected a number of degrees")
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE_PX).contains(side));
    (text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?))))
    .ok_or_else(|| format!("expected a size such as 1280x720, at most {MAX_SIDE_PX} a side"))
}
