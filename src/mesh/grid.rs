//! A two-dimensional array, with the image filters that scanning and texture baking need: bilinear
//! sampling, flood fill and pull-push inpainting. [`super::blur`] adds a blur.

use std::ops::{Add, Deref, DerefMut, Mul, Sub};

use bytemuck::Pod;
use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::bilinear::{Square, Squares, mix};
use super::lanes::{self, LANES, Simd, SimdBase, Vec2x8, f32x8};

/// A value made of floats, which can be interpolated and filtered. Its default must be zero.
pub trait Linear:
    Pod + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl<T> Linear for T where
    T: Pod + Default + Send + Sync + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>
{
}

/// Cells in row-major order, with their centres at whole numbers. It dereferences to a slice of
/// them.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    size: UVec2,
    cells: Vec<T>,
}

impl<T> Grid<T> {
    /// Wraps cells that are in row-major order. Panics if their number does not match `size`.
    pub fn new(size: UVec2, cells: Vec<T>) -> Self {
        assert_eq!(cells.len(), size.element_product() as usize);
        Self { size, cells }
    }

    /// A grid with the same value in every cell.
    pub fn filled(size: UVec2, value: T) -> Self
    where
        T: Clone,
    {
        Self::new(size, vec![value; size.element_product() as usize])
    }

    /// Computes each cell from its coordinates.
    pub fn from_fn(size: UVec2, mut cell: impl FnMut(IVec2) -> T) -> Self {
        let mut cells = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y as i32 {
            cells.extend((0..size.x as i32).map(|x| cell(IVec2::new(x, y))));
        }
        Self { size, cells }
    }

    /// Computes each cell from its row-major index.
    pub fn from_indices(size: UVec2, cell: impl FnMut(usize) -> T) -> Self {
        Self { size, cells: (0..size.element_product() as usize).map(cell).collect() }
    }

    /// Like [`Self::from_fn`], but computes the rows in parallel.
    pub fn par_from_fn(size: UVec2, cell: impl Fn(IVec2) -> T + Sync) -> Self
    where
        T: Clone + Default + Send,
    {
        let mut grid = Self::filled(size, T::default());
        grid.par_chunks_mut(size.x.max(1) as usize).enumerate().for_each(|(y, row)| {
            for (x, value) in (0..).zip(row) {
                *value = cell(IVec2::new(x, y as i32));
            }
        });
        grid
    }

    /// The width and height, in cells.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The row-major index of a cell, or `None` outside the grid.
    #[inline]
    pub fn index_of(&self, at: IVec2) -> Option<usize> {
        let at = at.as_uvec2();
        (at.x < self.size.x && at.y < self.size.y).then(|| (at.y * self.size.x + at.x) as usize)
    }

    /// The coordinates of the cell at a row-major index.
    #[inline]
    pub fn place_of(&self, index: usize) -> IVec2 {
        UVec2::new(index as u32 % self.size.x, index as u32 / self.size.x).as_ivec2()
    }

    /// The value of a cell, or the default outside the grid.
    #[inline]
    pub fn at(&self, at: IVec2) -> T
    where
        T: Copy + Default,
    {
        self.index_of(at).map_or_else(T::default, |index| self.cells[index])
    }

    /// Sets the cells from `low` to `high`, both included, as far as they are in the grid.
    #[inline]
    pub fn fill_rectangle(&mut self, low: IVec2, high: IVec2, value: T)
    where
        T: Copy,
    {
        for y in low.y..high.y + 1 {
            for x in low.x..high.x + 1 {
                if let Some(index) = self.index_of(IVec2::new(x, y)) {
                    self.cells[index] = value;
                }
            }
        }
    }

    /// Applies a function to every cell.
    pub fn map<U>(&self, change: impl FnMut(&T) -> U) -> Grid<U> {
        Grid::new(self.size, self.cells.iter().map(change).collect())
    }

    /// Combines this grid with another of the same size, cell by cell.
    pub fn zip<U, V>(&self, other: &Grid<U>, mut join: impl FnMut(&T, &U) -> V) -> Grid<V> {
        Grid::new(self.size, self.iter().zip(other.iter()).map(|(a, b)| join(a, b)).collect())
    }

    /// Scanline flood fill: marks the `open` cells that are 4-connected to one of the `seeds`.
    pub fn flood(
        &self,
        seeds: impl IntoIterator<Item = IVec2>,
        open: impl Fn(&T) -> bool,
    ) -> Grid<bool> {
        let width = self.size.x as usize;
        let mut unreached = self.map(open);
        let mut reached = Grid::filled(self.size, false);
        let mut frontier = Vec::from_iter(seeds.into_iter().filter_map(|at| self.index_of(at)));
        while let Some(seed) = frontier.pop() {
            if !unreached[seed] {
                continue;
            }
            let row = seed / width * width;
            let run = |cells: &[bool]| cells.iter().take_while(|is_open| **is_open).count();
            let first = seed - unreached[row..seed].iter().rev().take_while(|open| **open).count();
            let end = seed + run(&unreached[seed..row + width]);
            unreached[first..end].fill(false);
            reached[first..end].fill(true);
            // One seed is left on each run that touches this one.
            let rows = [first.checked_sub(width), Some(first + width).filter(|&i| i < self.len())];
            for mut next in rows.into_iter().flatten() {
                let last = next + end - first;
                while let Some(gap) = unreached[next..last].iter().position(|is_open| *is_open) {
                    frontier.push(next + gap);
                    next += gap + run(&unreached[next + gap..last]);
                }
            }
        }
        reached
    }
}

