//! The camera's round picture, in which visitors place themselves.

use std::f32::consts::TAU;

use egui::{Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};

use super::blit::{Blit, BlitShape};
use super::demonstration::Demonstrator;
use super::sign::{Sign, SignPainter};
use crate::gpu::{Encoding, Gpu};
use crate::kiosk::theme::{Colours, SIGN, SIGN_WHITE, Themed};
use crate::kiosk::workers::Preview;

pub(super) const RING_WIDTH: f32 = 14.0;

pub struct CameraView {
    pub demonstrator: Demonstrator,
    gpu: Gpu,
    blit: Blit,
    picture: Option<wgpu::TextureView>,
    covered: Vec<(glam::Vec2, f32)>,
    lean_deg: f32,
}

impl CameraView {
    /// `format` is the window's.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let blit = Blit::new(gpu, format, BlitShape::Disc);
        Self {
            demonstrator: Demonstrator::default(),
            gpu: gpu.clone(),
            blit,
            picture: None,
            covered: Vec::new(),
            lean_deg: 0.0,
        }
    }

    pub fn set(&mut self, Preview { picture, covered, lean_deg }: Preview) {
        /// Every device has textures this large.
        const LARGEST_PX: u32 = 2048;
        self.picture =
            Some(self.gpu.upload_flat("camera view", &picture, LARGEST_PX, Encoding::Linear));
        (self.covered, self.lean_deg) = (covered, lean_deg);
    }

    #[cfg(test)]
    pub fn has_picture(&self) -> bool {
        self.picture.is_some()
    }

    pub fn clear(&mut self) {
        self.picture = None;
        self.covered.clear();
    }

    /// Draws it in `square`, inside a ring that is `done` of the way round.
    pub fn show(&self, ui: &Ui, square: Rect, done: f32, sign: Sign) {
        let painter = ui.painter();
        let centre = square.center();
        let radius = square.width() / 2.0;
        match &self.picture {
            // The ring hides its jagged edge.
            Some(picture) => self.blit.paint(painter, square.expand(2.0), picture),
            None => {
                painter.circle_filled(centre, radius, ui.colours().muted.gamma_multiply(0.6));
            }
        }
        let mut dots = egui::Mesh::default();
        for (place, measured) in &self.covered {
            let dot = Rect::from_center_size(
                square.lerp_inside(vec2(place.x, place.y)),
                Vec2::splat(1.0 + 1.2 * measured),
            );
            if dot.center().distance(centre) < radius {
                dots.add_colored_rect(dot, SIGN_WHITE.gamma_multiply(0.45 * measured));
            }
        }
        painter.add(dots);

        let ring_radius = radius + RING_WIDTH / 2.0;
        let Colours { accent, raised, .. } = ui.colours();
        let share = if sign == Sign::Ready { 1.0 } else { done };
        let colour = if matches!(sign, Sign::ComeBack(_)) { SIGN } else { accent };
        painter.add(arc(centre, ring_radius, 1.0, Stroke::new(RING_WIDTH, raised)));
        painter.add(arc(centre, ring_radius, share, Stroke::new(RING_WIDTH, colour)));
        let (lean, time_s) = (self.lean_deg.signum(), ui.input(|input| input.time));
        SignPainter { painter, square, demonstrator: &self.demonstrator, lean, time_s }.paint(sign);
    }
}

/// A `share` of a circle, clockwise from the top.
pub fn arc(centre: Pos2, radius: f32, share: f32, stroke: Stroke) -> Shape {
    const STEPS: u32 = 120;
    let share = share.min(1.0);
    let point =
        |step| centre + Vec2::angled(TAU * (share * step as f32 / STEPS as f32 - 0.25)) * radius;
    match share {
        ..=0.0 => Shape::Noop,
        1.0.. => Shape::closed_line((0..STEPS).map(point).collect(), stroke),
        _ => Shape::line((0..=STEPS).map(point).collect(), stroke),
    }
}
