//! Takes the light out of each view, and finds the colour of the skin that the views agree on.
//!
//! What moves with the view is not skin. So a view loses weight wherever it differs from the others,
//! which also removes the highlights and shadows that the model of the light missed.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::height_field::RadialHeightField;
use super::projection;
use super::unwrap::UnwrappedView;
use super::view_light::ViewLight;
use crate::mesh::lanes::{self, SimdBase, Vec3x8, vectorised};
use crate::mesh::{Grid, smoothstep};

/// This is added to colours before they are divided, so that two blacks are alike.
pub const BLACK: f32 = 0.01;
/// Taking out a highlight leaves at least this share of a colour.
const MIN_MATT_SHARE: f32 = 0.25;
/// A channel is more and more likely to be clipped between these linear values.
const CLIPPING: [f32; 2] = [0.85, 1.0];
/// The weight of a colour that is clipped.
const CLIPPED_WEIGHT: f32 = 0.1;
/// A view that differs from the mean by this share has half the weight.
const TOLERANCE: f32 = 0.08;

/// The colour of the skin at each node, without the light.
pub struct Albedo {
    pub views: Vec<ViewAlbedo>,
    /// The weighted mean of the views. It is filled in where none of them sees the face.
    pub mean: Grid<Vec3>,
}

/// The albedo by one view.
pub struct ViewAlbedo {
    pub colours: Grid<Vec3>,
    /// How well the view sees each node, and how far its colour there can be trusted.
    pub weights: Grid<f32>,
}

impl Albedo {
    /// `unwrapped` and `lights` are in the same order.
    pub fn of(
        height_field: &RadialHeightField,
        unwrapped: &[UnwrappedView],
        lights: &[ViewLight],
    ) -> Self {
        let normals = height_field.smooth_normals(1);
        let mut views: Vec<ViewAlbedo> = (unwrapped, lights)
            .into_par_iter()
            .map(|(layer, light)| ViewAlbedo::of(height_field, &normals, layer, light))
            .collect();
        let first = sums(&views).map(|sum| sum.y / sum.w.max(f32::MIN_POSITIVE));
        views.par_iter_mut().for_each(|view| view.distrust_outliers(&first));
        let sums = sums(&views);
        let mean = sums.map(|sum| sum.truncate() / sum.w.max(f32::MIN_POSITIVE));
        Self { views, mean: mean.extended(&sums.map(|sum| f32::from(sum.w > 0.0))) }
    }

    /// Takes the white out of whatever is both brighter and whiter than the skin's `tone`.
    ///
    /// It is for a head that never turned, whose highlights cannot be told from its skin in any other
    /// way. Only what is nearly clipped in the portrait is changed, which spares most white beards.
    pub fn remove_glare(&mut self, tone: Vec3, portrait: &UnwrappedView) {
        /// Glare is more and more likely between these linear values.
        const GLARE: [f32; 2] = [0.55, 0.85];
        /// Skin is not taken to be bluer than this share of its red.
        const MAX_BLUE_SHARE: f32 = 0.8;
        let blue_share = (tone.z / tone.x).min(MAX_BLUE_SHARE);
        for colours in self.views.iter_mut().map(|view| &mut view.colours).chain([&mut self.mean]) {
            for (colour, seen) in colours.iter_mut().zip(portrait.colours.iter()) {
                let white = (colour.z - blue_share * colour.x).max(0.0) / (1.0 - blue_share);
                let matt = (*colour - white).max(tone.min(*colour));
                *colour = colour.lerp(matt, smoothstep(GLARE[0], GLARE[1], seen.max_element()));
            }
        }
    }

    /// Multiplies every colour.
    pub fn multiply(&mut self, gain: Vec3) {
        for colours in self.views.iter_mut().map(|view| &mut view.colours).chain([&mut self.mean]) {
            colours.iter_mut().for_each(|colour| *colour *= gain);
        }
    }
}

impl ViewAlbedo {
    fn of(
        height_field: &RadialHeightField,
        normals: &Grid<Vec3>,
        unwrapped: &UnwrappedView,
        light: &ViewLight,
    ) -> Self {
        let mut weights = unwrapped.weights.clone();
        let mut colours = Grid::filled(projection::SIZE, Vec3::ZERO);
        vectorised!(simd => for &first in &unwrapped.seen_groups {
            let position = Vec3x8::load(simd, &height_field.points[first..]);
            let shading = light.at(first, position, Vec3x8::load(simd, &normals[first..]));
            let colour = Vec3x8::load(simd, &unwrapped.colours[first..]);
            let unclipped = lanes::smoothstep(CLIPPING[1], CLIPPING[0], colour.max_element());
            // Skin in shadow has more noise once it is brightened.
            let trust = light.trust(&shading) * shading.diffuse.y.min(1.0) * unclipped.max(CLIPPED_WEIGHT);
            lanes::store(lanes::load(simd, &weights[first..]) * trust, &mut weights[first..]);
            let matt = (colour - shading.specular).max(colour * MIN_MATT_SHARE);
            (matt / shading.diffuse).store(&mut colours[first..]);
        });
        Self { colours, weights }
    }

    /// Lowers the weights where the green channel differs from `mean`, over more than one node.
    fn distrust_outliers(&mut self, mean: &Grid<f32>) {
        /// A weight is divided by no more than this, so that a node is never left without a view.
        const MAX_PENALTY: f32 = 100.0;
        let pair = |node: usize| {
            (Vec2::new(self.colours[node].y, mean[node]) + BLACK) * self.weights[node]
        };
        let pairs = Grid::from_indices(projection::SIZE, pair).blurred(1);
        for (weight, pair) in self.weights.iter_mut().zip(pairs.iter()) {
            let error = (pair.x - pair.y) / pair.y.max(1e-6);
            *weight /= (1.0 + (error / TOLERANCE).powi(2)).min(MAX_PENALTY);
        }
    }
}

/// The weighted sum of the views' colours, with the total weight in W.
fn sums(views: &[ViewAlbedo]) -> Grid<Vec4> {
    let mut sums = Grid::filled(projection::SIZE, Vec4::ZERO);
    for ViewAlbedo { colours, weights } in views {
        for (sum, (colour, weight)) in sums.iter_mut().zip(colours.iter().zip(weights.iter())) {
            *sum += colour.extend(1.0) * weight;
        }
    }
    sums
}
