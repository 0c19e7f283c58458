//! The round mirror in which visitors place themselves.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};

use super::blit::{Blit, BlitShape};
use crate::gpu::{Encoding, Gpu};
use crate::kiosk::theme;
use crate::kiosk::workers::Preview;

const BADGE_RADIUS: f32 = 48.0;
/// Where on the rim a sign goes that has no direction.
const CORNER: Vec2 = Vec2::splat(std::f32::consts::FRAC_1_SQRT_2);

/// Drawn on the mirror, so that nobody has to read or to work out their own left.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// A direction on the screen.
    Arrow(Vec2),
    Outward,
    Inward,
    Tick,
    Symbol(&'static str),
    Number(u32),
}

pub struct Mirror {
    gpu: Gpu,
    blit: Blit,
    picture: Option<wgpu::TextureView>,
    covered: Vec<(glam::Vec2, f32)>,
}

impl Mirror {
    /// `format` is the window's.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let blit = Blit::new(gpu, format, BlitShape::Disc);
        Self { gpu: gpu.clone(), blit, picture: None, covered: Vec::new() }
    }

    pub fn set(&mut self, Preview { picture, covered }: Preview) {
        /// Every device has textures this large.
        const LARGEST_PX: u32 = 2048;
        self.picture = Some(self.gpu.upload_flat("mirror", &picture, LARGEST_PX, Encoding::Linear));
        self.covered = covered;
    }

    pub fn clear(&mut self) {
        self.picture = None;
        self.covered.clear();
    }

    /// Draws it in `square`, inside a ring that is `done` of the way round.
    pub fn show(&self, ui: &Ui, square: Rect, done: f32, sign: Sign) {
        const RING_WIDTH: f32 = 10.0;
        let painter = ui.painter();
        let centre = square.center();
        let radius = square.width() / 2.0;
        match &self.picture {
            // The ring hides its jagged edge.
            Some(picture) => self.blit.paint(painter, square.expand(2.0), picture),
            None => _ = painter.circle_filled(centre, radius, theme::RAISED),
        }
        let mut dots = egui::Mesh::default();
        for (place, measured) in &self.covered {
            let dot = Rect::from_center_size(
                square.lerp_inside(vec2(place.x, place.y)),
                Vec2::splat(1.0 + 1.2 * measured),
            );
            if dot.center().distance(centre) < radius {
                dots.add_colored_rect(dot, theme::ACCENT.gamma_multiply(0.8 * measured));
            }
        }
        painter.add(dots);

        let on_ring =
            |turns: f32| centre + Vec2::angled(TAU * (turns - 0.25)) * (radius + RING_WIDTH);
        painter.circle_stroke(
            centre,
            radius + RING_WIDTH / 2.0,
            Stroke::new(RING_WIDTH, theme::RAISED),
        );
        if done > 0.0 {
            let arc = (0..=120).map(|step| on_ring(done * step as f32 / 120.0));
            painter.add(Shape::line(arc.collect(), Stroke::new(RING_WIDTH, theme::ACCENT)));
        }

        let at_rim = |side: Vec2| centre + side * (radius + RING_WIDTH);
        let sides = [Vec2::LEFT, Vec2::RIGHT];
        match sign {
            Sign::Symbol(symbol) => text_badge(painter, at_rim(CORNER), BADGE_RADIUS, symbol),
            Sign::Number(number) => {
                text_badge(painter, at_rim(0.9 * CORNER), 2.0 * BADGE_RADIUS, &number.to_string())
            }
            Sign::Arrow(way) => arrow_badge(painter, at_rim(way), way),
            Sign::Outward => {
                sides.into_iter().for_each(|side| arrow_badge(painter, at_rim(side), side))
            }
            Sign::Inward => {
                sides.into_iter().for_each(|side| arrow_badge(painter, at_rim(side), -side))
            }
            Sign::Tick => {
                let tick = [vec2(-16.0, 1.0), vec2(-5.0, 12.0), vec2(16.0, -12.0)];
                line_badge(painter, at_rim(CORNER), theme::ACCENT, tick);
            }
        }
    }
}

fn arrow_badge(painter: &Painter, at: Pos2, way: Vec2) {
    line_badge(
        painter,
        at,
        theme::NOTICE,
        [way.rot90() * 17.0 - way * 7.0, way * 11.0, way.rot90() * -17.0 - way * 7.0],
    );
}

fn text_badge(painter: &Painter, at: Pos2, radius: f32, text: &str) {
    painter.circle(at, radius, theme::NOTICE, Stroke::new(4.0, theme::BACKGROUND));
    painter.text(
        at,
        egui::Align2::CENTER_CENTER,
        text,
        egui::FontId::proportional(1.2 * radius),
        theme::BACKGROUND,
    );
}

fn line_badge(painter: &Painter, at: Pos2, colour: Color32, points: [Vec2; 3]) {
    painter.circle(at, BADGE_RADIUS, colour, Stroke::new(4.0, theme::BACKGROUND));
    painter.add(Shape::line(
        points.map(|offset| at + 1.4 * offset).to_vec(),
        Stroke::new(9.0, theme::BACKGROUND),
    ));
}
