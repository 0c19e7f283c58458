//! Least squares for many equations of a few terms each, by conjugate gradients.

use rayon::prelude::*;

/// A sum of unknowns, each times a factor, that should come to a value.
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

/// `priors` holds, for each unknown, the weight of an equation that says that it is zero.
pub fn solve<const TERMS: usize>(
    equations: &[Equation<TERMS>],
    priors: &[f32],
    rounds: usize,
) -> Vec<f32> {
    let mut diagonal = priors.to_vec();
    for (unknown, factor) in equations.iter().flat_map(Equation::terms) {
        diagonal[unknown] += factor * factor;
    }
    let scaled =
        |values: &[f32]| values.iter().zip(&diagonal).map(|(v, d)| v / d).collect::<Vec<_>>();

    let mut solution = vec![0.0; priors.len()];
    let mut residual = spread(equations, priors.len(), |equation| equation.value);
    let mut direction = scaled(&residual);
    let mut size = dot(&residual, &direction);
    for _ in 0..rounds {
        if size <= f32::MIN_POSITIVE {
            break;
        }
        let mut bent = spread(equations, priors.len(), |equation| {
            equation.terms().map(|(unknown, factor)| direction[unknown] * factor).sum()
        });
        bent.iter_mut().zip(priors.iter().zip(&direction)).for_each(|(b, (p, d))| *b += p * d);
        let step = size / dot(&direction, &bent);
        solution.iter_mut().zip(&direction).for_each(|(x, d)| *x += step * d);
        residual.iter_mut().zip(&bent).for_each(|(r, b)| *r -= step * b);
        let steepest = scaled(&residual);
        let last_size = std::mem::replace(&mut size, dot(&residual, &steepest));
        direction.iter_mut().zip(steepest).for_each(|(d, s)| *d = s + *d * size / last_size);
    }
    solution
}

/// Hands an `amount` for each equation out to its unknowns, by their factors.
fn spread<const TERMS: usize>(
    equations: &[Equation<TERMS>],
    unknowns: usize,
    amount: impl Fn(&Equation<TERMS>) -> f32 + Sync,
) -> Vec<f32> {
    /// Fixed, so that the sums round alike on any number of cores.
    const BATCH: usize = 8192;
    let batches = equations.par_chunks(BATCH).map(|batch| {
        let mut sums = vec![0.0; unknowns];
        for equation in batch {
            let amount = amount(equation);
            equation.terms().for_each(|(unknown, factor)| sums[unknown] += amount * factor);
        }
        sums
    });
    let mut total = vec![0.0; unknowns];
    for sums in batches.collect::<Vec<_>>() {
        total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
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
