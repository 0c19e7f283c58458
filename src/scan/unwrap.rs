//! Unwraps each colour view into the face's texture space: the colour that it shows at each node,
//! and a weight for how well it sees that node.
//!
//! Occlusion is found with a coarse depth buffer. Weights fade out before an occluding edge, which
//! hides the buffer's errors but discards a strip of good pixels.

use glam::Vec3;
use rayon::prelude::*;

use super::anatomy::Anatomy;
use super::colour_view::ColourView;
use super::depth_patch::TrackedDepth;
use super::height_field::RadialHeightField;
use super::projection;
use crate::capture::Lens;
use crate::mesh::bilinear::Squares;
use crate::mesh::lanes::{self, LANES, SimdBase, Vec3x8, f32x8, vectorised};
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
    /// Its green channel, which stands for the luminance. It is often sampled again alone.
    pub greens: Grid<f32>,
    /// How well the view sees each node. It is zero where the node is hidden.
    pub weights: Grid<f32>,
    /// The first node of each group of eight in which one has a weight.
    pub seen_groups: Vec<usize>,
    reduced: ReducedPicture,
}

/// What is sampled again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channels {
    Green,
    All,
}

/// A view's image in linear colour, with pixels about as large as the nodes. Sampling the full image
/// at each node would skip most pixels, and keep all the noise of the others.
struct ReducedPicture {
    lens: Lens,
    /// Red, green and blue.
    planes: [Grid<f32>; 3],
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
        let mut weights = visibility(height_field, triangles, view);
        let camera = view.projection().camera();
        for &first in &height_field.groups {
            for node in (first..first + LANES).filter(|&node| height_field.inside[node]) {
                let point = height_field.points[node];
                let facing = height_field.normals[node].dot(camera - point);
                // The eyes come only from the portrait, even if they were shut in it.
                weights[node] *= match (facing > 0.0, is_portrait) {
                    (false, _) => 0.0,
                    (_, true) => PORTRAIT_WEIGHT,
                    (_, false) => anatomy.colour_weight(point, view.tracked.moved),
                } * (facing * facing / camera.distance_squared(point));
            }
        }
        let is_seen = |first: &usize| weights[*first..][..LANES].iter().any(|weight| *weight > 0.0);
        let mut unwrapped = Self {
            colours: Grid::filled(projection::SIZE, Vec3::ZERO),
            greens: Grid::filled(projection::SIZE, 0.0),
            seen_groups: height_field.groups.iter().copied().filter(is_seen).collect(),
            weights,
            reduced: ReducedPicture::of(view),
        };
        unwrapped.resample(height_field, view, Channels::All);
        unwrapped
    }

    /// Samples the colours again after the face or the pose has been corrected. The weights are
    /// kept, because a correction is too small to change what a view sees.
    pub fn resample_each(
        unwrapped: &mut [Self],
        height_field: &RadialHeightField,
        views: &[ColourView],
        channels: Channels,
    ) {
        (unwrapped, views)
            .into_par_iter()
            .for_each(|(layer, view)| layer.resample(height_field, view, channels));
    }

    fn resample(
        &mut self,
        height_field: &RadialHeightField,
        view: &ColourView,
        channels: Channels,
    ) {
        let ReducedPicture { lens, planes: [reds, greens, blues] } = &self.reduced;
        let projection = view.projection();
        vectorised!(simd => for &first in &self.seen_groups {
            let point = projection.exposed_lanes(Vec3x8::load(simd, &height_field.points[first..]));
            let squares = Squares::around(lens.project_lanes(point), lens.size);
            let is_seen = lanes::load(simd, &self.weights[first..]).simd_gt(0.0);
            let y = lanes::only(is_seen, squares.mix(squares.values(greens)));
            lanes::store(y, &mut self.greens[first..]);
            if channels == Channels::All {
                let x = lanes::only(is_seen, squares.mix(squares.values(reds)));
                let z = lanes::only(is_seen, squares.mix(squares.values(blues)));
                Vec3x8 { x, y, z }.store(&mut self.colours[first..]);
            }
        });
    }
}

