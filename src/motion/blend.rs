//! Blends rotations as normalised weighted sums of quaternions (nlerp).
//!
//! This is cheaper than slerp, and accurate while the rotations are within about a quarter turn of
//! each other.

use glam::{Quat, Vec4};

/// Smootherstep: rises from 0 to 1, with zero speed and acceleration at both ends.
pub fn smootherstep(share: f32) -> f32 {
    let t = share.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

/// The weighted mean of some rotations. The weights need not add up to one.
pub fn mean_rotation(weighted: impl Iterator<Item = (Quat, f32)>) -> Quat {
    let add = |sum, (rotation, weight): (Quat, f32)| sum + weight * in_hemisphere_of(sum, rotation);
    Quat::from_vec4(weighted.fold(Vec4::ZERO, add).normalize_or(Vec4::W))
}

/// Of the two quaternions for a rotation, returns the one in the same hemisphere as `other`, so
/// that the two can be added.
pub fn in_hemisphere_of(other: Vec4, rotation: Quat) -> Vec4 {
    let own = Vec4::from(rotation);
    if own.dot(other) < 0.0 { -own } else { own }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quaternions_of_opposite_sign_do_not_cancel() {
        let weighted = [(Quat::from_rotation_x(0.2), 3.0), (-Quat::from_rotation_x(0.6), 1.0)];
        assert!(mean_rotation(weighted.into_iter()).abs_diff_eq(Quat::from_rotation_x(0.3), 1e-3));
    }
}
