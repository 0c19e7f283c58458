//! Paints the roots of the hair on the skin.
//!
//! The paint makes the hairline soft, and is all that is seen between the cards. It is in the head's own
//! texture, so no simplified mesh can show a bald patch through it.

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;

use super::scalp::MIDDLE_M;
use super::strand_pictures::hash;
use super::{Hairline, Hairstyle};
use crate::character::Character;
use crate::mesh::bilinear::Squares;
use crate::mesh::lanes::{
    self, LANES, Simd, SimdBase, SimdFloat, SimdMask, Vec2x8, Vec3x8, f32x8, i32x8, vectorised,
};
use crate::mesh::sphere_map::angles_deg;
use crate::mesh::{Grid, colour, smoothstep};

const SIZE: UVec2 = UVec2::new(256, 128);
/// The paint begins this far from the hairline. It fades in up to the second distance, or under a buzz cut
/// up to the third.
const EDGE_M: f32 = -0.004;
const FADE_M: f32 = 0.017;
const CROPPED_FADE_M: f32 = 0.028;
/// The strokes move that fade in and out over this distance.
const RAGGEDNESS_M: f32 = 0.006;
/// Paint does not shine as the cards do. Without this much grey, it would be black specks between them.
const SHINE: f32 = 0.007;
/// No hair grows below this height.
const NAPE_M: f32 = -0.06;
/// The width and the length of one stroke.
const STROKE_DEG: Vec2 = Vec2::new(0.4, 1.2);
const STROKES: u32 = 128;

/// What the roots of a style look like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScalpTint {
    pub hairline: Hairline,
    /// In linear RGB.
    pub colour: Vec3,
    /// From 0 to 1: how much of the skin they hide.
    pub density: f32,
    /// They reach that density this far inside the hairline.
    pub fade_m: f32,
    pub parting_m: Option<f32>,
}

/// What is the same for every visitor.
pub struct ScalpPainter {
    /// Where each texel is on the unmorphed head.
    points: Grid<Vec3>,
    /// And in `strokes`, across and down.
    places: [Grid<f32>; 2],
    /// A tile of noise.
    strokes: Grid<f32>,
}

impl ScalpTint {
    /// Short hair of a linear colour.
    pub fn under_hat(colour: Vec3) -> Self {
        Self {
            hairline: Hairline::default(),
            colour,
            density: 0.8,
            fade_m: FADE_M,
            parting_m: None,
        }
    }

    pub fn of(style: &Hairstyle, colour: Vec3) -> Self {
        let long = smoothstep(4.0, 20.0, style.length_mm.top);
        let is_rope = style.strands.is_rope();
        Self {
            hairline: style.hairline,
            colour: (colour + SHINE * long)
                * (0.85 - 0.25 * smoothstep(30.0, 120.0, style.length_mm.sides)),
            density: if is_rope { 0.8 } else { 0.52 + 0.48 * long },
            fade_m: CROPPED_FADE_M + (FADE_M - CROPPED_FADE_M) * long,
            // It would be a bare spot behind a fringe.
            parting_m: style
                .parting_mm
                .filter(|_| style.fringe_mm.is_none())
                .map(|parting_mm| parting_mm / 1000.0),
        }
    }

    /// Their colour and their alpha, at these distances from the hairline and the parting.
    #[inline(always)]
    fn roots<S: Simd>(
        &self,
        stroke: f32x8<S>,
        depth_m: f32x8<S>,
        from_parting_m: f32x8<S>,
    ) -> (Vec3x8<S>, f32x8<S>) {
        let within = lanes::smoothstep(EDGE_M, self.fade_m, depth_m + RAGGEDNESS_M * stroke);
        let parting = 0.45 * lanes::smoothstep(0.002, 0.0, from_parting_m.abs());
        let alpha = within * (self.density + 0.9 * (1.0 - self.density) * stroke) * (1.0 - parting);
        // A little light skin shows strongly through dark paint, so the fade is evened out for the eye.
        let alpha = 1.0 - lanes::square(1.0 - alpha.min(1.0));
        (Vec3x8::splat(stroke.simd, self.colour) * (1.0 - 0.7 * stroke), alpha)
    }

