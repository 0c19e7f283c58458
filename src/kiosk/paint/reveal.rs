//! The reveal: a face flies from the camera's picture to a blank figure, which then becomes its owner.
//!
//! The flight is drawn over a still picture with egui's triangles. It costs little, and covers the time
//! in which the scan is finished and the avatar is built.

use std::f32::consts::{PI, TAU};

use egui::epaint::{CircleShape, Vertex, WHITE_UV};
use egui::{
    Color32, Context, Mesh, Painter, Pos2, Rect, Stroke, TextureHandle, TextureId, Vec2, vec2,
};
use glam::Vec3;

use crate::character::Blendshape::{EyeBlinkLeft, EyeBlinkRight};
use crate::character::Expression;
use crate::kiosk::theme::{SIGN_WHITE, Themed};
use crate::kiosk::workers::{CutOutVertex, FaceCutOut};
use crate::mesh::smoothstep;
use crate::scene::Reveal;

pub const FLIGHT_S: f32 = 1.5;
/// From the face's landing until the character has blinked and looks at its visitor.
pub const MORPH_S: f32 = 2.7;
/// The outline of the face sets off later than the nose by this share of the flight, so the face flows.
const TRAIL: f32 = 0.05;
/// Halfway, the face has risen and grown by these shares of its size, and turned this far.
const RISE: f32 = 0.1;
const GROWTH: f32 = 0.22;
const SWING_RAD: f32 = 0.3;
/// Rings of light run outward over the face this often a second.
const RIPPLES_PER_S: f32 = 0.9;
const SPARKS: usize = 70;

/// How far the character has come, so long after the face has landed.
pub fn morph_at(time_s: f32) -> Reveal {
    let step = |from_s, to_s| smoothstep(from_s, to_s, time_s);
    Reveal {
        // A covering is there before any skin has its colour.
        covering: step(0.0, 0.3),
        // The head swells a little past its shape, and settles.
        shape: 1.25 * step(0.2, 1.1) - 0.25 * step(1.0, 1.6),
        colour: 0.3 * step(0.0, 0.3) + 0.32 * step(0.1, 1.5) + 0.38 * step(1.2, 2.1),
        hair: ((time_s - 0.7) / 1.5).clamp(0.0, 1.0),
    }
}

/// The blink that ends the morph, and how much of its idle smile and eye contact the face has by then.
pub fn greeting_at(time_s: f32) -> (Expression, f32) {
    let blink = smoothstep(2.05, 2.17, time_s) * smoothstep(2.45, 2.24, time_s);
    (
        [(EyeBlinkLeft, blink), (EyeBlinkRight, blink)].into_iter().collect(),
        smoothstep(2.1, MORPH_S, time_s),
    )
}

pub struct FlyingFace {
    pub picture: TextureHandle,
    vertices: Vec<CutOutVertex>,
    triangles: Vec<[u32; 3]>,
}

/// One moment of a flight.
pub struct Flight<'a> {
    /// Where the picture was when the face left it.
    pub from: Rect,
    /// Where the screen shows a point of the character's face.
    pub to: &'a dyn Fn(Vec3) -> Pos2,
    pub time_s: f32,
    /// Since the morph began, or zero.
    pub morph_s: f32,
}

impl FlyingFace {
    pub fn new(context: &Context, FaceCutOut { picture, vertices, triangles }: FaceCutOut) -> Self {
        Self { picture: super::texture(context, "face", &picture), vertices, triangles }
    }

    /// The square of the picture that shows the head, from 0 to 1.
    pub fn head_in_picture(&self) -> Rect {
        let face = Rect::from_points(&Vec::from_iter(self.vertices.iter().map(texture_place)));
        let side = (1.5 * face.height()).min(1.0);
        let middle = (face.center() - vec2(0.0, 0.1 * face.height())).clamp(
            Pos2::ZERO + Vec2::splat(side / 2.0),
            Pos2::ZERO + Vec2::splat(1.0 - side / 2.0),
        );
        Rect::from_center_size(middle, Vec2::splat(side))
    }

