//! Solves for how far each node of the face must move outward, from equations in its offset and its
//! slopes.
//!
//! Where the equations say little, a prior keeps the offsets smooth and small, which keeps the depth
//! sensor's shape.

use super::height_field::RadialHeightField;
use super::least_squares;
use super::projection::{self, WIDTH};
use crate::mesh::Grid;
use crate::mesh::lanes::{self, LANES, Simd, f32x8, vectorised};

/// The weights of the prior on the offsets' slopes and on the offsets themselves, for each square
/// millimetre, where a squared error in a view's log albedo has a weight of one.
const SLOPE_PRIOR: f32 = 0.004;
const OFFSET_PRIOR: f32 = 7.5e-5;
/// Those weights are for a depth sensor with this noise. A better sensor is trusted more.
const USUAL_NOISE_M: f32 = 0.0013;
/// No sensor is trusted more than one with this noise.
const MIN_NOISE_M: f32 = 0.0007;
/// In one step, no node moves further than this from its neighbours. What floats in front of the
/// skin, such as the rim of a pair of glasses, would otherwise pull it into spikes.
const MAX_SPIKE_MM: f32 = 0.1;
/// The iterations of conjugate gradients. Each carries a correction one or two nodes further.
const ITERATIONS: usize = 40;

/// The normal equations of a group of nodes. Each node has three unknowns: its outward offset in
/// millimetres, and the offset's slopes across and down the grid.
pub struct GroupEquations {
    /// The upper triangle, row by row.
    pub matrix: [[f32; LANES]; 6],
    pub target: [[f32; LANES]; 3],
}

/// The offsets so far.
pub struct OffsetSolver {
    /// The first node of each group that has a node of the face. None is on the edge of the grid.
    /// Equations and unknowns are in this order.
    pub groups: Vec<usize>,
    /// One for each node of those that may move, and zero for the others.
    freedoms: Vec<[f32; LANES]>,
    offsets_mm: Grid<f32>,
    /// The weights of the prior.
    on_slopes: f32,
    on_offsets: f32,
}

/// Values for the whole grid, in which neighbours can be looked up.
struct Planes {
    offsets_mm: Grid<f32>,
    /// What the equations give for the slopes across and down.
    across: Grid<f32>,
    down: Grid<f32>,
}

impl OffsetSolver {
    /// Starts with no offsets from the shape of a depth sensor that has this noise. The more
    /// [coarse](super::colour_view::ColourView::coarseness) the views are, the more of that shape is kept.
    pub fn new(height_field: &RadialHeightField, noise_m: f32, coarseness: f32) -> Self {
        let freedom = |node: usize| {
            let is_in_disc = projection::contains(projection::place_of(node).as_vec2());
            f32::from(height_field.inside[node] && is_in_disc)
        };
        let (groups, freedoms) = (height_field.groups.iter())
            .map(|&first| (first, std::array::from_fn(|lane| freedom(first + lane))))
            .filter(|(_, freedoms)| freedoms.contains(&1.0))
            .unzip();
        let trust = coarseness * (USUAL_NOISE_M / noise_m.max(MIN_NOISE_M)).powi(2);
        Self {
            groups,
            freedoms,
            offsets_mm: Grid::filled(projection::SIZE, 0.0),
            on_slopes: SLOPE_PRIOR * trust,
            on_offsets: OFFSET_PRIOR * trust,
        }
    }

    /// The step that best agrees with the equations and the prior.
    pub fn step_mm(&mut self, equations: &[GroupEquations]) -> Grid<f32> {
        let plane = || Grid::filled(projection::SIZE, 0.0);
        let mut planes = Planes { offsets_mm: plane(), across: plane(), down: plane() };
        let inverse_diagonal = self.inverse_diagonal(equations, &mut planes);
        let target = vectorised!(simd => self.target(simd, equations, &mut planes));
        let multiply = |values: &[f32], products: &mut [f32]| {
            self.spread(values.as_chunks().0, &mut planes.offsets_mm);
            vectorised!(simd => self.multiply(simd, equations, &mut planes, products));
        };
        let solution =
            least_squares::conjugate_gradients(multiply, target, &inverse_diagonal, ITERATIONS);
        let mut step_mm = planes.offsets_mm;
        self.spread(solution.as_chunks().0, &mut step_mm);
        let step_mm = step_mm.zip(&step_mm.blurred(1), |step_mm, around_mm| {
            around_mm + (step_mm - around_mm).clamp(-MAX_SPIKE_MM, MAX_SPIKE_MM)
        });
        self.offsets_mm = self.offsets_mm.zip(&step_mm, |offset_mm, step_mm| offset_mm + step_mm);
        step_mm
    }

