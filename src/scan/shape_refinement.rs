//! Refines the shape from the colour views, by multi-view stereo and photometric stereo together.
//!
//! A node at the wrong distance shows different skin in each view. A node with the wrong normal
//! changes in brightness in the wrong way as the head turns under the lamps. The first cue is strong
//! on brows, lips and stubble, and the second on smooth skin. Each node's albedo is eliminated, so
//! neither takes a dark mark for a dent.

use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::colour_view::ColourView;
use super::height_field::RadialHeightField;
use super::offset_solver::{GroupEquations, OffsetSolver};
use super::projection;
use super::unwrap::UnwrappedView;
use super::view_light::ViewLight;
use crate::mesh::Grid;
use crate::mesh::lanes::{self, *};

/// This keeps the noise in black hair from counting as contrast.
const BLACK: f32 = 0.01;
/// A view whose log albedo differs from the mean by this much has half the weight.
const TOLERANCE: f32 = 0.06;
/// An edge with this gradient has half the weight, because the mean is itself a little misplaced.
const STEEP_GRADIENT: f32 = 0.1;
/// Parallax grows without limit on skin that is seen edge on. This cosine bounds it.
const MIN_FACING_COSINE: f32 = 0.3;
/// This is taken from every weight. Near its silhouette, a view is blurred with what lies behind.
const MIN_WEIGHT: f32 = 0.05;
/// A highlight or a penumbra with these shares of the diffuse light halves the weight. A highlight
/// is trusted more, because it says much about the normal.
const HALF_WEIGHT_HIGHLIGHT: f32 = 0.5;
const HALF_WEIGHT_PENUMBRA: f32 = 0.25;
/// What a view differs by over a cell of this many nodes and its neighbours is an error in the
/// light, and is ignored.
const BROAD_CELL: i32 = LANES as i32;
/// Larger differences count as this much in that mean.
const MAX_BROAD_ERROR: f32 = 0.2;

/// The groups of nodes that a thread takes at a time.
const BATCH: usize = 64;

/// What one view shows at a group of nodes.
#[derive(Clone, Copy, Default)]
struct Observation {
    /// The logarithm of the green channel of the albedo.
    log_albedo: [f32; LANES],
    /// How the logarithm of the light changes with the slopes of each node's offset.
    shading_slopes: [[f32; LANES]; 2],
    weights: [f32; LANES],
    /// The weighted sum of its differences from the mean of the views, and the total weight.
    error_sum: Vec2,
}

/// The surface at a group of nodes.
struct TangentFrames<S: Simd> {
    point: Vec3x8<S>,
    outward: Vec3x8<S>,
    normal: Vec3x8<S>,
    /// The two vectors that measure a movement on the surface, in nodes for each millimetre.
    duals: [Vec3x8<S>; 2],
    /// How far the surface rises along its normal when a node moves outward by one.
    rise: f32x8<S>,
}

/// The state of the refinement.
pub struct ShapeRefinement {
    solver: OffsetSolver,
    /// For each of the solver's groups, one for each view. They are kept only to save allocating them
    /// again.
    observations: Vec<Observation>,
}

/// What one iteration reads.
struct Inputs<'a> {
    height_field: &'a RadialHeightField,
    unwrapped: &'a [UnwrappedView],
    lights: &'a [ViewLight],
}

impl ShapeRefinement {
    /// Starts from the depth sensor's shape, whose single images had this noise.
    pub fn new(height_field: &RadialHeightField, views: &[ColourView], noise_m: f32) -> Self {
        let solver = OffsetSolver::new(height_field, noise_m, views[0].coarseness());
        Self {
            observations: vec![Observation::default(); solver.groups.len() * views.len()],
            solver,
        }
    }

