//! A small picture of one eye, which tells cheaply whether the eye has changed, and whether it has glanced aside.

use glam::{Vec2, Vec3};

use super::template::{self, Cell};
use super::texture::Sampler;
use crate::mesh::{quantile, smoothstep};

/// In cells. What is finer than the first blur is lashes and grain, and what is broader than the second
/// is light.
const BLUR_RADII: [usize; 2] = [1, 5];
/// The brightness at this rank is that of the eye's white.
const WHITE_RANK: f32 = 0.95;
const IRIS_RADIUS_M: f32 = 0.0058;
/// The brightness beside the iris is that of the cells within this radius.
const SPOT_M: f32 = 0.0018;
/// A true glance bares white on one side of the iris, and darkens the other. It counts more and more as the
/// brightness of the first side, over that of the second, rises between these.
const GLANCE_RATIOS: [f32; 2] = [0.6, 1.0];

/// The cells of one eye and its lids.
pub struct EyePatch {
    /// A value for each cell, as a vector of unit length.
    pattern: Vec<f32>,
    /// The linear luminance of its brightest part.
    pub white: f32,
}

impl EyePatch {
    /// The eye as the scan shows it.
    pub fn scanned(cells: &[Cell]) -> Self {
        Self::of(cells, cells.iter().map(|cell| cell.brightness).collect())
    }

    /// The eye as a frame shows it.
    pub fn seen(cells: &[Cell], sampler: &Sampler) -> Self {
        Self::of(
            cells,
            cells.iter().map(|cell| sampler.brightness(cell.point).unwrap_or(0.0)).collect(),
        )
    }

    fn of(cells: &[Cell], brightness: Vec<f32>) -> Self {
        // The square root evens out the grain between the white and the pupil.
        let sharp = Vec::from_iter(brightness.iter().map(|value| Some(value.sqrt())));
        let [fine, broad] = BLUR_RADII.map(|radius| template::blurred(cells, &sharp, radius));
        let band = Vec::from_iter(template::pairs(&fine, &broad).map(|(fine, broad)| fine - broad));
        let length =
            band.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Self {
            pattern: band.iter().map(|value| value / length).collect(),
            white: quantile(brightness, WHITE_RANK).unwrap_or(0.0),
        }
    }

    /// From -1 to 1. Both must be of the same cells.
    pub fn correlation(&self, other: &Self) -> f32 {
        self.pattern.iter().zip(&other.pattern).map(|(a, b)| a * b).sum()
    }
}

/// From 0 to 1: whether a frame bears out that the iris has moved this far sideways from its place in the scan.
///
/// In a dark eye that is seen at a slant, the network puts the iris in the middle wherever it is. A true glance
/// covers white on one side of the iris, and bares as much on the other.
pub fn shows_glance(
    cells: &[Cell],
    brightness: impl Fn(Vec3) -> Option<f32>,
    iris: Vec3,
    glance_m: f32,
) -> f32 {
    let beside = |edge_m: f32| {
        let middle = iris.truncate() + Vec2::X * (edge_m * glance_m.signum() + glance_m / 2.0);
        let near = cells.iter().filter(|cell| cell.point.truncate().distance(middle) < SPOT_M);
        quantile(near.filter_map(|cell| brightness(cell.point)), 0.5)
    };
    let ratio = beside(-IRIS_RADIUS_M)
        .zip(beside(IRIS_RADIUS_M))
        .map(|(bared, covered)| bared / covered.max(f32::MIN_POSITIVE));
    ratio.map_or(1.0, |ratio| smoothstep(GLANCE_RATIOS[0], GLANCE_RATIOS[1], ratio))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glance_is_believed_only_if_the_iris_is_where_it_is_said_to_be() {
        let cell = |index: usize| Cell {
            index,
            point: Vec3::X * (index as f32 - 8.0) * template::CELL_M,
            normal: Vec3::Z,
            brightness: 0.0,
            deltas: Default::default(),
        };
        let cells = Vec::from_iter((0..17).map(cell));
        let eye = |iris_m: f32| {
            move |point: Vec3| {
                Some(if (point.x - iris_m).abs() < IRIS_RADIUS_M { 0.02 } else { 0.3 })
            }
        };
        for said_m in [-0.005, 0.004] {
            assert_eq!(
                [said_m, 0.0].map(|true_m| shows_glance(&cells, eye(true_m), Vec3::ZERO, said_m)),
                [1.0, 0.0]
            );
        }
    }
}
