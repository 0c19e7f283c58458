//! Aligns the unwrapped views with each other by optical flow.
//!
//! Depth places a view to within about a millimetre, which is still enough to blur a pore or double
//! an eyelash. This runs the Lucas-Kanade method on a coarse grid, from each view toward the mean
//! of all the views. No view is the reference, so their errors also average out. Larger shifts are
//! found first, on blurred images.

use glam::{IVec2, Mat2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::mesh::bilinear::{Squares, mix};
use crate::mesh::lanes::{LANES, Simd, Vec2x8, vectorised};
use crate::mesh::{Grid, Linear};

/// The side of one cell of the flow field, in nodes. Like the side of the grid, it is a multiple of
/// four, for SIMD.
const CELL: u32 = 12;
/// Regularisation that keeps featureless skin still. It is the squared gradient, for each node, of
/// contrast that is only noise.
const REGULARISATION: f32 = 2e-6;
/// The squared gradient at which a shift has a confidence of one half. Faint freckles have about
/// this.
const HALF_CONFIDENCE_GRADIENT: f32 = 2e-5;
/// A difference in contrast of this size has half the weight. It is something that changed, such as
/// a highlight.
const TOLERANCE: f32 = 0.06;
/// A gradient of this size has half the weight, so that one edge does not outweigh all the pores.
const STEEP_GRADIENT: f32 = 0.03;

/// Contrast is relative to a blur this many times as wide as a level's.
const SURROUND: usize = 4;

/// One view, as optical flow compares it with the others.
pub struct FlowImage<'a> {
    /// The luminance at each node, with as much of the light taken out as is known.
    pub luminance: Grid<f32>,
    pub weights: &'a FlowWeights,
}

/// How well a view sees each node, and what follows from that alone.
pub struct FlowWeights {
    of_nodes: Grid<f32>,
    /// The first node of each run of four that has a weight, away from the upper and lower edges.
    runs: Vec<IVec2>,
    /// For the blur of each level: the weight further around each node, over that near it.
    ratios: Vec<(usize, Grid<f32>)>,
}

/// One level of the search.
#[derive(Clone, Copy)]
pub struct Level {
    /// The radius by which the images are blurred, in nodes. One iteration shifts no further.
    pub blur: usize,
    pub iterations: usize,
}

/// For one view, the offset from each node to where that view shows the node's skin.
pub struct FlowField {
    shifts: Grid<Vec2>,
    /// The structure tensor of each cell: the mean outer product of the contrast's gradient, as xx,
    /// yy and xy.
    structure_tensors: Grid<Vec3>,
}

/// One cell of a flow field.
pub struct FlowCell {
    /// The cell's centre, in nodes.
    pub place: Vec2,
    /// The shift, in nodes.
    pub by: Vec2,
    /// The eigenvectors of the structure tensor. The length of each is the confidence of the shift
    /// in that direction, from 0 to 1.
    pub confidences: [Vec2; 2],
}

impl FlowField {
    /// Where the view shows the skin that belongs at `place`.
    #[inline(always)]
    pub fn source_of(&self, place: Vec2) -> Vec2 {
        place + self.shifts.sample((place + 0.5) * (CELL as f32).recip() - 0.5)
    }

    /// The cells that have enough texture for their flow to mean something.
    pub fn shifts(&self) -> impl Iterator<Item = FlowCell> {
        (0..self.shifts.len()).filter_map(|cell| {
            let Vec3 { x: xx, y: yy, z: xy } = self.structure_tensors[cell];
            let steepest = Vec2::from_angle((2.0 * xy).atan2(xx - yy) / 2.0);
            let confidences = [steepest, steepest.perp()].map(|direction| {
                let slope = (xx * direction.x * direction.x
                    + yy * direction.y * direction.y
                    + 2.0 * xy * direction.x * direction.y)
                    .max(0.0);
                direction * slope / (slope + HALF_CONFIDENCE_GRADIENT)
            });
            let place = (self.shifts.place_of(cell).as_vec2() + 0.5) * CELL as f32 - 0.5;
            (xx + yy > REGULARISATION).then_some(FlowCell {
                place,
                by: self.shifts[cell],
                confidences,
            })
        })
    }
}