    /// One Gauss-Newton iteration. The views must be unwrapped again afterwards.
    pub fn step(
        &mut self,
        height_field: &mut RadialHeightField,
        unwrapped: &[UnwrappedView],
        lights: &[ViewLight],
    ) {
        let inputs = Inputs { height_field, unwrapped, lights };
        let (groups, views) = (&self.solver.groups, lights.len());
        let observed = self.observations.par_chunks_mut(views).zip(groups).with_min_len(BATCH);
        let means: Vec<[f32; LANES]> = observed
            .map(|(seen, &first)| vectorised!(simd => inputs.observe(simd, first, seen).to_array()))
            .collect();
        // This is NaN where no view sees a node, and so is the gradient beside it.
        let mut mean = Grid::filled(projection::SIZE, f32::NAN);
        for (&first, means) in groups.iter().zip(means) {
            mean[first..][..LANES].copy_from_slice(&means);
        }
        let broad_errors = Vec::from_iter((0..views).map(|view| self.broad_errors(view, views)));

        let observed = self.observations.par_chunks(views).zip(groups).with_min_len(BATCH);
        let equations: Vec<GroupEquations> = observed
            .map(|(seen, &first)| {
                vectorised!(simd => inputs.equations(simd, first, seen, &mean, &broad_errors))
            })
            .collect();
        let step_mm = self.solver.step_mm(&equations);
        height_field.displace(&step_mm.map(|step_mm| step_mm / 1000.0));
    }

    /// A view's difference from the mean, averaged over each broad cell and its neighbours.
    fn broad_errors(&self, view: usize, views: usize) -> Grid<f32> {
        let mut sums = Grid::filled(projection::SIZE / BROAD_CELL as u32, Vec2::ZERO);
        for (&first, seen) in self.solver.groups.iter().zip(self.observations.chunks(views)) {
            let cell: IVec2 = projection::place_of(first) / BROAD_CELL;
            let index = cell.y * sums.size().x as i32 + cell.x;
            sums[index as usize] += seen[view].error_sum;
        }
        sums.blurred(1).map(|sum| sum.x / sum.y.max(1e-4))
    }
}

