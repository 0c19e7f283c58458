//! A two-dimensional array, with the image filters that scanning and texture baking need: bilinear
//! sampling, blur, flood fill and pull-push inpainting.
//!
//! The blur is made of box filters, so it only approximates a Gaussian, but its cost does not
//! depend on the radius.

use std::ops::{Add, Deref, DerefMut, Mul, Sub};

use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::bilinear::{Square, mix};

/// A value that can be interpolated and filtered. Its default must be zero.
pub trait Linear:
    Copy + Default + Send + Sync + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl<T> Linear for T where
    T: Copy + Default + Send + Sync + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>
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
        let mut reached = Grid::filled(self.size, false);
        let mut frontier: Vec<IVec2> = seeds.into_iter().collect();
        while let Some(seed) = frontier.pop() {
            let unreached = |reached: &Grid<bool>, at| {
                self.index_of(at).filter(|&index| !reached[index] && open(&self.cells[index]))
            };
            if unreached(&reached, seed).is_none() {
                continue;
            }
            let mut at = seed;
            while unreached(&reached, at - IVec2::X).is_some() {
                at.x -= 1;
            }
            // Fill the whole run, and leave one seed on each run that touches it.
            let mut was_open = [false; 2];
            while let Some(index) = unreached(&reached, at) {
                reached[index] = true;
                for (was_open, beside) in was_open.iter_mut().zip([at - IVec2::Y, at + IVec2::Y]) {
                    let is_open = unreached(&reached, beside).is_some();
                    if is_open && !*was_open {
                        frontier.push(beside);
                    }
                    *was_open = is_open;
                }
                at.x += 1;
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

    /// Blurs with a tent filter, made of two box filters of this `radius`. The edge cells repeat.
    pub fn blurred(&self, radius: usize) -> Self {
        self.box_blur_vertical(radius)
            .box_blur_vertical(radius)
            .box_blur_horizontal(radius)
            .box_blur_horizontal(radius)
    }

    fn box_blur_vertical(&self, radius: usize) -> Self {
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let row =
            |y: usize| &self.cells[y.saturating_sub(radius).min(height - 1) * width..][..width];
        let mut sums = vec![T::default(); width];
        for y in 0..2 * radius {
            for (sum, value) in sums.iter_mut().zip(row(y)) {
                *sum = *sum + *value;
            }
        }
        let mut cells = Vec::with_capacity(self.len());
        let share = 1.0 / (2 * radius + 1) as f32;
        for y in 0..height {
            let entering_and_leaving = row(y + 2 * radius).iter().zip(row(y));
            cells.extend(sums.iter_mut().zip(entering_and_leaving).map(
                |(sum, (entering, leaving))| {
                    let whole = *sum + *entering;
                    *sum = whole - *leaving;
                    whole * share
                },
            ));
        }
        Self::new(self.size, cells)
    }

    fn box_blur_horizontal(mut self, radius: usize) -> Self {
        let width = self.size.x as usize;
        let share = 1.0 / (2 * radius + 1) as f32;
        let mut padded = Vec::new();
        for row in self.cells.chunks_mut(width.max(1)) {
            padded.clear();
            padded.resize(radius, row[0]);
            padded.extend_from_slice(row);
            padded.resize(width + 2 * radius, row[width - 1]);
            let mut sum = padded[..2 * radius].iter().fold(T::default(), |sum, value| sum + *value);
            for (cell, (entering, leaving)) in
                row.iter_mut().zip(padded[2 * radius..].iter().zip(&padded))
            {
                *cell = (sum + *entering) * share;
                sum = sum + (*entering - *leaving);
            }
        }
        self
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
    /// The slopes across and down at a cell, by central differences. Cells outside the grid are zero.
    #[inline(always)]
    pub fn gradient(&self, at: IVec2) -> Vec2 {
        let difference = |axis: IVec2| self.at(at + axis) - self.at(at - axis);
        Vec2::new(difference(IVec2::X), difference(IVec2::Y)) / 2.0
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
    fn blur_keeps_the_total_and_the_centre() {
        let spot = IVec2::new(6, 4);
        let blurred = Grid::from_fn(SIZE, |at| f32::from(at == spot)).blurred(1);
        assert!((blurred.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!((blurred.at(spot) - 1.0 / 9.0).abs() < 1e-5);
        assert!((blurred.at(spot + 2) - blurred.at(spot - 2)).abs() < 1e-6);
    }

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
