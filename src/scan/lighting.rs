//! Delighting: estimates the room's light and each view's exposure, so that both can be divided out
//! of the texture.
//!
//! The lamps stay still while the head turns. So if a spot of skin is brighter in one view than in
//! another, the light or the exposure is the cause. The model is `ln colour = ln albedo + exposure
//! + shading(normal)`, which is linear in the unknowns once each spot's own mean is subtracted.
//!
//! A head that never turns gives no such information. A weak second assumption then decides: that
//! the skin has the same tone everywhere. Cast shadows are not modelled.

use glam::Vec3;
use nalgebra::{DMatrix, DVector};

use crate::mesh::quantile;

/// Shading is a quadratic function of the normal, like second-order spherical harmonics. That
/// captures nearly all of any diffuse lighting.
const TERMS: usize = 8;
/// The weight of the assumption of an even tone, relative to the comparison of views. A larger
/// weight suits the demo visitor, whose tone is even, but flattens real skin.
const EVEN_TONE_WEIGHT: f32 = 0.0005;
/// A spot whose log luminance is this far from the even tone has half the weight. It is probably a
/// brow, a lip or a beard.
const TONE_TOLERANCE: f32 = 0.15;
/// The weight of the assumption that all views have the same exposure, which the booth locks.
/// Without it, a head that turns toward a lamp at the side looks much like a longer exposure.
const HELD_EXPOSURE_WEIGHT: f32 = 0.01;
/// That assumption is dropped if any view's log exposure is still this far from the median.
const EXPOSURE_TOLERANCE: f32 = 0.02;
/// Ridge regularisation, which pulls any undetermined term toward flat light.
const RIDGE: f32 = 2e-5;
/// The iterations of reweighted least squares.
const ITERATIONS: usize = 3;
/// The limit on the shading correction. A larger one would only amplify noise.
const MAX_FACTOR: f32 = 3.0;

/// A spot of the face as one view saw it.
#[derive(Clone, Copy)]
pub struct LightSample {
    pub view: usize,
    /// The surface normal, in the camera's space.
    pub normal: Vec3,
    pub luminance: f32,
    pub weight: f32,
}

/// The fitted model: the shading coefficients, the logarithm of the even tone, and then each view's
/// log exposure.
pub struct Lighting(DVector<f32>);

impl Lighting {
    /// Fits the model. `spots` holds all the samples of each spot of skin. Exposures are relative
    /// to view 0.
    pub fn estimate(spots: &[Vec<LightSample>], views: usize) -> Self {
        let unknowns = TERMS + 1 + views;
        let row = |sample: &LightSample| {
            let mut row = DVector::zeros(unknowns + 1);
            row.as_mut_slice()[..TERMS].copy_from_slice(&terms(sample.normal));
            row[TERMS] = 1.0;
            row[TERMS + 1 + sample.view] = f32::from(sample.view > 0);
            // The measurement is stored as an extra last column.
            row[unknowns] = sample.luminance.max(1e-3).ln();
            row
        };
        let mut between_views = DMatrix::zeros(unknowns + 1, unknowns + 1);
        let mut means = Vec::new();
        for spot in spots.iter().filter(|spot| !spot.is_empty()) {
            let total: f32 = spot.iter().map(|sample| sample.weight).sum();
            let rows: Vec<_> = spot.iter().map(|s| (row(s), s.weight / total)).collect();
            let mean: DVector<f32> = rows.iter().map(|(row, share)| row * *share).sum();
            for (row, share) in rows {
                let difference = row - &mean;
                between_views.ger(share, &difference, &difference, 1.0);
            }
            means.push(mean);
        }

        let mut solution = DVector::zeros(unknowns);
        for iteration in 0..ITERATIONS {
            let mut system = between_views.clone();
            for mean in &means {
                let error = match iteration {
                    0 => 0.0,
                    _ => mean.rows(0, unknowns).dot(&solution) - mean[unknowns],
                };
                let weight = EVEN_TONE_WEIGHT / (1.0 + (error / TONE_TOLERANCE).powi(2));
                system.ger(weight, mean, mean, 1.0);
            }
            let mut matrix = system.view((0, 0), (unknowns, unknowns)).into_owned();
            let mut target = system.column(unknowns).rows(0, unknowns).into_owned();
            for unknown in (0..unknowns).filter(|&unknown| unknown != TERMS) {
                matrix[(unknown, unknown)] += RIDGE * means.len() as f32;
            }
            let others = TERMS + 2..unknowns;
            let usual = quantile(others.clone().map(|view| solution[view]), 0.5).unwrap_or(0.0);
            if others.clone().all(|view| (solution[view] - usual).abs() < EXPOSURE_TOLERANCE) {
                let weight = HELD_EXPOSURE_WEIGHT * means.len() as f32;
                for view in others {
                    matrix[(view, view)] += weight;
                    target[view] += weight * usual;
                }
            }
            solution = matrix.cholesky().map_or(solution, |factors| factors.solve(&target));
        }
        Self(solution)
    }

