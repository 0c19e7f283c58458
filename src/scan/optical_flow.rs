//! Aligns the unwrapped views with each other by optical flow.
//!
//! Depth places a view to within about a millimetre, which is still enough to blur a pore or double
//! an eyelash. This runs the Lucas-Kanade method on a coarse grid, from each view toward the mean
//! of all the views. No view is the reference, so their errors also average out. There is no image
//! pyramid, so it corrects only shifts of a node or two.

use glam::{Mat2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::unwrap::UnwrappedView;
use crate::mesh::Grid;
use crate::mesh::colour::luminance;

/// The side of one cell of the flow field, in nodes. Like the side of the grid, it is a multiple of
/// four, for SIMD.
const CELL: u32 = 12;
/// More iterations would begin to follow highlights and shadows, which move over the skin.
const ITERATIONS: usize = 2;
/// Regularisation that keeps featureless skin still. It is the squared gradient, for each node, of
/// contrast that is only noise.
const REGULARISATION: f32 = 4e-6;
/// The squared gradient at which a shift has a confidence of one half. Faint freckles have about
/// this.
const HALF_CONFIDENCE_GRADIENT: f32 = 2e-5;
/// A difference in contrast of this size has half the weight. It is something that changed, such as
/// a highlight.
const TOLERANCE: f32 = 0.06;
/// The largest shift in one iteration, in nodes. The gradient is not valid further than this.
const MAX_STEP: f32 = 1.0;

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
pub fn flows(views: &[UnwrappedView]) -> Vec<FlowField> {
    let Some(size) = views.first().map(|view| view.weights.size()) else { return Vec::new() };
    let contrasts: Vec<Grid<f32>> = views.par_iter().map(contrast).collect();
    let cells = (size + CELL - 1) / CELL;
    let still = || FlowField {
        shifts: Grid::filled(cells, Vec2::ZERO),
        structure_tensors: Grid::filled(cells, Vec3::ZERO),
    };
    let mut flows: Vec<FlowField> = views.iter().map(|_| still()).collect();
    for iteration in 0..ITERATIONS {
        let warped: Vec<Grid<f32>> = (views, &contrasts, &flows)
            .into_par_iter()
            .map(|(view, contrast, flow)| match iteration {
                0 => contrast.zip(
                    &view.weights,
                    |contrast, weight| if *weight > 0.0 { *contrast } else { 0.0 },
                ),
                _ => Grid::from_fn(size, |at| match view.weights.at(at) {
                    0.0 => 0.0,
                    _ => contrast.sample(flow.source_of(at.as_vec2())),
                }),
            })
            .collect();
        let mut sums = Grid::filled(size, Vec2::ZERO);
        for (view, warped) in views.iter().zip(&warped) {
            for (sum, (contrast, weight)) in
                sums.iter_mut().zip(warped.iter().zip(view.weights.iter()))
            {
                *sum += Vec2::new(*contrast, 1.0) * weight * weight;
            }
        }
        let mean = sums.map(|sum| sum.x / sum.y.max(f32::MIN_POSITIVE));
        (&mut flows, views, &warped)
            .into_par_iter()
            .for_each(|(flow, view, warped)| step(flow, warped, &view.weights, &mean));
    }
    flows
}

/// Local contrast: the denoised luminance, relative to the luminance around it. It does not depend
/// on the light or the exposure.
fn contrast(view: &UnwrappedView) -> Grid<f32> {
    /// This keeps the noise in black hair from counting as contrast.
    const FLOOR: f32 = 0.02;
    let weighted = view
        .colours
        .zip(&view.weights, |colour, weight| Vec2::new(luminance(*colour) + FLOOR, 1.0) * *weight);
    let mean = |sum: &Vec2| sum.x / sum.y;
    weighted.blurred(1).zip(&weighted.blurred(4), |near, far| {
        if near.y > 1e-3 { mean(near) / mean(far) - 1.0 } else { 0.0 }
    })
}

/// One Lucas-Kanade iteration for one view.
fn step(flow: &mut FlowField, warped: &Grid<f32>, weights: &Grid<f32>, mean: &Grid<f32>) {
    let cells = flow.shifts.size();
    let mut matrices = Grid::filled(cells, Vec3::ZERO);
    let mut gradients = Grid::filled(cells, Vec2::ZERO);
    let UVec2 { x: width, y: height } = warped.size();
    // Four nodes at a time.
    for (x, y) in (1..height - 1).flat_map(|y| (0..width).step_by(4).map(move |x| (x, y))) {
        let (node, width) = ((y * width + x) as usize, width as usize);
        let four = |grid: &Grid<f32>, first: usize| Vec4::from_slice(&grid[first..]);
        if four(weights, node) == Vec4::ZERO {
            continue;
        }
        let across = (four(warped, node + 1) - four(warped, node - 1)) / 2.0;
        let down = (four(warped, node + width) - four(warped, node - width)) / 2.0;
        let error = four(mean, node) - four(warped, node);
        let weight = four(weights, node)
            / ((1.0 + error * error * TOLERANCE.powi(-2)) * (CELL * CELL) as f32);
        let (weighted_across, weighted_down) = (across * weight, down * weight);
        let cell = (y / CELL * cells.x + x / CELL) as usize;
        matrices[cell] += Vec3::new(
            weighted_across.dot(across),
            weighted_down.dot(down),
            weighted_across.dot(down),
        );
        gradients[cell] += Vec2::new(weighted_across.dot(error), weighted_down.dot(error));
    }
    flow.structure_tensors = matrices.blurred(1);
    let steps = flow.structure_tensors.zip(&gradients.blurred(1), |m, gradient| {
        let matrix = Mat2::from_cols_array(&[m.x + REGULARISATION, m.z, m.z, m.y + REGULARISATION]);
        (matrix.inverse() * *gradient).clamp_length_max(MAX_STEP)
    });
    flow.shifts = flow.shifts.zip(&steps, |so_far, step| so_far + step);
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn shifted_views_of_different_exposure_meet_in_the_middle() {
        let size = UVec2::splat(96);
        let mut rng = fastrand::Rng::with_seed(2);
        let skin = Grid::from_fn(size, |_| rng.f32()).blurred(1);
        let weights = Grid::filled(size, 1.0);
        let shift = Vec2::new(0.7, -0.4);
        let views = [(shift, 1.0), (-shift, 0.6)].map(|(shift, exposure)| UnwrappedView {
            colours: Grid::from_fn(size, |at| {
                Vec3::splat(skin.sample(at.as_vec2() - shift) * exposure)
            }),
            weights: weights.clone(),
        });
        let middle = Vec2::splat(48.0);
        let found =
            flows(&views).iter().map(|flow| flow.source_of(middle) - middle).collect::<Vec<_>>();
        assert!(found[0].abs_diff_eq(shift, 0.1) && found[1].abs_diff_eq(-shift, 0.1), "{found:?}");
    }
}
