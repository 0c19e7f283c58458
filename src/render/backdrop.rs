//! Paints a stage's backdrop from its layers. Everything is soft, as a long lens would show it.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;
use serde::Deserialize;

use crate::mesh::{Grid, colour, smoothstep};

/// The painted width and height. Beyond them its edges go on.
pub const SIZE_M: Vec2 = Vec2::new(10.0, 5.0);
/// How far it is behind the middle of the stage.
pub const DISTANCE_M: f32 = 3.5;
const SIZE_PX: UVec2 = UVec2::new(1280, 640);
/// A picture has detail that the other layers lack, and is painted this many times as finely.
const PICTURE_FINENESS: u32 = 2;
/// A picture covers at least this much of the wall, which is about what the widest shot shows.
const PICTURE_M: Vec2 = Vec2::new(5.0, 3.0);

/// Places are metres to the right of the middle, and up from the floor.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum BackdropLayer {
    /// Covers everything with colours at rising heights.
    Gradient { stops: Vec<(f32, [u8; 3])> },
    /// Adds an ellipse of light that fades from its middle.
    Glow { at_m: Vec2, radii_m: Vec2, srgb: [u8; 3], strength: f32 },
    /// Adds a circle of light, or with `width_m` only its outline.
    Disc { at_m: Vec2, radius_m: f32, width_m: Option<f32>, srgb: [u8; 3], strength: f32 },
    /// Adds a spotlight's cone in haze.
    Beam { from_m: Vec2, to_m: Vec2, width_m: f32, srgb: [u8; 3], strength: f32 },
    /// Adds small lights that are out of focus, at random places between two corners.
    Bokeh { count: u32, between_m: [Vec2; 2], radius_m: f32, srgb: [u8; 3], strength: f32 },
    /// Covers what is below a line of hills, which are lowest in the middle.
    Hills { height_m: f32, wavelength_m: f32, srgb: [u8; 3] },
    /// Covers everything with an event's picture, which stands on the floor and is mirrored at its edges.
    #[serde(skip)]
    Picture(Arc<RgbaImage>),
}

/// How far the edge of a disc or of a hill is blurred.
const BLUR_M: f32 = 0.025;

/// The backdrop's radiance, with its top row first.
pub fn paint(layers: &[BackdropLayer]) -> Grid<Vec3> {
    let has_picture = layers.iter().any(BackdropLayer::is_picture);
    let mut wall =
        Grid::filled(SIZE_PX * if has_picture { PICTURE_FINENESS } else { 1 }, Vec3::ZERO);
    for (layer, seed) in layers.iter().zip(0..) {
        layer.paint(&mut wall, &mut fastrand::Rng::with_seed(seed));
    }
    wall
}

/// The texel that shows a place, which may be between texels or outside them.
pub fn texel_at(place_m: Vec2, size_px: UVec2) -> Vec2 {
    (Vec2::new(0.5, 1.0) + place_m / SIZE_M * Vec2::new(1.0, -1.0)) * size_px.as_vec2() - 0.5
}

impl BackdropLayer {
    pub fn is_picture(&self) -> bool {
        matches!(self, Self::Picture(_))
    }