    /// How much brighter a view shows a surface than view 0 would if the surface faced the camera.
    pub fn factor(&self, view: usize, normal: Vec3) -> f32 {
        let shading: f32 =
            terms(normal).iter().zip(self.0.as_slice()).map(|(term, size)| term * size).sum();
        (shading.clamp(-MAX_FACTOR.ln(), MAX_FACTOR.ln()) + self.0[TERMS + 1 + view]).exp()
    }
}

/// The basis functions of the shading. Each is zero for a normal that faces the camera.
fn terms(Vec3 { x, y, z }: Vec3) -> [f32; TERMS] {
    [x, y, z + 1.0, x * x, y * y, x * y, x * (z + 1.0), y * (z + 1.0)]
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    fn shade(normal: Vec3) -> f32 {
        1.0 + 0.5 * normal.dot(Vec3::new(-0.6, -0.3, -0.74))
    }

    /// Samples from the front, both sides, above and below. The scan's normals are wrong by up to
    /// `normal_error`.
    fn spots(exposures: [f32; 5], normal_error: f32) -> Vec<Vec<LightSample>> {
        let turns = [Vec3::ZERO, Vec3::Y, -Vec3::Y, 0.5 * Vec3::X, -0.5 * Vec3::X]
            .map(|turn| Quat::from_scaled_axis(0.5 * turn));
        let mut rng = fastrand::Rng::with_seed(5);
        let spot = |_| {
            let normal = Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, -0.5).normalize();
            let error = normal_error * (2.0 * Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 1.0);
            let skin = 0.1 + 0.3 * rng.f32();
            let sample = |view: usize| LightSample {
                view,
                normal: turns[view] * (normal + error).normalize(),
                luminance: skin * exposures[view] * shade(turns[view] * normal),
                weight: 1.0,
            };
            (0..turns.len()).map(sample).collect()
        };
        (0..2000).map(spot).collect()
    }

    #[test]
    fn side_light_and_exposure_come_out_of_blotchy_skin() {
        for exposures in [[1.0, 1.3, 0.8, 1.1, 1.0], [1.0, 1.3, 1.3, 1.3, 1.3]] {
            let spots = spots(exposures, 0.0);
            let light = Lighting::estimate(&spots, exposures.len());
            for LightSample { view, normal, .. } in spots.concat() {
                let truth = exposures[view] * shade(normal) / shade(Vec3::NEG_Z);
                assert!((light.factor(view, normal) / truth - 1.0).abs() < 0.05, "{view} {normal}");
            }
        }
    }

    #[test]
    fn side_light_is_not_taken_for_exposure_where_normals_are_rough() {
        let light = Lighting::estimate(&spots([1.0; 5], 0.2), 5);
        let exposures = [1, 2, 3, 4].map(|view| light.factor(view, Vec3::NEG_Z));
        assert!(exposures.iter().all(|exposure| (exposure - 1.0).abs() < 0.02), "{exposures:?}");
    }
}