    /// The whole picture, as a disc in a ring.
    pub fn paint_picture(&self, painter: &Painter, square: Rect, opacity: f32) {
        let disc = egui::epaint::RectShape::filled(
            square,
            square.width() / 2.0,
            Color32::WHITE.gamma_multiply(opacity),
        );
        let mut disc = disc
            .with_texture(self.picture.id(), Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)));
        disc.round_to_pixels = Some(false);
        painter.add(disc);
        painter.add(CircleShape::stroke(
            square.center(),
            square.width() / 2.0 - 1.0,
            Stroke::new(0.028 * square.width(), painter.colours().accent.gamma_multiply(opacity)),
        ));
    }

    pub fn paint(&self, painter: &Painter, flight: &Flight) {
        let accent = painter.colours().accent;
        let opacity = smoothstep(0.8, 0.3, flight.morph_s);
        if opacity == 0.0 {
            return;
        }
        let places =
            Vec::from_iter(self.vertices.iter().map(|vertex| flight.place(vertex, flight.time_s)));
        let layer = |texture_id, look: &dyn Fn(&CutOutVertex) -> (Pos2, Color32)| {
            let vertices = self.vertices.iter().zip(&places).map(|(vertex, &pos)| {
                let (uv, color) = look(vertex);
                Vertex { pos, uv, color }
            });
            Mesh {
                indices: self.triangles.as_flattened().into(),
                vertices: vertices.collect(),
                texture_id,
            }
        };
        let tint = |vertex: &CutOutVertex, share: f32| {
            Color32::WHITE.gamma_multiply(vertex.opacity * opacity * share)
        };
        // A character is no mirror image, so the face changes sides where it moves fastest.
        let unmirrored = smoothstep(0.3 * FLIGHT_S, 0.6 * FLIGHT_S, flight.time_s);
        let lit = opacity * smoothstep(0.0, 0.2, flight.time_s);
        self.paint_sparks(painter, flight, lit);
        if unmirrored < 1.0 {
            painter.add(layer(self.picture.id(), &|vertex| {
                (texture_place(vertex), tint(vertex, 1.0))
            }));
        }
        painter.add(layer(self.picture.id(), &|vertex| {
            (vertex.unmirrored.to_array().into(), tint(vertex, unmirrored))
        }));
        painter.add(layer(TextureId::default(), &|vertex| {
            let ripple = (TAU * (0.6 * vertex.outward - RIPPLES_PER_S * flight.time_s))
                .cos()
                .max(0.0)
                .powi(8);
            let rim = 4.0 * vertex.opacity * (1.0 - vertex.opacity);
            let glow =
                accent.gamma_multiply(lit * (0.14 * ripple * vertex.opacity + 0.4 * rim * rim));
            (WHITE_UV, glow)
        }));
    }

    /// They trail behind the face, and drift outward from it for as long as it waits.
    fn paint_sparks(&self, painter: &Painter, flight: &Flight, opacity: f32) {
        let accent = painter.colours().accent;
        let mut random = fastrand::Rng::with_seed(0);
        let Some(nose) = self.vertices.first() else { return };
        for _ in 0..SPARKS {
            let vertex =
                &self.vertices[random.usize(self.vertices.len() * 3 / 4..self.vertices.len())];
            let life_s = 0.5 + 0.5 * random.f32();
            let age_s = (flight.time_s + life_s * random.f32()) % life_s;
            let [start, middle] =
                [vertex, nose].map(|vertex| flight.place(vertex, flight.time_s - age_s));
            let brightness = opacity * (PI * age_s / life_s).sin();
            let (colour, radius) =
                (if random.bool() { accent } else { SIGN_WHITE }, 1.5 + 3.0 * random.f32());
            painter.circle_filled(
                start + (start - middle) * 0.5 * age_s,
                radius * brightness,
                colour.gamma_multiply(brightness),
            );
        }
    }
}

impl Flight<'_> {
    fn place(&self, vertex: &CutOutVertex, time_s: f32) -> Pos2 {
        let flown = |outward: f32| {
            let share = (time_s / FLIGHT_S * (1.0 + TRAIL) - TRAIL * outward).clamp(0.0, 1.0);
            // It is on its way from the first moment, and lands softly.
            share * (0.6 + share * (1.8 - 1.4 * share))
        };
        let (share, nose) = (flown(vertex.outward), (self.to)(Vec3::ZERO));
        let points_per_m = ((self.to)(0.1 * Vec3::X) - nose).length() / 0.1;
        let (lift, heading) = ((PI * flown(0.5)).sin(), (nose.x - self.from.center().x).signum());
        let Vec3 { x, y, z } = vertex.on_face_m;
        let swung = vec2(GROWTH * x + heading * SWING_RAD * (z + 0.03), -GROWTH * y - RISE * 0.2);
        let start = self.from.lerp_inside(texture_place(vertex).to_vec2());
        start.lerp((self.to)(vertex.on_face_m), share) + swung * lift * points_per_m
    }
}

fn texture_place(vertex: &CutOutVertex) -> Pos2 {
    vertex.in_picture.to_array().into()
}
