//! The generated texture of strands. It is drawn once without colour, and coloured for each visitor.

use std::sync::{Arc, LazyLock};

use glam::{Vec2, Vec3};
use image::RgbaImage;

use super::Strands;
use super::strand_pictures::{
    RINGLET_LENGTH_M, ROPE_LENGTH_M, ROPE_ROWS, ROWS, STRAIGHT_COLUMNS, Texel, braid, coiled, loc,
    ringlets, rope, straight,
};
use crate::mesh::{Grid, colour, smoothstep};

/// The colour of a white hair, in linear RGB.
const WHITE: Vec3 = Vec3::new(0.55, 0.54, 0.52);

/// No strand is lighter than its hair by more than this factor.
const MAX_SHADE: f32 = 2.55;

/// The picture on a strip. Where there are two variants, the second is a little lighter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// It has no gaps, and is for tubes.
    Solid(bool),
    Dense(bool),
    Medium(bool),
    Sparse(bool),
    /// A few single hairs, for the edge of a beard.
    Strays,
    /// Fine hairs that begin one by one. For a rope they are its fuzz.
    Wisps,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HairColour {
    /// The mean of all the hairs, in linear RGB.
    pub mean: Vec3,
    /// The share of them that is white.
    pub white: f32,
}

pub struct Atlas {
    strands: Strands,
    /// The shade, the alpha and the strand of each texel, as shares of 255.
    texels: Grid<[u8; 3]>,
    pub normal_map: Arc<RgbaImage>,
}

impl Tile {
    pub fn row(self) -> u32 {
        match self {
            Self::Solid(second) => second.into(),
            Self::Dense(second) => 2 + u32::from(second),
            Self::Medium(second) => 4 + u32::from(second),
            Self::Sparse(second) => 6 + u32::from(second),
            Self::Strays => 8,
            Self::Wisps => 9,
        }
    }
}

impl HairColour {
    /// Hair that is all of one colour.
    pub fn plain(mean: Vec3) -> Self {
        Self { mean, white: 0.0 }
    }

    /// Natural hair that is light but has little colour is a mix of dark hairs and white ones.
    pub fn natural(mean: Vec3) -> Self {
        let greyness = smoothstep(0.55, 0.85, mean.min_element() / mean.max_element().max(1e-4));
        let lightness = (colour::luminance(mean) - 0.08).max(0.0) / WHITE.y;
        Self { mean, white: (0.6 * greyness * lightness).min(0.8) }
    }
}

impl Atlas {
    pub fn of(strands: Strands) -> &'static Self {
        static STRAIGHT: LazyLock<Atlas> =
            LazyLock::new(|| Atlas::new(Strands::Straight, straight()));
        static RINGLETS: LazyLock<Atlas> =
            LazyLock::new(|| Atlas::new(Strands::Ringlets, ringlets()));
        static COILED: LazyLock<Atlas> = LazyLock::new(|| Atlas::new(Strands::Coiled, coiled()));
        static LOCS: LazyLock<Atlas> = LazyLock::new(|| Atlas::new(Strands::Locs, rope(loc)));
        static BRAIDS: LazyLock<Atlas> = LazyLock::new(|| Atlas::new(Strands::Braids, rope(braid)));
        match strands {
            Strands::Straight => &STRAIGHT,
            Strands::Ringlets => &RINGLETS,
            Strands::Coiled => &COILED,
            Strands::Locs => &LOCS,
            Strands::Braids => &BRAIDS,
        }
    }

    fn new(strands: Strands, texels: Grid<Texel>) -> Self {
        let normal_map = colour::picture(&texels.map(|texel| colour::normal_texel(texel.slope)));
        let texels = texels.map(|texel| {
            [texel.shade / MAX_SHADE, texel.alpha, texel.strand].map(|share| (255.0 * share) as u8)
        });
        Self { strands, texels, normal_map: Arc::new(normal_map) }
    }

    /// The texture coordinates of two opposite corners, for a strip of this length.
    pub fn corners(&self, tile: Tile, length_m: f32) -> [Vec2; 2] {
        let size = self.texels.size().as_vec2();
        let from_tip = |whole_m: f32| [size.x * (1.0 - length_m / whole_m).max(0.0), size.x];
        let (row, rows, [from_px, to_px]) = match self.strands {
            Strands::Straight => {
                let shorter = STRAIGHT_COLUMNS.iter().take_while(|(_, most_m)| length_m > *most_m);
                let width_px = STRAIGHT_COLUMNS[shorter.clone().count()].0 as f32;
                let from_px = shorter.map(|(width_px, _)| width_px).sum::<u32>() as f32;
                (tile.row(), ROWS, [from_px, from_px + width_px])
            }
            Strands::Coiled => (tile.row(), ROWS, [0.0, size.x]),
            Strands::Ringlets if tile == Tile::Wisps => {
                (tile.row(), ROWS, [0.0, STRAIGHT_COLUMNS[0].0 as f32])
            }
            Strands::Ringlets => (tile.row(), ROWS, from_tip(RINGLET_LENGTH_M)),
            Strands::Locs | Strands::Braids => {
                (tile.row().min(ROPE_ROWS - 1), ROPE_ROWS, from_tip(ROPE_LENGTH_M))
            }
        };
        let row_px = size.y / rows as f32;
        let top_px = row as f32 * row_px;
        [Vec2::new(from_px, top_px) + 1.0, Vec2::new(to_px, top_px + row_px) - 1.0]
            .map(|at| at / size)
    }

    pub fn coloured(&self, HairColour { mean, white }: HairColour) -> RgbaImage {
        let pigmented = ((mean - WHITE * white) / (1.0 - white)).max(0.2 * mean);
        // Pigment absorbs blue the most, so a darker strand is also a warmer one.
        let warmth = (pigmented.max_element() / pigmented.max(Vec3::splat(1e-4))).powf(0.1);
        colour::picture(&Grid::par_from_fn(self.texels.size(), |at| {
            let [shade, alpha, strand] = self.texels.at(at);
            let hair = if f32::from(strand) < 255.0 * white { WHITE } else { pigmented };
            let shade = MAX_SHADE * f32::from(shade) / 255.0;
            let shade = (1.0 + (shade - 1.0) * warmth).max(Vec3::splat(0.1));
            let [red, green, blue] = colour::srgb_from_linear(hair * shade);
            [red, green, blue, alpha]
        }))
    }
}
