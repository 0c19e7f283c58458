//! The round mirror in which visitors place themselves. Only this picture is mirrored, never a scan.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Ui, Vec2, vec2};
use image::RgbaImage;

use super::easel::Easel;
use super::theme;
use crate::capture::Frame;
use crate::gpu::Encoding;

const BADGE: f32 = 48.0;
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

/// The middle square of a frame, mirrored.
pub struct Preview {
    picture: RgbaImage,
    /// Scanned skin: its place in the square, from 0 to 1, and how well it is measured.
    covered: Vec<(Vec2, f32)>,
}

impl Preview {
    pub fn of(frame: &Frame, covered: &[(glam::Vec2, f32)]) -> Self {
        let size = frame.calibration.colour.size;
        let side = size.min_element();
        let corner = (size - side) / 2;
        let mut picture = RgbaImage::new(side, side);
        let rows = frame.colour.as_chunks().0.chunks(size.x as usize).skip(corner.y as usize);
        for (to, from) in picture.as_chunks_mut().0.chunks_mut(side as usize).zip(rows) {
            to.iter_mut()
                .rev()
                .zip(&from[corner.x as usize..])
                .for_each(|(to, &[r, g, b])| *to = [r, g, b, u8::MAX]);
        }
        let covered = covered.iter().map(|&(pixel, measured)| {
            let place = (pixel + 0.5 - corner.as_vec2()) / side as f32;
            (vec2(1.0 - place.x, place.y), measured)
        });
        Self { picture, covered: covered.collect() }
    }
}

pub struct Mirror {
    easel: Easel,
    picture: Option<wgpu::TextureView>,
    covered: Vec<(Vec2, f32)>,
}

impl Mirror {
    pub fn new(easel: Easel) -> Self {
        Self { easel, picture: None, covered: Vec::new() }
    }

    pub fn set(&mut self, Preview { picture, covered }: Preview) {
        /// Every device takes this.
        const LARGEST_PX: u32 = 2048;
        self.picture =
            Some(self.easel.gpu.upload_flat("mirror", &picture, LARGEST_PX, Encoding::Linear));
        self.covered = covered;
    }

    pub fn clear(&mut self) {
        (self.picture, self.covered) = Default::default();
    }

    /// Draws it in `square`, inside a ring that is `done` of the way round.
    pub fn show(&self, ui: &Ui, square: Rect, done: f32, sign: Sign) {
        const RING: f32 = 10.0;
        let (painter, centre, radius) = (ui.painter(), square.center(), square.width() / 2.0);
        match &self.picture {
            // The ring hides its jagged edge.
            Some(picture) => self.easel.paint(painter, square.expand(2.0), picture),
            None => _ = painter.circle_filled(centre, radius, theme::RAISED),
        }
        let mut dots = egui::Mesh::default();
        for (place, measured) in &self.covered {
            let dot = Rect::from_center_size(
                square.lerp_inside(*place),
                Vec2::splat(1.0 + 1.2 * measured),
            );
            if dot.center().distance(centre) < radius {
                dots.add_colored_rect(dot, theme::GO.gamma_multiply(0.8 * measured));
            }
        }
        painter.add(dots);

        let on_ring = |turns: f32| centre + Vec2::angled(TAU * (turns - 0.25)) * (radius + RING);
        painter.circle_stroke(centre, radius + RING / 2.0, Stroke::new(RING, theme::RAISED));
        if done > 0.0 {
            let arc = (0..=120).map(|step| on_ring(done * step as f32 / 120.0));
            painter.add(Shape::line(arc.collect(), Stroke::new(RING, theme::GO)));
        }

        let at_rim = |side: Vec2| centre + side * (radius + RING);
        let sides = [Vec2::LEFT, Vec2::RIGHT];
        match sign {
            Sign::Symbol(symbol) => lettered(painter, at_rim(CORNER), BADGE, symbol),
            Sign::Number(number) => {
                lettered(painter, at_rim(0.9 * CORNER), 2.0 * BADGE, &number.to_string())
            }
            Sign::Arrow(way) => arrow(painter, at_rim(way), way),
            Sign::Outward => sides.into_iter().for_each(|side| arrow(painter, at_rim(side), side)),
            Sign::Inward => sides.into_iter().for_each(|side| arrow(painter, at_rim(side), -side)),
            Sign::Tick => {
                let tick = [vec2(-16.0, 1.0), vec2(-5.0, 12.0), vec2(16.0, -12.0)];
                badge(painter, at_rim(CORNER), theme::GO, tick);
            }
        }
    }
}

fn arrow(painter: &Painter, at: Pos2, way: Vec2) {
    badge(
        painter,
        at,
        theme::NOTICE,
        [way.rot90() * 17.0 - way * 7.0, way * 11.0, way.rot90() * -17.0 - way * 7.0],
    );
}

fn lettered(painter: &Painter, at: Pos2, radius: f32, text: &str) {
    painter.circle(at, radius, theme::NOTICE, Stroke::new(4.0, theme::BACKGROUND));
    painter.text(
        at,
        egui::Align2::CENTER_CENTER,
        text,
        egui::FontId::proportional(1.2 * radius),
        theme::BACKGROUND,
    );
}

fn badge(painter: &Painter, at: Pos2, colour: Color32, stroke: [Vec2; 3]) {
    painter.circle(at, BADGE, colour, Stroke::new(4.0, theme::BACKGROUND));
    painter.add(Shape::line(
        stroke.map(|offset| at + 1.4 * offset).to_vec(),
        Stroke::new(9.0, theme::BACKGROUND),
    ));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::demo;

    #[test]
    fn picture_and_coverage_are_mirrored_alike() {
        let mut frame =
            demo::for_tests(&Default::default(), [demo::Moment::IN_PLACE]).next().unwrap().unwrap();
        frame.colour.put_pixel(100, 7, image::Rgb([255, 0, 255]));
        let preview = Preview::of(&frame, &[(glam::vec2(100.0, 7.0), 1.0)]);
        assert_eq!(preview.picture[(459, 7)].0, [255, 0, 255, 255]);
        assert_eq!((preview.covered[0].0 * 480.0).floor(), vec2(459.0, 7.0));
    }
}
