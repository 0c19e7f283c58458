//! Bilinear interpolation with clamp-to-edge addressing.
//!
//! Scanning spends much of its time here, so these functions are inlined and avoid float-to-integer
//! casts.

use std::ops::{Add, Mul, Sub};

use glam::{IVec2, UVec2, Vec2};

use super::Linear;
use super::lanes::{self, Simd, Vec2x8, f32x8, i32x8};

/// The four grid cells that a bilinear sample reads. Outside the grid, the edge cells repeat.
#[derive(Clone, Copy)]
pub struct Square {
    /// Row-major indices: the upper two, then the lower two.
    pub cells: [usize; 4],
    /// The sample's position between the cells, from 0 to 1 across and down.
    pub within: Vec2,
}

impl Square {
    /// The cells around `place` in a grid of `size`. Cell centres are at whole numbers, and NaN is
    /// treated as zero.
    #[inline(always)]
    pub fn around(place: Vec2, size: UVec2) -> Self {
        let last = size.as_ivec2() - 1;
        let place = place.max(Vec2::ZERO).min(last.as_vec2());
        let low = rounded(place - 0.5);
        let high = (low + 1).min(last);
        let [top, bottom] = [low.y as usize * size.x as usize, high.y as usize * size.x as usize];
        let [left, right] = [low.x as usize, high.x as usize];
        Self {
            cells: [top + left, top + right, bottom + left, bottom + right],
            within: place - low.as_vec2(),
        }
    }

    /// Looks up a value for each of the four cells.
    #[inline(always)]
    pub fn values<T>(&self, of_cell: impl Fn(usize) -> T) -> [T; 4] {
        let [a, b, c, d] = self.cells;
        [of_cell(a), of_cell(b), of_cell(c), of_cell(d)]
    }
}

/// Eight [`Square`]s.
#[derive(Clone, Copy)]
pub struct Squares<S: Simd> {
    pub cells: [i32x8<S>; 4],
    pub within: Vec2x8<S>,
}

impl<S: Simd> Squares<S> {
    /// As [`Square::around`].
    #[inline(always)]
    pub fn around(place: Vec2x8<S>, size: UVec2) -> Self {
        let last = size.as_vec2() - 1.0;
        let place = place.clamp(Vec2::ZERO, last);
        let low = place.clamp(Vec2::ZERO, (last - 1.0).max(Vec2::ZERO)).floor();
        let first = low.index(size.x);
        let (right, down) = (i32::from(size.x > 1), if size.y > 1 { size.x as i32 } else { 0 });
        Self {
            cells: [first, first + right, first + down, first + (down + right)],
            within: place - low,
        }
    }

    #[inline(always)]
    pub fn values(&self, cells: &[f32]) -> [f32x8<S>; 4] {
        let [a, b, c, d] = self.cells;
        [
            lanes::gather(cells, a),
            lanes::gather(cells, b),
            lanes::gather(cells, c),
            lanes::gather(cells, d),
        ]
    }

    /// Interpolates the values at their corners.
    #[inline(always)]
    pub fn mix<T>(&self, corners: [T; 4]) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32x8<S>, Output = T>,
    {
        mix_lanes(corners, self.within)
    }
}

/// [`mix`] at eight places.
#[inline(always)]
pub fn mix_lanes<S: Simd, T>([a, b, c, d]: [T; 4], within: Vec2x8<S>) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32x8<S>, Output = T>,
{
    let (top, bottom) = (a + (b - a) * within.x, c + (d - c) * within.x);
    top + (bottom - top) * within.y
}

/// Interpolates the values at the corners of a [`Square`].
#[inline(always)]
pub fn mix<T: Linear>([a, b, c, d]: [T; 4], within: Vec2) -> T {
    let (top, bottom) = (a + (b - a) * within.x, c + (d - c) * within.x);
    top + (bottom - top) * within.y
}

/// Rounds to the nearest integers, with ties to even. Values must be within ±4 million.
///
/// This costs one addition. A cast is slower because it must saturate, and `round` is a library
/// call on older processors.
#[inline(always)]
pub fn rounded(values: Vec2) -> IVec2 {
    /// Adjacent floats of this size are exactly one apart, so adding it rounds a value.
    const WHOLE: f32 = (3 << 22) as f32;
    let round = |value: f32| (value + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits()) as i32;
    IVec2::new(round(values.x), round(values.y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_the_standard_one() {
        for value in (-4000..4000).map(|eighths| eighths as f32 / 8.0).chain([4e6, -4e6]) {
            assert_eq!(rounded(Vec2::splat(value)).x, value.round_ties_even() as i32);
        }
    }

    #[test]
    fn ramp_is_exact_on_cells_and_between_them_and_level_beyond_the_edges() {
        for size in [UVec2::ONE, UVec2::new(4, 3), UVec2::new(3, 4)] {
            for quarters in (-8..24).flat_map(|y| (-8..24).map(move |x| IVec2::new(x, y))) {
                let place = quarters.as_vec2() / 4.0;
                let square = Square::around(place, size);
                let ramp =
                    square.values(|i| UVec2::new(i as u32 % size.x, i as u32 / size.x).as_vec2());
                assert_eq!(mix(ramp, square.within), place.clamp(Vec2::ZERO, (size - 1).as_vec2()));
                let ramp_x = Vec::from_iter((0..size.element_product()).map(|i| (i + 1) as f32));
                let in_lanes = lanes::vectorised!(simd => {
                    let squares = Squares::around(Vec2x8::splat(simd, place), size);
                    squares.mix(squares.values(&ramp_x))[0]
                });
                assert_eq!(in_lanes, mix(square.values(|i| ramp_x[i]), square.within));
                assert!(square.cells[3] < size.element_product() as usize);
            }
        }
    }
}
