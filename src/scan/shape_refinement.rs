//! Refines the shape from the colour views, by multi-view stereo and photometric stereo together.
//!
//! A node at the wrong distance shows different skin in each view. A node with the wrong normal
//! changes in brightness in the wrong way as the head turns under the lamps. The first cue is strong
//! on brows, lips and stubble, and the second on smooth skin. Each node's albedo is eliminated, so
//! neither takes a dark mark for a dent.

use glam::{IVec2, Mat3A, Vec2, Vec3A, Vec4};
use rayon::prelude::*;

use super::height_field::RadialHeightField;
use super::offset_solver::{NodeEquations, OffsetSolver};
use super::projection;
use super::unwrap::UnwrappedView;
use super::view_light::ViewLight;
use crate::mesh::Grid;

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
const BROAD_CELL: u32 = 8;
/// Larger differences count as this much in that mean.
const MAX_BROAD_ERROR: f32 = 0.2;

/// What one view shows at one node.
#[derive(Clone, Copy, Default)]
struct Observation {
    /// The logarithm of the green channel of the albedo.
    log_albedo: f32,
    /// How the logarithm of the light changes with the slopes of the node's offset.
    shading_slope: Vec2,
    weight: f32,
}

/// The surface at a node.
#[derive(Clone, Copy, Default)]
struct TangentFrame {
    normal: Vec3A,
    /// The two vectors that measure a movement on the surface, in nodes for each millimetre.
    duals: [Vec3A; 2],
    /// How far the surface rises along its normal when the node moves outward by one.
    rise: f32,
}

/// The state of the refinement.
pub struct ShapeRefinement {
    solver: OffsetSolver,
    /// One grid for each view. They are kept only to save allocating them again.
    observations: Vec<Grid<Observation>>,
}

impl ShapeRefinement {
    /// Starts from the depth sensor's shape, whose single images had this noise.
    pub fn new(height_field: &RadialHeightField, views: usize, noise_m: f32) -> Self {
        let observations = vec![Grid::filled(projection::SIZE, Observation::default()); views];
        Self { solver: OffsetSolver::new(height_field, noise_m), observations }
    }

    /// One Gauss-Newton iteration. The views must be unwrapped again afterwards.
    pub fn step(
        &mut self,
        height_field: &mut RadialHeightField,
        unwrapped: &[UnwrappedView],
        lights: &[ViewLight],
    ) {
        let frames = tangent_frames(height_field);
        (&mut self.observations, unwrapped, lights).into_par_iter().for_each(
            |(observations, layer, light)| {
                observe(observations, layer, light, height_field, &frames);
            },
        );
        let equations = self.equations(height_field, &frames, lights);
        let step_mm = self.solver.step_mm(&equations);
        height_field.displace(&step_mm.map(|step_mm| step_mm / 1000.0));
    }

    /// Compares the views with their mean. The gradient is the mean's, which has the least noise.
    fn equations(
        &self,
        height_field: &RadialHeightField,
        frames: &Grid<TangentFrame>,
        lights: &[ViewLight],
    ) -> Grid<NodeEquations> {
        let mut sums = Grid::filled(projection::SIZE, Vec2::ZERO);
        for observations in &self.observations {
            for (sum, seen) in sums.iter_mut().zip(observations.iter()) {
                *sum += Vec2::new(seen.log_albedo, 1.0) * seen.weight;
            }
        }
        // This is NaN where no view sees a node, and so is the gradient beside it.
        let mean = sums.map(|sum| sum.x / sum.y);
        let broad_errors: Vec<Grid<f32>> = self
            .observations
            .par_iter()
            .map(|observations| broad_errors(observations, &mean))
            .collect();

        Grid::par_from_fn(projection::SIZE, |at| {
            let gradient = mean.gradient(at);
            let Some(node) = mean.index_of(at).filter(|_| gradient.is_finite()) else {
                return NodeEquations::default();
            };
            let TangentFrame { normal, duals, rise } = frames[node];
            let gradient_per_mm = gradient.x * duals[0] + gradient.y * duals[1];
            let outward = gradient_per_mm.dot(projection::DIRECTIONS[node].into());
            let spread = 1.0 + gradient.length_squared() / STEEP_GRADIENT.powi(2);
            let cell = (at.as_vec2() + 0.5) / BROAD_CELL as f32 - 0.5;
            let mut moments = Moments::default();
            for ((observations, broad_errors), light) in
                self.observations.iter().zip(&broad_errors).zip(lights)
            {
                let Observation { log_albedo, shading_slope, weight } = observations[node];
                if weight > 0.0 {
                    // As the node moves outward, the view's ray slides along the surface.
                    let to_camera =
                        (light.camera - Vec3A::from(height_field.points[node])).normalize();
                    let facing = normal.dot(to_camera).max(MIN_FACING_COSINE);
                    let parallax = outward - gradient_per_mm.dot(to_camera) * rise / facing;
                    let error = mean[node] + broad_errors.sample(cell) - log_albedo;
                    moments.add(
                        Vec4::new(parallax, -shading_slope.x, -shading_slope.y, error),
                        weight / (spread + (error / TOLERANCE).powi(2)),
                    );
                }
            }
            moments.about_mean()
        })
    }
}

