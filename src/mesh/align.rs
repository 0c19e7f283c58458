//! Rigid and similarity alignment of two sets of corresponding points, by least squares.
//!
//! This is Procrustes analysis: the rotation comes from an SVD, as in the methods of Kabsch and
//! Umeyama. Every pair has the same weight, so the caller must remove outliers.

use glam::{Affine3A, Mat3, Vec3};
use nalgebra::Matrix3;

use super::centroid;

/// A uniform scale followed by a rigid transform. It maps a point `p` to `rigid * (scale * p)`.
#[derive(Clone, Copy, Debug)]
pub struct Similarity {
    pub scale: f32,
    pub rigid: Affine3A,
}

impl Similarity {
    /// The scale and the rigid transform as one matrix.
    pub fn affine(&self) -> Affine3A {
        self.rigid * Affine3A::from_scale(Vec3::splat(self.scale))
    }
}

/// The rotation and translation that bring `from` closest to `to`.
pub fn rigid(from: &[Vec3], to: &[Vec3]) -> Affine3A {
    let (from_centre, to_centre) = (centroid(from.iter().copied()), centroid(to.iter().copied()));
    let covariance: Mat3 = (from.iter().zip(to))
        .map(|(from, to)| {
            let (from, to) = (*from - from_centre, *to - to_centre);
            Mat3::from_cols(to * from.x, to * from.y, to * from.z)
        })
        .sum();
    let rotation = nearest_rotation(covariance).unwrap_or(Mat3::IDENTITY);
    Affine3A::from_mat3_translation(rotation, to_centre - rotation * from_centre)
}

/// The similarity that brings `from` closest to `to`. Its scale is the ratio of the two sets' RMS
/// distances from their centroids.
pub fn similarity(from: &[Vec3], to: &[Vec3]) -> Similarity {
    let spread = |points: &[Vec3]| {
        let centre = centroid(points.iter().copied());
        points.iter().map(|point| point.distance_squared(centre)).sum::<f32>().sqrt()
    };
    let scale = spread(to) / spread(from);
    let scaled: Vec<Vec3> = from.iter().map(|point| *point * scale).collect();
    Similarity { scale, rigid: rigid(&scaled, to) }
}

/// The rotation nearest to a matrix. It is never a reflection.
fn nearest_rotation(matrix: Mat3) -> Option<Mat3> {
    const MAX_SWEEPS: usize = 100;
    let matrix = Matrix3::from_column_slice(&matrix.to_cols_array());
    let svd = matrix.try_svd(true, true, f32::EPSILON, MAX_SWEEPS)?;
    let (mut u, v_t) = (svd.u?, svd.v_t?);
    if (u * v_t).determinant() < 0.0 {
        u.column_mut(2).neg_mut();
    }
    Some(Mat3::from_cols_slice((u * v_t).as_slice()))
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    const POINTS: [Vec3; 4] = [Vec3::ZERO, Vec3::X, Vec3::new(0.0, 2.0, 0.0), Vec3::ONE];

    #[test]
    fn recovers_a_known_similarity() {
        let turn = Quat::from_scaled_axis(Vec3::new(0.3, -2.0, 0.5));
        let truth = Affine3A::from_rotation_translation(turn, Vec3::new(1.0, 2.0, 3.0));
        let found = similarity(&POINTS, &POINTS.map(|p| truth.transform_point3(p * 1.5)));
        assert!((found.scale - 1.5).abs() < 1e-5);
        assert!(found.rigid.abs_diff_eq(truth, 1e-4));
    }

    #[test]
    fn mirrored_points_still_give_a_rotation() {
        let mirrored = POINTS.map(|point| point.with_x(-point.x));
        assert!((rigid(&POINTS, &mirrored).matrix3.determinant() - 1.0).abs() < 1e-4);
    }
}
