//! The smoothest bending of space that moves some points about as they ask: a Gaussian process.
//!
//! Its kernels end at a set distance, so the body far from the face does not move at all.

use glam::Vec3;
use nalgebra::DMatrix;
use rayon::prelude::*;

/// The reach of each kernel and the size of the movement expected at that reach: the whole head,
/// a nose or a jaw, and a lid or a lip.
const SCALES_M: [(f32, f32); 3] = [(0.2, 0.006), (0.07, 0.003), (0.022, 0.001)];

/// A point that asks to be moved.
pub struct Pull {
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
    pub fn fit(pulls: &[Pull]) -> Self {
        let covariances = DMatrix::from_fn(pulls.len(), pulls.len(), |i, j| {
            let noise = if i == j { pulls[i].error_m.powi(2) } else { 0.0 };
            f64::from(covariance(pulls[i].from.distance(pulls[j].from)) + noise)
        });
        let moves = DMatrix::from_fn(pulls.len(), 3, |i, axis| {
            f64::from((pulls[i].to - pulls[i].from)[axis])
        });
        // The errors make the matrix positive definite, unless a point is not finite.
        let strengths = covariances.cholesky().map(|factors| factors.solve(&moves));
        let kernels = strengths.iter().flat_map(|strengths| {
            let strength = |i| Vec3::from([0, 1, 2].map(|axis| strengths[(i, axis)] as f32));
            pulls.iter().enumerate().map(move |(i, pull)| (pull.from, strength(i)))
        });
        Self { kernels: kernels.collect() }
    }

    pub fn apply(&self, points: &[Vec3]) -> Vec<Vec3> {
        let centres = || self.kernels.iter().map(|(centre, _)| *centre);
        let low = centres().fold(Vec3::MAX, Vec3::min) - SCALES_M[0].0;
        let high = centres().fold(Vec3::MIN, Vec3::max) + SCALES_M[0].0;
        let moved = |point: &Vec3| {
            if point.cmplt(low).any() || point.cmpgt(high).any() {
                return *point;
            }
            let moves = self
                .kernels
                .iter()
                .map(|(centre, strength)| strength * covariance(centre.distance(*point)));
            point + moves.sum::<Vec3>()
        };
        points.par_iter().map(moved).collect()
    }
}

/// A sum of Wendland's twice-differentiable kernels.
fn covariance(distance_m: f32) -> f32 {
    let kernel = |(reach_m, size_m): (f32, f32)| {
        let r = (distance_m / reach_m).min(1.0);
        size_m * size_m * (1.0 - r).powi(4) * (4.0 * r + 1.0)
    };
    SCALES_M.map(kernel).iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sure_points_arrive_and_far_ones_stay() {
        let pull = |x: f32, up_m: f32| Pull {
            from: Vec3::X * x,
            to: Vec3::new(x, up_m, 0.0),
            error_m: 1e-4,
        };
        let warp = Warp::fit(&[pull(0.0, 0.004), pull(0.02, -0.002), pull(0.02, -0.002)]);
        let moved = warp.apply(&[Vec3::ZERO, Vec3::X * 0.02, Vec3::Y * 0.21]);
        assert!((moved[0].y - 0.004).abs() < 1e-4 && (moved[1].y + 0.002).abs() < 1e-4);
        assert_eq!(moved[2], Vec3::Y * 0.21);
    }
}
