//! Works out the room's light and each picture's exposure, so that both can be taken out.
//!
//! The lamps stay still while the head turns. So when one spot of skin is brighter in one view than
//! in another, that is the light's doing: `ln colour = ln skin + exposure + shading(normal)`, which
//! is linear in the unknowns once each spot's own mean is subtracted. A head that never turns tells
//! nothing that way, and a weak second assumption takes over: that skin is of one tone all over.
//! Cast shadows are not modelled.

use glam::Vec3;
use nalgebra::{DMatrix, DVector};

use crate::mesh::quantile;

/// Shading is a quadratic of the normal, which holds nearly all of any diffuse light.
const TERMS: usize = 8;
/// How much the assumption of an even tone counts, beside the comparison of views. More suits the
/// demo visitor, whose tone is even, but flattens real skin.
const EVEN_TONE_WEIGHT: f32 = 0.0005;
/// A spot whose logarithm is this far from the even tone counts half: a brow, a lip or a beard.
const TONE_TOLERANCE: f32 = 0.15;
/// A lamp at the side brightens a head that turns to it much as a longer exposure would. The booth
/// holds its exposure, so the assumption that all views share one counts this much.
const HELD_EXPOSURE_WEIGHT: f32 = 0.01;
/// It is dropped if any view's logarithm is this far from the usual one in spite of it.
const EXPOSURE_TOLERANCE: f32 = 0.02;
/// Pulls what nothing determines toward flat light.
const RIDGE: f32 = 2e-5;
const ROUNDS: usize = 3;
/// No correction exceeds this factor, which would only brighten the grain.
const MAX_FACTOR: f32 = 3.0;

/// A spot of the face as one view saw it.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub view: usize,
    /// In the camera's space.
    pub normal: Vec3,
    pub luminance: f32,
    pub weight: f32,
}

/// The shading's terms, the logarithm of the even tone, then each view's exposure.
pub struct Light(DVector<f32>);

impl Light {
    /// `spots` holds the sightings of each spot. View 0 sets the exposure.
    pub fn estimate(spots: &[Vec<Sighting>], views: usize) -> Self {
        let unknowns = TERMS + 1 + views;
        let row = |sighting: &Sighting| {
            let mut row = DVector::zeros(unknowns + 1);
            row.as_mut_slice()[..TERMS].copy_from_slice(&terms(sighting.normal));
            row[TERMS] = 1.0;
            row[TERMS + 1 + sighting.view] = f32::from(sighting.view > 0);
            // The measurement rides along as a last column.
            row[unknowns] = sighting.luminance.max(1e-3).ln();
            row
        };
        let mut between_views = DMatrix::zeros(unknowns + 1, unknowns + 1);
        let mut means = Vec::new();
        for spot in spots.iter().filter(|spot| !spot.is_empty()) {
            let total: f32 = spot.iter().map(|sighting| sighting.weight).sum();
            let rows: Vec<_> = spot.iter().map(|s| (row(s), s.weight / total)).collect();
            let mean: DVector<f32> = rows.iter().map(|(row, share)| row * *share).sum();
            for (row, share) in rows {
                let difference = row - &mean;
                between_views.ger(share, &difference, &difference, 1.0);
            }
            means.push(mean);
        }

        let mut solution = DVector::zeros(unknowns);
        for round in 0..ROUNDS {
            let mut system = between_views.clone();
            for mean in &means {
                let error = match round {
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

/// Each is zero for a normal that faces the camera.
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

    /// From the front, both sides, above and below. The scan's normals are wrong by up to `doubt`.
    fn spots(exposures: [f32; 5], doubt: f32) -> Vec<Vec<Sighting>> {
        let turns = [Vec3::ZERO, Vec3::Y, -Vec3::Y, 0.5 * Vec3::X, -0.5 * Vec3::X]
            .map(|turn| Quat::from_scaled_axis(0.5 * turn));
        let mut rng = fastrand::Rng::with_seed(5);
        let spot = |_| {
            let normal = Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, -0.5).normalize();
            let error = doubt * (2.0 * Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 1.0);
            let skin = 0.1 + 0.3 * rng.f32();
            let sighting = |view: usize| Sighting {
                view,
                normal: turns[view] * (normal + error).normalize(),
                luminance: skin * exposures[view] * shade(turns[view] * normal),
                weight: 1.0,
            };
            (0..turns.len()).map(sighting).collect()
        };
        (0..2000).map(spot).collect()
    }

    #[test]
    fn side_light_and_exposure_come_out_of_blotchy_skin() {
        for exposures in [[1.0, 1.3, 0.8, 1.1, 1.0], [1.0, 1.3, 1.3, 1.3, 1.3]] {
            let spots = spots(exposures, 0.0);
            let light = Light::estimate(&spots, exposures.len());
            for Sighting { view, normal, .. } in spots.concat() {
                let truth = exposures[view] * shade(normal) / shade(Vec3::NEG_Z);
                assert!((light.factor(view, normal) / truth - 1.0).abs() < 0.05, "{view} {normal}");
            }
        }
    }

    #[test]
    fn side_light_is_not_taken_for_exposure_where_normals_are_rough() {
        let light = Light::estimate(&spots([1.0; 5], 0.2), 5);
        let exposures = [1, 2, 3, 4].map(|view| light.factor(view, Vec3::NEG_Z));
        assert!(exposures.iter().all(|exposure| (exposure - 1.0).abs() < 0.02), "{exposures:?}");
    }
}
