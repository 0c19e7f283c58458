//! Bundle adjustment: estimates the depth sensor's bias, and removes it from the face and from
//! every pose.
//!
//! A stereo camera is wrong by about a millimetre, in broad patches that stay at the same place in
//! its image. Averaging does not remove this bias, and it tilts each pose enough to blur the
//! texture. But the bias stays still while the face moves through it, so the two can be separated.
//! Marks on the skin, seen in colour from several sides, add rays that have no such bias.
//!
//! Each Gauss-Newton iteration solves one sparse linear system in the poses, the face's radii and
//! the bias. The method needs the head to turn, so it is skipped if the head did not.

use glam::{Affine3A, Mat3, Quat, UVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::depth_patch::TrackedDepth;
use super::fusion::{Fusion, SURFEL_SPACING};
use super::height_field::RadialHeightField;
use super::icp::{self, Surfel};
use super::least_squares::{self, Equation};
use super::optical_flow::{self, FlowCell};
use super::projection;
use super::unwrap::UnwrappedView;
use super::views::ColourView;
use crate::mesh::Grid;

/// The bias is stored in a grid over the sensor's rays. This is a cell's size as a tangent, which
/// is about 15 mm on a face.
const BIAS_CELL: f32 = 0.035;
/// The cells along each side of that grid, which are enough for a field of view of 90°.
const BIAS_CELLS: u32 = 60;
/// The weight, in measurements, of the prior that a cell has no bias.
const BIAS_PRIOR: f32 = 3.0;
/// The weight of the prior that nothing moves. It stops the face and the poses from drifting
/// together.
const DAMPING_PRIOR: f32 = 0.02;
/// The scale of the Cauchy loss: a measurement this far from the face has half the weight.
const TOLERANCE_M: f32 = 0.003;
/// Rotations are scaled to lengths, as the movement of a point this far from the centre of the
/// head.
const LEVER_M: f32 = 0.05;
/// The weight of a colour observation of clear skin marks, relative to a depth pixel, which is less
/// exact.
const COLOUR_WEIGHT: f32 = 10.0;
/// Where the cosine of the viewing angle is below this, marks on the skin cannot be located.
const MIN_FACING_COSINE: f32 = 0.45;
/// With fewer keyframes, the face has moved too little to be separated from the bias.
const MIN_KEYFRAMES: usize = 12;
/// Iteration stops when the views move by less than this, which is a small part of a colour pixel
/// on a face.
const CONVERGED_M: f32 = 0.000_1;
/// A correction that is larger than this share of the previous one is drift, for example where a
/// hand hid the face. It is not applied.
const MAX_CORRECTION_RATIO: f32 = 0.75;
/// Most scans converge in three iterations. A badly warped sensor needs more.
const MAX_ITERATIONS: usize = 6;
/// Most scans need 36 iterations of conjugate gradients, but with so few a badly warped sensor
/// blurs the texture.
const CONJUGATE_GRADIENT_ITERATIONS: usize = 60;
/// Each keyframe uses one surfel in this many, because neighbouring keyframes measure much the
/// same.
const KEYFRAME_SURFEL_STRIDE: usize = 3;
const SURFEL_GRID_SIZE: UVec2 = UVec2::splat(projection::SIZE.x / SURFEL_SPACING as u32);

/// The most unknowns in one equation: six for a pose, one radius and four biases.
const TERMS: usize = 11;

/// The index at which each kind of unknown begins. The poses come first, with six unknowns each.
struct Unknowns {
    radii: usize,
    /// Two unknowns for each surfel: the true offset of its skin marks, across and down the grid.
    marks: usize,
    biases: usize,
}

/// The result of one iteration.
struct Correction {
    /// How each view's camera moves about the head.
    views: Vec<Affine3A>,
    /// How far outward each node of the face must move.
    radial_offsets_m: Grid<f32>,
}

/// Whether the head has turned enough for bundle adjustment.
pub fn has_turned(keyframes: &[TrackedDepth]) -> bool {
    keyframes.len() >= MIN_KEYFRAMES
}

/// Corrects the face and the poses of the views, and unwraps the views again.
pub fn run(
    fusion: &mut Fusion,
    mut height_field: RadialHeightField,
    keyframes: &[TrackedDepth],
    views: &mut [ColourView],
    unwrapped: &mut [UnwrappedView],
) -> RadialHeightField {
    if !has_turned(keyframes) {
        return height_field;
    }
    let mut last_m = f32::INFINITY;
    for _ in 0..MAX_ITERATIONS {
        let correction = solve(fusion, &height_field, keyframes, views, unwrapped);
        let movement_m = correction.movement_m(&fusion.surfels);
        if movement_m > MAX_CORRECTION_RATIO * last_m {
            break;
        }
        for (view, moved) in views.iter_mut().zip(&correction.views) {
            view.tracked.depth_from_head *= moved.inverse();
        }
        fusion.displace(&correction.radial_offsets_m);
        height_field = height_field.displaced(&correction.radial_offsets_m);
        UnwrappedView::resample(unwrapped, &height_field, views);
        if movement_m < CONVERGED_M {
            break;
        }
        last_m = movement_m;
    }
    height_field
}

fn solve(
    fusion: &Fusion,
    height_field: &RadialHeightField,
    keyframes: &[TrackedDepth],
    views: &[ColourView],
    unwrapped: &[UnwrappedView],
) -> Correction {
    let surfels = fusion.sample_surfels(SURFEL_SPACING / 2);
    let flows = optical_flow::flows(unwrapped);
    let depth_frames: Vec<&TrackedDepth> =
        views.iter().map(|view| &view.tracked).chain(keyframes).collect();
    let radii = 6 * depth_frames.len();
    let marks = radii + SURFEL_GRID_SIZE.element_product() as usize;
    let unknowns =
        Unknowns { radii, marks, biases: marks + 2 * SURFEL_GRID_SIZE.element_product() as usize };

    let subsets = Vec::from_iter((0..KEYFRAME_SURFEL_STRIDE).map(|first| {
        Vec::from_iter(surfels.iter().copied().skip(first).step_by(KEYFRAME_SURFEL_STRIDE))
    }));
    let by_depth = depth_frames.par_iter().enumerate().flat_map_iter(|(pose, tracked)| {
        let (surfels, weight) = if pose < views.len() {
            (&surfels, 1)
        } else {
            (&subsets[pose % KEYFRAME_SURFEL_STRIDE], KEYFRAME_SURFEL_STRIDE)
        };
        unknowns.depth_equations(fusion, surfels, weight as f32, tracked, pose)
    });
    let by_colour =
        (views.par_iter().zip(&flows).enumerate()).flat_map_iter(|(pose, (view, flow))| {
            let unknowns = &unknowns;
            let camera = Vec3::from(view.colour_from_head().inverse().translation);
            flow.shifts()
                .filter_map(move |shift| {
                    unknowns.colour_equations(fusion, height_field, camera, &shift, pose)
                })
                .flatten()
        });
    let equations: Vec<Equation<TERMS>> = by_depth.chain(by_colour).collect();
    let mut priors = vec![DAMPING_PRIOR; unknowns.biases];
    priors.resize(unknowns.biases + BIAS_CELLS.pow(2) as usize, BIAS_PRIOR);
    let solution = least_squares::solve(&equations, &priors, CONJUGATE_GRADIENT_ITERATIONS);

    let about = Affine3A::from_translation(fusion.projection.centre);
    let moves = solution.chunks(6).take(views.len()).map(|step| {
        let [turn, shift] = [0, 3].map(|at| Vec3::from_slice(&step[at..]));
        let moved =
            Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn / LEVER_M), shift);
        about * moved * about.inverse()
    });
    let radial_offsets_m = smoothed_offsets(
        fusion,
        &surfels,
        &Grid::new(SURFEL_GRID_SIZE, solution[radii..marks].to_vec()),
    );
    Correction { views: moves.collect(), radial_offsets_m }
}