/// Computes the flow field of each view.
pub fn flows(views: &[FlowImage], levels: &[Level]) -> Vec<FlowField> {
    let Some(size) = views.first().map(|view| view.luminance.size()) else { return Vec::new() };
    let cells = (size + CELL - 1) / CELL;
    let still = || FlowField {
        shifts: Grid::filled(cells, Vec2::ZERO),
        structure_tensors: Grid::filled(cells, Vec3::ZERO),
    };
    let mut flows: Vec<FlowField> = views.iter().map(|_| still()).collect();
    let mut warped = vec![Grid::filled(size, 0.0); views.len()];
    let totals = views.iter().fold(Grid::filled(size, f32::MIN_POSITIVE), |totals, view| {
        totals.zip(&view.weights.of_nodes, |total, weight| total + weight)
    });
    for &Level { blur, iterations } in levels {
        let contrasts: Vec<Grid<f32>> = views.par_iter().map(|view| view.contrast(blur)).collect();
        for _ in 0..iterations {
            (&mut warped, views, &contrasts, &flows).into_par_iter().for_each(
                |(warped, view, contrast, flow)| {
                    vectorised!(simd => flow.warp(simd, contrast, &view.weights.runs, warped))
                },
            );
            let mean = mean(views, &warped, &totals);
            (&mut flows, views, &warped).into_par_iter().for_each(|(flow, view, warped)| {
                flow.step(warped, view.weights, &mean, blur as f32)
            });
        }
    }
    flows
}

/// The weighted mean of the views' warped images.
fn mean(views: &[FlowImage], warped: &[Grid<f32>], totals: &Grid<f32>) -> Grid<f32> {
    let mut sums = Grid::filled(totals.size(), 0.0);
    for (view, warped) in views.iter().zip(warped) {
        for at in &view.weights.runs {
            let node = (at.y * totals.size().x as i32 + at.x) as usize;
            let sum = four(&sums, node) + four(&view.weights.of_nodes, node) * four(warped, node);
            sum.write_to_slice(&mut sums[node..]);
        }
    }
    sums.zip(totals, |sum, total| sum / total)
}

impl FlowWeights {
    /// Prepares the weights for each of these levels.
    pub fn new(of_nodes: Grid<f32>, levels: &[Level]) -> Self {
        let width = of_nodes.size().x as usize;
        let firsts = (width..of_nodes.len() - width).step_by(4);
        let seen = firsts.filter(|&node| four(&of_nodes, node) != Vec4::ZERO);
        let ratios = levels.iter().map(|&Level { blur, .. }| {
            let [near, far] = [blur, SURROUND * blur].map(|radius| of_nodes.blurred(radius));
            (blur, near.zip(&far, |near, far| if *near > 1e-3 { far / near } else { 0.0 }))
        });
        Self {
            runs: seen.map(|node| of_nodes.place_of(node)).collect(),
            ratios: ratios.collect(),
            of_nodes,
        }
    }
}

impl FlowImage<'_> {
    /// Local contrast: the blurred luminance, relative to the luminance further around. It does not
    /// depend on the exposure, and little on the light.
    fn contrast(&self, blur: usize) -> Grid<f32> {
        /// This keeps the noise in black hair from counting as contrast.
        const BLACK: f32 = 0.02;
        let FlowWeights { of_nodes, ratios, .. } = self.weights;
        let (_, ratios) =
            ratios.iter().find(|(own, _)| *own == blur).expect("weights for the level");
        let weighted =
            self.luminance.zip(of_nodes, |luminance, weight| (luminance + BLACK) * weight);
        let (mut near, far) = (weighted.blurred(blur), weighted.blurred(SURROUND * blur));
        for ((near, far), ratio) in near.iter_mut().zip(far.iter()).zip(ratios.iter()) {
            *near = if *ratio > 0.0 { *near * ratio / far - 1.0 } else { 0.0 };
        }
        near
    }
}

/// Mixes each cell with its neighbours, which carry it where it has no marks of its own.
fn windowed<T: Linear>(cells: &Grid<T>) -> Grid<T> {
    const OWN_SHARE: f32 = 0.4;
    cells.blurred(1).zip(cells, |around, own| *around * (1.0 - OWN_SHARE) + *own * OWN_SHARE)
}

#[inline(always)]
fn four(grid: &Grid<f32>, first: usize) -> Vec4 {
    Vec4::from_slice(&grid[first..])
}