/// The weighted sums of a node's equations. Each is three derivatives and then an error.
#[derive(Default)]
struct Moments {
    weight: f32,
    first: Vec4,
    second: [Vec4; 3],
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, equation: Vec4, weight: f32) {
        let weighted = equation * weight;
        self.weight += weight;
        self.first += weighted;
        for (sum, factor) in self.second.iter_mut().zip(equation.to_array()) {
            *sum += weighted * factor;
        }
    }

    /// The normal equations without what all the views have in common, which is the albedo.
    fn about_mean(&self) -> NodeEquations {
        let mean = self.first / self.weight.max(f32::MIN_POSITIVE);
        let [x, y, z] = [0, 1, 2].map(|row| self.second[row] - self.first * mean[row]);
        NodeEquations {
            matrix: Mat3A::from_cols(Vec3A::from_vec4(x), Vec3A::from_vec4(y), Vec3A::from_vec4(z)),
            target: Vec3A::new(x.w, y.w, z.w),
        }
    }
}

fn tangent_frames(height_field: &RadialHeightField) -> Grid<TangentFrame> {
    let points = &height_field.points;
    Grid::par_from_fn(projection::SIZE, |at| {
        if !height_field.inside.at(at) {
            return TangentFrame::default();
        }
        let [right_mm, down_mm] = IVec2::AXES
            .map(|axis| Vec3A::from(points.at(at + axis) - points.at(at - axis)) * 500.0);
        let area = down_mm.cross(right_mm);
        let dual = area / area.length_squared().max(f32::MIN_POSITIVE);
        let normal = area.normalize_or_zero();
        TangentFrame {
            normal,
            duals: [dual.cross(down_mm), right_mm.cross(dual)],
            rise: normal.dot(projection::DIRECTIONS.at(at).into()),
        }
    })
}

fn observe(
    observations: &mut Grid<Observation>,
    unwrapped: &UnwrappedView,
    light: &ViewLight,
    height_field: &RadialHeightField,
    frames: &Grid<TangentFrame>,
) {
    for (node, observation) in observations.iter_mut().enumerate() {
        let weight = unwrapped.weights[node] - MIN_WEIGHT;
        if weight <= 0.0 {
            continue;
        }
        let TangentFrame { normal, duals, rise } = frames[node];
        let shading = light.at(frames.place_of(node), height_field.points[node], normal);
        let (diffuse, specular) = (shading.diffuse.y, shading.specular.y);
        let gradient = (light.tone * shading.diffuse_gradient + shading.specular_gradient)
            * (-rise / (light.tone * diffuse + specular + BLACK));
        let doubt = (specular / light.tone / HALF_WEIGHT_HIGHLIGHT
            + shading.penumbra / HALF_WEIGHT_PENUMBRA)
            / diffuse;
        *observation = Observation {
            log_albedo: ((unwrapped.colours[node].y - specular).max(0.0) / diffuse + BLACK).ln(),
            shading_slope: Vec2::new(gradient.dot(duals[0]), gradient.dot(duals[1])),
            weight: weight / (1.0 + doubt * doubt),
        };
    }
}

/// A view's difference from the mean, averaged over each broad cell and its neighbours.
fn broad_errors(observations: &Grid<Observation>, mean: &Grid<f32>) -> Grid<f32> {
    let cells = projection::SIZE / BROAD_CELL;
    let mut sums = Grid::filled(cells, Vec2::ZERO);
    for (node, seen) in observations.iter().enumerate().filter(|(_, seen)| seen.weight > 0.0) {
        let (x, y) = (node as u32 % projection::SIZE.x, node as u32 / projection::SIZE.x);
        let error = (seen.log_albedo - mean[node]).clamp(-MAX_BROAD_ERROR, MAX_BROAD_ERROR);
        sums[(y / BROAD_CELL * cells.x + x / BROAD_CELL) as usize] +=
            Vec2::new(error, 1.0) * seen.weight;
    }
    sums.blurred(1).map(|sum| sum.x / sum.y.max(1e-4))
}
