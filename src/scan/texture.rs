//! Builds the face's texture from the colour views, by blending in two frequency bands.
//!
//! The low band is the [`Albedo`] that all the views agree on, so it has no seams. The high band
//! comes only from the views that see a spot best, so it stays sharp.

use glam::{IVec2, Vec2, Vec3A, Vec4};
use image::{RgbImage, RgbaImage};
use rayon::prelude::*;

use super::albedo::{Albedo, BLACK};
use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::optical_flow::{self, FlowImage, Level};
use super::projection;
use super::unwrap::UnwrappedView;
use crate::mesh::bilinear::{Square, mix};
use crate::mesh::{Grid, colour};

/// This makes a texel a quarter of a millimetre, which is finer than a 720p camera sees at any
/// distance where it can measure depth.
const TEXELS_PER_NODE: u32 = 4;
/// Views with less than this share of the best one's weight give no detail.
const DETAIL_SHARE: f32 = 0.4;
/// A face that moves at this speed halves a view's weight in the high band, because of motion blur.
const HALF_WEIGHT_SPEED_M_PER_S: f32 = 0.1;
/// The radius of the blur that separates the two bands, in nodes.
const LOW_BAND_BLUR: usize = 4;
/// Optical flow aligns what bundle adjustment cannot, such as a changed expression. More iterations
/// would begin to follow the noise.
const FLOW: Level = Level { blur: 1, iterations: 1 };

type Tile<T> = [[T; TEXELS_PER_NODE as usize]; TEXELS_PER_NODE as usize];

/// What one view contributes to the texture.
struct DetailSource<'a> {
    picture: &'a RgbImage,
    /// Where each node is in the view's image, after optical flow.
    pixels: Grid<Vec2>,
    /// For each node, XYZ is the gain that matches the view's colour to the low band, premultiplied
    /// by W. W is the view's weight in the high band.
    gains: Grid<Vec4>,
}

/// Builds the texture. `views`, `unwrapped` and the albedo's views are in the same order.
pub fn paint(
    height_field: &RadialHeightField,
    views: &[ColourView],
    unwrapped: &[UnwrappedView],
    albedo: &Albedo,
) -> RgbaImage {
    let images: Vec<FlowImage> = (albedo.views.par_iter())
        .map(|view| FlowImage {
            luminance: view.colours.map(|colour| colour.y),
            weights: &view.weights,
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
        let ratio = |node: usize| {
            ((albedo.mean[node] + BLACK) / (seen.colours[node] + BLACK)).extend(1.0)
                * layer.weights[node]
        };
        let ratios = Grid::from_indices(projection::SIZE, ratio).blurred(LOW_BAND_BLUR);
        let gains = Grid::from_indices(projection::SIZE, |node| {
            match seen.weights[node] * sharpness / best[node] - DETAIL_SHARE {
                ..=0.0 => Vec4::ZERO,
                lead => {
                    let unlit = (seen.colours[node] + 1e-4) / (layer.colours[node] + 1e-4);
                    (mean(&ratios[node]) * unlit).extend(1.0) * lead
                }
            }
        });
        // A tile reads all four of its corners if one of them has a weight.
        let needed = gains.map(|gain| f32::from(gain.w > 0.0)).blurred(1);
        let projection = view.projection();
        let pixels = Grid::from_fn(projection::SIZE, |at| match needed.at(at) {
            ..0.01 => Vec2::ZERO,
            _ => {
                let point = height_field.points.sample(flows[index].source_of(at.as_vec2()));
                projection.pixel(&view.lens, point)
            }
        });
        DetailSource { picture: &view.picture, pixels, gains }
    };
    let sources: Vec<DetailSource> = (0..views.len()).into_par_iter().map(source).collect();

    let tiles = Grid::par_from_fn(projection::SIZE + 1, |at| tile(at, &sources, &albedo.mean));
    let side = TEXELS_PER_NODE as usize;
    colour::picture(&Grid::par_from_fn(projection::SIZE * TEXELS_PER_NODE, |texel| {
        let [x, y] = texel.to_array().map(|along| along as usize + side / 2);
        tiles[y / side * tiles.size().x as usize + x / side][y % side][x % side]
    }))
}

/// The texels between a node and its three neighbours above and to the left.
fn tile(node: IVec2, sources: &[DetailSource], low_band: &Grid<Vec3A>) -> Tile<[u8; 4]> {
    let square = Square::around(node.as_vec2() - 0.5, projection::SIZE);
    let within = |texel: usize| {
        let side = TEXELS_PER_NODE as usize;
        (Vec2::new((texel % side) as f32, (texel / side) as f32) + 0.5) / side as f32
    };
    let mut sums = Tile::<Vec4>::default();
    for source in sources {
        let gains = square.values(|node| source.gains[node]);
        if gains.iter().any(|gain| gain.w > 0.0) {
            let pixels = square.values(|node| source.pixels[node]);
            for (texel, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
                *sum += colour::sample_linear(source.picture, mix(pixels, within(texel)))
                    * mix(gains, within(texel));
            }
        }
    }
    let mut tile = Tile::default();
    let low_band = square.values(|node| low_band[node]);
    for (texel, (painted, sum)) in
        tile.as_flattened_mut().iter_mut().zip(sums.as_flattened()).enumerate()
    {
        *painted = colour::opaque(
            if sum.w > 0.0 { mean(sum) } else { mix(low_band, within(texel)) }.into(),
        );
    }
    tile
}

/// The mean colour of a weighted sum whose W is the total weight.
fn mean(sum: &Vec4) -> Vec3A {
    Vec3A::from_vec4(sum / sum.w.max(1e-12))
}
