//! Sparse linear least squares, by conjugate gradients on the normal equations with a Jacobi
//! preconditioner.
//!
//! The normal matrix is never formed. The result is approximate, but the same on any number of
//! cores.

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
}

/// Finds the unknowns. `priors` holds, for each one, the weight of an extra equation that says that
/// it is zero.
pub fn solve<const TERMS: usize>(
    equations: &[Equation<TERMS>],
    priors: &[f32],
    iterations: usize,
) -> Vec<f32> {
    let mut diagonal = priors.to_vec();
    for (unknown, factor) in equations.iter().flat_map(Equation::terms) {
        diagonal[unknown] += factor * factor;
    }
    let precondition =
        |values: &[f32]| values.iter().zip(&diagonal).map(|(v, d)| v / d).collect::<Vec<_>>();

    let mut solution = vec![0.0; priors.len()];
    let mut residual = transpose_multiply(equations, priors.len(), |equation| equation.value);
    let mut direction = precondition(&residual);
    let mut residual_norm = dot(&residual, &direction);
    for _ in 0..iterations {
        if residual_norm <= f32::MIN_POSITIVE {
            break;
        }
        let mut product = transpose_multiply(equations, priors.len(), |equation| {
            equation.terms().map(|(unknown, factor)| direction[unknown] * factor).sum()
        });
        for (b, (p, d)) in product.iter_mut().zip(priors.iter().zip(&direction)) {
            *b += p * d;
        }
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
        for (d, s) in direction.iter_mut().zip(preconditioned) {
            *d = s + *d * residual_norm / last_residual_norm;
        }
    }
    solution
}

/// Multiplies by the transposed matrix: computes an `amount` for each equation, and adds it to that
/// equation's unknowns, scaled by their factors.
fn transpose_multiply<const TERMS: usize>(
    equations: &[Equation<TERMS>],
    unknowns: usize,
    amount: impl Fn(&Equation<TERMS>) -> f32 + Sync,
) -> Vec<f32> {
    /// The batch size is fixed, so that the sums round in the same way on any number of cores.
    const BATCH: usize = 8192;
    let batches = equations.par_chunks(BATCH).map(|batch| {
        let mut sums = vec![0.0; unknowns];
        for equation in batch {
            let amount = amount(equation);
            for (unknown, factor) in equation.terms() {
                sums[unknown] += amount * factor;
            }
        }
        sums
    });
    let mut total = vec![0.0; unknowns];
    for sums in batches.collect::<Vec<_>>() {
        for (total, sum) in total.iter_mut().zip(sums) {
            *total += sum;
        }
    }
    total
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_are_met_and_the_prior_settles_the_rest() {
        let equations = [(0, 1, 2.0), (1, 2, 1.0), (0, 2, 3.0)]
            .map(|(a, b, difference)| Equation::<2>::new([(a, -1.0), (b, 1.0)], difference, 4.0));
        let solution = solve(&equations, &[1.0, 1e-6, 1e-6, 1.0], 20);
        let errors = solution.iter().zip([0.0, 2.0, 3.0, 0.0]).map(|(found, truth)| found - truth);
        assert!(errors.clone().all(|error| error.abs() < 1e-3), "{solution:?}");
        assert_eq!(solve::<2>(&[], &[1.0], 20), [0.0]);
    }
}
