//! Measures a scanned face against the demo visitor's ground truth.
//!
//! Both are rasterised from the front and aligned by ICP, so the sides of the face are not
//! measured.

use glam::{Affine3A, IVec2, Quat, UVec2, Vec2, Vec3};
use nalgebra::{Matrix6, Vector6};

use crate::mesh::{Grid, Surface, colour, interpolate, quantile, raster};

/// The size of the front view, at one pixel a millimetre, centred on the nose tip.
const SIZE: UVec2 = UVec2::splat(200);
/// The radius around the nose tip that is measured. It reaches the brows and the chin.
const MEASURED_RADIUS_M: f32 = 0.07;

/// A surface seen from straight ahead: each pixel's point and colour.
struct FrontView(Grid<Option<(Vec3, Vec3)>>);

/// How far a scan is from the truth.
#[derive(Debug)]
pub struct ScanErrors {
    /// The share of the true face that the scan covers.
    pub covered: f32,
    pub median_mm: f32,
    /// The 99.5th percentile of the distance.
    pub worst_mm: f32,
    /// The median error in luminance, as a share of the true value, after exposure is matched.
    pub median_colour: f32,
    /// The 99.5th percentile of that error.
    pub worst_colour: f32,
}

impl ScanErrors {
    /// Aligns the two rigidly, and measures the points of the true face that are `wanted`.
    pub fn of(found: &Surface, truth: &Surface, wanted: impl Fn(Vec3) -> bool) -> Self {
        let truth = FrontView::of(truth, Affine3A::IDENTITY);
        let spots: Vec<(IVec2, Vec3)> = (0..truth.0.len())
            .map(|pixel| truth.0.place_of(pixel))
            .filter_map(|at| Some((at, truth.normal(at, &wanted)?)))
            .collect();
        let mut truth_from_found = Affine3A::IDENTITY;
        for _ in 0..12 {
            let step = truth.icp_step(&FrontView::of(found, truth_from_found), &spots);
            truth_from_found = step * truth_from_found;
        }
        let found = FrontView::of(found, truth_from_found);
        let pairs = || {
            spots
                .iter()
                .filter_map(|(at, normal)| Some((found.0.at(*at)?, truth.0.at(*at)?, normal)))
        };
        let gaps_mm = || pairs().map(|(a, b, normal)| 1000.0 * normal.dot(a.0 - b.0).abs());
        let ratios =
            || pairs().map(|(a, b, _)| (colour::luminance(a.1) / colour::luminance(b.1)).ln());
        let exposure = quantile(ratios(), 0.5).unwrap();
        let tints = || ratios().map(|ratio| (ratio - exposure).abs());
        Self {
            covered: pairs().count() as f32 / spots.len() as f32,
            median_mm: quantile(gaps_mm(), 0.5).unwrap(),
            worst_mm: quantile(gaps_mm(), 0.995).unwrap(),
            median_colour: quantile(tints(), 0.5).unwrap(),
            worst_colour: quantile(tints(), 0.995).unwrap(),
        }
    }
}

impl FrontView {
    fn of(Surface { mesh, texture, .. }: &Surface, moved: Affine3A) -> Self {
        let points: Vec<Vec3> = mesh.positions.iter().map(|p| moved.transform_point3(*p)).collect();
        let pixels: Vec<Vec3> =
            points.iter().map(|p| *p * 1000.0 + (SIZE / 2).as_vec2().extend(0.0)).collect();
        let mut seen: Grid<Option<(Vec3, Vec3)>> = Grid::filled(SIZE, None);
        raster::cover(SIZE, &pixels, &mesh.triangles, |pixel, fragment| {
            let point = interpolate(&points, fragment.triangle, fragment.weights);
            if seen[pixel].is_none_or(|(other, _)| point.z > other.z) {
                let uv: Vec2 = interpolate(&mesh.uvs, fragment.triangle, fragment.weights);
                seen[pixel] = Some((point, colour::sample_texture(texture, uv).truncate()));
            }
        });
        Self(seen)
    }

    /// The normal at a pixel, if that pixel is measured. The eyes and brows are not, because they
    /// are separate meshes.
    fn normal(&self, at: IVec2, wanted: impl Fn(Vec3) -> bool) -> Option<Vec3> {
        let across = |axis: IVec2| Some(self.0.at(at + axis)?.0 - self.0.at(at - axis)?.0);
        let point = self.0.at(at)?.0;
        let normal = across(IVec2::X)?.cross(across(IVec2::Y)?).normalize();
        let in_eye = Vec2::new(point.x.abs(), point.y).distance(Vec2::new(0.031, 0.04)) < 0.025;
        (point.length() < MEASURED_RADIUS_M && normal.z > 0.4 && !in_eye && wanted(point))
            .then_some(normal)
    }

    fn icp_step(&self, found: &Self, spots: &[(IVec2, Vec3)]) -> Affine3A {
        let mut matrix = Matrix6::<f32>::zeros();
        let mut gradient = Vector6::zeros();
        for (at, normal) in spots {
            let (Some((from, _)), Some((to, _))) = (found.0.at(*at), self.0.at(*at)) else {
                continue;
            };
            let row = Vector6::from_iterator(
                [from.cross(*normal), *normal].iter().flat_map(Vec3::to_array),
            );
            let gap_m = normal.dot(to - from);
            let weighted = row / (1.0 + (gap_m / 0.002).powi(2));
            matrix += weighted * row.transpose();
            gradient += weighted * gap_m;
        }
        let step = matrix.cholesky().unwrap().solve(&gradient);
        let [turn, shift] = [0, 3].map(|at| Vec3::from_slice(&step.as_slice()[at..]));
        Affine3A::from_rotation_translation(Quat::from_scaled_axis(turn), shift)
    }
}
