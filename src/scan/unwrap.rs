//! Unwraps each colour view into the face's texture space: the colour that it shows at each node,
//! and a weight for how well it sees that node.
//!
//! Occlusion is found with a coarse depth buffer. Weights fade out before an occluding edge, which
//! hides the buffer's errors but discards a strip of good pixels.

use glam::{UVec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::anatomy::Anatomy;
use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::projection;
use crate::capture::Lens;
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
    pub colours: Grid<Vec3A>,
    /// How well the view sees each node. It is zero where the node is hidden.
    pub weights: Grid<f32>,
    reduced: ReducedPicture,
}

/// A view's image in linear colour, with pixels about as large as the nodes. Sampling the full image
/// at each node would skip most pixels, and keep all the noise of the others.
struct ReducedPicture {
    lens: Lens,
    colours: Grid<Vec3A>,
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
        let projection = view.projection();
        let projected = height_field.points.map(|point| {
            let point = projection.exposed(*point);
            view.lens.project(point).extend(point.z)
        });
        let visible = visibility(height_field, triangles, view, &projected);
        let camera = projection.camera();
        let weights = Grid::from_fn(projection::SIZE, |at| {
            if !height_field.inside.at(at) {
                return 0.0;
            }
            let point = height_field.points.at(at);
            let facing = height_field.normals.at(at).dot((camera - point).normalize()).max(0.0);
            // The eyes come only from the portrait, even if they were shut in it.
            let role = if is_portrait {
                PORTRAIT_WEIGHT
            } else {
                anatomy.colour_weight(point, view.tracked.moved)
            };
            facing.powi(2) * visible.at(at) * role
        });
        let colours = Grid::filled(projection::SIZE, Vec3A::ZERO);
        let mut unwrapped = Self { colours, weights, reduced: ReducedPicture::of(view) };
        unwrapped.resample(height_field, view);
        unwrapped
    }

    /// Samples the colours again after the face or the pose has been corrected. The weights are
    /// kept, because a correction is too small to change what a view sees.
    pub fn resample(&mut self, height_field: &RadialHeightField, view: &ColourView) {
        let ReducedPicture { lens, colours } = &self.reduced;
        let projection = view.projection();
        let nodes = height_field.points.iter().zip(self.weights.iter());
        for (colour, (point, weight)) in self.colours.iter_mut().zip(nodes) {
            if *weight > 0.0 {
                *colour = colours.sample(projection.pixel(lens, *point));
            }
        }
    }

    /// Resamples every view.
    pub fn resample_each(
        unwrapped: &mut [Self],
        height_field: &RadialHeightField,
        views: &[ColourView],
    ) {
        (unwrapped, views)
            .into_par_iter()
            .for_each(|(layer, view)| layer.resample(height_field, view));
    }
}

impl ReducedPicture {
    fn of(view: &ColourView) -> Self {
        /// The size of a reduced pixel on the face, as nearly as whole pixels allow.
        const PIXEL_M: f32 = 0.0009;
        let distance_m = view.tracked.depth_from_head.translation.z;
        let merge = (PIXEL_M * view.lens.focal_px.x / distance_m).round().clamp(1.0, 4.0) as u32;
        let lens = view.lens.reduced(merge.min(view.lens.size.min_element()));
        let merge = merge.min(view.lens.size.min_element()) as usize;
        let mut colours = Grid::filled(lens.size, Vec3A::ZERO);
        let share = ((merge * merge) as f32).recip();
        let rows = view.picture.as_chunks().0.chunks(view.lens.size.x as usize * merge);
        for (sums, rows) in colours.chunks_mut(lens.size.x as usize).zip(rows) {
            for row in rows.chunks(view.lens.size.x as usize) {
                for (sum, pixels) in sums.iter_mut().zip(row.chunks(merge)) {
                    for pixel in pixels {
                        *sum += Vec3A::from(colour::linear_from_srgb(*pixel)) * share;
                    }
                }
            }
        }
        Self { lens, colours }
    }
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
