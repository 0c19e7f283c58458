//! The stage on screen: the visitor's character, performing.

use std::sync::Arc;

use eframe::egui_wgpu::Renderer;
use egui::mutex::RwLock;
use egui::{Rect, TextureId, Ui};
use glam::Vec2;

use crate::avatar::{Avatar, Performance};
use crate::gpu::{self, Gpu};
use crate::mesh::smoothstep;
use crate::stage::{Shot, Stage};

/// A larger window is drawn at this many pixels and stretched, as the booth may have no GPU.
const MAX_PIXELS: f32 = 1920.0 * 1080.0;
/// The visitor first sees their face for this long, and then the camera draws back for the wave.
const CLOSE_UP_S: f64 = 3.0;
const ZOOM_S: f32 = 0.9;
/// The show waits out a longer hitch rather than jump.
const LONGEST_FRAME_S: f32 = 0.25;

pub struct Showcase {
    gpu: Gpu,
    renderer: Arc<RwLock<Renderer>>,
    stage: Stage,
    playing: Option<Playing>,
    texture: Option<TextureId>,
}

struct Playing {
    performance: Performance,
    time_s: f64,
    /// From 0 on the face to 1 on the whole body.
    zoom: f32,
    /// Whether the visitor has asked for the whole body, or for the face.
    chosen: Option<bool>,
}

impl Showcase {
    pub fn new(gpu: Gpu, renderer: Arc<RwLock<Renderer>>) -> Self {
        Self { stage: Stage::new(&gpu), gpu, renderer, playing: None, texture: None }
    }

    /// A restyled avatar takes over at the moment that the last had reached.
    pub fn present(&mut self, avatar: Arc<Avatar>) {
        match &mut self.playing {
            Some(playing) => playing.performance.recast(avatar),
            None => {
                let performance = Performance::at(avatar, 0.0);
                self.playing = Some(Playing { performance, time_s: 0.0, zoom: 0.0, chosen: None });
            }
        }
    }

    pub fn clear(&mut self) {
        self.playing = None;
    }

    pub fn shows_body(&self) -> bool {
        self.playing
            .as_ref()
            .is_some_and(|playing| playing.chosen.unwrap_or(playing.time_s > CLOSE_UP_S))
    }

    pub fn choose_view(&mut self, body: bool) {
        self.playing.iter_mut().for_each(|playing| playing.chosen = Some(body));
    }

    pub fn show(&mut self, ui: &Ui, area: Rect) {
        let toward = if self.shows_body() { 1.0 } else { -1.0 };
        let Some(playing) = &mut self.playing else { return };
        let elapsed_s = ui.input(|input| input.stable_dt).min(LONGEST_FRAME_S);
        playing.time_s += f64::from(elapsed_s);
        playing.zoom = (playing.zoom + toward * elapsed_s / ZOOM_S).clamp(0.0, 1.0);
        playing.performance.seek(playing.time_s);

        let size = Vec2::new(area.width(), area.height()) * ui.pixels_per_point();
        let size = (size * (MAX_PIXELS / size.element_product()).sqrt().min(1.0))
            .max(Vec2::ONE)
            .as_uvec2();
        let shot = Shot { width: smoothstep(0.0, 1.0, playing.zoom), ..Shot::FACE };
        let picture = gpu::view(self.stage.draw(&playing.performance, shot, size));

        let (mut renderer, device, filter) =
            (self.renderer.write(), &self.gpu.device, wgpu::FilterMode::Linear);
        let texture = *self
            .texture
            .get_or_insert_with(|| renderer.register_native_texture(device, &picture, filter));
        renderer.update_egui_texture_from_wgpu_texture(device, &picture, filter, texture);
        egui::Image::new((texture, area.size())).paint_at(ui, area);
        ui.ctx().request_repaint();
    }
}
