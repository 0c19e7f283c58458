//! Generated normal maps that tile: the pores of skin, and the weaves of cloth.
//!
//! The alpha of the pores is a grain, which makes the skin's albedo a little uneven.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{IVec2, UVec2, Vec2};
use image::RgbaImage;
use serde::Deserialize;

use crate::mesh::{Grid, Mesh, colour, smoothstep};

const TILE_PX: i32 = 256;
/// How many pores, and how many threads, a tile has across it.
const PORES: i32 = 32;
const THREADS: f32 = 32.0;
/// The grain's range, over its standard deviation. `shaders/mesh.wgsl` has the same.
const GRAIN_RANGE: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Detail {
    pub pattern: Pattern,
    /// The width of one tile on the surface.
    pub tile_mm: f32,
    pub strength: f32,
    /// The typical share by which the albedo of skin varies from place to place.
    #[serde(default)]
    pub grain: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    Pores,
    /// Threads that go over and under by turns, as in a shirt.
    Plain,
    /// Diagonal ribs, as in denim.
    Twill,
}

impl Detail {
    /// How often the tile repeats across and down a mesh's texture.
    pub fn repeats_on(&self, mesh: &Mesh) -> Vec2 {
        mesh.texture_span_m() * 1000.0 / self.tile_mm
    }
}

impl Pattern {
    /// The tile, in tangent space. It is made once.
    pub fn normal_map(self) -> &'static Arc<RgbaImage> {
        type Tile = LazyLock<Arc<RgbaImage>>;
        static PORE_MAP: Tile = LazyLock::new(|| normal_map(&pores(), grain()));
        static PLAIN_MAP: Tile = LazyLock::new(|| normal_map(&weave(plain), |_| 0.0));
        static TWILL_MAP: Tile = LazyLock::new(|| normal_map(&weave(twill), |_| 0.0));
        match self {
            Self::Pores => &PORE_MAP,
            Self::Plain => &PLAIN_MAP,
            Self::Twill => &TWILL_MAP,
        }
    }
}

/// Heights are in texels.
fn normal_map(heights: &Grid<f32>, grain: impl Fn(IVec2) -> f32) -> Arc<RgbaImage> {
    let height = |at: IVec2| heights.at(at.rem_euclid(IVec2::splat(TILE_PX)));
    let texel = |at: IVec2| {
        let rise = |step: IVec2| (height(at + step) - height(at - step)) / 2.0;
        let [x, y, z, _] = colour::normal_texel(Vec2::new(-rise(IVec2::X), rise(IVec2::Y)));
        [x, y, z, (127.5 + 127.5 * grain(at) / GRAIN_RANGE) as u8]
    };
    Arc::new(colour::picture(&Grid::from_fn(heights.size(), texel)))
}

fn grain() -> impl Fn(IVec2) -> f32 {
    let octaves = [7, 15, 29, 53].map(|cells| value_noise(IVec2::splat(cells), cells as u64));
    move |at| octaves.iter().map(|octave| octave(at)).sum()
}

/// Smooth noise from -1 to 1 that tiles, with this many cells across and down.
fn value_noise(cells: IVec2, seed: u64) -> impl Fn(IVec2) -> f32 {
    let mut random = fastrand::Rng::with_seed(seed);
    let lattice = Grid::from_fn(cells.as_uvec2(), |_| 2.0 * random.f32() - 1.0);
    let wrapped = Grid::from_fn(cells.as_uvec2() + 1, |at| lattice.at(at % cells));
    move |at| {
        let place = (at * cells).as_vec2() / TILE_PX as f32;
        wrapped.sample(place.floor() + place.fract().map(|share| smoothstep(0.0, 1.0, share)))
    }
}

/// Pits of uneven depth, on a gently uneven surface.
fn pores() -> Grid<f32> {
    let [broad, fine] = [12, 48].map(|cells| value_noise(IVec2::splat(cells), cells as u64));
    let mut heights =
        Grid::from_fn(UVec2::splat(TILE_PX as u32), |at| 1.1 * broad(at) + 0.5 * fine(at));
    let mut random = fastrand::Rng::with_seed(1);
    let cell_px = TILE_PX / PORES;
    for cell in 0..PORES * PORES {
        let corner = IVec2::new(cell % PORES, cell / PORES) * cell_px;
        let centre = corner + IVec2::new(random.i32(0..cell_px), random.i32(0..cell_px));
        let radius_px = 2.0 + 2.0 * random.f32();
        for offset in (0..81).map(|i| IVec2::new(i % 9, i / 9) - 4) {
            let at = (centre + offset).rem_euclid(IVec2::splat(TILE_PX));
            heights[(at.y * TILE_PX + at.x) as usize] -=
                0.5 * radius_px * smoothstep(radius_px, 0.0, offset.as_vec2().length());
        }
    }
    heights
}

/// `threads` gives the height at a place counted in threads. Each thread is a little uneven.
fn weave(threads: fn(Vec2) -> f32) -> Grid<f32> {
    let warp = value_noise(IVec2::new(THREADS as i32, 5), 1);
    let weft = value_noise(IVec2::new(5, THREADS as i32), 2);
    Grid::from_fn(UVec2::splat(TILE_PX as u32), |at| {
        threads(at.as_vec2() * THREADS / TILE_PX as f32) + 0.9 * (warp(at) + weft(at))
    })
}

fn plain(place: Vec2) -> f32 {
    1.4 * (0.5 * TAU * place.x).sin() * (0.5 * TAU * place.y).sin()
}

fn twill(place: Vec2) -> f32 {
    1.1 * (0.5 * TAU * (place.x + place.y)).sin()
}