    fn paint(&self, wall: &mut Grid<Vec3>, random: &mut fastrand::Rng) {
        const EVERYWHERE: [Vec2; 2] = [Vec2::splat(-100.0), Vec2::splat(100.0)];
        let light = |srgb: [u8; 3], strength: f32| colour::linear_from_srgb(srgb) * strength;
        let size_px = wall.size();
        match *self {
            Self::Picture(ref picture) => {
                let picture_px = UVec2::from(picture.dimensions()).as_vec2();
                let size_m = picture_px * (PICTURE_M / picture_px).max_element();
                // Of a picture that is too tall, the middle is seen.
                let top_m = size_m.y.midpoint(PICTURE_M.y);
                change(wall, EVERYWHERE, |place, _| {
                    let uv = Vec2::new(place.x + size_m.x / 2.0, top_m - place.y) / size_m;
                    let mirrored = 1.0 - (uv.rem_euclid(Vec2::splat(2.0)) - 1.0).abs();
                    colour::sample_linear(picture, mirrored * picture_px - 0.5).truncate()
                });
            }
            Self::Gradient { ref stops } => {
                change(wall, EVERYWHERE, |place, _| gradient_at(stops, place.y));
            }
            Self::Glow { at_m, radii_m, srgb, strength } => {
                let light = light(srgb, strength);
                change(wall, [at_m - radii_m, at_m + radii_m], |place, under| {
                    let inside = (1.0 - ((place - at_m) / radii_m).length_squared()).max(0.0);
                    under + light * inside.powi(4)
                });
            }
            Self::Disc { at_m, radius_m, width_m, srgb, strength } => {
                add_disc(wall, at_m, radius_m, width_m, light(srgb, strength));
            }
            Self::Beam { from_m, to_m, width_m, srgb, strength } => {
                let light = light(srgb, strength);
                let (axis, length_m) = (to_m - from_m).normalize_and_length();
                let corners = [from_m.min(to_m) - width_m, from_m.max(to_m) + width_m];
                change(wall, corners, |place, under| {
                    let along = (place - from_m).dot(axis) / length_m;
                    let half_width_m = 2.0 * BLUR_M + 0.5 * width_m * along.max(0.0);
                    let across = (place - from_m).perp_dot(axis).abs() / half_width_m;
                    let fade = smoothstep(-0.02, 0.02, along) * (1.0 - along).clamp(0.0, 1.0);
                    under + light * smoothstep(1.0, 0.3, across) * fade * fade
                });
            }
            Self::Bokeh { count, between_m: [low, high], radius_m, srgb, strength } => {
                for _ in 0..count {
                    let at_m = low + (high - low) * Vec2::new(random.f32(), random.f32());
                    let radius_m = radius_m * (0.55 + 0.45 * random.f32());
                    add_disc(
                        wall,
                        at_m,
                        radius_m,
                        None,
                        light(srgb, strength * random.f32().powi(2)),
                    );
                }
            }
            Self::Hills { height_m, wavelength_m, srgb } => {
                let phase = 100.0 * random.f32();
                let skyline_m = Vec::from_iter((0..size_px.x).map(|column| {
                    let x_m = (column as f32 / size_px.x as f32 - 0.5) * SIZE_M.x;
                    let wave = |rate: f32| (rate * (x_m / wavelength_m * 6.0 + phase)).sin() / rate;
                    let hills = 0.7 + 0.17 * (wave(1.0) + wave(2.3) + 0.6 * wave(5.1));
                    height_m * hills * smoothstep(-1.2, 2.6, x_m.abs())
                }));
                change(wall, [EVERYWHERE[0], Vec2::new(100.0, 1.2 * height_m)], |place, under| {
                    let top_m = skyline_m[texel_at(place, size_px).x.round() as usize];
                    under.lerp(light(srgb, 1.0), smoothstep(BLUR_M, -BLUR_M, place.y - top_m))
                });
            }
        }
    }
}

fn gradient_at(stops: &[(f32, [u8; 3])], height_m: f32) -> Vec3 {
    // Square roots are mixed, which looks even to the eye.
    let root = |srgb: [u8; 3]| colour::linear_from_srgb(srgb).map(f32::sqrt);
    let above = stops.partition_point(|(stop_m, _)| *stop_m < height_m);
    let mixed = match (above.checked_sub(1).map(|below| stops[below]), stops.get(above)) {
        (Some((low_m, low)), Some(&(high_m, high))) => {
            root(low).lerp(root(high), (height_m - low_m) / (high_m - low_m))
        }
        (Some((_, only)), None) | (None, Some(&(_, only))) => root(only),
        (None, None) => Vec3::ZERO,
    };
    mixed * mixed
}

fn add_disc(wall: &mut Grid<Vec3>, at_m: Vec2, radius_m: f32, width_m: Option<f32>, light: Vec3) {
    let reach_m = radius_m + BLUR_M;
    let hole_m = width_m.map_or(-1.0, |width_m| radius_m - width_m);
    change(wall, [at_m - reach_m, at_m + reach_m], |place, under| {
        let away_m = place.distance(at_m);
        let within = |edge_m: f32| smoothstep(edge_m + BLUR_M, edge_m - BLUR_M, away_m);
        under + light * (within(radius_m) - within(hole_m))
    });
}

/// Gives each texel between two corners a new value, from its place and its old value.
fn change(wall: &mut Grid<Vec3>, [low, high]: [Vec2; 2], new: impl Fn(Vec2, Vec3) -> Vec3 + Sync) {
    let size_px = wall.size();
    let clipped = |place: Vec2| {
        texel_at(place, size_px).ceil().clamp(Vec2::ZERO, size_px.as_vec2()).as_usizevec2()
    };
    let [first, end] = [Vec2::new(low.x, high.y), Vec2::new(high.x, low.y)].map(clipped);
    let texel_m = SIZE_M / size_px.as_vec2();
    let rows = wall.par_chunks_mut(size_px.x as usize).enumerate().take(end.y).skip(first.y);
    rows.with_min_len(32).for_each(|(y, row)| {
        for (x, texel) in row.iter_mut().enumerate().take(end.x).skip(first.x) {
            let from_corner_m = (Vec2::new(x as f32, y as f32) + 0.5) * texel_m;
            *texel = new(
                Vec2::new(from_corner_m.x - 0.5 * SIZE_M.x, SIZE_M.y - from_corner_m.y),
                *texel,
            );
        }
    });
}
