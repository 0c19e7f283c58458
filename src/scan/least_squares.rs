//! Sparse linear least squares, by conjugate gradients on the normal equations with a Jacobi
//! preconditioner.
//!
//! The normal matrix is never formed. The result is approximate, but the same on any number of
//! cores.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::mesh::lanes::{self, LANES, Simd, SimdBase, f32x8, vectorised};

/// The unknowns of a pose: a rotation and a translation.
pub const POSE_UNKNOWNS: usize = 6;

/// One weighted row of the system: a sum of unknowns, each times a factor, that should equal a
/// value. Those of a pose come first, and are not listed.
pub struct Equation<const TERMS: usize> {
    pose_factors: [Vec4; 2],
    unknowns: [u16; TERMS],
    factors: [f32; TERMS],
    value: f32,
}

/// The equations that hold one pose.
pub struct PoseEquations<const SHORT: usize, const LONG: usize> {
    /// They come in two lengths, so that the short ones need no padding.
    pub short: Vec<Equation<SHORT>>,
    pub long: Vec<Equation<LONG>>,
}

impl<const TERMS: usize> Equation<TERMS> {
    /// `terms` are the other unknowns, each with its factor.
    #[inline]
    pub fn new(pose: [Vec3; 2], terms: [(usize, f32); TERMS], value: f32, weight: f32) -> Self {
        let scale = weight.sqrt();
        Self {
            pose_factors: pose.map(|factors| (factors * scale).extend(0.0)),
            unknowns: terms.map(|(unknown, _)| unknown as u16),
            factors: terms.map(|(_, factor)| factor * scale),
            value: value * scale,
        }
    }
}

/// What each equation adds to the sum of each of its unknowns.
#[derive(Clone, Copy)]
enum Contribution<'a> {
    /// The square of the factor, which gives the normal matrix's diagonal.
    Square,
    /// The factor times the value, which gives the right side.
    Value,
    /// The factor times the equation's sum for these unknowns, which multiplies them by the normal
    /// matrix.
    Product(&'a [f32]),
}

/// An extra equation for one unknown, which says that it has a value.
#[derive(Clone, Copy)]
pub struct Prior {
    pub value: f32,
    pub weight: f32,
}

/// Finds the unknowns, of which there is one for each of the `priors`, and at most 65,536. They begin
/// with those of each pose.
pub fn solve<const SHORT: usize, const LONG: usize>(
    poses: &[PoseEquations<SHORT, LONG>],
    priors: &[Prior],
    iterations: usize,
) -> Vec<f32> {
    assert!(priors.len() <= 1 << u16::BITS);
    let mut diagonal = Vec::from_iter(priors.iter().map(|prior| prior.weight));
    let mut target = Vec::from_iter(priors.iter().map(|prior| prior.weight * prior.value));
    add_all(poses, Contribution::Square, &mut diagonal);
    add_all(poses, Contribution::Value, &mut target);
    let multiply = |unknowns: &[f32], products: &mut [f32]| {
        for ((product, prior), unknown) in products.iter_mut().zip(priors).zip(unknowns) {
            *product = prior.weight * unknown;
        }
        add_all(poses, Contribution::Product(unknowns), products);
    };
    let inverse_diagonal = Vec::from_iter(diagonal.into_iter().map(f32::recip));
    // On a thread of the pool, handing out the work of an iteration needs no wait.
    rayon::scope(|_| conjugate_gradients(multiply, target, &inverse_diagonal, iterations))
}

fn add_all<const SHORT: usize, const LONG: usize>(
    poses: &[PoseEquations<SHORT, LONG>],
    contribution: Contribution,
    totals: &mut [f32],
) {
    /// The number is fixed, so that the sums round in the same way on any number of cores.
    const BATCHES: usize = 4;
    let batches = (0..BATCHES).into_par_iter().map(|batch| {
        let mut sums = vec![0.0; totals.len()];
        for (pose, equations) in poses.iter().enumerate().skip(batch).step_by(BATCHES) {
            add(&equations.short, POSE_UNKNOWNS * pose, contribution, &mut sums);
            add(&equations.long, POSE_UNKNOWNS * pose, contribution, &mut sums);
        }
        sums
    });
    for sums in batches.collect::<Vec<_>>() {
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
    }
}

