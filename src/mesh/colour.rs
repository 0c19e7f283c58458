//! sRGB conversion and bilinear sampling. Light is only ever mixed or scaled in linear RGB.

use std::sync::LazyLock;

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3A, Vec4};
use image::{ImageBuffer, Pixel, RgbaImage};
use rayon::prelude::*;

use super::Grid;
use super::bilinear::{Square, mix, rounded};

/// Steps in the encoding table: enough for every byte to survive a round trip.
const LINEAR_STEPS: usize = 8192;
const BYTE_STEP: f32 = 1.0 / 255.0;

static LINEAR_FROM_BYTE: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        srgb @ ..0.04045 => srgb / 12.92,
        srgb => ((srgb + 0.055) / 1.055).powf(2.4),
    })
});

static BYTE_FROM_LINEAR: LazyLock<[u8; LINEAR_STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| {
        let srgb = match step as f32 / LINEAR_STEPS as f32 {
            linear @ ..0.003_130_8 => linear * 12.92,
            linear => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        };
        (srgb * 255.0).round() as u8
    })
});

#[inline]
pub fn linear_from_srgb([r, g, b]: [u8; 3]) -> Vec3 {
    let table = &*LINEAR_FROM_BYTE;
    Vec3::new(table[usize::from(r)], table[usize::from(g)], table[usize::from(b)])
}

#[inline]
pub fn srgb_from_linear(linear: Vec3) -> [u8; 3] {
    let steps = Vec3A::from(linear).max(Vec3A::ZERO).min(Vec3A::ONE) * LINEAR_STEPS as f32;
    let ([red, green], blue) =
        (rounded(steps.truncate()).to_array(), rounded(Vec2::splat(steps.z)).x);
    let table = &*BYTE_FROM_LINEAR;
    [table[red as usize], table[green as usize], table[blue as usize]]
}

#[inline]
pub fn luminance(linear: Vec3) -> f32 {
    linear.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// An opaque sRGB picture of linear colours.
pub fn encode(linear: &Grid<Vec3>) -> RgbaImage {
    picture(&linear.map(|colour| opaque(*colour)))
}

/// A picture with each linear colour changed, and its alpha kept.
pub fn recoloured(picture: &RgbaImage, change: impl Fn(Vec3) -> Vec3 + Sync) -> RgbaImage {
    let mut picture = picture.clone();
    picture.as_chunks_mut().0.par_iter_mut().with_min_len(1 << 14).for_each(|[r, g, b, _]| {
        [*r, *g, *b] = srgb_from_linear(change(linear_from_srgb([*r, *g, *b])));
    });
    picture
}

/// An opaque picture, in which transparent texels have taken on the colours around them. No filter
/// or mipmap then finds a seam at the edge of what was painted.
pub fn filled_in(mut texels: Grid<[u8; 4]>) -> RgbaImage {
    /// The made-up colours are smooth, so they are worked out on a grid this much coarser.
    const COARSER: i32 = 4;
    let sums = Grid::par_from_fn((texels.size() / COARSER as u32).max(UVec2::ONE), |at| {
        let block =
            (0..COARSER * COARSER).map(|i| at * COARSER + IVec2::new(i % COARSER, i / COARSER));
        let painted = block.map(|at| texels.at(at)).filter(|texel| texel[3] > 0);
        painted.map(|[r, g, b, _]| Vec4::from([r, g, b, 1].map(f32::from))).sum::<Vec4>()
    });
    let around = sums.map(|sum| sum / sum.w.max(1.0)).extended(&sums.map(|sum| sum.w.min(1.0)));
    let width = texels.size().x as usize;
    texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel[3] == 0) {
            let colour =
                around.sample((Vec2::new(x as f32, y as f32) + 0.5) / COARSER as f32 - 0.5);
            *texel = (colour + 0.5).with_w(255.0).to_array().map(|byte| byte as u8);
        }
    });
    picture(&texels)
}

#[inline]
pub fn opaque(linear: Vec3) -> [u8; 4] {
    let [r, g, b] = srgb_from_linear(linear);
    [r, g, b, u8::MAX]
}

pub fn picture(texels: &Grid<[u8; 4]>) -> RgbaImage {
    let bytes = texels.as_flattened().to_vec();
    RgbaImage::from_raw(texels.size().x, texels.size().y, bytes).expect("a grid fills its size")
}

/// Linear RGB and alpha of an sRGB picture. Pixel centres are at whole numbers; edges extend.
#[inline(always)]
pub fn sample_linear<P: Pixel<Subpixel = u8>>(picture: &ImageBuffer<P, Vec<u8>>, at: Vec2) -> Vec4 {
    let table = &*LINEAR_FROM_BYTE;
    bilinear(picture, at, |byte| table[usize::from(byte)])
}

/// As [`sample_linear`], but left as it is stored, from 0 to 1.
#[inline(always)]
pub fn sample_stored<P: Pixel<Subpixel = u8>>(picture: &ImageBuffer<P, Vec<u8>>, at: Vec2) -> Vec4 {
    bilinear(picture, at, |byte| f32::from(byte) * BYTE_STEP)
}

/// As [`sample_linear`], at a texture coordinate.
pub fn sample_texture(texture: &RgbaImage, uv: Vec2) -> Vec4 {
    sample_linear(texture, uv * UVec2::from(texture.dimensions()).as_vec2() - 0.5)
}

/// Of an RGB or RGBA picture.
#[inline(always)]
fn bilinear<P: Pixel<Subpixel = u8>>(
    picture: &ImageBuffer<P, Vec<u8>>,
    at: Vec2,
    decode: impl Fn(u8) -> f32,
) -> Vec4 {
    let (square, channels) =
        (Square::around(at, picture.dimensions().into()), usize::from(P::CHANNEL_COUNT));
    let colours = square.values(|pixel| {
        let texel = &picture.as_raw()[pixel * channels..(pixel + 1) * channels];
        let alpha = texel.get(3).map_or(1.0, |alpha| f32::from(*alpha) * BYTE_STEP);
        Vec4::new(decode(texel[0]), decode(texel[1]), decode(texel[2]), alpha)
    });
    mix(colours, square.within)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_a_round_trip() {
        for byte in 0..=255 {
            assert_eq!(srgb_from_linear(linear_from_srgb([byte; 3])), [byte; 3]);
        }
    }

    #[test]
    fn sampling_mixes_light_and_extends_the_edges() {
        let picture = image::RgbImage::from_fn(2, 1, |x, _| image::Rgb([255 * x as u8; 3]));
        assert_eq!(sample_linear(&picture, Vec2::new(0.5, 0.0)).x, 0.5);
        assert_eq!(sample_linear(&picture, Vec2::new(9.0, -9.0)), Vec4::ONE);
        assert!(sample_linear(&picture, Vec2::NAN).is_finite());
    }
}
