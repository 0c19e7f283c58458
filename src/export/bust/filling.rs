//! What makes the figure solid: all the space that a ball cannot reach from outside in a straight line.
//!
//! That is the inside of the body, and the gaps between locks of hair and under a collar. A flood fill
//! would leak through one wide gap and leave the whole body hollow, but a straight line goes no further
//! than the next wall. The filling is coarse, and stays a little under the surfaces that it supports.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::block::{self, Block, CELLS};
use super::figure::{Figure, LOWEST_M};

const VOXEL_M: f32 = 0.0025;
/// The ball's radius, in voxels.
const BALL: f32 = 3.6;
/// How far the filling stays under the surfaces.
const INSET_M: f32 = 0.0015;

/// A signed distance field, which is exact only within a few voxels of its surface.
pub struct Filling {
    /// The place of the first voxel in the whole lattice.
    first: IVec3,
    size: IVec3,
    distances_m: Vec<f32>,
}

impl Filling {
    pub fn of(figure: &Figure) -> Self {
        let [first, last] = figure.bounds(VOXEL_M).grown((BALL + 1.0) * VOXEL_M).places(VOXEL_M);
        let first = first.with_y((LOWEST_M / VOXEL_M) as i32);
        let mut filling = Self { first, size: last - first + 1, distances_m: Vec::new() };
        let to_figure = filling.squared_distances(&filling.occupied(figure), BALL as usize + 1);
        let fits =
            Vec::from_iter(to_figure.iter().map(|&squared| f32::from(squared) > BALL * BALL));
        let to_ball = filling.squared_distances(&filling.reachable(&fits), BALL as usize + 5);
        let distance_m = |&squared: &u8| (BALL - f32::from(squared).sqrt()) * VOXEL_M + INSET_M;
        filling.distances_m = to_ball.iter().map(distance_m).collect();
        filling.blur();
        filling
    }

    /// Trilinear. Beyond the grid, its outermost voxels repeat.
    pub fn distance_m(&self, point: Vec3) -> f32 {
        let place = point / VOXEL_M - self.first.as_vec3();
        let place = place.clamp(Vec3::ZERO, self.size.as_vec3() - 1.001);
        let cell = place.as_ivec3();
        let (share, [_, y, z]) = (place - cell.as_vec3(), self.strides());
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let row = |first: usize| mix(self.distances_m[first], self.distances_m[first + 1], share.x);
        let layer = |first: usize| mix(row(first), row(first + y), share.y);
        let first = self.index_of(cell);
        mix(layer(first), layer(first + z), share.z)
    }

    fn strides(&self) -> [usize; 3] {
        [1, self.size.x, self.size.x * self.size.y].map(|stride| stride as usize)
    }

    fn index_of(&self, place: IVec3) -> usize {
        (place.x + self.size.x * (place.y + self.size.y * place.z)) as usize
    }

    /// Whether each voxel is in one of the figure's shapes.
    fn occupied(&self, figure: &Figure) -> Vec<bool> {
        let (binned, last) = (figure.binned(VOXEL_M), self.first + self.size - 1);
        let inside = |key: IVec3| {
            let mut block = Block::new(key, VOXEL_M, |_| VOXEL_M);
            binned.draw(&mut block);
            let places =
                block::places(block.first.max(self.first), (block.first + CELLS).min(last));
            let is_inside = |place: &IVec3| {
                block.samples[Block::index_of(place - block.first)].distance_m < 0.0
            };
            Vec::from_iter(places.filter(is_inside).map(|place| self.index_of(place - self.first)))
        };
        let keys = Vec::from_iter(block::places(block::key_of(self.first), block::key_of(last)));
        let mut occupied = vec![false; self.size.element_product() as usize];
        for index in keys.into_par_iter().flat_map_iter(inside).collect::<Vec<_>>() {
            occupied[index] = true;
        }
        occupied
    }

    /// The squared distance in voxels to the nearest that is set, one axis after another. It is exact up
    /// to `reach`. The grid has empty margins, so a row that runs on into the next finds nothing false.
    fn squared_distances(&self, is_set: &[bool], reach: usize) -> Vec<u8> {
        let far = (reach * reach + 1) as u8;
        let mut squared = Vec::from_iter(is_set.iter().map(|&is_set| if is_set { 0 } else { far }));
        for (stride, count) in self.strides().into_iter().zip(self.size.to_array()) {
            let before = squared.clone();
            let length = stride * count as usize;
            squared.par_chunks_mut(length).zip(before.par_chunks(length)).for_each(
                |(now, before)| {
                    for step in 1..=reach {
                        let lower = |(now, before): (&mut u8, &u8)| {
                            *now = before.saturating_add((step * step) as u8).min(*now);
                        };
                        now[step * stride..].iter_mut().zip(before).for_each(lower);
                        now.iter_mut().zip(&before[step * stride..]).for_each(lower);
                    }
                },
            );
        }
        squared
    }

    /// The voxels that a line of free ones joins to the top or a side of the grid, toward one of their
    /// 26 neighbours. The body goes on through the bottom, so no line starts there.
    fn reachable(&self, is_free: &[bool]) -> Vec<bool> {
        let [_, y, z] = self.strides().map(|stride| stride as i32);
        let steps = block::places(IVec3::NEG_ONE, IVec3::ONE).map(|at| at.dot(IVec3::new(1, y, z)));
        let steps = Vec::from_iter(steps.filter(|step| *step > 0).map(|step| step as isize));
        // One sweep follows the lines that run with the order of the voxels, with a bit for each.
        let sweep = |sign: isize| {
            let mut lines = vec![0_u16; is_free.len()];
            let ordered = |at: IVec3| if sign > 0 { at } else { self.size - 1 - at };
            for place in block::places(IVec3::ZERO, self.size - 1).map(ordered) {
                let index = self.index_of(place);
                lines[index] = if place.y == 0 || !is_free[index] {
                    0
                } else if place.min_element() == 0 || place.cmpeq(self.size - 1).any() {
                    u16::MAX
                } else {
                    let before = |step: &isize| lines[index.wrapping_add_signed(-sign * step)];
                    steps
                        .iter()
                        .zip(0..)
                        .fold(0, |bits, (step, bit)| bits | before(step) & 1 << bit)
                };
            }
            lines
        };
        let (forward, backward) = rayon::join(|| sweep(1), || sweep(-1));
        forward.iter().zip(backward).map(|(forward, backward)| forward | backward != 0).collect()
    }

    /// Takes the steps of the voxels out of the surface.
    fn blur(&mut self) {
        for stride in self.strides() {
            let before = self.distances_m.clone();
            let neighbours = before.iter().zip(&before[2 * stride..]);
            for (here, (low, high)) in self.distances_m[stride..].iter_mut().zip(neighbours) {
                *here = (*here + low + high) / 3.0;
            }
        }
    }
}
