//! Easing, smoothing, and the blending of rotations as normalised weighted sums of quaternions (nlerp).
//!
//! That is cheaper than slerp, and accurate while the rotations are within about a quarter turn of
//! each other.

use glam::{Quat, Vec3, Vec4};

/// Smootherstep: rises from 0 to 1, with zero speed and acceleration at both ends.
pub fn smootherstep(share: f32) -> f32 {
    let t = share.clamp(0.0, 1.0);
    t * t * t * (10.0 + t * (6.0 * t - 15.0))
}

/// The values within `radius` of a frame. The window shrinks near the ends to stay centred, so
/// smoothing does not change the first or last value.
pub fn around<T>(values: &[T], frame: usize, radius: usize) -> &[T] {
    let radius = radius.min(frame).min(values.len() - 1 - frame);
    &values[frame - radius..=frame + radius]
}

/// A path filtered by a triangle that reaches `radius` frames to each side.
pub fn smoothed(values: &[Vec3], radius: usize) -> Vec<Vec3> {
    let mean = |values: &[Vec3]| {
        let means = (0..values.len())
            .map(|frame| crate::mesh::centroid(around(values, frame, radius / 2).iter().copied()));
        Vec::from_iter(means)
    };
    mean(&mean(values))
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
