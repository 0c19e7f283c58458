//! Eight points at a time, one in each lane of a vector register (SIMD).
//!
//! A loop that uses these runs inside [`vectorised!`], which chooses AVX-512, AVX2, SSE or NEON for
//! the processor at hand. Everything that it calls with lanes must be `#[inline(always)]`, closures
//! too, or it loses those instructions and is many times slower.
//!
//! The width is fixed and no multiplication is fused with an addition, so every processor gives the
//! same result.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, Div, Mul, Sub};

pub use fearless_simd::prelude::*;
pub use fearless_simd::{f32x8, i32x8, mask32x8};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A};

pub const LANES: usize = 8;

/// Evaluates an expression with the best vector instructions of this processor, for which `$simd`
/// is the token.
macro_rules! vectorised {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use vectorised;

/// Eight [`Vec2`]s.
#[derive(Clone, Copy)]
pub struct Vec2x8<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

/// Eight [`Vec3`]s.
#[derive(Clone, Copy)]
pub struct Vec3x8<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

macro_rules! impl_vector {
    ($wide:ident, $narrow:ident, $first:ident $(, $axis:ident)*) => {
        impl<S: Simd> $wide<S> {
            #[inline(always)]
            pub fn splat(simd: S, vector: impl Into<$narrow>) -> Self {
                let $narrow { $first, $($axis),* } = vector.into();
                Self { $first: f32x8::splat(simd, $first), $($axis: f32x8::splat(simd, $axis)),* }
            }

            /// From the vector of each lane.
            #[inline(always)]
            pub fn from_fn(simd: S, mut vector: impl FnMut(usize) -> $narrow) -> Self {
                let mut $first = [0.0; LANES];
                $(let mut $axis = [0.0; LANES];)*
                for lane in 0..LANES {
                    let vector = vector(lane);
                    $first[lane] = vector.$first;
                    $($axis[lane] = vector.$axis;)*
                }
                Self { $first: $first.simd_into(simd), $($axis: $axis.simd_into(simd)),* }
            }

            #[inline(always)]
            pub fn lane(&self, lane: usize) -> $narrow {
                $narrow::new(self.$first[lane], $(self.$axis[lane]),*)
            }

            #[inline(always)]
            pub fn dot<T>(self, other: T) -> f32x8<S>
            where
                Self: Mul<T, Output = Self>,
            {
                let products = self * other;
                products.$first $(+ products.$axis)*
            }

            #[inline(always)]
            pub fn length_squared(self) -> f32x8<S> {
                self.dot(self)
            }

            /// `self` in the lanes of the mask, and `other` in the rest.
            #[inline(always)]
            pub fn if_else(self, mask: mask32x8<S>, other: Self) -> Self {
                Self {
                    $first: mask.select(self.$first, other.$first),
                    $($axis: mask.select(self.$axis, other.$axis)),*
                }
            }
        }
        impl_operator!($wide, $narrow, Add, add, $first $(, $axis)*);
        impl_operator!($wide, $narrow, Sub, sub, $first $(, $axis)*);
        impl_operator!($wide, $narrow, Mul, mul, $first $(, $axis)*);
        impl_operator!($wide, $narrow, Div, div, $first $(, $axis)*);
    };
}

/// The right side may have a vector or a number in each lane, or one for all the lanes.
macro_rules! impl_operator {
    ($wide:ident, $narrow:ident, $trait:ident, $method:ident, $($axis:ident),*) => {
        impl_operator!(@for $wide, $trait, $method, $wide<S>, other, $($axis: other.$axis),*);
        impl_operator!(@for $wide, $trait, $method, $narrow, other, $($axis: other.$axis),*);
        impl_operator!(@for $wide, $trait, $method, f32x8<S>, other, $($axis: other),*);
        impl_operator!(@for $wide, $trait, $method, f32, other, $($axis: other),*);
    };
    (@for $wide:ident, $trait:ident, $method:ident, $right:ty, $other:ident, $($axis:ident: $value:expr),*) => {
        impl<S: Simd> $trait<$right> for $wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $other: $right) -> Self {
                Self { $($axis: self.$axis.$method($value)),* }
            }
        }
    };
}

impl_vector!(Vec2x8, Vec2, x, y);
impl_vector!(Vec3x8, Vec3, x, y, z);

impl<S: Simd> Vec2x8<S> {
    /// The places of eight cells in a row, from `first` on.
    #[inline(always)]
    pub fn row_from(simd: S, first: Vec2) -> Self {
        let steps = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        Self { x: steps + first.x, y: f32x8::splat(simd, first.y) }
    }

    #[inline(always)]
    pub fn extend(self, z: impl SimdInto<f32x8<S>, S>) -> Vec3x8<S> {
        Vec3x8 { x: self.x, y: self.y, z: z.simd_into(self.x.simd) }
    }

    #[inline(always)]
    pub fn perp_dot(self, other: Self) -> f32x8<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn floor(self) -> Self {
        Self { x: self.x.floor(), y: self.y.floor() }
    }

    /// NaN becomes `min`.
    #[inline(always)]
    pub fn clamp(self, min: Vec2, max: Vec2) -> Self {
        Self { x: clamp(self.x, min.x, max.x), y: clamp(self.y, min.y, max.y) }
    }

    /// The row-major indices of cells at whole numbers, in a grid of under 16 million cells.
    #[inline(always)]
    pub fn index(self, width: u32) -> i32x8<S> {
        (self.y * width as f32 + self.x).to_int()
    }
}

