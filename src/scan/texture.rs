//! Paints the chart from the views.
//!
//! Broad colour is the mean of every view that sees a spot, with the light taken out, so it has no
//! seams. Fine detail comes only from the few views that see it best, so it stays sharp.

use glam::{IVec2, Vec2, Vec3, Vec4};
use image::{RgbImage, RgbaImage};
use rayon::prelude::*;

use super::chart;
use super::layer::Layer;
use super::light::{Light, Sighting};
use super::register;
use super::relief::RadialHeightField;
use super::views::View;
use crate::mesh::bilinear::{Square, mix};
use crate::mesh::{Grid, colour};

/// A quarter of a millimetre a texel: finer than a 720p camera sees from where it can measure.
const TEXELS_PER_NODE: u32 = 4;
/// Views with less than this share of the best one's weight give no detail.
const DETAIL_SHARE: f32 = 0.55;
/// The radius of the blur that parts broad colour from detail, in nodes.
const BROAD_BLUR: usize = 4;
/// The light is estimated at one node in this many,
const LIGHT_STRIDE: usize = 11;
/// and from those within this of the nose tip, where there is little hair.
const LIGHT_REACH_M: f32 = 0.1;

type Tile<T> = [[T; TEXELS_PER_NODE as usize]; TEXELS_PER_NODE as usize];

/// What one view paints at each node.
struct Brush<'a> {
    picture: &'a RgbImage,
    pixels: Grid<Vec2>,
    /// The gain that turns its pixels into the broad colour, times its say in the detail; and that say.
    gains: Grid<Vec4>,
}

/// `views` begins with the portrait.
pub fn paint(relief: &RadialHeightField, views: &[View], layers: &[Layer]) -> RgbaImage {
    let (flows, factors) =
        rayon::join(|| register::flows(layers), || light_factors(relief, views, layers));
    let unlit = |view: usize, at: IVec2| layers[view].colours.at(at) / factors[view].at(at);
    let sums = Grid::par_from_fn(chart::SIZE, |at| {
        let weights = layers.iter().map(|layer| layer.weights.at(at)).enumerate();
        weights
            .filter(|(_, weight)| *weight > 0.0)
            .map(|(view, weight)| unlit(view, at).extend(1.0) * weight)
            .sum::<Vec4>()
    });
    let broad = sums.map(mean).extended(&sums.map(|sum| f32::from(sum.w > 0.0)));
    let best = Grid::from_fn(chart::SIZE, |at| {
        layers.iter().map(|layer| layer.weights.at(at)).fold(f32::MIN_POSITIVE, f32::max)
    });

    let brushes: Vec<Brush> = (layers.par_iter().enumerate())
        .map(|(view, layer)| {
            /// Keeps the ratio of two blacks near one.
            const FLOOR: f32 = 0.01;
            let ratios = Grid::from_fn(chart::SIZE, |at| match layer.weights.at(at) {
                0.0 => Vec4::ZERO,
                weight => ((broad.at(at) + FLOOR) / (unlit(view, at) + FLOOR)).extend(1.0) * weight,
            });
            let ratios = ratios.blurred(BROAD_BLUR);
            let gains = Grid::from_fn(chart::SIZE, |at| {
                match layer.weights.at(at) / best.at(at) - DETAIL_SHARE {
                    ..=0.0 => Vec4::ZERO,
                    lead => (mean(&ratios.at(at)) / factors[view].at(at)).extend(1.0) * lead * lead,
                }
            });
            let (flow, view) = (&flows[view], &views[view]);
            let colour_from_head = view.colour_from_head();
            let pixels = Grid::from_fn(chart::SIZE, |at| {
                let point = relief.points.sample(flow.source_of(at.as_vec2()));
                view.lens.project(colour_from_head.transform_point3(point))
            });
            Brush { picture: &view.picture, pixels, gains }
        })
        .collect();

    let tiles = Grid::par_from_fn(chart::SIZE + 1, |at| tile(at, &brushes, &broad));
    let side = TEXELS_PER_NODE as usize;
    colour::picture(&Grid::par_from_fn(chart::SIZE * TEXELS_PER_NODE, |texel| {
        let [x, y] = texel.to_array().map(|along| along as usize + side / 2);
        tiles[y / side * tiles.size().x as usize + x / side][y % side][x % side]
    }))
}

/// The texels between a node and the three above and before it.
fn tile(node: IVec2, brushes: &[Brush], broad: &Grid<Vec3>) -> Tile<[u8; 4]> {
    let square = Square::around(node.as_vec2() - 0.5, chart::SIZE);
    let within = |texel: usize| {
        let side = TEXELS_PER_NODE as usize;
        (Vec2::new((texel % side) as f32, (texel / side) as f32) + 0.5) / side as f32
    };
    let mut sums = Tile::<Vec4>::default();
    for brush in brushes {
        let gains = square.values(|node| brush.gains[node]);
        if gains.iter().any(|gain| gain.w > 0.0) {
            let pixels = square.values(|node| brush.pixels[node]);
            for (texel, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
                *sum += colour::sample_linear(brush.picture, mix(pixels, within(texel)))
                    * mix(gains, within(texel));
            }
        }
    }
    let (mut tile, broad) = (Tile::default(), square.values(|node| broad[node]));
    for (texel, (painted, sum)) in
        tile.as_flattened_mut().iter_mut().zip(sums.as_flattened()).enumerate()
    {
        *painted = colour::opaque(if sum.w > 0.0 { mean(sum) } else { mix(broad, within(texel)) });
    }
    tile
}

/// The colour of a sum whose last part is its weight.
fn mean(sum: &Vec4) -> Vec3 {
    (sum / sum.w.max(1e-12)).truncate()
}

/// For each view and node, what the light and the exposure multiplied its colour by.
fn light_factors(relief: &RadialHeightField, views: &[View], layers: &[Layer]) -> Vec<Grid<f32>> {
    /// Oblique sightings suffer most from any error in the pose.
    const LEAST_WEIGHT: f32 = 0.15;
    let normals = relief.normals.blurred(1).map(|normal| normal.normalize_or(Vec3::Z));
    let poses = Vec::from_iter(views.iter().map(View::colour_from_head));
    let normal = |view: usize, node: usize| poses[view].transform_vector3(normals[node]);
    let sightings = |node: usize| {
        let seen =
            layers.iter().enumerate().filter(|(_, layer)| layer.weights[node] > LEAST_WEIGHT);
        seen.map(|(view, layer)| Sighting {
            view,
            normal: normal(view, node),
            luminance: colour::luminance(layer.colours[node]),
            weight: layer.weights[node],
        })
        .collect()
    };
    let nodes = (0..normals.len()).step_by(LIGHT_STRIDE);
    let spots: Vec<Vec<Sighting>> =
        nodes.filter(|&node| relief.points[node].length() < LIGHT_REACH_M).map(sightings).collect();
    let light = Light::estimate(&spots, views.len());
    let factors = |view: usize| {
        let factor = |(node, weight): (usize, &f32)| {
            if *weight > 0.0 { light.factor(view, normal(view, node)) } else { 1.0 }
        };
        layers[view].weights.iter().enumerate().map(factor).collect()
    };
    (0..views.len()).into_par_iter().map(|view| Grid::new(chart::SIZE, factors(view))).collect()
}