impl Inputs<'_> {
    /// Observes a group in every view, and returns the mean of their log albedos.
    #[inline(always)]
    fn observe<S: Simd>(
        &self,
        simd: S,
        first: usize,
        observations: &mut [Observation],
    ) -> f32x8<S> {
        let TangentFrames { point, normal, duals, rise, .. } = self.frames(simd, first);
        let (mut sum, mut total) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
        for ((seen, layer), light) in observations.iter_mut().zip(self.unwrapped).zip(self.lights) {
            let weight = (lanes::load(simd, &layer.weights[first..]) - MIN_WEIGHT).max(0.0);
            if weight.simd_gt(0.0).all_false() {
                continue;
            }
            let shading = light.at(first, point, normal);
            let (diffuse, specular) = (shading.diffuse.y, shading.specular.y);
            let gradient = (shading.diffuse_gradient * light.tone + shading.specular_gradient)
                * (-rise / (light.tone * diffuse + specular + BLACK));
            let doubt = (specular * (light.tone * HALF_WEIGHT_HIGHLIGHT).recip()
                + shading.penumbra * HALF_WEIGHT_PENUMBRA.recip())
                / diffuse;
            let matt = (lanes::load(simd, &layer.greens[first..]) - specular).max(0.0);
            let (log_albedo, weight) =
                (lanes::ln(matt / diffuse + BLACK), weight / (1.0 + doubt * doubt));
            sum += log_albedo * weight;
            total += weight;
            seen.log_albedo = *log_albedo;
            seen.shading_slopes = [*gradient.dot(duals[0]), *gradient.dot(duals[1])];
            seen.weights = *weight;
        }
        let mean = sum / total;
        for seen in observations {
            let weight = lanes::load(simd, &seen.weights);
            let error = lanes::load(simd, &seen.log_albedo) - mean;
            let error = lanes::clamp(error, -MAX_BROAD_ERROR, MAX_BROAD_ERROR);
            seen.error_sum = Vec2::new((error * weight).reduce_sum(), weight.reduce_sum());
        }
        mean
    }

    /// Compares the views with their mean. The gradient is the mean's, which has the least noise.
    #[inline(always)]
    fn equations<S: Simd>(
        &self,
        simd: S,
        first: usize,
        observations: &[Observation],
        mean: &Grid<f32>,
        broad_errors: &[Grid<f32>],
    ) -> GroupEquations {
        let TangentFrames { point, outward, normal, duals, rise } = self.frames(simd, first);
        let at = projection::place_of(first);
        let (gradient, mean) = (mean.gradient_lanes(simd, at), lanes::load(simd, &mean[first..]));
        let is_known = (gradient.x + gradient.y + mean).is_finite();
        let gradient = gradient.if_else(is_known, Vec2x8::splat(simd, Vec2::ZERO));
        let mean = lanes::only(is_known, mean);
        let gradient_per_mm = duals[0] * gradient.x + duals[1] * gradient.y;
        let spread = 1.0 + gradient.length_squared() * STEEP_GRADIENT.powi(-2);
        let cell = (Vec2x8::row_from(simd, at.as_vec2()) + 0.5) / BROAD_CELL as f32 - 0.5;
        let mut moments = Moments::new(simd);
        for ((seen, broad_errors), light) in observations.iter().zip(broad_errors).zip(self.lights)
        {
            if seen.error_sum.y > 0.0 {
                // As a node moves outward, the view's ray slides along the surface.
                let to_camera = (Vec3x8::splat(simd, light.camera) - point).normalize();
                let facing = normal.dot(to_camera).max(MIN_FACING_COSINE);
                let parallax = gradient_per_mm.dot(outward - to_camera * (rise / facing));
                let error =
                    mean + broad_errors.sample_lanes(cell) - lanes::load(simd, &seen.log_albedo);
                let weight = lanes::only(is_known, lanes::load(simd, &seen.weights));
                let [across, down] = &seen.shading_slopes;
                moments.add(
                    [parallax, -lanes::load(simd, across), -lanes::load(simd, down), error],
                    weight / (spread + lanes::square(error * TOLERANCE.recip())),
                );
            }
        }
        moments.about_mean()
    }

    #[inline(always)]
    fn frames<S: Simd>(&self, simd: S, first: usize) -> TangentFrames<S> {
        let [right, down] =
            self.height_field.tangents(simd, first).expect("no free node is on the edge");
        let (right_mm, down_mm) = (right * 500.0, down * 500.0);
        let area = down_mm.cross(right_mm);
        let dual = area * (1.0 / area.length_squared().max(f32::MIN_POSITIVE));
        let (normal, outward) =
            (area.normalize(), Vec3x8::load(simd, &projection::DIRECTIONS[first..]));
        TangentFrames {
            point: Vec3x8::load(simd, &self.height_field.points[first..]),
            outward,
            normal,
            duals: [dual.cross(down_mm), right_mm.cross(dual)],
            rise: normal.dot(outward),
        }
    }
}

/// The weighted sums of each node's equations. Each is three derivatives and then an error.
struct Moments<S: Simd> {
    weight: f32x8<S>,
    first: [f32x8<S>; 4],
    /// Only the upper triangle is used.
    second: [[f32x8<S>; 4]; 3],
}

impl<S: Simd> Moments<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self { weight: zero, first: [zero; 4], second: [[zero; 4]; 3] }
    }

    #[inline(always)]
    fn add(&mut self, equation: [f32x8<S>; 4], weight: f32x8<S>) {
        self.weight += weight;
        for (column, factor) in equation.into_iter().enumerate() {
            self.first[column] += factor * weight;
            for (sums, other) in self.second.iter_mut().zip(equation).take(column + 1) {
                sums[column] += factor * weight * other;
            }
        }
    }

    /// The normal equations without what all the views have in common, which is the albedo.
    #[inline(always)]
    fn about_mean(mut self) -> GroupEquations {
        for (sums, first) in self.second.iter_mut().zip(self.first) {
            let mean = first / self.weight.max(f32::MIN_POSITIVE);
            for (sum, other) in sums.iter_mut().zip(self.first) {
                *sum -= other * mean;
            }
        }
        let [[xx, xy, xz, x], [_, yy, yz, y], [_, _, zz, z]] = self.second;
        GroupEquations { matrix: [*xx, *xy, *xz, *yy, *yz, *zz], target: [*x, *y, *z] }
    }
}
