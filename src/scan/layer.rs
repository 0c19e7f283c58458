//! Lays each view on the chart: what it shows at each node, and how well it sees it.

use glam::{UVec2, Vec3};
use rayon::prelude::*;

use super::anatomy::Anatomy;
use super::chart;
use super::relief::RadialHeightField;
use super::views::View;
use crate::mesh::bilinear::rounded;
use crate::mesh::{Grid, colour, raster, smoothstep};

/// A node is hidden by what is this much nearer on the scan itself,
const BEHIND_SCAN_M: f32 = 0.004;
/// or in the view's own depth picture, which is noisier.
const BEHIND_MEASURED_M: f32 = 0.008;
/// The portrait counts this much more, so that the middle of the face is one expression.
const PORTRAIT_WEIGHT: f32 = 1.15;

pub struct Layer {
    pub colours: Grid<Vec3>,
    pub weights: Grid<f32>,
}

impl Layer {
    /// `views` begins with the portrait.
    pub fn of_each(relief: &RadialHeightField, anatomy: &Anatomy, views: &[View]) -> Vec<Self> {
        // Coarse ones are enough to cast the shadow of a nose.
        let triangles = relief.triangles(3);
        (views.par_iter().enumerate())
            .map(|(index, view)| Self::new(relief, &triangles, anatomy, view, index == 0))
            .collect()
    }

    fn new(
        relief: &RadialHeightField,
        triangles: &[[u32; 3]],
        anatomy: &Anatomy,
        view: &View,
        is_portrait: bool,
    ) -> Self {
        let colour_from_head = view.colour_from_head();
        let projected = relief.points.map(|point| {
            let point = colour_from_head.transform_point3(*point);
            view.lens.project(point).extend(point.z)
        });
        let clear = clear_view(relief, triangles, view, &projected);
        let camera = Vec3::from(colour_from_head.inverse().translation);
        let weights = Grid::from_fn(chart::SIZE, |at| {
            if !relief.inside.at(at) {
                return 0.0;
            }
            let point = relief.points.at(at);
            let facing = relief.normals.at(at).dot((camera - point).normalize()).max(0.0);
            let role = if is_portrait { PORTRAIT_WEIGHT } else { 1.0 - anatomy.eye(point) };
            // The portrait is all that the eyes have, even if they were shut in it.
            let trust = if is_portrait { 1.0 } else { anatomy.trust(point, view.shot.moved) };
            facing.powi(2) * clear.at(at) * role * trust
        });
        Self { colours: colours(relief, view, &weights), weights }
    }

    /// Follows a correction of the face and the poses. That is too small to change what a view sees.
    pub fn lay_again(layers: &mut [Self], relief: &RadialHeightField, views: &[View]) {
        (layers, views)
            .into_par_iter()
            .for_each(|(layer, view)| layer.colours = colours(relief, view, &layer.weights));
    }
}

fn colours(relief: &RadialHeightField, view: &View, weights: &Grid<f32>) -> Grid<Vec3> {
    let colour_from_head = view.colour_from_head();
    relief.points.zip(weights, |point, weight| match weight {
        0.0 => Vec3::ZERO,
        _ => colour::sample_linear(
            &view.picture,
            view.lens.project(colour_from_head.transform_point3(*point)),
        )
        .truncate(),
    })
}

/// From 0 to 1: how surely a view sees each node. It falls to 0 a little short of whatever hides one.
fn clear_view(
    relief: &RadialHeightField,
    triangles: &[[u32; 3]],
    view: &View,
    projected: &Grid<Vec3>,
) -> Grid<f32> {
    /// The scan's own shadows are found at this share of the picture's size.
    const SCALE: Vec3 = Vec3::new(0.5, 0.5, 1.0);
    let coarse = projected.map(|pixel| *pixel * SCALE);
    let size: UVec2 = (view.lens.size.as_vec2() * SCALE.truncate()).as_uvec2();
    let mut nearest_m = Grid::filled(size, f32::MAX);
    raster::cover(size, &coarse, triangles, |pixel, fragment| {
        nearest_m[pixel] = nearest_m[pixel].min(fragment.depth);
    });
    let hidden = Grid::from_fn(chart::SIZE, |at| {
        if !relief.inside.at(at) {
            return 0.0;
        }
        let pixel = coarse.at(at);
        // Outside the picture the nearest depth is zero, which hides the node.
        let behind_scan = pixel.z > nearest_m.at(rounded(pixel.truncate())) + BEHIND_SCAN_M;
        let point = view.shot.depth_from_head.transform_point3(relief.points.at(at));
        let measured_m = view.shot.patch.depth_m.at(rounded(view.shot.patch.lens.project(point)));
        let behind_measured = measured_m > 0.0 && point.z > measured_m + BEHIND_MEASURED_M;
        f32::from(behind_scan || behind_measured)
    });
    hidden.blurred(2).map(|share| smoothstep(0.25, 0.0, *share))
}
