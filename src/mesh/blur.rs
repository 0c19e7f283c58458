//! Blurs a grid with a tent filter, made of two box filters each way. The edge cells repeat.
//!
//! It only approximates a Gaussian. Cells are taken as plain floats, so that one vectorised loop
//! serves every type. Its cost grows with the radius, which is a few cells wherever it is used.

use super::lanes::{self, LANES, Simd, vectorised};
use super::{Grid, Linear};

impl<T: Linear> Grid<T> {
    /// `radius` is that of each box filter.
    pub fn blurred(&self, radius: usize) -> Self {
        let mut blurred = Self::filled(self.size(), T::default());
        let (channels, width) = (size_of::<T>() / size_of::<f32>(), self.size().x as usize);
        if !self.is_empty() {
            let blur = Blur { radius, channels, row_length: width * channels };
            blur.run(bytemuck::cast_slice(&self[..]), bytemuck::cast_slice_mut(&mut blurred[..]));
        }
        blurred
    }
}

struct Blur {
    radius: usize,
    channels: usize,
    /// In floats.
    row_length: usize,
}

impl Blur {
    /// Each row is finished while the rows that it needs are in the cache.
    fn run(&self, input: &[f32], output: &mut [f32]) {
        let &Self { radius, channels, row_length } = self;
        let (taps, last_row) = (2 * radius + 1, input.len() / row_length - 1);
        let rows_around = |y: usize| (y..y + taps).map(|y| y.saturating_sub(radius).min(last_row));
        let beside = Vec::from_iter((0..taps).map(|tap| tap * channels));
        // The last `taps` rows of the first vertical filter.
        let mut ring = vec![0.0; taps * row_length];
        let mut padded = vec![0.0; row_length + 2 * radius * channels];
        let (mut offsets, mut next_row) = (Vec::new(), 0);
        for (y, row) in output.chunks_mut(row_length).enumerate() {
            while next_row <= (y + radius).min(last_row) {
                offsets.splice(.., rows_around(next_row).map(|y| y * row_length));
                mean_at(&offsets, input, &mut ring[next_row % taps * row_length..][..row_length]);
                next_row += 1;
            }
            offsets.splice(.., rows_around(y).map(|y| y % taps * row_length));
            mean_at(&offsets, &ring, row);
            for _ in 0..2 {
                self.pad(row, &mut padded);
                mean_at(&beside, &padded, row);
            }
        }
    }

    fn pad(&self, row: &[f32], padded: &mut [f32]) {
        let margin = self.radius * self.channels;
        padded[margin..][..row.len()].copy_from_slice(row);
        for index in 0..margin {
            padded[margin - 1 - index] = padded[margin - 1 - index + self.channels];
            padded[margin + row.len() + index] = padded[margin + row.len() + index - self.channels];
        }
    }
}

/// Sets each of `means` to the mean of the `values` that are at its own index plus each offset.
fn mean_at(offsets: &[usize], values: &[f32], means: &mut [f32]) {
    vectorised!(simd => mean_at_with(simd, offsets, values, means));
}

#[inline(always)]
fn mean_at_with<S: Simd>(simd: S, offsets: &[usize], values: &[f32], means: &mut [f32]) {
    /// Several sums at once hide the latency of an addition.
    const RUN: usize = 8 * LANES;
    let (share, count) = ((offsets.len() as f32).recip(), means.len());
    let (runs, rest) = means.as_chunks_mut::<RUN>();
    for (index, run) in runs.iter_mut().enumerate() {
        let mut sums = [lanes::load(simd, &[0.0; LANES]); RUN / LANES];
        for offset in offsets {
            let values = &values[offset + index * RUN..][..RUN];
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum += lanes::load(simd, &values[index * LANES..]);
            }
        }
        for (index, sum) in sums.into_iter().enumerate() {
            lanes::store(sum * share, &mut run[index * LANES..]);
        }
    }
    for (index, mean) in (count - rest.len()..).zip(rest) {
        *mean = offsets.iter().map(|offset| values[offset + index]).sum::<f32>() * share;
    }
}

#[cfg(test)]
mod tests {
    use glam::{IVec2, UVec2, Vec3};

    use super::*;

    #[test]
    fn blur_is_two_box_filters_each_way_with_repeated_edges() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (size, radius) in [([47, 11], 1), ([5, 30], 4), ([1, 1], 2), ([3, 2], 0), ([0, 3], 1)] {
            let size = UVec2::from(size);
            let grid = Grid::from_fn(size, |_| Vec3::new(rng.f32(), rng.f32(), rng.f32()));
            let boxed = |grid: Grid<Vec3>, axis: IVec2| {
                Grid::from_fn(size, |at| {
                    let places = (-radius..=radius).map(|step| at + axis * step);
                    let sum: Vec3 = places.map(|at| grid.sample(at.as_vec2())).sum();
                    sum / (2 * radius + 1) as f32
                })
            };
            let expected = IVec2::AXES.repeat(2).into_iter().fold(grid.clone(), boxed);
            for (found, expected) in grid.blurred(radius as usize).iter().zip(expected.iter()) {
                assert!(found.abs_diff_eq(*expected, 1e-5), "{found} for {expected}");
            }
        }
    }
}