impl<T: Linear> Grid<T> {
    /// Samples the grid bilinearly. Positions outside it are clamped to its edge.
    #[inline(always)]
    pub fn sample(&self, at: Vec2) -> T {
        let square = Square::around(at, self.size);
        mix(square.values(|cell| self.cells[cell]), square.within)
    }

    /// Pull-push inpainting: fills unknown cells smoothly from the known ones, however far away
    /// they are. `known` is the share of each cell's own value that is kept, from 0 to 1.
    pub fn extended(&self, known: &Grid<f32>) -> Self {
        if self.size.max_element() <= 1 {
            return self.clone();
        }
        let half = (self.size + 1) / 2;
        let children =
            |at: IVec2| [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|c| 2 * at + c);
        let totals =
            Grid::from_fn(half, |at| children(at).map(|c| known.at(c)).iter().sum::<f32>());
        let means = Grid::from_fn(half, |at| {
            let sum =
                children(at).iter().fold(T::default(), |sum, &c| sum + self.at(c) * known.at(c));
            sum * totals.at(at).max(f32::MIN_POSITIVE).recip()
        });
        let coarse = means.extended(&totals.map(|total| total.min(1.0)));
        Grid::from_fn(self.size, |at| match known.at(at) {
            1.0.. => self.at(at),
            known => self.at(at) * known + coarse.sample(at.as_vec2() / 2.0 - 0.25) * (1.0 - known),
        })
    }
}

impl Grid<f32> {
    /// [`Self::sample`] at eight places.
    #[inline(always)]
    pub fn sample_lanes<S: Simd>(&self, at: Vec2x8<S>) -> f32x8<S> {
        let squares = Squares::around(at, self.size);
        squares.mix(squares.values(self))
    }

    /// [`Self::at`] for eight cells in a row, from `first` on.
    #[inline(always)]
    pub fn row_lanes<S: Simd>(&self, simd: S, first: IVec2) -> f32x8<S> {
        match self.index_of(first).filter(|_| first.x as u32 + LANES as u32 <= self.size.x) {
            Some(index) => lanes::load(simd, &self.cells[index..]),
            None => f32x8::load_array(simd, self.row_at_edge(first)),
        }
    }

    #[cold]
    fn row_at_edge(&self, first: IVec2) -> [f32; LANES] {
        std::array::from_fn(|lane| self.at(first + IVec2::X * lane as i32))
    }

    /// [`Self::at`] for the cells that are nearest to eight places.
    #[inline(always)]
    pub fn nearest_lanes<S: Simd>(&self, at: Vec2x8<S>) -> f32x8<S> {
        if self.is_empty() {
            return f32x8::splat(at.x.simd, 0.0);
        }
        let at = (at + 0.5).floor();
        let inside = at.clamp(Vec2::ZERO, self.size.as_vec2() - 1.0);
        let is_inside = inside.x.simd_eq(at.x) & inside.y.simd_eq(at.y);
        lanes::only(is_inside, lanes::gather(self, inside.index(self.size.x)))
    }

    /// The slopes across and down at a cell, by central differences. Cells outside the grid are zero.
    pub fn gradient(&self, at: IVec2) -> Vec2 {
        let difference = |axis: IVec2| self.at(at + axis) - self.at(at - axis);
        Vec2::new(difference(IVec2::X), difference(IVec2::Y)) / 2.0
    }

    /// [`Self::gradient`] at eight cells in a row.
    #[inline(always)]
    pub fn gradient_lanes<S: Simd>(&self, simd: S, first: IVec2) -> Vec2x8<S> {
        let x = self.row_lanes(simd, first + IVec2::X) - self.row_lanes(simd, first - IVec2::X);
        let y = self.row_lanes(simd, first + IVec2::Y) - self.row_lanes(simd, first - IVec2::Y);
        Vec2x8 { x, y } * 0.5
    }
}

impl<T> Deref for Grid<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.cells
    }
}

impl<T> DerefMut for Grid<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: UVec2 = UVec2::new(13, 11);

    #[test]
    fn one_known_cell_extends_to_every_corner() {
        let known = Grid::from_fn(SIZE, |at| f32::from(at == IVec2::new(12, 3)));
        let values = known.map(|known| if *known > 0.0 { 7.0 } else { -99.0 });
        assert!(values.extended(&known).iter().all(|value: &f32| (value - 7.0).abs() < 1e-4));
    }

    #[test]
    fn flood_goes_round_a_wall_but_not_through_one() {
        let open = Grid::from_fn(SIZE, |at| !(at.x == 3 && at.y > 0 || at.x == 9));
        let reached = open.flood([IVec2::new(0, 10), IVec2::splat(-1)], |open| *open);
        assert!((0..open.len()).all(|i| reached[i] == (open[i] && open.place_of(i).x < 9)));
    }
}
