//! `facebooth kiosk`.

use anyhow::anyhow;

use super::source::SourceName;
use crate::gpu::Gpu;
use crate::kiosk::{Kiosk, Setup};

/// Opens the booth. This is what runs when no command is given.
#[derive(clap::Args)]
pub struct Args {
    /// The demo visitor, or a RealSense .bag file.
    #[arg(long, value_name = "demo[:NAME]|FILE", default_value = "demo")]
    source: SourceName,
    /// Opens a window instead of filling the screen.
    #[arg(long)]
    windowed: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let setup = Setup {
            open: self.source.opener()?,
            pack: super::open_pack()?,
            data: super::data_folder(),
        };
        let viewport = egui::ViewportBuilder::default()
            .with_inner_size([1280.0, 720.0])
            .with_fullscreen(!self.windowed);
        let create = |creation: &eframe::CreationContext| {
            let state =
                creation.wgpu_render_state.as_ref().ok_or("the window has no graphics device")?;
            let gpu = Gpu { device: state.device.clone(), queue: state.queue.clone() };
            Ok(Box::new(Kiosk::new(&creation.egui_ctx, gpu, state.renderer.clone(), setup)) as _)
        };
        eframe::run_native(
            "Facebooth",
            eframe::NativeOptions { viewport, ..Default::default() },
            Box::new(create),
        )
        .map_err(|error| anyhow!("cannot open the booth's window: {error}"))
    }
}