impl Correction {
    /// How far the views slide over the face, as a root mean square.
    fn movement_m(&self, surfels: &[Surfel]) -> f32 {
        let squares = self.views.iter().flat_map(|moved| {
            surfels
                .iter()
                .map(|Surfel { point, .. }| moved.transform_point3(*point).distance_squared(*point))
        });
        (squares.sum::<f32>() / (self.views.len() * surfels.len()).max(1) as f32).sqrt()
    }
}

impl Unknowns {
    /// One point-to-plane equation for each surfel that a keyframe measured. It says that the
    /// measurement, less the bias, lies on the face.
    fn depth_equations<'a>(
        &'a self,
        fusion: &'a Fusion,
        surfels: &'a [Surfel],
        weight: f32,
        tracked: &'a TrackedDepth,
        pose: usize,
    ) -> impl Iterator<Item = Equation<TERMS>> {
        let camera = Vec3::from(tracked.depth_from_head.inverse().translation);
        icp::correspondences(surfels, &tracked.patch, tracked.depth_from_head).filter_map(
            move |found| {
                let point = found.surfel.point;
                let normal = found.surfel.normal;
                let error_m = found.error_m();
                let in_depth = tracked.depth_from_head.transform_point3(point);
                let cell = in_depth.truncate() / in_depth.z / BIAS_CELL + BIAS_CELLS as f32 / 2.0;
                let inside =
                    cell.min_element() > 0.0 && cell.max_element() < (BIAS_CELLS - 1) as f32;
                if !inside || found.gap_m.abs() > 3.0 * TOLERANCE_M {
                    return None;
                }
                let facing = normal.dot((camera - point).normalize());
                let outward = point - fusion.projection.centre;
                let radius = (
                    self.radii + surfel_at(fusion.projection.locate(point).0),
                    -normal.dot(outward.normalize()),
                );
                let biases = bilinear(self.biases, BIAS_CELLS, cell);
                let weight = weight * facing * fusion.anatomy.rigid_weight(point, tracked.moved)
                    / (1.0 + (error_m / TOLERANCE_M).powi(2));
                let terms = pose_terms(pose, outward, normal).chain([radius]).chain(biases);
                Some(Equation::new(terms, -error_m, weight))
            },
        )
    }

    /// The two reprojection equations for one cell of a view's optical flow. They say that the ray
    /// on which the view saw some skin marks passes through their true position.
    fn colour_equations(
        &self,
        fusion: &Fusion,
        height_field: &RadialHeightField,
        camera: Vec3,
        shift: &FlowCell,
        pose: usize,
    ) -> Option<[Equation<TERMS>; 2]> {
        /// The surface's tangents are measured over this many nodes each way.
        const TANGENT_RADIUS: f32 = 4.0;
        let point = height_field.points.sample(shift.place);
        let outward = point - fusion.projection.centre;
        let ray = (point - camera).normalize();
        let [right, down] = Vec2::AXES.map(|axis| {
            let [after, before] = [TANGENT_RADIUS, -TANGENT_RADIUS]
                .map(|step| height_field.points.sample(shift.place + axis * step));
            (after - before) / (2.0 * TANGENT_RADIUS)
        });
        let facing = right.cross(down).normalize().dot(ray);
        let node_m = right.cross(down).length().sqrt();
        // This converts a movement in space to a movement across the grid, as the view sees it.
        let slide = Mat3::from_cols(right, down, ray).inverse().transpose() * node_m;
        let usable = facing > MIN_FACING_COSINE && height_field.measured.at(shift.place.as_ivec2());
        let surfel = surfel_at(shift.place);
        usable.then(|| {
            shift.confidences.map(|direction| {
                let along = slide * direction.extend(0.0);
                let rise = -along.dot(outward.normalize()) / 2.0;
                let others = [
                    (self.marks + 2 * surfel, direction.x),
                    (self.marks + 2 * surfel + 1, direction.y),
                    (self.radii + surfel, rise),
                    (self.radii + surfel_at(shift.place + SURFEL_SPACING as f32), rise),
                ];
                let terms = pose_terms(pose, outward, along).chain(others);
                Equation::new(
                    terms,
                    -direction.dot(shift.by) * node_m,
                    COLOUR_WEIGHT * facing * facing,
                )
            })
        })
    }
}

