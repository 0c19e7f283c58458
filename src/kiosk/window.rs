//! The booth's window.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui_wgpu::WgpuSetupCreateNew;
use eframe::{EframeWinitApplication, UserEvent};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use super::app::{Kiosk, KioskConfig};
use super::paint::UiRenderer;
use super::theme::Themed;
use super::workers::Watchdog;
use crate::gpu::Gpu;

const WINDOWED_SIZE: [f32; 2] = [1280.0, 720.0];
const MIN_SIZE: [f32; 2] = [320.0, 320.0];
/// Enough for an 8K screen. A device whose textures are smaller lowers it.
const MAX_SIDE_PX: u32 = 8192;

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("cannot open the booth's window: {0}")]
    Desktop(String),
    #[error(
        "cannot open the booth's window: no graphics driver draws in it; run `facebooth doctor`"
    )]
    Graphics,
    #[error("cannot open the booth's window: the screen is over {MAX_SIDE_PX} pixels wide or high")]
    ScreenTooLarge,
}

struct App<'a> {
    kiosk: Kiosk,
    context: egui::Context,
    watchdog: Watchdog,
    frame_time: &'a Cell<Duration>,
}

impl eframe::App for App<'_> {
    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        self.context.colours().background.to_normalized_gamma_f32()
    }

    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.watchdog.feed();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.kiosk.note_frame(self.frame_time.take());
        self.kiosk.frame(ui);
    }
}

struct OpenWindow {
    window: Arc<Window>,
    gpu: Gpu,
    max_side_px: u32,
}

/// Passes winit's events on to eframe, except where wgpu would panic at what eframe does with them.
struct EventFilter<'a> {
    eframe: EframeWinitApplication<'a>,
    opened: &'a OnceCell<OpenWindow>,
    /// How long the last redraw took.
    frame_time: &'a Cell<Duration>,
    is_fullscreen: bool,
    refusal: Option<WindowError>,
}

/// Returns when it is closed.
pub fn open(config: KioskConfig, is_fullscreen: bool) -> Result<(), WindowError> {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size(WINDOWED_SIZE)
        .with_min_inner_size(MIN_SIZE)
        .with_fullscreen(is_fullscreen);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    let mut graphics = WgpuSetupCreateNew::without_display_handle();
    graphics.instance_descriptor.flags.remove(Gpu::UNUSED_CHECKS);
    options.wgpu_options.wgpu_setup =
        WgpuSetupCreateNew { device_descriptor: Arc::new(Gpu::wanted), ..graphics }.into();

    let (opened, frame_time) = (OnceCell::new(), &Cell::default());
    let create = |creation: &eframe::CreationContext| {
        let state = creation.wgpu_render_state.as_ref().ok_or(WindowError::Graphics)?;
        let window = creation.winit_window().ok_or(WindowError::Graphics)?.clone();
        state.device.on_uncaptured_error(Arc::new(|error: wgpu::Error| {
            // eframe also renews a surface of the same size as it paints, and will try that again.
            let is_busy = error.to_string().contains("before reconfiguring the Surface");
            assert!(is_busy, "the graphics device failed: {error}");
        }));
        let gpu = Gpu::new(state.instance.clone(), state.device.clone(), state.queue.clone());
        let context = &creation.egui_ctx;
        let format = state.target_format;
        let kiosk = Kiosk::new(context, &gpu, format, config)?;
        // It comes after the kiosk's own plugins, so that it draws what they have made.
        if gpu.is_software() && !format.is_srgb() {
            context.add_plugin(UiRenderer::new(&gpu, format, state.renderer.clone()));
        }
        let app = App { kiosk, context: context.clone(), watchdog: Watchdog::start()?, frame_time };
        let max_side_px = gpu.device.limits().max_texture_dimension_2d.min(MAX_SIDE_PX);
        opened.get_or_init(|| OpenWindow { window, gpu, max_side_px });
        Ok(Box::new(app) as _)
    };
    let failed = |error: winit::error::EventLoopError| WindowError::Desktop(error.to_string());
    let events = EventLoop::with_user_event().build().map_err(failed)?;
    let eframe = eframe::create_native("Facebooth", options, Box::new(create), &events);
    let mut filter =
        EventFilter { eframe, opened: &opened, frame_time, is_fullscreen, refusal: None };
    events.run_app(&mut filter).map_err(failed)?;
    match filter.refusal.take() {
        Some(refusal) => Err(refusal),
        None => opened.get().map(drop).ok_or(WindowError::Graphics),
    }
}

impl EventFilter<'_> {
    /// Asks for a window that is too large to be made smaller. Returns whether it is too large.
    fn shrink_if_too_large(&self) -> bool {
        let Some(OpenWindow { window, max_side_px, .. }) = self.opened.get() else { return false };
        let size = window.inner_size();
        let allowed =
            PhysicalSize::new(size.width.min(*max_side_px), size.height.min(*max_side_px));
        if allowed != size {
            // If the desktop agrees, another `Resized` event follows.
            _ = window.request_inner_size(allowed);
        }
        allowed != size
    }
}

impl ApplicationHandler<UserEvent> for EventFilter<'_> {
    fn window_event(&mut self, events: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let is_resize = matches!(event, WindowEvent::Resized(_));
        if is_resize && self.shrink_if_too_large() {
            return;
        }
        // wgpu refuses to resize a surface while another thread submits work.
        let _alone =
            self.opened.get().filter(|_| is_resize).map(|opened| opened.gpu.submitting.lock());
        let redraw_began = matches!(event, WindowEvent::RedrawRequested).then(Instant::now);
        self.eframe.window_event(events, window, event);
        if let Some(began) = redraw_began {
            self.frame_time.set(began.elapsed());
        }
    }

    fn resumed(&mut self, events: &ActiveEventLoop) {
        let is_too_large = |size: PhysicalSize<u32>| size.width.max(size.height) > MAX_SIDE_PX;
        let screen = events.primary_monitor().or_else(|| events.available_monitors().next());
        if self.is_fullscreen && screen.is_some_and(|screen| is_too_large(screen.size())) {
            self.refusal = Some(WindowError::ScreenTooLarge);
            return events.exit();
        }
        self.eframe.resumed(events);
    }

    fn new_events(&mut self, events: &ActiveEventLoop, cause: StartCause) {
        self.eframe.new_events(events, cause);
    }

    fn user_event(&mut self, events: &ActiveEventLoop, event: UserEvent) {
        self.eframe.user_event(events, event);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.eframe.about_to_wait(events);
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        self.eframe.exiting(events);
    }
}