impl<S: Simd> Vec3x8<S> {
    /// The first eight of `vectors`.
    #[inline(always)]
    pub fn load(simd: S, vectors: &[impl Copy + Into<Vec3>]) -> Self {
        let vectors = &vectors[..LANES];
        Self::from_fn(
            simd,
            #[inline(always)]
            |lane| vectors[lane].into(),
        )
    }

    /// Overwrites the first eight of `vectors`.
    #[inline(always)]
    pub fn store(self, vectors: &mut [impl From<Vec3>]) {
        for (lane, vector) in vectors[..LANES].iter_mut().enumerate() {
            *vector = self.lane(lane).into();
        }
    }

    #[inline(always)]
    pub fn truncate(self) -> Vec2x8<S> {
        Vec2x8 { x: self.x, y: self.y }
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Zero stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / self.length_squared().max(f32::MIN_POSITIVE).sqrt())
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    #[inline(always)]
    pub fn at_least(self, least: f32) -> Self {
        Self { x: self.x.max(least), y: self.y.max(least), z: self.z.max(least) }
    }

    #[inline(always)]
    pub fn at_most(self, most: f32) -> Self {
        Self { x: self.x.min(most), y: self.y.min(most), z: self.z.min(most) }
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        Self { x: 1.0 / self.x, y: 1.0 / self.y, z: 1.0 / self.z }
    }

    #[inline(always)]
    pub fn max_element(self) -> f32x8<S> {
        self.x.max(self.y).max(self.z)
    }

    /// The sum of the eight vectors.
    #[inline(always)]
    pub fn sum(self) -> Vec3A {
        Vec3A::new(self.x.reduce_sum(), self.y.reduce_sum(), self.z.reduce_sum())
    }

    /// `matrix * self`.
    #[inline(always)]
    pub fn multiplied(self, matrix: &Mat3A) -> Self {
        let Mat3A { x_axis: a, y_axis: b, z_axis: c } = matrix;
        Self {
            x: self.x * a.x + self.y * b.x + self.z * c.x,
            y: self.x * a.y + self.y * b.y + self.z * c.y,
            z: self.x * a.z + self.y * b.z + self.z * c.z,
        }
    }

    /// Transforms them as points.
    #[inline(always)]
    pub fn transformed(self, new_from_old: &Affine3A) -> Self {
        self.multiplied(&new_from_old.matrix3) + Vec3::from(new_from_old.translation)
    }
}

/// The first eight of `values`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32]) -> f32x8<S> {
    f32x8::from_slice(simd, &values[..LANES])
}

/// Overwrites the first eight of `slots`.
#[inline(always)]
pub fn store<S: Simd>(values: f32x8<S>, slots: &mut [f32]) {
    values.store_slice(&mut slots[..LANES]);
}

/// The cell at each index. An index out of range gives the last cell.
#[inline(always)]
pub fn gather<S: Simd>(cells: &[f32], indices: i32x8<S>) -> f32x8<S> {
    let (mut values, last) = ([0.0; LANES], cells.len().checked_sub(1).expect("there are cells"));
    for (value, index) in values.iter_mut().zip(indices.to_array()) {
        *value = cells[(index as u32 as usize).min(last)];
    }
    values.simd_into(indices.simd)
}

/// The values in the lanes of the mask, and zero in the rest.
#[inline(always)]
pub fn only<S: Simd>(mask: mask32x8<S>, values: f32x8<S>) -> f32x8<S> {
    mask.select(values, f32x8::splat(values.simd, 0.0))
}

/// NaN becomes `min`.
#[inline(always)]
pub fn clamp<S: Simd>(values: f32x8<S>, min: f32, max: f32) -> f32x8<S> {
    values.max_precise(min).min(max)
}

#[inline(always)]
pub fn square<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    values * values
}

/// As [`super::smoothstep`].
#[inline(always)]
pub fn smoothstep<S: Simd>(from: f32, to: f32, values: f32x8<S>) -> f32x8<S> {
    let t = clamp((values - from) * (to - from).recip(), 0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The natural logarithm of positive numbers, to within two millionths.
#[inline(always)]
pub fn ln<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    // A power of two is taken out, which leaves a number between √½ and √2.
    let bits: i32x8<S> = values.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let rest: f32x8<S> = (bits - (exponent << MANTISSA_BITS)).bitcast();
    let ratio = (rest - 1.0) / (rest + 1.0);
    let series = 2.0 + square(ratio) * (2.0 / 3.0 + square(ratio) * (2.0 / 5.0));
    exponent.to_float::<f32x8<S>>() * LN_2 + ratio * series
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use glam::Quat;

    use super::*;

    #[test]
    fn lanes_agree_with_glam_and_are_the_same_with_any_instructions() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pose = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.4), Vec3::ONE);
        for _ in 0..100 {
            let points = [(); LANES].map(|()| Vec3::new(rng.f32(), rng.f32(), 50.0 * rng.f32()));
            let [best, baseline] = [Level::new(), Level::baseline()].map(|level| {
                dispatch!(level, simd => {
                    let points = Vec3x8::load(simd, &points);
                    let normals = points.transformed(&pose).cross(points).normalize();
                    (Vec::from_iter((0..LANES).map(|lane| normals.lane(lane))), *ln(points.z))
                })
            });
            assert_eq!(best, baseline);
            for ((point, normal), logarithm) in points.iter().zip(best.0).zip(best.1) {
                let expected = pose.transform_point3(*point).cross(*point).normalize();
                assert!(normal.abs_diff_eq(expected, 1e-5), "{normal} for {expected}");
                assert!((logarithm - point.z.ln()).abs() < 2e-6);
            }
        }
    }
}