    /// From 0 to 1: how much they hide of a point of the unmorphed head.
    pub fn cover(&self, point: Vec3) -> f32 {
        if point.y < NAPE_M {
            0.0
        } else {
            self.density * smoothstep(EDGE_M, self.fade_m, self.hairline.depth_m(point))
        }
    }
}

impl ScalpPainter {
    pub fn new(character: &Character) -> Self {
        let points =
            character.skin.head.on(character.rest()).paint(SIZE, character.unmorphed_head());
        let place = |point: &Vec3| (angles_deg(point - MIDDLE_M) + 181.0) / STROKE_DEG;
        let stroke = |at: glam::IVec2| hash((at % STROKES as i32).as_vec2());
        let strokes = Grid::from_fn(UVec2::splat(STROKES + 1), stroke);
        Self { places: [0, 1].map(|axis| points.map(|point| place(point)[axis])), points, strokes }
    }

    /// Lays the paint over a texture of the head, whose width is a multiple of eight. Where that is transparent, the result has the paint's
    /// own alpha.
    pub fn paint(&self, skin: &RgbaImage, tint: &ScalpTint) -> RgbaImage {
        let depths_m = Grid::par_from_fn(SIZE, |at| match self.points.at(at) {
            point if point.y < NAPE_M => -1.0,
            point => tint.hairline.depth_m(point),
        });
        let from_parting_m = self.points.map(|point| {
            let is_parted = point.y > 0.09 && point.z > -0.16;
            tint.parting_m.filter(|_| is_parted).map_or(1.0, |x| point.x - x)
        });
        let mut painted = skin.clone();
        let scale = SIZE.as_vec2() / UVec2::from(skin.dimensions()).as_vec2();
        let rows = painted.as_chunks_mut().0.par_chunks_mut(skin.width() as usize).enumerate();
        rows.for_each(|(y, row)| {
            vectorised!(simd => for (group, texels) in row.as_chunks_mut().0.iter_mut().enumerate() {
                let at = Vec2x8::row_from(simd, Vec2::new((group * LANES) as f32, y as f32));
                let squares = Squares::around((at + 0.5) * scale - 0.5, SIZE);
                let depth_m = squares.mix(squares.values(&depths_m));
                if depth_m.simd_gt(EDGE_M - RAGGEDNESS_M / 2.0).any_true() {
                    let from_parting_m = squares.mix(squares.values(&from_parting_m));
                    let (colour, alpha) = tint.roots(self.stroke(&squares), depth_m, from_parting_m);
                    lay_over(colour, alpha, texels);
                }
            })
        });
        painted
    }

    /// From -0.5 to 0.5.
    #[inline(always)]
    fn stroke<S: Simd>(&self, squares: &Squares<S>) -> f32x8<S> {
        let [across, down] = &self.places;
        let place =
            Vec2x8 { x: squares.mix(squares.values(across)), y: squares.mix(squares.values(down)) };
        let tile = (place * (STROKES as f32).recip()).floor();
        self.strokes.sample_lanes(place - tile * STROKES as f32) - 0.5
    }
}

#[inline(always)]
fn lay_over<S: Simd>(paint: Vec3x8<S>, alpha: f32x8<S>, texels: &mut [[u8; 4]; LANES]) {
    let skin = Vec3x8::from_fn(
        alpha.simd,
        #[inline(always)]
        |lane| {
            let [red, green, blue, _] = texels[lane];
            colour::linear_from_srgb([red, green, blue])
        },
    );
    let under =
        f32x8::from_fn(alpha.simd, |lane| f32::from(texels[lane][3])) / 255.0 * (1.0 - alpha);
    let mixed = (paint * alpha + skin * under) * (1.0 / (alpha + under).max(1e-4));
    let alphas: i32x8<S> = (255.0 * (alpha + under) + 0.5).to_int();
    *texels = colour::opaque_lanes(mixed);
    texels.iter_mut().zip(*alphas).for_each(|(texel, alpha)| texel[3] = alpha as u8);
}
