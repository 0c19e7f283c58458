//! Paints the chart from the views.
//!
//! Broad colour is the mean of every view that sees a spot, with the light taken out, so it has no
//! seams. Fine detail comes only from the few views that see it best, so it stays sharp.

use glam::{IVec2, Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use super::anatomy::Anatomy;
use super::chart;
use super::layer::Layer;
use super::light::{Light, Sighting};
use super::register;
use super::relief::Relief;
use super::views::View;
use crate::mesh::{Grid, colour};

/// A quarter of a millimetre a texel: finer than a 720p camera sees from where it can measure.
const TEXELS_PER_NODE: u32 = 4;
/// Views with less than this share of the best one's weight give no detail.
const DETAIL_SHARE: f32 = 0.4;
/// The radius of the blur that parts broad colour from detail, in nodes.
const BROAD_BLUR: usize = 4;
/// The light is estimated at one node in this many,
const LIGHT_STRIDE: usize = 11;
/// and from those within this of the nose tip, where there is little hair.
const LIGHT_REACH_M: f32 = 0.1;

/// `views` begins with the portrait.
pub fn paint(relief: &Relief, anatomy: &Anatomy, views: &[View]) -> RgbaImage {
    let layers = Layer::of_each(relief, anatomy, views);
    let flows = register::flows(&layers);
    let factors = light_factors(relief, views, &layers);

    let sum_over_views = |value: &(dyn Fn(usize, IVec2) -> Vec4 + Sync)| {
        Grid::par_from_fn(chart::SIZE, |at| {
            (0..views.len()).map(|view| value(view, at)).sum::<Vec4>()
        })
    };
    let unlit = |view: usize, at: IVec2| layers[view].colours.at(at) / factors[view].at(at);
    let sums =
        sum_over_views(&|view, at| unlit(view, at).extend(1.0) * layers[view].weights.at(at));
    let broad = sums.map(mean).extended(&sums.map(|sum| f32::from(sum.w > 0.0)));
    let best = Grid::from_fn(chart::SIZE, |at| {
        layers.iter().map(|layer| layer.weights.at(at)).fold(f32::MIN_POSITIVE, f32::max)
    });

    // For each view: the gain that turns its pixels into the broad colour, and its say in the detail.
    let brushes: Vec<Grid<Vec4>> = (layers.par_iter().enumerate())
        .map(|(view, layer)| {
            /// Keeps the ratio of two blacks near one.
            const FLOOR: f32 = 0.01;
            let ratios = Grid::from_fn(chart::SIZE, |at| {
                ((broad.at(at) + FLOOR) / (unlit(view, at) + FLOOR)).extend(1.0)
                    * layer.weights.at(at)
            });
            let ratios = ratios.blurred(BROAD_BLUR);
            Grid::from_fn(chart::SIZE, |at| {
                let say = (layer.weights.at(at) / best.at(at) - DETAIL_SHARE).max(0.0).powi(2);
                (mean(&ratios.at(at)) / factors[view].at(at)).extend(1.0) * say
            })
        })
        .collect();

    let size = chart::SIZE * TEXELS_PER_NODE;
    let texels = Grid::par_from_fn(size, |texel| {
        let place = (texel.as_vec2() + 0.5) / TEXELS_PER_NODE as f32 - 0.5;
        let (node, mut sum) = (texel / TEXELS_PER_NODE as i32, Vec4::ZERO);
        let painters = views.iter().zip(&brushes).zip(&flows);
        for ((view, brush), flow) in painters.filter(|((_, brush), _)| brush.at(node).w > 0.0) {
            let point = relief.points.sample(flow.source_of(place));
            let pixel = view.lens.project(view.colour_from_head().transform_point3(point));
            sum += colour::sample_linear(&view.picture, pixel) * brush.sample(place);
        }
        colour::opaque(if sum.w > 0.0 { mean(&sum) } else { broad.sample(place) })
    });
    colour::picture(&texels)
}

/// The colour of a sum whose last part is its weight.
fn mean(sum: &Vec4) -> Vec3 {
    sum.truncate() / sum.w.max(1e-12)
}

/// For each view and node, what the light and the exposure multiplied its colour by.
fn light_factors(relief: &Relief, views: &[View], layers: &[Layer]) -> Vec<Grid<f32>> {
    /// Oblique sightings suffer most from any error in the pose.
    const LEAST_WEIGHT: f32 = 0.15;
    let normals = relief.normals.blurred(1).map(|normal| normal.normalize_or(Vec3::Z));
    let normal =
        |view: usize, node: usize| views[view].colour_from_head().transform_vector3(normals[node]);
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
    let factors =
        |view| (0..normals.len()).map(|node| light.factor(view, normal(view, node))).collect();
    (0..views.len()).into_par_iter().map(|view| Grid::new(chart::SIZE, factors(view))).collect()
}
