//! Unwraps each colour view into the face's texture space: the colour that it shows at each node,
//! and a weight for how well it sees that node.
//!
//! Occlusion is found with a coarse depth buffer. Weights fade out before an occluding edge, which
//! hides the buffer's errors but discards a strip of good pixels.

use glam::{UVec2, Vec3};
use rayon::prelude::*;

use super::anatomy::Anatomy;
use super::height_field::RadialHeightField;
use super::projection;
use super::views::ColourView;
use crate::mesh::bilinear::rounded;
use crate::mesh::{Grid, colour, raster, smoothstep};

/// A node is occluded if another part of the scan is this much nearer to the camera.
const BEHIND_SCAN_M: f32 = 0.004;
/// A node is also occluded if the view's own depth image, which is noisier, is this much nearer.
const BEHIND_MEASURED_M: f32 = 0.008;
/// The portrait has this much more weight, so that the middle of the face shows a single
/// expression.
const PORTRAIT_WEIGHT: f32 = 1.15;

/// One colour view in texture space.
pub struct UnwrappedView {
    /// The linear colour at each node.
    pub colours: Grid<Vec3>,
    /// How well the view sees each node. It is zero where the node is hidden.
    pub weights: Grid<f32>,
}

impl UnwrappedView {
    /// Unwraps every view. `views` begins with the portrait.
    pub fn of_each(
        height_field: &RadialHeightField,
        anatomy: &Anatomy,
        views: &[ColourView],
    ) -> Vec<Self> {
        // Coarse triangles are enough to find what the nose hides.
        let triangles = height_field.triangles(3);
        (views.par_iter().enumerate())
            .map(|(index, view)| Self::new(height_field, &triangles, anatomy, view, index == 0))
            .collect()
    }

    fn new(
        height_field: &RadialHeightField,
        triangles: &[[u32; 3]],
        anatomy: &Anatomy,
        view: &ColourView,
        is_portrait: bool,
    ) -> Self {
        let colour_from_head = view.colour_from_head();
        let projected = height_field.points.map(|point| {
            let point = colour_from_head.transform_point3(*point);
            view.lens.project(point).extend(point.z)
        });
        let visible = visibility(height_field, triangles, view, &projected);
        let camera = Vec3::from(colour_from_head.inverse().translation);
        let weights = Grid::from_fn(projection::SIZE, |at| {
            if !height_field.inside.at(at) {
                return 0.0;
            }
            let point = height_field.points.at(at);
            let facing = height_field.normals.at(at).dot((camera - point).normalize()).max(0.0);
            let role = if is_portrait { PORTRAIT_WEIGHT } else { 1.0 - anatomy.eye(point) };
            // The eyes come only from the portrait, even if they were shut in it.
            let rigid_weight =
                if is_portrait { 1.0 } else { anatomy.rigid_weight(point, view.tracked.moved) };
            facing.powi(2) * visible.at(at) * role * rigid_weight
        });
        Self { colours: colours(height_field, view, &weights), weights }
    }

    /// Samples the colours again after the face and the poses have been corrected. The weights are
    /// kept, because a correction is too small to change what a view sees.
    pub fn resample(
        unwrapped: &mut [Self],
        height_field: &RadialHeightField,
        views: &[ColourView],
    ) {
        (unwrapped, views)
            .into_par_iter()
            .for_each(|(layer, view)| layer.colours = colours(height_field, view, &layer.weights));
    }
}

fn colours(height_field: &RadialHeightField, view: &ColourView, weights: &Grid<f32>) -> Grid<Vec3> {
    let colour_from_head = view.colour_from_head();
    height_field.points.zip(weights, |point, weight| match weight {
        0.0 => Vec3::ZERO,
        _ => colour::sample_linear(
            &view.picture,
            view.lens.project(colour_from_head.transform_point3(*point)),
        )
        .truncate(),
    })
}

/// How surely a view sees each node, from 0 to 1. It falls to 0 a little before any occluding edge.
fn visibility(
    height_field: &RadialHeightField,
    triangles: &[[u32; 3]],
    view: &ColourView,
    projected: &Grid<Vec3>,
) -> Grid<f32> {
    /// The depth buffer has this share of the image's resolution.
    const SCALE: Vec3 = Vec3::new(0.5, 0.5, 1.0);
    let coarse = projected.map(|pixel| *pixel * SCALE);
    let size: UVec2 = (view.lens.size.as_vec2() * SCALE.truncate()).as_uvec2();
    let mut nearest_m = Grid::filled(size, f32::MAX);
    raster::cover(size, &coarse, triangles, |pixel, fragment| {
        nearest_m[pixel] = nearest_m[pixel].min(fragment.depth);
    });
    let hidden = Grid::from_fn(projection::SIZE, |at| {
        if !height_field.inside.at(at) {
            return 0.0;
        }
        let pixel = coarse.at(at);
        // Outside the image the nearest depth is zero, which hides the node.
        let behind_scan = pixel.z > nearest_m.at(rounded(pixel.truncate())) + BEHIND_SCAN_M;
        let point = view.tracked.depth_from_head.transform_point3(height_field.points.at(at));
        let measured_m =
            view.tracked.patch.depth_m.at(rounded(view.tracked.patch.lens.project(point)));
        let behind_measured = measured_m > 0.0 && point.z > measured_m + BEHIND_MEASURED_M;
        f32::from(behind_scan || behind_measured)
    });
    hidden.blurred(2).map(|share| smoothstep(0.25, 0.0, *share))
}
