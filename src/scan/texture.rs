//! Builds the face's texture from the colour views, by blending in two frequency bands.
//!
//! The low band is the mean of every view that sees a spot, with the lighting divided out, so it
//! has no seams. The high band comes only from the few views that see the spot best, so it stays
//! sharp.

use glam::{IVec2, Vec2, Vec3, Vec4};
use image::{RgbImage, RgbaImage};
use rayon::prelude::*;

use super::height_field::RadialHeightField;
use super::lighting::{LightSample, Lighting};
use super::optical_flow;
use super::projection;
use super::unwrap::UnwrappedView;
use super::views::ColourView;
use crate::mesh::bilinear::{Square, mix};
use crate::mesh::{Grid, colour};

/// This makes a texel a quarter of a millimetre, which is finer than a 720p camera sees at any
/// distance where it can measure depth.
const TEXELS_PER_NODE: u32 = 4;
/// Views with less than this share of the best one's weight give no detail.
const DETAIL_SHARE: f32 = 0.55;
/// The radius of the blur that separates the two bands, in nodes.
const LOW_BAND_BLUR: usize = 4;
/// The lighting is estimated from one node in this many.
const LIGHT_STRIDE: usize = 11;
/// The lighting is estimated from nodes within this distance of the nose tip, where there is little
/// hair.
const LIGHT_RADIUS_M: f32 = 0.1;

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

/// Builds the texture. `views` begins with the portrait, and `unwrapped` is in the same order.
pub fn paint(
    height_field: &RadialHeightField,
    views: &[ColourView],
    unwrapped: &[UnwrappedView],
) -> RgbaImage {
    let (flows, factors) = rayon::join(
        || optical_flow::flows(unwrapped),
        || light_factors(height_field, views, unwrapped),
    );
    let albedo = |view: usize, at: IVec2| unwrapped[view].colours.at(at) / factors[view].at(at);
    let sums = Grid::par_from_fn(projection::SIZE, |at| {
        let weights = unwrapped.iter().map(|layer| layer.weights.at(at)).enumerate();
        weights
            .filter(|(_, weight)| *weight > 0.0)
            .map(|(view, weight)| albedo(view, at).extend(1.0) * weight)
            .sum::<Vec4>()
    });
    let low_band = sums.map(mean).extended(&sums.map(|sum| f32::from(sum.w > 0.0)));
    let best = Grid::from_fn(projection::SIZE, |at| {
        unwrapped.iter().map(|layer| layer.weights.at(at)).fold(f32::MIN_POSITIVE, f32::max)
    });

    let sources: Vec<DetailSource> = (unwrapped.par_iter().enumerate())
        .map(|(view, layer)| {
            /// This keeps the ratio of two nearly black colours close to one.
            const FLOOR: f32 = 0.01;
            let ratios = Grid::from_fn(projection::SIZE, |at| match layer.weights.at(at) {
                0.0 => Vec4::ZERO,
                weight => {
                    ((low_band.at(at) + FLOOR) / (albedo(view, at) + FLOOR)).extend(1.0) * weight
                }
            });
            let ratios = ratios.blurred(LOW_BAND_BLUR);
            let gains = Grid::from_fn(projection::SIZE, |at| {
                match layer.weights.at(at) / best.at(at) - DETAIL_SHARE {
                    ..=0.0 => Vec4::ZERO,
                    lead => (mean(&ratios.at(at)) / factors[view].at(at)).extend(1.0) * lead * lead,
                }
            });
            let (flow, view) = (&flows[view], &views[view]);
            let colour_from_head = view.colour_from_head();
            let pixels = Grid::from_fn(projection::SIZE, |at| {
                let point = height_field.points.sample(flow.source_of(at.as_vec2()));
                view.lens.project(colour_from_head.transform_point3(point))
            });
            DetailSource { picture: &view.picture, pixels, gains }
        })
        .collect();

    let tiles = Grid::par_from_fn(projection::SIZE + 1, |at| tile(at, &sources, &low_band));
    let side = TEXELS_PER_NODE as usize;
    colour::picture(&Grid::par_from_fn(projection::SIZE * TEXELS_PER_NODE, |texel| {
        let [x, y] = texel.to_array().map(|along| along as usize + side / 2);
        tiles[y / side * tiles.size().x as usize + x / side][y % side][x % side]
    }))
}

/// The texels between a node and its three neighbours above and to the left.
fn tile(node: IVec2, sources: &[DetailSource], low_band: &Grid<Vec3>) -> Tile<[u8; 4]> {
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
        *painted =
            colour::opaque(if sum.w > 0.0 { mean(sum) } else { mix(low_band, within(texel)) });
    }
    tile
}

/// The mean colour of a weighted sum whose W is the total weight.
fn mean(sum: &Vec4) -> Vec3 {
    (sum / sum.w.max(1e-12)).truncate()
}

/// For each view and node, the factor by which the lighting and the exposure changed its colour.
fn light_factors(
    height_field: &RadialHeightField,
    views: &[ColourView],
    unwrapped: &[UnwrappedView],
) -> Vec<Grid<f32>> {
    /// Oblique samples are left out, because an error in the pose affects them most.
    const MIN_WEIGHT: f32 = 0.15;
    let normals = height_field.normals.blurred(1).map(|normal| normal.normalize_or(Vec3::Z));
    let poses = Vec::from_iter(views.iter().map(ColourView::colour_from_head));
    let normal = |view: usize, node: usize| poses[view].transform_vector3(normals[node]);
    let samples = |node: usize| {
        let seen =
            unwrapped.iter().enumerate().filter(|(_, layer)| layer.weights[node] > MIN_WEIGHT);
        seen.map(|(view, layer)| LightSample {
            view,
            normal: normal(view, node),
            luminance: colour::luminance(layer.colours[node]),
            weight: layer.weights[node],
        })
        .collect()
    };
    let nodes = (0..normals.len()).step_by(LIGHT_STRIDE);
    let spots: Vec<Vec<LightSample>> = nodes
        .filter(|&node| height_field.points[node].length() < LIGHT_RADIUS_M)
        .map(samples)
        .collect();
    let light = Lighting::estimate(&spots, views.len());
    let factors = |view: usize| {
        let factor = |(node, weight): (usize, &f32)| {
            if *weight > 0.0 { light.factor(view, normal(view, node)) } else { 1.0 }
        };
        unwrapped[view].weights.iter().enumerate().map(factor).collect()
    };
    (0..views.len())
        .into_par_iter()
        .map(|view| Grid::new(projection::SIZE, factors(view)))
        .collect()
}
