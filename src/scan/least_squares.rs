//! Sparse linear least squares, by conjugate gradients on the normal equations with a Jacobi
//! preconditioner.
//!
//! The normal matrix is never formed. The result is approximate, but the same on any number of
//! cores.

use glam::Vec4;
use rayon::prelude::*;

/// One weighted row of the system: a sum of unknowns, each times a factor, that should equal a
/// value.
pub struct Equation<const TERMS: usize> {
    unknowns: [u32; TERMS],
    factors: [f32; TERMS],
    value: f32,
}

impl<const TERMS: usize> Equation<TERMS> {
    /// Takes up to `TERMS` unknowns, each with its factor.
    pub fn new(terms: impl IntoIterator<Item = (usize, f32)>, value: f32, weight: f32) -> Self {
        let scale = weight.sqrt();
        let mut equation =
            Self { unknowns: [0; TERMS], factors: [0.0; TERMS], value: value * scale };
        for (slot, (unknown, factor)) in terms.into_iter().enumerate() {
            (equation.unknowns[slot], equation.factors[slot]) = (unknown as u32, factor * scale);
        }
        equation
    }

    fn terms(&self) -> impl Iterator<Item = (usize, f32)> {
        self.unknowns.into_iter().map(|unknown| unknown as usize).zip(self.factors)
    }

    fn sum(&self, unknowns: &[f32]) -> f32 {
        self.terms().map(|(unknown, factor)| unknowns[unknown] * factor).sum()
    }
}

/// An extra equation for one unknown, which says that it has a value.
#[derive(Clone, Copy)]
pub struct Prior {
    pub value: f32,
    pub weight: f32,
}

/// Finds the unknowns, of which there is one for each of the `priors`. The equations come in two
/// lengths, so that the short ones need no padding.
pub fn solve<const SHORT: usize, const LONG: usize>(
    (short, long): (&[Equation<SHORT>], &[Equation<LONG>]),
    priors: &[Prior],
    iterations: usize,
) -> Vec<f32> {
    let mut diagonal = Vec::from_iter(priors.iter().map(|prior| prior.weight));
    for (unknown, factor) in
        short.iter().flat_map(Equation::terms).chain(long.iter().flat_map(Equation::terms))
    {
        diagonal[unknown] += factor * factor;
    }
    let mut target = Vec::from_iter(priors.iter().map(|prior| prior.weight * prior.value));
    transpose_multiply(short, &mut target, |equation| equation.value);
    transpose_multiply(long, &mut target, |equation| equation.value);
    let multiply = |unknowns: &[f32]| {
        let mut product =
            Vec::from_iter(priors.iter().zip(unknowns).map(|(prior, x)| prior.weight * x));
        transpose_multiply(short, &mut product, |equation| equation.sum(unknowns));
        transpose_multiply(long, &mut product, |equation| equation.sum(unknowns));
        product
    };
    let inverse_diagonal = Vec::from_iter(diagonal.into_iter().map(f32::recip));
    conjugate_gradients(multiply, target, &inverse_diagonal, iterations)
}

/// Solves a positive definite system, whose matrix is given by `multiply`. An unknown stays at zero
/// if its `inverse_diagonal` is zero.
pub fn conjugate_gradients(
    multiply: impl Fn(&[f32]) -> Vec<f32>,
    target: Vec<f32>,
    inverse_diagonal: &[f32],
    iterations: usize,
) -> Vec<f32> {
    let precondition =
        |values: &[f32]| Vec::from_iter(values.iter().zip(inverse_diagonal).map(|(v, d)| v * d));
    let mut solution = vec![0.0; target.len()];
    let mut residual = target;
    let mut direction = precondition(&residual);
    let mut residual_norm = dot(&residual, &direction);
    for _ in 0..iterations {
        if residual_norm <= f32::MIN_POSITIVE {
            break;
        }
        let product = multiply(&direction);
        let step = residual_norm / dot(&direction, &product);
        for (x, d) in solution.iter_mut().zip(&direction) {
            *x += step * d;
        }
        for (r, b) in residual.iter_mut().zip(&product) {
            *r -= step * b;
        }
        let preconditioned = precondition(&residual);
        let last_residual_norm =
            std::mem::replace(&mut residual_norm, dot(&residual, &preconditioned));
        let kept = residual_norm / last_residual_norm;
        for (d, s) in direction.iter_mut().zip(preconditioned) {
            *d = s + *d * kept;
        }
    }
    solution
}

/// Multiplies by the transposed matrix: computes an `amount` for each equation, and adds it to that
/// equation's unknowns, scaled by their factors.
fn transpose_multiply<const TERMS: usize>(
    equations: &[Equation<TERMS>],
    total: &mut [f32],
    amount: impl Fn(&Equation<TERMS>) -> f32 + Sync,
) {
    /// The batch size is fixed, so that the sums round in the same way on any number of cores.
    const BATCH: usize = 8192;
    let batches = equations.par_chunks(BATCH).map(|batch| {
        let mut sums = vec![0.0; total.len()];
        for equation in batch {
            let amount = amount(equation);
            for (unknown, factor) in equation.terms() {
                sums[unknown] += amount * factor;
            }
        }
        sums
    });
    for sums in batches.collect::<Vec<_>>() {
        for (total, sum) in total.iter_mut().zip(sums) {
            *total += sum;
        }
    }
}

/// The dot product, four lanes at a time.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks(), b.as_chunks());
    let lanes: Vec4 = a.iter().zip(b).map(|(a, b)| Vec4::from(*a) * Vec4::from(*b)).sum();
    lanes.element_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_are_met_and_the_prior_settles_the_rest() {
        let equations = [(0, 1, 2.0), (1, 2, 1.0), (0, 2, 3.0)]
            .map(|(a, b, difference)| Equation::<2>::new([(a, -1.0), (b, 1.0)], difference, 4.0));
        let priors = [(1.0, 1.0), (0.0, 1e-6), (0.0, 1e-6), (0.0, 1.0)]
            .map(|(value, weight)| Prior { value, weight });
        let solution = solve::<2, 0>((&equations, &[]), &priors, 20);
        let errors = solution.iter().zip([1.0, 3.0, 4.0, 0.0]).map(|(found, truth)| found - truth);
        assert!(errors.clone().all(|error| error.abs() < 1e-3), "{solution:?}");
        assert_eq!(solve::<2, 0>((&[], &[]), &priors[3..], 20), [0.0]);
    }
}
