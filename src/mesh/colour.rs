//! Conversion between sRGB and linear RGB, and sampling of images.
//!
//! Colours are mixed and scaled only in linear RGB. Conversion uses look-up tables, which are fast
//! and exact to eight bits, but no finer.

use std::sync::LazyLock;

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3A, Vec4};
use image::{ImageBuffer, Pixel, Rgba, RgbaImage};
use rayon::prelude::*;

use super::bilinear::{Square, mix, rounded};
use super::lanes::{self, LANES, Simd, SimdFloat, Vec3x8, i32x8};
use super::{Grid, quantile};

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

/// Decodes an 8-bit sRGB colour.
#[inline]
pub fn linear_from_srgb([r, g, b]: [u8; 3]) -> Vec3 {
    let table = &*LINEAR_FROM_BYTE;
    Vec3::new(table[usize::from(r)], table[usize::from(g)], table[usize::from(b)])
}

/// Decodes 8-bit sRGB channels.
#[inline]
pub fn linear_channels(bytes: &[u8]) -> impl Iterator<Item = f32> {
    let table = &*LINEAR_FROM_BYTE;
    bytes.iter().map(|byte| table[usize::from(*byte)])
}

/// Encodes a linear colour as 8-bit sRGB, after clamping it to the range 0 to 1.
#[inline]
pub fn srgb_from_linear(linear: Vec3) -> [u8; 3] {
    let steps = Vec3A::from(linear).max(Vec3A::ZERO).min(Vec3A::ONE) * LINEAR_STEPS as f32;
    let [red, green] = rounded(steps.truncate()).to_array();
    let blue = rounded(Vec2::splat(steps.z)).x;
    let table = &*BYTE_FROM_LINEAR;
    [table[red as usize], table[green as usize], table[blue as usize]]
}

