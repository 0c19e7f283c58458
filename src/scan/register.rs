//! Slides each view over the chart until its freckles lie on those of the others.
//!
//! Depth places a view to within a millimetre or so, which is enough to blur a pore or double a
//! lash. This is Lucas and Kanade's optical flow, on a coarse grid, toward the mean of all the views.
//! No view is the master, so their errors average out too.

use glam::{Mat2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::layer::Layer;
use crate::mesh::Grid;
use crate::mesh::colour::luminance;

/// Nodes along the side of a cell of the flow. Like the chart's side, it is a multiple of four.
const CELL: u32 = 12;
/// More would begin to follow highlights and shadows, which move over the skin.
const ROUNDS: usize = 2;
/// Holds plain skin still: the squared slope, for each node, of contrast that is merely grain.
const STIFFNESS: f32 = 4e-6;
/// The squared slope at which a shift is half certain: that of faint freckles.
const CLEAR_SLOPE: f32 = 2e-5;
/// A difference of contrast this large is something that changed, such as a glint, and counts half.
const TOLERANCE: f32 = 0.06;
/// The furthest that one round moves anything, in nodes: as far as the slope can be believed.
const MAX_STEP: f32 = 1.0;

/// How far from each node a view has what belongs there.
pub struct Flow {
    shifts: Grid<Vec2>,
    /// The mean outer product of the contrast's slope in each cell: xx, yy and xy.
    slopes: Grid<Vec3>,
}

/// One cell of a flow.
pub struct Shift {
    pub place: Vec2,
    pub by: Vec2,
    /// Two directions, each as long as the shift along it is certain, from 0 to 1.
    pub certainties: [Vec2; 2],
}

impl Flow {
    #[inline(always)]
    pub fn source_of(&self, place: Vec2) -> Vec2 {
        place + self.shifts.sample((place + 0.5) * (CELL as f32).recip() - 0.5)
    }

    /// The cells that have any detail to go by.
    pub fn shifts(&self) -> impl Iterator<Item = Shift> {
        (0..self.shifts.len()).filter_map(|cell| {
            let Vec3 { x: xx, y: yy, z: xy } = self.slopes[cell];
            let steepest = Vec2::from_angle((2.0 * xy).atan2(xx - yy) / 2.0);
            let certainties = [steepest, steepest.perp()].map(|way| {
                let slope =
                    (xx * way.x * way.x + yy * way.y * way.y + 2.0 * xy * way.x * way.y).max(0.0);
                way * slope / (slope + CLEAR_SLOPE)
            });
            let place = (self.shifts.place_of(cell).as_vec2() + 0.5) * CELL as f32 - 0.5;
            (xx + yy > STIFFNESS).then_some(Shift { place, by: self.shifts[cell], certainties })
        })
    }
}

pub fn flows(views: &[Layer]) -> Vec<Flow> {
    let Some(size) = views.first().map(|view| view.weights.size()) else { return Vec::new() };
    let contrasts: Vec<Grid<f32>> = views.par_iter().map(contrast).collect();
    let cells = (size + CELL - 1) / CELL;
    let still = || Flow {
        shifts: Grid::filled(cells, Vec2::ZERO),
        slopes: Grid::filled(cells, Vec3::ZERO),
    };
    let mut flows: Vec<Flow> = views.iter().map(|_| still()).collect();
    for round in 0..ROUNDS {
        let slid: Vec<Grid<f32>> = (views, &contrasts, &flows)
            .into_par_iter()
            .map(|(view, contrast, flow)| match round {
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
        for (view, slid) in views.iter().zip(&slid) {
            for (sum, (contrast, weight)) in
                sums.iter_mut().zip(slid.iter().zip(view.weights.iter()))
            {
                *sum += Vec2::new(*contrast, 1.0) * weight * weight;
            }
        }
        let mean = sums.map(|sum| sum.x / sum.y.max(f32::MIN_POSITIVE));
        (&mut flows, views, &slid)
            .into_par_iter()
            .for_each(|(flow, view, slid)| step(flow, slid, &view.weights, &mean));
    }
    flows
}

/// Luminance over that around it, without the grain: free of the light and the exposure.
fn contrast(view: &Layer) -> Grid<f32> {
    /// Keeps the grain of black hair from counting as contrast.
    const FLOOR: f32 = 0.02;
    let weighted = view
        .colours
        .zip(&view.weights, |colour, weight| Vec2::new(luminance(*colour) + FLOOR, 1.0) * *weight);
    let mean = |sum: &Vec2| sum.x / sum.y;
    weighted.blurred(1).zip(&weighted.blurred(4), |near, far| {
        if near.y > 1e-3 { mean(near) / mean(far) - 1.0 } else { 0.0 }
    })
}

fn step(flow: &mut Flow, slid: &Grid<f32>, weights: &Grid<f32>, mean: &Grid<f32>) {
    let cells = flow.shifts.size();
    let (mut matrices, mut gradients) =
        (Grid::filled(cells, Vec3::ZERO), Grid::filled(cells, Vec2::ZERO));
    let UVec2 { x: width, y: height } = slid.size();
    // Four nodes at a time.
    for (x, y) in (1..height - 1).flat_map(|y| (0..width).step_by(4).map(move |x| (x, y))) {
        let (node, width) = ((y * width + x) as usize, width as usize);
        let four = |grid: &Grid<f32>, first: usize| Vec4::from_slice(&grid[first..]);
        if four(weights, node) == Vec4::ZERO {
            continue;
        }
        let across = (four(slid, node + 1) - four(slid, node - 1)) / 2.0;
        let down = (four(slid, node + width) - four(slid, node - width)) / 2.0;
        let error = four(mean, node) - four(slid, node);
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
    flow.slopes = matrices.blurred(1);
    let steps = flow.slopes.zip(&gradients.blurred(1), |m, gradient| {
        let matrix = Mat2::from_cols_array(&[m.x + STIFFNESS, m.z, m.z, m.y + STIFFNESS]);
        (matrix.inverse() * *gradient).clamp_length_max(MAX_STEP)
    });
    flow.shifts = flow.shifts.zip(&steps, |so_far, step| so_far + step);
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn shifted_views_of_different_exposure_meet_in_the_middle() {
        let (size, mut rng) = (UVec2::splat(96), fastrand::Rng::with_seed(2));
        let (skin, weights) =
            (Grid::from_fn(size, |_| rng.f32()).blurred(1), Grid::filled(size, 1.0));
        let shift = Vec2::new(0.7, -0.4);
        let views = [(shift, 1.0), (-shift, 0.6)].map(|(shift, exposure)| Layer {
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
