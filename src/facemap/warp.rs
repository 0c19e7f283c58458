//! A smooth warp of space that takes some points close to their targets: Gaussian process regression.
//!
//! Its kernels end at a set distance, so the body far from the face does not move at all.

use glam::Vec3;
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::mesh::Aabb;
use crate::mesh::lanes::vectorised;

/// The reach of each kernel and the size of the movement expected at that reach: the whole head,
/// a nose or a jaw, and a lid or a lip.
const SCALES_M: [(f32, f32); 3] = [(0.2, 0.006), (0.07, 0.003), (0.022, 0.001)];

/// Points are moved this many at a time.
const BATCH: usize = 32;

/// A point, and where the warp should take it.
pub struct Constraint {
    pub from: Vec3,
    pub to: Vec3,
    /// How far `to` may be wrong.
    pub error_m: f32,
}

pub struct Warp {
    /// Each kernel's centre and strength.
    kernels: Vec<(Vec3, Vec3)>,
}

impl Warp {
    pub fn fit(constraints: &[Constraint]) -> Self {
        let covariances = DMatrix::from_fn(constraints.len(), constraints.len(), |i, j| {
            let noise = if i == j { constraints[i].error_m.powi(2) } else { 0.0 };
            f64::from(covariance(constraints[i].from.distance(constraints[j].from)) + noise)
        });
        let moves = DMatrix::from_fn(constraints.len(), 3, |i, axis| {
            f64::from((constraints[i].to - constraints[i].from)[axis])
        });
        // The errors make the matrix positive definite, unless a point is not finite.
        let strengths = covariances.cholesky().map(|factors| factors.solve(&moves));
        let kernels = strengths.iter().flat_map(|strengths| {
            let strength = |i| Vec3::from([0, 1, 2].map(|axis| strengths[(i, axis)] as f32));
            constraints
                .iter()
                .enumerate()
                .map(move |(i, constraint)| (constraint.from, strength(i)))
        });
        Self { kernels: kernels.collect() }
    }

    pub fn apply(&self, points: &[Vec3]) -> Vec<Vec3> {
        let centres = self.kernels.iter().map(|(centre, _)| *centre);
        let Aabb { low, high } = Aabb::around(centres).grown(SCALES_M[0].0);
        let mut moved = points.to_vec();
        let mut near = Vec::from_iter(
            moved.iter_mut().filter(|point| point.clamp(low, high.max(low)) == **point),
        );
        near.par_chunks_mut(BATCH).for_each(|batch| {
            let mut places = [[0.0; BATCH]; 3];
            for (lane, point) in batch.iter().enumerate() {
                [places[0][lane], places[1][lane], places[2][lane]] = point.to_array();
            }
            let [x, y, z] = vectorised!(_ => self.moves(&places));
            for (lane, point) in batch.iter_mut().enumerate() {
                **point += Vec3::new(x[lane], y[lane], z[lane]);
            }
        });
        moved
    }

    /// Each axis has an array of its own, so that the compiler can use vector instructions.
    #[inline(always)]
    fn moves(&self, [x, y, z]: &[[f32; BATCH]; 3]) -> [[f32; BATCH]; 3] {
        let mut moves = [[0.0; BATCH]; 3];
        for (centre, strength) in &self.kernels {
            for lane in 0..BATCH {
                let share = covariance(centre.distance(Vec3::new(x[lane], y[lane], z[lane])));
                moves[0][lane] += strength.x * share;
                moves[1][lane] += strength.y * share;
                moves[2][lane] += strength.z * share;
            }
        }
        moves
    }
}

/// A sum of Wendland's twice-differentiable kernels.
#[inline(always)]
fn covariance(distance_m: f32) -> f32 {
    let mut sum = 0.0;
    for (reach_m, size_m) in SCALES_M {
        let left = (1.0 - distance_m * reach_m.recip()).max(0.0);
        sum += size_m * size_m * (left * left) * (left * left) * (5.0 - 4.0 * left);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sure_points_arrive_and_far_ones_stay() {
        let constraint = |x: f32, up_m: f32| Constraint {
            from: Vec3::X * x,
            to: Vec3::new(x, up_m, 0.0),
            error_m: 1e-4,
        };
        let warp = Warp::fit(&[
            constraint(0.0, 0.004),
            constraint(0.02, -0.002),
            constraint(0.02, -0.002),
        ]);
        let moved = warp.apply(&[Vec3::ZERO, Vec3::X * 0.02, Vec3::Y * 0.21]);
        assert!((moved[0].y - 0.004).abs() < 1e-4 && (moved[1].y + 0.002).abs() < 1e-4);
        assert_eq!(moved[2], Vec3::Y * 0.21);
    }
}