/// The Jacobian of a point's movement along `direction`, with respect to a pose's six unknowns.
/// `outward` leads from the projection's centre to the point.
fn pose_terms(pose: usize, outward: Vec3, direction: Vec3) -> impl Iterator<Item = (usize, f32)> {
    (6 * pose..).zip(
        [outward.cross(direction) / LEVER_M, direction].map(<[f32; 3]>::from).into_iter().flatten(),
    )
}

fn surfel_at(place: Vec2) -> usize {
    let surfel = (place / SURFEL_SPACING as f32 + 0.5).as_uvec2().min(SURFEL_GRID_SIZE - 1);
    (surfel.y * SURFEL_GRID_SIZE.x + surfel.x) as usize
}

/// The four unknowns around a position in a grid of unknowns, with their bilinear weights.
fn bilinear(first: usize, width: u32, place: Vec2) -> [(usize, f32); 4] {
    let (corner, t) = (place.as_uvec2(), place.fract());
    let above = first + (corner.y * width + corner.x) as usize;
    let below = above + width as usize;
    [
        (above, (1.0 - t.x) * (1.0 - t.y)),
        (above + 1, t.x * (1.0 - t.y)),
        (below, (1.0 - t.x) * t.y),
        (below + 1, t.x * t.y),
    ]
}

/// Smooths the surfels' corrections, and interpolates them for every node. Their fine detail is
/// only noise, because there are far fewer keyframes than fused frames.
fn smoothed_offsets(fusion: &Fusion, surfels: &[Surfel], corrections_m: &Grid<f32>) -> Grid<f32> {
    let mut sums = Grid::filled(SURFEL_GRID_SIZE, Vec2::ZERO);
    for surfel in surfels {
        let cell = surfel_at(fusion.projection.locate(surfel.point).0);
        sums[cell] = Vec2::new(corrections_m[cell], 1.0) * surfel.weight;
    }
    let sums = sums.blurred(1);
    let broad_m =
        sums.map(|sum| sum.x / sum.y.max(1e-6)).extended(&sums.map(|sum| sum.y.clamp(0.0, 1.0)));
    Grid::from_fn(projection::SIZE, |at| broad_m.sample(at.as_vec2() / SURFEL_SPACING as f32))
}