/// `first` is the first unknown of the equations' pose.
fn add<const TERMS: usize>(
    equations: &[Equation<TERMS>],
    first: usize,
    contribution: Contribution,
    sums: &mut [f32],
) {
    let mut pose_sums = [Vec4::ZERO; 2];
    let pose = match contribution {
        Contribution::Product(values) => {
            [0, 3].map(|at| Vec3::from_slice(&values[first + at..]).extend(0.0))
        }
        _ => [Vec4::ZERO; 2],
    };
    for Equation { pose_factors: [turn, shift], unknowns, factors, value } in equations {
        let terms = || unknowns.iter().map(|&unknown| usize::from(unknown)).zip(factors);
        let amount = match contribution {
            Contribution::Square => {
                pose_sums = [pose_sums[0] + turn * turn, pose_sums[1] + shift * shift];
                terms().for_each(|(unknown, factor)| sums[unknown] += factor * factor);
                continue;
            }
            Contribution::Value => *value,
            Contribution::Product(values) => {
                let others: f32 = terms().map(|(unknown, factor)| values[unknown] * factor).sum();
                (turn * pose[0] + shift * pose[1]).element_sum() + others
            }
        };
        pose_sums = [pose_sums[0] + turn * amount, pose_sums[1] + shift * amount];
        terms().for_each(|(unknown, factor)| sums[unknown] += factor * amount);
    }
    for (sum, own) in
        sums[first..].iter_mut().zip(pose_sums.iter().flat_map(|sum| sum.truncate().to_array()))
    {
        *sum += own;
    }
}

/// Solves a positive definite system. `multiply` overwrites its second argument with the matrix times
/// its first. An unknown stays at zero if its `inverse_diagonal` is zero.
pub fn conjugate_gradients(
    mut multiply: impl FnMut(&[f32], &mut [f32]),
    target: Vec<f32>,
    inverse_diagonal: &[f32],
    iterations: usize,
) -> Vec<f32> {
    let zeros = || vec![0.0; target.len()];
    let mut state = ConjugateGradients {
        solution: zeros(),
        direction: zeros(),
        product: zeros(),
        residual: target,
        residual_norm: f32::INFINITY,
    };
    for _ in 0..iterations {
        state.turn(inverse_diagonal);
        if state.residual_norm <= f32::MIN_POSITIVE {
            break;
        }
        multiply(&state.direction, &mut state.product);
        state.advance();
    }
    state.solution
}

struct ConjugateGradients {
    solution: Vec<f32>,
    residual: Vec<f32>,
    /// The residual's squared length, as the preconditioner measures it.
    residual_norm: f32,
    direction: Vec<f32>,
    /// The matrix times the direction, and then the preconditioned residual.
    product: Vec<f32>,
}

impl ConjugateGradients {
    /// Chooses the next direction.
    fn turn(&mut self, inverse_diagonal: &[f32]) {
        let Self { residual, residual_norm, direction, product, .. } = self;
        vectorised!(simd => {
            for ((product, residual), inverse) in product.iter_mut().zip(&*residual).zip(inverse_diagonal) {
                *product = residual * inverse;
            }
            let last_norm = std::mem::replace(residual_norm, dot(simd, residual, product));
            let kept = *residual_norm / last_norm;
            for (direction, preconditioned) in direction.iter_mut().zip(&*product) {
                *direction = preconditioned + *direction * kept;
            }
        });
    }

    /// Moves to the least error along it.
    fn advance(&mut self) {
        let Self { solution, residual, residual_norm, direction, product } = self;
        vectorised!(simd => {
            let step = *residual_norm / dot(simd, direction, product);
            for (unknown, direction) in solution.iter_mut().zip(&*direction) {
                *unknown += step * direction;
            }
            for (residual, product) in residual.iter_mut().zip(&*product) {
                *residual -= step * product;
            }
        });
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = f32x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += lanes::load(simd, a) * lanes::load(simd, b);
    }
    sums.reduce_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_are_met_and_the_prior_settles_the_rest() {
        let free = Prior { value: 0.0, weight: 1e-6 };
        let mut priors = vec![free; POSE_UNKNOWNS + 3];
        priors[4] = Prior { value: 1.0, weight: 1.0 };
        priors[8].weight = 1.0;
        let from_pose = |other: usize, difference: f32| {
            Equation::new([Vec3::ZERO, Vec3::NEG_Y], [(other, 1.0)], difference, 4.0)
        };
        let poses = [PoseEquations {
            short: vec![from_pose(6, 2.0), from_pose(7, 3.0)],
            long: vec![Equation::new([Vec3::ZERO; 2], [(6, -1.0), (7, 1.0)], 1.0, 4.0)],
        }];
        let solution = solve(&poses, &priors, 20);
        let truth = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 3.0, 4.0, 0.0];
        assert!(solution.iter().zip(truth).all(|(a, b)| (a - b).abs() < 1e-3), "{solution:?}");
        assert_eq!(solve::<1, 2>(&[], &priors[8..], 20), [0.0]);
    }
}
