//! Finds where rays meet a mesh, through a uniform grid of its triangles.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{Mesh, corners};

/// The side of a cell, which holds a few triangles of a garment.
const CELL_M: f32 = 0.02;

pub struct RayCaster<'a> {
    mesh: &'a Mesh,
    /// The indices of the triangles whose boxes reach into each cell.
    cells: FxHashMap<IVec3, Vec<u32>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub distance_m: f32,
    /// The index of the triangle.
    pub triangle: usize,
    /// The barycentric weights of its corners.
    pub weights: Vec3,
    /// Whether the ray meets the triangle's back, and so leaves a closed mesh.
    pub is_exit: bool,
}

impl<'a> RayCaster<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let mut cells: FxHashMap<IVec3, Vec<u32>> = FxHashMap::default();
        for (triangle, index) in mesh.triangles.iter().zip(0..) {
            let [a, b, c] = corners(&mesh.positions, *triangle).map(cell_of);
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            for z in low.z..=high.z {
                for y in low.y..=high.y {
                    for x in low.x..=high.x {
                        cells.entry(IVec3::new(x, y, z)).or_default().push(index);
                    }
                }
            }
        }
        Self { mesh, cells }
    }

    /// The nearest hit within `reach_m` along a unit `direction`. The cells are walked as Amanatides and
    /// Woo do.
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<Hit> {
        let mut cell = cell_of(origin);
        let step = direction.signum().as_ivec3();
        let across_m = CELL_M / direction.abs();
        let to_walls_m = ((cell + step.max(IVec3::ZERO)).as_vec3() * CELL_M - origin).abs();
        let mut leaves_m = (to_walls_m + f32::MIN_POSITIVE) / direction.abs();
        loop {
            let until_m = leaves_m.min_element().min(reach_m);
            let triangles = self.cells.get(&cell).into_iter().flatten();
            let hits =
                triangles.filter_map(|&index| self.intersect(index as usize, origin, direction));
            let nearest = hits.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
            let nearest = nearest.filter(|hit| hit.distance_m <= until_m + 1e-6);
            if nearest.is_some() || until_m >= reach_m {
                return nearest;
            }
            let axis = leaves_m.min_position();
            cell[axis] += step[axis];
            leaves_m[axis] += across_m[axis];
        }
    }

    /// Möller and Trumbore's test.
    fn intersect(&self, triangle: usize, origin: Vec3, direction: Vec3) -> Option<Hit> {
        /// Closes the cracks that rounding leaves along shared edges.
        const SLACK: f32 = -1e-4;
        let [a, b, c] = corners(&self.mesh.positions, self.mesh.triangles[triangle]);
        let (first, second, from_corner) = (b - a, c - a, origin - a);
        let (p, q) = (direction.cross(second), from_corner.cross(first));
        let determinant = first.dot(p);
        let [v, w, distance_m] =
            [from_corner.dot(p), direction.dot(q), second.dot(q)].map(|value| value / determinant);
        let weights = Vec3::new(1.0 - v - w, v, w);
        (weights.cmpge(Vec3::splat(SLACK)).all() && distance_m >= 0.0).then_some(Hit {
            distance_m,
            triangle,
            weights,
            is_exit: determinant < 0.0,
        })
    }
}

fn cell_of(point: Vec3) -> IVec3 {
    (point / CELL_M).floor().as_ivec3()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_sheet_within_reach_is_hit_from_either_side() {
        let sheet = |z: f32| [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| (0.2 * corner).with_z(z));
        let positions = [sheet(0.3), sheet(0.1)].concat();
        let mesh = Mesh { positions, uvs: vec![], triangles: vec![[0, 1, 2], [3, 4, 5]] };
        let caster = RayCaster::new(&mesh);
        let origin = Vec3::new(0.04, 0.1, 0.0);
        let hit = caster.cast(origin, Vec3::Z, 1.0).unwrap();
        assert!(hit.triangle == 1 && hit.is_exit && (hit.distance_m - 0.1).abs() < 1e-6);
        assert!(hit.weights.abs_diff_eq(Vec3::new(0.3, 0.2, 0.5), 1e-5));
        let back = caster.cast(origin.with_z(0.5), Vec3::new(0.0, -0.28, -0.96), 1.0).unwrap();
        assert!(back.triangle == 0 && !back.is_exit);
        assert!(caster.cast(origin, Vec3::Z, 0.09).or(caster.cast(origin, Vec3::X, 1.0)).is_none());
    }
}