    fn spread<'a>(
        &self,
        values: impl IntoIterator<Item = &'a [f32; LANES]>,
        plane: &mut Grid<f32>,
    ) {
        for (&first, values) in self.groups.iter().zip(values) {
            plane[first..][..LANES].copy_from_slice(values);
        }
    }

    fn inverse_diagonal(&self, equations: &[GroupEquations], planes: &mut Planes) -> Vec<f32> {
        let Planes { across, down, .. } = planes;
        self.spread(equations.iter().map(|group| &group.matrix[3]), across);
        self.spread(equations.iter().map(|group| &group.matrix[5]), down);
        let groups = self.groups.iter().zip(equations).zip(&self.freedoms);
        let inverses = groups.map(|((first, group), freedoms)| {
            std::array::from_fn::<_, LANES, _>(|lane| {
                let node = first + lane;
                let slopes =
                    across[node - 1] + across[node + 1] + down[node - WIDTH] + down[node + WIDTH];
                let prior = 4.0 * self.on_slopes + self.on_offsets;
                freedoms[lane] / (group.matrix[0][lane] + slopes / 4.0 + prior)
            })
        });
        Vec::from_iter(inverses).into_flattened()
    }

    #[inline(always)]
    fn target<S: Simd>(
        &self,
        simd: S,
        equations: &[GroupEquations],
        planes: &mut Planes,
    ) -> Vec<f32> {
        self.spread(equations.iter().map(|group| &group.target[1]), &mut planes.across);
        self.spread(equations.iter().map(|group| &group.target[2]), &mut planes.down);
        let mut target = Vec::with_capacity(LANES * self.groups.len());
        for (&first, group) in self.groups.iter().zip(equations) {
            let own = lanes::load(simd, &group.target[0]);
            let prior = self.prior(Neighbours::of(simd, &self.offsets_mm, first));
            target.extend(*(own - prior + planes.through_slopes(simd, first)));
        }
        target
    }

    /// Multiplies the offsets in `planes` by the matrix.
    #[inline(always)]
    fn multiply<S: Simd>(
        &self,
        simd: S,
        equations: &[GroupEquations],
        planes: &mut Planes,
        products: &mut [f32],
    ) {
        let products = products.as_chunks_mut::<LANES>().0;
        for ((&first, group), product) in self.groups.iter().zip(equations).zip(&mut *products) {
            let offsets = Neighbours::of(simd, &planes.offsets_mm, first);
            let Neighbours { own: x, left, right, above, below } = offsets;
            let (y, z) = ((right - left) * 0.5, (below - above) * 0.5);
            let mut matrix = [x; 6];
            for (entry, values) in matrix.iter_mut().zip(&group.matrix) {
                *entry = lanes::load(simd, values);
            }
            let [xx, xy, xz, yy, yz, zz] = matrix;
            lanes::store(xx * x + xy * y + xz * z + self.prior(offsets), product);
            lanes::store(xy * x + yy * y + yz * z, &mut planes.across[first..]);
            lanes::store(xz * x + yz * y + zz * z, &mut planes.down[first..]);
        }
        for (&first, product) in self.groups.iter().zip(products) {
            lanes::store(lanes::load(simd, product) + planes.through_slopes(simd, first), product);
        }
    }

    #[inline(always)]
    fn prior<S: Simd>(
        &self,
        Neighbours { own, left, right, above, below }: Neighbours<S>,
    ) -> f32x8<S> {
        own * (4.0 * self.on_slopes + self.on_offsets)
            - (left + right + above + below) * self.on_slopes
    }
}

impl Planes {
    /// What the neighbours' equations give for the offsets of a group. It is the transpose of taking
    /// central differences.
    #[inline(always)]
    fn through_slopes<S: Simd>(&self, simd: S, first: usize) -> f32x8<S> {
        let (across, down) =
            (Neighbours::of(simd, &self.across, first), Neighbours::of(simd, &self.down, first));
        (across.left - across.right + down.above - down.below) * 0.5
    }
}

/// The values of a group of nodes, and those beside each node.
#[derive(Clone, Copy)]
struct Neighbours<S: Simd> {
    own: f32x8<S>,
    left: f32x8<S>,
    right: f32x8<S>,
    above: f32x8<S>,
    below: f32x8<S>,
}

impl<S: Simd> Neighbours<S> {
    #[inline(always)]
    fn of(simd: S, plane: &[f32], first: usize) -> Self {
        let values = &plane[first - WIDTH..][..2 * WIDTH + LANES];
        Self {
            own: lanes::load(simd, &values[WIDTH..]),
            left: lanes::load(simd, &values[WIDTH - 1..]),
            right: lanes::load(simd, &values[WIDTH + 1..]),
            above: lanes::load(simd, values),
            below: lanes::load(simd, &values[2 * WIDTH..]),
        }
    }
}
