//! Builds the face's texture from the colour views, by blending in two frequency bands.
//!
//! The low band is the [`Albedo`] that all the views agree on, so it has no seams. The high band
//! comes only from the views that see a spot best, so it stays sharp.

use glam::{IVec2, Vec2, Vec3, Vec4};
use image::{RgbImage, RgbaImage};
use rayon::prelude::*;

use super::albedo::{Albedo, BLACK};
use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::optical_flow::{self, FlowImage, FlowWeights, Level};
use super::projection;
use super::unwrap::UnwrappedView;
use crate::mesh::bilinear::{Square, mix_lanes};
use crate::mesh::lanes::{LANES, Simd, SimdBase, Vec2x8, Vec3x8, f32x8, vectorised};
use crate::mesh::{Grid, colour, rgb_lanes};

/// This makes a texel a quarter of a millimetre, which is finer than a 720p camera sees at any
/// distance where it can measure depth.
const TEXELS_PER_NODE: u32 = 4;
/// Views with less than this share of the best one's weight give no detail.
const DETAIL_SHARE: f32 = 0.4;
/// A face that moves at this speed halves a view's weight in the high band, because of motion blur.
const HALF_WEIGHT_SPEED_M_PER_S: f32 = 0.1;
/// The radius of the blur that separates the two bands, in cells of two nodes a side.
const LOW_BAND_BLUR: usize = 2;
/// Optical flow aligns what bundle adjustment cannot, such as a changed expression. More iterations
/// would begin to follow the noise.
const FLOW: Level = Level { blur: 1, iterations: 1 };

/// Sums are divided by at least this weight.
const MIN_WEIGHT: f32 = 1e-12;

type Tile = [[[u8; 4]; TEXELS_PER_NODE as usize]; TEXELS_PER_NODE as usize];

/// What one view contributes to the texture.
struct DetailSource<'a> {
    picture: &'a RgbImage,
    /// Where each node is in the view's image, after optical flow.
    pixels: Grid<Vec2>,
    /// For each node, XYZ is the gain that matches the view's colour to the low band, premultiplied
    /// by W. W is the view's weight in the high band.
    gains: Grid<Vec4>,
    /// For each tile, by its lower right node: whether one of its corners has a weight.
    is_used: Grid<bool>,
}

