//! `facebooth kiosk`.

use std::sync::Arc;

use anyhow::anyhow;
use eframe::egui_wgpu::WgpuSetupCreateNew;

use super::source::{SOURCES, SourceName};
use crate::gpu::Gpu;
use crate::kiosk::{Kiosk, Setup};
use crate::visits::Settings;

/// Opens the booth. This is what runs when no command is given.
#[derive(clap::Args)]
pub struct Args {
    /// [default: a camera if there is one, and else the demo visitor]
    #[arg(long, value_name = SOURCES)]
    source: Option<SourceName>,
    /// Opens a window instead of filling the screen.
    #[arg(long)]
    windowed: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let data = super::data_folder();
        let settings = Settings::load(&data)?;
        let source = self.source.unwrap_or_else(|| SourceName::usual(&settings));
        let caption = match &source {
            SourceName::Camera(_) => None,
            SourceName::Demo(_) => Some("visit.demo"),
            SourceName::Recording(_) => Some("visit.recording"),
        };
        let feed = source.open(&settings)?;
        let setup = Setup { feed, caption, pack: super::open_pack()?, data, settings };
        let viewport = egui::ViewportBuilder::default()
            .with_inner_size([1280.0, 720.0])
            .with_fullscreen(!self.windowed);
        let create = |creation: &eframe::CreationContext| {
            let state =
                creation.wgpu_render_state.as_ref().ok_or("the window has no graphics device")?;
            let gpu = Gpu::new(state.instance.clone(), state.device.clone(), state.queue.clone());
            Ok(Box::new(Kiosk::new(&creation.egui_ctx, gpu, state.renderer.clone(), setup)) as _)
        };
        let mut options = eframe::NativeOptions { viewport, ..Default::default() };
        options.wgpu_options.wgpu_setup = WgpuSetupCreateNew {
            device_descriptor: Arc::new(Gpu::wanted),
            ..WgpuSetupCreateNew::without_display_handle()
        }
        .into();
        eframe::run_native("Facebooth", options, Box::new(create))
            .map_err(|error| anyhow!("cannot open the booth's window: {error}"))
    }
}
