//! Bounded least squares for the controls' weights, together with a small rigid motion.
//!
//! The motion takes up whatever moves the whole face in the colour image: errors of calibration and
//! timing, and the landmark network's own idea of the pose. An L1 penalty keeps a weight at exactly
//! zero until there is evidence for it.

use glam::{Affine3A, Quat, Vec3};
use nalgebra::{SMatrix, SVector};

use super::rig::{CONTROLS, MAX_WEIGHT, Weights};

const WEIGHTS: usize = CONTROLS.len();
/// A rotation vector and a translation, in the face's frame.
const MOTION: usize = 6;
const UNKNOWNS: usize = WEIGHTS + MOTION;
/// Coordinate descent has converged well before this many sweeps.
const SWEEPS: usize = 40;
/// The penalty would shrink every weight. It is halved for a weight of this many times the threshold,
/// and falls further from there.
const RELEASE_RATIO: f32 = 1.5;

/// The normal equations. The weights come first.
#[derive(Clone)]
pub struct Equations {
    matrix: SMatrix<f32, UNKNOWNS, UNKNOWNS>,
    target: SVector<f32, UNKNOWNS>,
}

/// The equations of the weights alone, which hold whatever the motion is.
#[derive(Clone)]
pub struct WeightEquations {
    matrix: SMatrix<f32, WEIGHTS, WEIGHTS>,
    target: SVector<f32, WEIGHTS>,
}

impl Equations {
    /// Says only that the motion is about this small.
    pub fn new(turn_rad: f32, shift_m: f32) -> Self {
        let mut matrix = SMatrix::<f32, UNKNOWNS, UNKNOWNS>::zeros();
        for axis in 0..3 {
            matrix[(WEIGHTS + axis, WEIGHTS + axis)] = turn_rad.powi(-2);
            matrix[(WEIGHTS + 3 + axis, WEIGHTS + 3 + axis)] = shift_m.powi(-2);
        }
        Self { matrix, target: SVector::zeros() }
    }

    /// Adds that the displacement of `point`, dotted with `direction`, is `value`. `by_control` is
    /// that product for each control at full weight, and `weight` is the inverse of the variance.
    pub fn add(
        &mut self,
        point: Vec3,
        direction: Vec3,
        by_control: &Weights,
        value: f32,
        weight: f32,
    ) {
        let mut row = [0.0; UNKNOWNS];
        row[..WEIGHTS].copy_from_slice(by_control);
        point.cross(direction).write_to_slice(&mut row[WEIGHTS..]);
        direction.write_to_slice(&mut row[WEIGHTS + 3..]);
        let (columns, [target]) = (&mut self.matrix.data.0, &mut self.target.data.0);
        // Most controls do not reach a given point, so most columns are skipped.
        for column in 0..UNKNOWNS {
            let factor = weight * row[column];
            if factor != 0.0 {
                let sums = &mut columns[column];
                for other in 0..UNKNOWNS {
                    sums[other] += factor * row[other];
                }
                target[column] += factor * value;
            }
        }
    }

    /// Eliminates the motion, by the Schur complement.
    pub fn for_weights(&self) -> WeightEquations {
        let coupling = self.matrix.fixed_view::<WEIGHTS, MOTION>(0, WEIGHTS);
        let gain = coupling * self.motion_covariance();
        WeightEquations {
            matrix: self.matrix.fixed_view::<WEIGHTS, WEIGHTS>(0, 0) - gain * coupling.transpose(),
            target: self.target.fixed_rows::<WEIGHTS>(0)
                - gain * self.target.fixed_rows::<MOTION>(WEIGHTS),
        }
    }

    /// The likeliest motion, given the weights.
    pub fn motion(&self, weights: &Weights) -> Affine3A {
        let coupling = self.matrix.fixed_view::<MOTION, WEIGHTS>(WEIGHTS, 0);
        let motion = self.motion_covariance()
            * (self.target.fixed_rows::<MOTION>(WEIGHTS) - coupling * SVector::from(*weights));
        let [turn, shift] = [0, 3].map(|at| Vec3::from_slice(&motion.as_slice()[at..]));
        Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), shift)
    }

    fn motion_covariance(&self) -> SMatrix<f32, MOTION, MOTION> {
        let block = self.matrix.fixed_view::<MOTION, MOTION>(WEIGHTS, WEIGHTS).into_owned();
        block.cholesky().map_or(SMatrix::zeros(), |factors| factors.inverse())
    }
}

impl WeightEquations {
    /// The evidence of both.
    pub fn and(&self, other: &Self) -> Self {
        Self { matrix: self.matrix + other.matrix, target: self.target + other.target }
    }

    /// The same evidence, with its weight multiplied.
    pub fn scaled(&self, factor: f32) -> Self {
        Self { matrix: self.matrix * factor, target: self.target * factor }
    }

    /// The likeliest weights. A common control stays at zero unless it differs from that by
    /// `threshold` standard deviations.
    pub fn solve(&self, threshold: f32) -> Weights {
        /// The standard deviation of a weight of which nothing is seen.
        const USUAL_WEIGHT: f32 = 0.7;
        let mut weights = Weights::default();
        for sweep in 0..SWEEPS {
            for (slot, control) in CONTROLS.iter().enumerate() {
                let last = std::mem::take(&mut weights[slot]);
                let column = &self.matrix.data.0[slot];
                let evidence = self.target[slot]
                    - (0..WEIGHTS).map(|other| column[other] * weights[other]).sum::<f32>();
                let precision = column[slot] + USUAL_WEIGHT.powi(-2);
                let mut penalty = threshold * control.rarity * precision.sqrt();
                if sweep >= SWEEPS / 2 {
                    // By now the whole penalty has chosen between the controls that look alike.
                    penalty /= 1.0 + (last * precision / penalty / RELEASE_RATIO).powi(2);
                }
                let weight = (evidence - penalty) / precision;
                weights[slot] = if weight > 0.0 { weight.min(MAX_WEIGHT) } else { 0.0 };
            }
        }
        weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weight_is_told_from_a_shift_of_the_whole_face() {
        let mut equations = Equations::new(0.1, 0.01);
        for (index, x) in [-0.04, -0.02, 0.0, 0.02, 0.04].into_iter().enumerate() {
            let mut by_control = Weights::default();
            by_control[0] = if index == 2 { -0.02 } else { 0.0 };
            equations.add(Vec3::X * x, Vec3::Y, &by_control, 0.003 + 0.5 * by_control[0], 1e8);
        }
        let weights = equations.for_weights().solve(1.0);
        assert!((weights[0] - 0.5).abs() < 0.01, "{weights:?}");
        assert!(weights[1..].iter().all(|weight| *weight == 0.0), "{weights:?}");
        assert!((equations.motion(&weights).translation.y - 0.003).abs() < 1e-4);
    }
}