/// Builds the texture. `views`, `unwrapped` and the albedo's views are in the same order.
pub fn paint(
    height_field: &RadialHeightField,
    views: &[ColourView],
    unwrapped: &[UnwrappedView],
    albedo: &Albedo,
) -> RgbaImage {
    let weights: Vec<FlowWeights> = albedo
        .views
        .par_iter()
        .map(|view| FlowWeights::new(view.weights.clone(), &[FLOW]))
        .collect();
    let images: Vec<FlowImage> = (&albedo.views, &weights)
        .into_par_iter()
        .map(|(view, weights)| FlowImage {
            luminance: view.colours.map(|colour| colour.y),
            weights,
        })
        .collect();
    let flows = optical_flow::flows(&images, &[FLOW]);
    let sharpness = |view: &ColourView| {
        (1.0 + (view.velocity.translation.length() / HALF_WEIGHT_SPEED_M_PER_S).powi(2)).recip()
    };
    let mut best = Grid::filled(projection::SIZE, f32::MIN_POSITIVE);
    for (view, seen) in views.iter().zip(&albedo.views) {
        let sharpness = sharpness(view);
        for (best, weight) in best.iter_mut().zip(seen.weights.iter()) {
            *best = best.max(weight * sharpness);
        }
    }

    let source = |index: usize| {
        let (view, seen, layer) = (&views[index], &albedo.views[index], &unwrapped[index]);
        let sharpness = sharpness(view);
        let mut ratios = Grid::filled(projection::SIZE / 2, Vec4::ZERO);
        let nodes = || layer.seen_groups.iter().flat_map(|&first| first..first + LANES);
        for node in nodes() {
            let ratio = (albedo.mean[node] + BLACK) / (seen.colours[node] + BLACK);
            let cell = projection::place_of(node) / 2;
            ratios[cell.y as usize * projection::WIDTH / 2 + cell.x as usize] +=
                ratio.extend(1.0) * layer.weights[node];
        }
        let ratios = ratios.blurred(LOW_BAND_BLUR);
        let mut gains = Grid::filled(projection::SIZE, Vec4::ZERO);
        let mut is_used = Grid::filled(projection::SIZE + 1, false);
        // A tile reads all four of its corners if one of them has a weight.
        let mut is_read = Grid::filled(projection::SIZE, false);
        for node in nodes() {
            let lead = seen.weights[node] * sharpness / best[node] - DETAIL_SHARE;
            if lead > 0.0 {
                let unlit = (seen.colours[node] + 1e-4) / (layer.colours[node] + 1e-4);
                let at = projection::place_of(node);
                let sum = ratios.sample(at.as_vec2() / 2.0 - 0.25);
                let ratio = sum.truncate() / sum.w.max(MIN_WEIGHT);
                gains[node] = (ratio * unlit).extend(1.0) * lead;
                is_used.fill_rectangle(at, at + 1, true);
                is_read.fill_rectangle(at - 1, at + 1, true);
            }
        }
        let projection = view.projection();
        let pixels = Grid::from_indices(projection::SIZE, |node| match is_read[node] {
            false => Vec2::ZERO,
            true => {
                let place = flows[index].source_of(projection::place_of(node).as_vec2());
                projection.pixel(&view.lens, height_field.points.sample(place))
            }
        });
        DetailSource { picture: &view.picture, pixels, gains, is_used }
    };
    let sources: Vec<DetailSource> = (0..views.len()).into_par_iter().map(source).collect();

    let side = TEXELS_PER_NODE as usize;
    let mut texture =
        RgbaImage::new(TEXELS_PER_NODE * projection::SIZE.x, TEXELS_PER_NODE * projection::SIZE.y);
    let width = texture.width() as usize;
    // Tiles lie between the nodes, so the edges of the texture cut them in half.
    let (top, rest) = texture.as_chunks_mut().0.split_at_mut(side / 2 * width);
    let bands = rayon::iter::once(top).chain(rest.par_chunks_mut(side * width));
    bands.enumerate().for_each(|(y, band)| {
        let tile = |x: i32| {
            vectorised!(simd => tile(simd, IVec2::new(x, y as i32), &sources, &albedo.mean))
        };
        let tiles = Vec::from_iter((0..=projection::SIZE.x as i32).map(tile));
        for (row, texels) in (if y == 0 { side / 2 } else { 0 }..).zip(band.chunks_mut(width)) {
            let painted = Vec::from_iter(tiles.iter().map(|tile| tile[row]));
            texels.copy_from_slice(&painted.as_flattened()[side / 2..][..width]);
        }
    });
    texture
}

/// The texels between a node and its three neighbours above and to the left.
#[inline(always)]
fn tile<S: Simd>(simd: S, node: IVec2, sources: &[DetailSource], low_band: &Grid<Vec3>) -> Tile {
    let square = Square::around(node.as_vec2() - 0.5, projection::SIZE);
    let mut tile = Tile::default();
    for (half, texels) in tile.as_flattened_mut().chunks_mut(LANES).enumerate() {
        let within = Vec2x8::from_fn(simd, |lane| {
            let (texel, side) = (half * LANES + lane, TEXELS_PER_NODE as usize);
            (Vec2::new((texel % side) as f32, (texel / side) as f32) + 0.5) / side as f32
        });
        let (mut sum, mut total) = (Vec3x8::splat(simd, Vec3::ZERO), f32x8::splat(simd, 0.0));
        for source in sources {
            if source.is_used.at(node) {
                let pixel = mixed(
                    square.values(|node| source.pixels[node].extend(source.gains[node].w)),
                    within,
                );
                let gain = mixed(square.values(|node| source.gains[node].truncate()), within);
                sum = sum + rgb_lanes::sample_linear(source.picture, pixel.truncate()) * gain;
                total += pixel.z;
            }
        }
        let colour = (sum * (1.0 / total.max(MIN_WEIGHT)))
            .if_else(total.simd_gt(0.0), mixed(square.values(|node| low_band[node]), within));
        texels.copy_from_slice(&colour::opaque_lanes(colour));
    }
    tile
}

/// Interpolates the corners of a square at eight places in it.
#[inline(always)]
fn mixed<S: Simd>([a, b, c, d]: [Vec3; 4], within: Vec2x8<S>) -> Vec3x8<S> {
    let simd = within.x.simd;
    let corners = [
        Vec3x8::splat(simd, a),
        Vec3x8::splat(simd, b),
        Vec3x8::splat(simd, c),
        Vec3x8::splat(simd, d),
    ];
    mix_lanes(corners, within)
}