/// The relative luminance of a linear colour, with the Rec. 709 weights.
#[inline]
pub fn luminance(linear: Vec3) -> f32 {
    linear.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The median of each channel, or `None` if there are no colours.
pub fn median_colour(colours: &[Vec3]) -> Option<Vec3> {
    let median = |channel: usize| quantile(colours.iter().map(|colour| colour[channel]), 0.5);
    Some(Vec3::new(median(0)?, median(1)?, median(2)?))
}

/// The mean of the colours whose brightness lies between two ranks, or `None` if there are none.
pub fn mean_between_ranks(colours: &[Vec3], ranks: [f32; 2]) -> Option<Vec3> {
    let kept = between_ranks(colours, ranks);
    (!kept.is_empty()).then(|| super::centroid(kept))
}

/// The mean of some of the opaque texels, in linear RGB.
pub fn mean_albedo(texture: &RgbaImage) -> Vec3 {
    let opaque = texture.pixels().step_by(97).filter(|texel| texel[3] > 127);
    let colours = opaque.map(|&Rgba([r, g, b, _])| linear_from_srgb([r, g, b]).extend(1.0));
    let sum: Vec4 = colours.sum();
    sum.truncate() / sum.w.max(1.0)
}

/// The colours whose brightness lies between two ranks, each from 0 to 1.
pub fn between_ranks(colours: &[Vec3], ranks: [f32; 2]) -> Vec<Vec3> {
    let [low, high] =
        ranks.map(|rank| quantile(colours.iter().copied().map(luminance), rank).unwrap_or(0.0));
    colours.iter().copied().filter(|colour| (low..=high).contains(&luminance(*colour))).collect()
}

/// Encodes a grid of linear colours as an opaque sRGB image.
pub fn encode(linear: &Grid<Vec3>) -> RgbaImage {
    picture(&linear.map(|colour| opaque(*colour)))
}

/// Applies `change` to the linear colour of every pixel. Alpha is kept.
pub fn recoloured(picture: &RgbaImage, change: impl Fn(Vec3) -> Vec3 + Sync) -> RgbaImage {
    let mut picture = picture.clone();
    picture.as_chunks_mut().0.par_iter_mut().with_min_len(1 << 14).for_each(|[r, g, b, _]| {
        [*r, *g, *b] = srgb_from_linear(change(linear_from_srgb([*r, *g, *b])));
    });
    picture
}

/// Inpaints the transparent texels from the colours around them, and returns an opaque image. This
/// pads the UV islands, so that filtering and mipmaps show no seam at their edges.
pub fn filled_in(mut texels: Grid<[u8; 4]>) -> RgbaImage {
    /// The inpainted colours are smooth, so they are computed on a grid this many times coarser.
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

/// Encodes a linear colour as an sRGB texel with full alpha.
#[inline]
pub fn opaque(linear: Vec3) -> [u8; 4] {
    let [r, g, b] = srgb_from_linear(linear);
    [r, g, b, u8::MAX]
}

/// [`opaque`] for eight colours.
#[inline(always)]
pub fn opaque_lanes<S: Simd>(linear: Vec3x8<S>) -> [[u8; 4]; LANES] {
    let (table, mut texels) = (&*BYTE_FROM_LINEAR, [[u8::MAX; 4]; LANES]);
    for (channel, values) in [linear.x, linear.y, linear.z].into_iter().enumerate() {
        let steps: i32x8<S> = (lanes::clamp(values, 0.0, 1.0) * LINEAR_STEPS as f32 + 0.5).to_int();
        for (texel, step) in texels.iter_mut().zip(*steps) {
            texel[channel] = table[step as usize];
        }
    }
    texels
}

/// Copies a grid of texels into an image.
pub fn picture(texels: &Grid<[u8; 4]>) -> RgbaImage {
    let bytes = texels.as_flattened().to_vec();
    RgbaImage::from_raw(texels.size().x, texels.size().y, bytes).expect("a grid fills its size")
}

/// The picture at the largest size that fits in `room`. What is transparent lends no colour to the rest.
pub fn scaled_to_fit(picture: &RgbaImage, room: UVec2) -> RgbaImage {
    let size = UVec2::from(picture.dimensions()).as_vec2();
    let size = (size * (room.as_vec2() / size).min_element()).round().as_uvec2().max(UVec2::ONE);
    let with_colour = |mut picture: RgbaImage, change: fn(u32, u32) -> u32| {
        for pixel in picture.pixels_mut() {
            let alpha = u32::from(pixel[3]);
            pixel.apply_without_alpha(|value| change(value.into(), alpha).min(255) as u8);
        }
        picture
    };
    let premultiplied = with_colour(picture.clone(), |value, alpha| value * alpha / 255);
    let scaled = image::imageops::resize(&premultiplied, size.x, size.y, image::imageops::Triangle);
    with_colour(scaled, |value, alpha| value * 255 / alpha.max(1))
}

/// Samples an sRGB image bilinearly, and returns linear RGB and alpha. Pixel centres are at whole
/// numbers, and positions outside the image are clamped to its edge.
#[inline(always)]
pub fn sample_linear<P: Pixel<Subpixel = u8>>(picture: &ImageBuffer<P, Vec<u8>>, at: Vec2) -> Vec4 {
    let table = &*LINEAR_FROM_BYTE;
    bilinear(picture, at, |byte| table[usize::from(byte)])
}

/// Like [`sample_linear`], but without sRGB decoding: each byte is only scaled to the range 0 to 1.
#[inline(always)]
pub fn sample_stored<P: Pixel<Subpixel = u8>>(picture: &ImageBuffer<P, Vec<u8>>, at: Vec2) -> Vec4 {
    bilinear(picture, at, |byte| f32::from(byte) * BYTE_STEP)
}

/// Like [`sample_linear`], but at a texture coordinate.
pub fn sample_texture(texture: &RgbaImage, uv: Vec2) -> Vec4 {
    sample_linear(texture, uv * UVec2::from(texture.dimensions()).as_vec2() - 0.5)
}

/// Samples an RGB or RGBA image. `decode` converts each colour byte before the interpolation.
#[inline(always)]
fn bilinear<P: Pixel<Subpixel = u8>>(
    picture: &ImageBuffer<P, Vec<u8>>,
    at: Vec2,
    decode: impl Fn(u8) -> f32,
) -> Vec4 {
    let square = Square::around(at, picture.dimensions().into());
    let channels = usize::from(P::CHANNEL_COUNT);
    let colours = square.values(
        #[inline(always)]
        |pixel| {
            let texel = &picture.as_raw()[pixel * channels..(pixel + 1) * channels];
            let alpha = texel.get(3).map_or(1.0, |alpha| f32::from(*alpha) * BYTE_STEP);
            Vec4::new(decode(texel[0]), decode(texel[1]), decode(texel[2]), alpha)
        },
    );
    mix(colours, square.within)
}

/// The texel of a tangent-space normal map whose normal leans by `slope`.
pub fn normal_texel(slope: Vec2) -> [u8; 4] {
    (slope.extend(1.0).normalize() * 127.5 + 128.0).extend(255.0).to_array().map(|byte| byte as u8)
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
