//! Solves for how far each node of the face must move outward, from equations in its offset and its
//! slopes.
//!
//! Where the equations say little, a prior keeps the offsets smooth and small, which keeps the depth
//! sensor's shape.

use glam::{Mat3A, Vec3A};

use super::height_field::RadialHeightField;
use super::{least_squares, projection};
use crate::mesh::Grid;

const WIDTH: usize = projection::SIZE.x as usize;
/// The weights of the prior on the offsets' slopes and on the offsets themselves, for each square
/// millimetre, where a squared error in a view's log albedo has a weight of one.
const SLOPE_PRIOR: f32 = 0.004;
const OFFSET_PRIOR: f32 = 1.5e-5;
/// Those weights are for a depth sensor with this noise. A better sensor is trusted more.
const USUAL_NOISE_M: f32 = 0.0013;
/// No sensor is trusted more than one with this noise.
const MIN_NOISE_M: f32 = 0.0007;
/// In one step, no node moves further than this from its neighbours. What floats in front of the
/// skin, such as the rim of a pair of glasses, would otherwise pull it into spikes.
const MAX_SPIKE_MM: f32 = 0.1;
/// The iterations of conjugate gradients. Each carries a correction one or two nodes further.
const ITERATIONS: usize = 40;

/// One node's normal equations, in three unknowns: its outward offset in millimetres, and the
/// offset's slopes across and down the grid.
#[derive(Clone, Copy)]
pub struct NodeEquations {
    pub matrix: Mat3A,
    pub target: Vec3A,
}

impl Default for NodeEquations {
    fn default() -> Self {
        Self { matrix: Mat3A::ZERO, target: Vec3A::ZERO }
    }
}

/// The offsets so far.
pub struct OffsetSolver {
    /// The nodes of the face. None is on the edge of the grid.
    nodes: Vec<usize>,
    offsets_mm: Grid<f32>,
    /// What the weights of the prior are multiplied by.
    trust: f32,
}

impl OffsetSolver {
    /// Starts with no offsets from the shape of a depth sensor that has this noise.
    pub fn new(height_field: &RadialHeightField, noise_m: f32) -> Self {
        let inside = &height_field.inside;
        let is_free =
            |node: &usize| inside[*node] && projection::contains(inside.place_of(*node).as_vec2());
        let nodes = (0..inside.len()).filter(is_free).collect();
        let trust = (USUAL_NOISE_M / noise_m.max(MIN_NOISE_M)).powi(2);
        Self { nodes, trust, offsets_mm: Grid::filled(projection::SIZE, 0.0) }
    }

    /// The step that best agrees with the equations and the prior.
    pub fn step_mm(&mut self, equations: &Grid<NodeEquations>) -> Grid<f32> {
        let (on_slopes, on_offsets) = (SLOPE_PRIOR * self.trust, OFFSET_PRIOR * self.trust);
        let prior = |values: &[f32], node: usize| {
            let around =
                values[node - 1] + values[node + 1] + values[node - WIDTH] + values[node + WIDTH];
            Vec3A::X * ((4.0 * on_slopes + on_offsets) * values[node] - on_slopes * around)
        };
        let mut target = vec![0.0; equations.len()];
        let mut inverse_diagonal = vec![0.0; equations.len()];
        for &node in &self.nodes {
            let NodeEquations { matrix, target: own } = equations[node];
            scatter(&mut target, node, own - prior(&self.offsets_mm, node));
            let beside =
                |step: usize| equations[node - step].matrix + equations[node + step].matrix;
            let slopes = beside(1).y_axis.y + beside(WIDTH).z_axis.z;
            inverse_diagonal[node] =
                (matrix.x_axis.x + slopes / 4.0 + 4.0 * on_slopes + on_offsets).recip();
        }
        let matrices = Vec::from_iter(self.nodes.iter().map(|&node| equations[node].matrix));
        let multiply = |values: &[f32]| {
            let mut sums = vec![0.0; values.len()];
            for (&node, matrix) in self.nodes.iter().zip(&matrices) {
                scatter(&mut sums, node, *matrix * gather(values, node) + prior(values, node));
            }
            sums
        };
        let step_mm =
            least_squares::conjugate_gradients(multiply, target, &inverse_diagonal, ITERATIONS);
        let step_mm = Grid::new(projection::SIZE, step_mm);
        let step_mm = step_mm.zip(&step_mm.blurred(1), |step_mm, around_mm| {
            around_mm + (step_mm - around_mm).clamp(-MAX_SPIKE_MM, MAX_SPIKE_MM)
        });
        self.offsets_mm = self.offsets_mm.zip(&step_mm, |offset_mm, step_mm| offset_mm + step_mm);
        step_mm
    }
}

/// A node's value, and its slopes across and down.
#[inline(always)]
fn gather(values: &[f32], node: usize) -> Vec3A {
    let slope = |step: usize| (values[node + step] - values[node - step]) / 2.0;
    Vec3A::new(values[node], slope(1), slope(WIDTH))
}

/// The transpose of [`gather`].
#[inline(always)]
fn scatter(sums: &mut [f32], node: usize, amounts: Vec3A) {
    sums[node] += amounts.x;
    for (step, amount) in [(1, amounts.y / 2.0), (WIDTH, amounts.z / 2.0)] {
        sums[node + step] += amount;
        sums[node - step] -= amount;
    }
}