impl ReducedPicture {
    fn of(view: &ColourView) -> Self {
        /// The size of a reduced pixel on the face, as nearly as whole pixels allow.
        const PIXEL_M: f32 = 0.0009;
        let distance_m = view.tracked.depth_from_head.translation.z;
        let merge = ((PIXEL_M * view.lens.focal_px.x / distance_m).round() as u32).clamp(1, 4);
        let lens = view.lens.reduced(merge.min(view.lens.size.min_element()));
        let merge = merge.min(view.lens.size.min_element()) as usize;
        let mut planes = [(); 3].map(|()| Grid::filled(lens.size, 0.0));
        let (share, width) = (((merge * merge) as f32).recip(), view.lens.size.x as usize);
        let mut columns = vec![0.0; 3 * width];
        let bands = view.picture.chunks_exact(columns.len() * merge);
        for (first, band) in (0..).step_by(lens.size.x as usize).zip(bands) {
            columns.fill(0.0);
            for row in band.chunks(3 * width) {
                for (sum, value) in columns.iter_mut().zip(colour::linear_channels(row)) {
                    *sum += value;
                }
            }
            for (pixel, columns) in (first..).zip(columns.as_chunks().0.chunks_exact(merge)) {
                let sum: Vec3 = columns.iter().copied().map(Vec3::from_array).sum();
                for (plane, sum) in planes.iter_mut().zip(sum.to_array()) {
                    plane[pixel] = sum * share;
                }
            }
        }
        Self { lens, planes }
    }
}

/// How surely a view sees each node of the face, from 0 to 1. It falls to 0 a little before any
/// occluding edge.
fn visibility(
    height_field: &RadialHeightField,
    triangles: &[[u32; 3]],
    view: &ColourView,
) -> Grid<f32> {
    /// The depth buffer has this share of the image's resolution.
    const SCALE: f32 = 0.5;
    let (projection, TrackedDepth { patch, depth_from_head, .. }) =
        (view.projection(), &view.tracked);
    let mut projected = Grid::filled(projection::SIZE, Vec3::ZERO);
    vectorised!(simd => for &first in &height_field.groups {
        let point = projection.exposed_lanes(Vec3x8::load(simd, &height_field.points[first..]));
        (view.lens.project_lanes(point) * SCALE).extend(point.z).store(&mut projected[first..]);
    });
    let size = (view.lens.size.as_vec2() * SCALE).as_uvec2();
    let mut nearest_m = Grid::filled(size, f32::MAX);
    raster::cover(size, &projected, triangles, |pixel, fragment| {
        nearest_m[pixel] = nearest_m[pixel].min(fragment.depth);
    });
    let mut hidden = Grid::filled(projection::SIZE, 0.0);
    vectorised!(simd => for &first in &height_field.groups {
        let pixel = Vec3x8::load(simd, &projected[first..]);
        // Outside the image the nearest depth is zero, which hides the node.
        let is_behind_scan = pixel.z.simd_gt(nearest_m.nearest_lanes(pixel.truncate()) + BEHIND_SCAN_M);
        let point = Vec3x8::load(simd, &height_field.points[first..]).transformed(depth_from_head);
        let measured_m = patch.depth_m.nearest_lanes(patch.lens.project_lanes(point));
        let is_behind_measured = measured_m.simd_gt(0.0) & point.z.simd_gt(measured_m + BEHIND_MEASURED_M);
        let is_inside = f32x8::from_fn(simd, |lane| f32::from(height_field.inside[first + lane]));
        lanes::store(lanes::only(is_behind_scan | is_behind_measured, is_inside), &mut hidden[first..]);
    });
    hidden.blurred(2).zip(&height_field.inside, |share, is_inside| {
        smoothstep(0.25, 0.0, *share) * f32::from(*is_inside)
    })
}