impl FlowField {
    /// Shifts an image by the flow. Each run of four nodes moves as one.
    #[inline(always)]
    fn warp<S: Simd>(&self, simd: S, image: &Grid<f32>, runs: &[IVec2], warped: &mut Grid<f32>) {
        /// From the first node of a run to its middle.
        const TO_MIDDLE: Vec2 = Vec2::new(1.5, 0.0);
        let last = (image.size() - UVec2::new(5, 2)).as_vec2();
        let [across, down] = [0, 1].map(|axis| self.shifts.map(|shift| shift[axis]));
        for runs in runs.chunks(LANES) {
            let at = Vec2x8::from_fn(simd, |lane| runs[lane.min(runs.len() - 1)].as_vec2());
            let cell = (at + (TO_MIDDLE + 0.5)) * (CELL as f32).recip() - 0.5;
            let source = at + Vec2x8 { x: across.sample_lanes(cell), y: down.sample_lanes(cell) };
            let Squares { cells: [a, b, c, d], within } =
                Squares::around(source.clamp(Vec2::ZERO, last), image.size());
            for (lane, at) in runs.iter().enumerate() {
                let corners =
                    [a[lane], b[lane], c[lane], d[lane]].map(|first| four(image, first as usize));
                let node = (at.y * image.size().x as i32 + at.x) as usize;
                mix(corners, within.lane(lane)).write_to_slice(&mut warped[node..]);
            }
        }
    }

    /// One Lucas-Kanade iteration, which shifts by no more than `max_step` nodes.
    fn step(&mut self, warped: &Grid<f32>, weights: &FlowWeights, mean: &Grid<f32>, max_step: f32) {
        let cells = self.shifts.size();
        let mut matrices = Grid::filled(cells, Vec3::ZERO);
        let mut gradients = Grid::filled(cells, Vec2::ZERO);
        let both = |node: usize| four(mean, node) + four(warped, node);
        for at in &weights.runs {
            let node = (at.y * mean.size().x as i32 + at.x) as usize;
            let [across, down] = [1, mean.size().x as usize]
                .map(|step| (both(node + step) - both(node - step)) / 4.0);
            let error = four(mean, node) - four(warped, node);
            let loss = error * error * TOLERANCE.powi(-2)
                + (across * across + down * down) * STEEP_GRADIENT.powi(-2);
            let weight = four(&weights.of_nodes, node) / ((1.0 + loss) * (CELL * CELL) as f32);
            let (weighted_across, weighted_down) = (across * weight, down * weight);
            let cell = (at.y as u32 / CELL * cells.x + at.x as u32 / CELL) as usize;
            matrices[cell] += Vec3::new(
                weighted_across.dot(across),
                weighted_down.dot(down),
                weighted_across.dot(down),
            );
            gradients[cell] += Vec2::new(weighted_across.dot(error), weighted_down.dot(error));
        }
        self.structure_tensors = windowed(&matrices);
        let ridge = REGULARISATION / max_step;
        let steps = self.structure_tensors.zip(&windowed(&gradients), |m, gradient| {
            let matrix = Mat2::from_cols_array(&[m.x + ridge, m.z, m.z, m.y + ridge]);
            (matrix.inverse() * *gradient).clamp_length_max(max_step)
        });
        self.shifts = self.shifts.zip(&steps, |so_far, step| so_far + step);
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn shifted_views_of_different_exposure_meet_in_the_middle() {
        let size = UVec2::splat(96);
        let mut rng = fastrand::Rng::with_seed(2);
        let skin = Grid::from_fn(size, |_| rng.f32()).blurred(1);
        let levels = [2, 1].map(|blur| Level { blur, iterations: 3 });
        let weights = FlowWeights::new(Grid::filled(size, 1.0), &levels);
        let shift = Vec2::new(1.7, -0.9);
        let views = [(shift, 1.0), (-shift, 0.6)].map(|(shift, exposure)| FlowImage {
            luminance: Grid::from_fn(size, |at| skin.sample(at.as_vec2() - shift) * exposure),
            weights: &weights,
        });
        let middle = Vec2::splat(48.0);
        let found = Vec::from_iter(
            flows(&views, &levels).iter().map(|flow| flow.source_of(middle) - middle),
        );
        assert!(found[0].abs_diff_eq(shift, 0.1) && found[1].abs_diff_eq(-shift, 0.1), "{found:?}");
    }
}
