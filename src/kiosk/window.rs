//! The booth's window.

use std::cell::Cell;
use std::sync::Arc;

use eframe::egui_wgpu::WgpuSetupCreateNew;
use eframe::{EframeWinitApplication, UserEvent};
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use super::brush::Brush;
use super::{Kiosk, Setup};
use crate::gpu::{self, Gpu};

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("cannot open the booth's window: {0}")]
    Desktop(String),
    #[error(
        "cannot open the booth's window: no graphics driver draws in it; run `facebooth doctor`"
    )]
    Graphics,
}

/// eframe, with the workers kept off the GPU while it resizes its surface. wgpu refuses that otherwise.
struct Guarded<'a>(EframeWinitApplication<'a>);

/// Returns when it is closed.
pub fn open(setup: Setup, is_fullscreen: bool) -> Result<(), WindowError> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 720.0])
        .with_fullscreen(is_fullscreen);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    let graphics = WgpuSetupCreateNew::without_display_handle();
    options.wgpu_options.wgpu_setup =
        WgpuSetupCreateNew { device_descriptor: Arc::new(Gpu::wanted), ..graphics }.into();

    let has_opened = Cell::new(false);
    let create = |creation: &eframe::CreationContext| {
        let state = creation.wgpu_render_state.as_ref().ok_or(WindowError::Graphics)?;
        state.device.on_uncaptured_error(Arc::new(|error: wgpu::Error| {
            // eframe also renews a surface of the same size as it paints, and will try that again.
            let is_busy = error.to_string().contains("before reconfiguring the Surface");
            assert!(is_busy, "the graphics device failed: {error}");
        }));
        has_opened.set(true);
        let gpu = Gpu::new(state.instance.clone(), state.device.clone(), state.queue.clone());
        let (screen, format) = (&creation.egui_ctx, state.target_format);
        if gpu.is_software() && !format.is_srgb() {
            screen.add_plugin(Brush::new(&gpu, format, state.renderer.clone()));
        }
        Ok(Box::new(Kiosk::new(screen, &gpu, format, setup)) as _)
    };
    let failed = |error: winit::error::EventLoopError| WindowError::Desktop(error.to_string());
    let events = EventLoop::with_user_event().build().map_err(failed)?;
    let mut booth = Guarded(eframe::create_native("Facebooth", options, Box::new(create), &events));
    events.run_app(&mut booth).map_err(failed)?;
    has_opened.get().then_some(()).ok_or(WindowError::Graphics)
}

impl ApplicationHandler<UserEvent> for Guarded<'_> {
    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let _alone = matches!(event, WindowEvent::Resized(_)).then(|| gpu::SUBMITTING.lock());
        self.0.window_event(events, window, event);
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0.resumed(events);
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.0.new_events(events, cause);
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: UserEvent) {
        self.0.user_event(events, event);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.0.about_to_wait(events);
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.0.exiting(events);
    }
}
