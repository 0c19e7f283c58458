//! Paints the roots of the hair on the skin.
//!
//! The paint makes the hairline soft, and is all that is seen between the cards. It is in the head's own
//! texture, so no simplified mesh can show a bald patch through it.

use glam::{UVec2, Vec2, Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use super::scalp::MIDDLE_M;
use super::strand_pictures::hash;
use super::{Hairline, Hairstyle};
use crate::character::Character;
use crate::mesh::sphere_map::angles_deg;
use crate::mesh::{Grid, colour, smoothstep};

const SIZE: UVec2 = UVec2::new(256, 128);
/// The paint fades in between these distances from the hairline.
const FADE_M: [f32; 2] = [-0.004, 0.017];
/// Paint does not shine as the cards do. Without this much grey, it would be black specks between them.
const SHINE: f32 = 0.007;
/// No hair grows below this height.
const NAPE_M: f32 = -0.06;
/// The width and the length of one stroke.
const STROKE_DEG: Vec2 = Vec2::new(0.5, 0.75);
const STROKES: u32 = 128;

/// What the roots of a style look like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScalpTint {
    pub hairline: Hairline,
    /// In linear RGB.
    pub colour: Vec3,
    /// From 0 to 1: how much of the skin they hide.
    pub density: f32,
    pub parting_m: Option<f32>,
}

/// What is the same for every visitor.
pub struct ScalpPainter {
    /// Where each texel is on the unmorphed head.
    points: Grid<Vec3>,
    /// And in `strokes`.
    places: Grid<Vec2>,
    /// A tile of noise.
    strokes: Grid<f32>,
}

impl ScalpTint {
    /// Short hair of a linear colour.
    pub fn under_hat(colour: Vec3) -> Self {
        Self { hairline: Hairline::default(), colour, density: 0.8, parting_m: None }
    }

    pub fn of(style: &Hairstyle, colour: Vec3) -> Self {
        let long = smoothstep(4.0, 20.0, style.length_mm.top);
        let is_rope = style.strands.is_rope();
        Self {
            hairline: style.hairline,
            colour: (colour + SHINE * long)
                * (0.85 - 0.25 * smoothstep(30.0, 120.0, style.length_mm.sides)),
            density: if is_rope { 0.8 } else { 0.45 + 0.55 * long },
            parting_m: style.parting_mm.map(|parting_mm| parting_mm / 1000.0),
        }
    }

    /// From 0 to 1: how much they hide of a point of the unmorphed head.
    pub fn cover(&self, point: Vec3) -> f32 {
        if point.y < NAPE_M {
            0.0
        } else {
            self.density * smoothstep(FADE_M[0], FADE_M[1], self.hairline.depth_m(point))
        }
    }
}

impl ScalpPainter {
    pub fn new(character: &Character) -> Self {
        let points =
            character.skin.head.on(character.rest()).paint(SIZE, character.unmorphed_head());
        let place = |point: &Vec3| (angles_deg(point - MIDDLE_M).abs() + 0.5) / STROKE_DEG;
        let stroke = |at: glam::IVec2| hash((at % STROKES as i32).as_vec2());
        let strokes = Grid::from_fn(UVec2::splat(STROKES + 1), stroke);
        Self { places: points.map(place), points, strokes }
    }

    /// Lays the paint over a texture of the head. Where that is transparent, the result has the paint's
    /// own alpha.
    pub fn paint(&self, skin: &RgbaImage, tint: &ScalpTint) -> RgbaImage {
        let fields = Grid::par_from_fn(SIZE, |at| {
            let point = self.points.at(at);
            let depth_m = if point.y < NAPE_M { -1.0 } else { tint.hairline.depth_m(point) };
            let is_parted = point.y > 0.09 && point.z > -0.16;
            let from_parting_m = tint.parting_m.filter(|_| is_parted).map_or(1.0, |x| point.x - x);
            self.places.at(at).extend(depth_m).extend(from_parting_m)
        });
        let mut painted = skin.clone();
        let scale = SIZE.as_vec2() / UVec2::from(skin.dimensions()).as_vec2();
        let rows = painted.par_chunks_mut(4 * skin.width() as usize).enumerate();
        rows.for_each(|(y, row)| {
            for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                let field = fields.sample((Vec2::new(x as f32, y as f32) + 0.5) * scale - 0.5);
                if field.z > FADE_M[0] - 0.004 {
                    *texel = over(self.roots(field, tint), *texel);
                }
            }
        });
        painted
    }

    /// The colour and the alpha, from a place in the strokes and the distances from the hairline and the
    /// parting.
    fn roots(&self, field: Vec4, tint: &ScalpTint) -> Vec4 {
        let place = field.truncate().truncate() / STROKES as f32;
        let stroke =
            self.strokes.sample((place - place.as_ivec2().as_vec2()) * STROKES as f32) - 0.5;
        let within = smoothstep(FADE_M[0], FADE_M[1], field.z + 0.008 * stroke);
        let parting = 0.45 * smoothstep(0.002, 0.0, field.w.abs());
        let alpha = within * (tint.density + 0.9 * (1.0 - tint.density) * stroke) * (1.0 - parting);
        // A little light skin shows strongly through dark paint, so the fade is evened out for the eye.
        (tint.colour * (1.0 - 0.7 * stroke)).extend(1.0 - (1.0 - alpha.min(1.0)).powi(2))
    }
}

fn over(paint: Vec4, [red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let under = f32::from(alpha) / 255.0 * (1.0 - paint.w);
    let mixed = paint.truncate() * paint.w + colour::linear_from_srgb([red, green, blue]) * under;
    let [red, green, blue] = colour::srgb_from_linear(mixed / (paint.w + under).max(1e-4));
    [red, green, blue, (255.0 * (paint.w + under)).round() as u8]
}
