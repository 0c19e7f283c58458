//! Bounded least squares for the controls' weights, together with a small rigid motion.
//!
//! The motion takes up whatever moves the whole face in the colour image: errors of calibration and
//! timing, and the landmark network's own idea of the pose. An L1 penalty keeps a weight at exactly
//! zero until there is evidence for it.

use glam::{Affine3A, Quat, Vec3};
use nalgebra::{SMatrix, SVector};

use super::rig::{CONTROLS, Weights};

const WEIGHTS: usize = CONTROLS.len();
/// A rotation vector and a translation, in the face's frame.
const MOTION: usize = 6;
const UNKNOWNS: usize = WEIGHTS + MOTION;
/// Coordinate descent has converged well before this many sweeps.
const SWEEPS: usize = 40;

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
        let mut row = SVector::<f32, UNKNOWNS>::zeros();
        let (controls, motion) = row.as_mut_slice().split_at_mut(WEIGHTS);
        controls.copy_from_slice(by_control);
        point.cross(direction).write_to_slice(motion);
        direction.write_to_slice(&mut motion[3..]);
        for (unknown, column) in self.matrix.data.0.iter_mut().enumerate() {
            let factor = weight * row[unknown];
            if factor != 0.0 {
                column
                    .iter_mut()
                    .zip(row.as_slice())
                    .for_each(|(sum, other)| *sum += factor * other);
                self.target[unknown] += factor * value;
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
        let mut weights = SVector::<f32, WEIGHTS>::zeros();
        for _ in 0..SWEEPS {
            for (slot, control) in CONTROLS.iter().enumerate() {
                weights[slot] = 0.0;
                let evidence = self.target[slot] - self.matrix.column(slot).dot(&weights);
                let precision = self.matrix[(slot, slot)] + USUAL_WEIGHT.powi(-2);
                let penalty = threshold * control.rarity * precision.sqrt();
                // `max` comes first, because it turns a NaN into zero.
                weights[slot] = f32::max((evidence - penalty) / precision, 0.0).min(1.0);
            }
        }
        weights.into()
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
