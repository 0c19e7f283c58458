//! A closed mesh with a colour at each vertex.

use glam::Vec3;
use rayon::prelude::*;

use crate::mesh::{Aabb, corners, topology};

/// Triangles wind anticlockwise when seen from outside.
#[derive(Default)]
pub struct Solid {
    pub positions: Vec<Vec3>,
    /// In linear RGB. The filling has none until [`Self::spread_colours`].
    pub colours: Vec<Option<Vec3>>,
    pub triangles: Vec<[u32; 3]>,
}

impl Solid {
    /// Returns its index.
    pub fn add_vertex(&mut self, position: Vec3, colour: Option<Vec3>) -> u32 {
        self.positions.push(position);
        self.colours.push(colour);
        self.positions.len() as u32 - 1
    }

    /// Drops loose crumbs, the walls of cavities, and unused vertices.
    pub fn keep_largest_shell(&mut self) {
        let shells = topology::islands(self.positions.len(), self.triangles.iter().copied());
        let mut sizes = vec![0_u32; shells.len()];
        shells.iter().for_each(|&shell| sizes[shell as usize] += 1);
        let largest = (0..sizes.len() as u32).max_by_key(|&shell| sizes[shell as usize]);
        let whole = std::mem::take(self);
        let mut new_index = vec![None; shells.len()];
        for triangle in whole.triangles.iter().filter(|t| Some(shells[t[0] as usize]) == largest) {
            let triangle = triangle.map(|vertex| vertex as usize).map(|vertex| {
                let add = || self.add_vertex(whole.positions[vertex], whole.colours[vertex]);
                *new_index[vertex].get_or_insert_with(add)
            });
            self.triangles.push(triangle);
        }
    }

    /// Gives each vertex with no colour that of the nearest one along the surface.
    pub fn spread_colours(&mut self) {
        let mut open = self.triangles.clone();
        loop {
            open.retain(|triangle| corners(&self.colours, *triangle).contains(&None));
            let known = |triangle: &[u32; 3]| {
                Some((*triangle, corners(&self.colours, *triangle).into_iter().flatten().next()?))
            };
            let front = Vec::from_iter(open.iter().filter_map(known));
            if front.is_empty() {
                return;
            }
            for (triangle, colour) in front {
                for vertex in triangle {
                    self.colours[vertex as usize].get_or_insert(colour);
                }
            }
        }
    }

    /// Takes it from +Y up to millimetres with +Z up and the face toward -Y. It then stands on zero,
    /// over the origin.
    pub fn place_on_bed(&mut self, height_mm: f32) {
        /// A vertex this near to the bed is put on it, so that the first layer is whole.
        const FLAT_MM: f32 = 0.03;
        let Aabb { low, high } = Aabb::around(self.positions.iter().copied());
        let scale = height_mm / (high.y - low.y);
        for point in &mut self.positions {
            let Vec3 { x, y, z } = (*point - low.midpoint(high).with_y(low.y)) * scale;
            *point = Vec3::new(x, -z, if y < FLAT_MM { 0.0 } else { y });
        }
    }

    /// The centre is that of its mass.
    #[cfg(test)]
    pub fn volume_and_centre(&self) -> (f32, Vec3) {
        let tetrahedron = |triangle: &[u32; 3]| {
            let [a, b, c] = corners(&self.positions, *triangle).map(|corner| corner.as_dvec3());
            ((a + b + c) / 4.0).extend(1.0) * a.dot(b.cross(c)) / 6.0
        };
        let sum: glam::DVec4 = self.triangles.iter().map(tetrahedron).sum();
        (sum.w as f32, (sum.truncate() / sum.w).as_vec3())
    }
}

/// The vertices at which a mesh is not closed and manifold: those whose triangles do not make exactly
/// one ring.
pub fn flaws(triangles: &[[u32; 3]]) -> Vec<u32> {
    let mut corners =
        Vec::from_iter(triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]));
    corners.par_sort_unstable_by_key(|corner| corner[0]);
    let is_one_ring = |fan: &[[u32; 3]]| {
        let next =
            |from: &u32| fan.iter().find(|corner| corner[1] == *from).map(|corner| corner[2]);
        let mut walk = std::iter::successors(next(&fan[0][1]), next).take(fan.len());
        fan.len() > 2 && walk.position(|vertex| vertex == fan[0][1]) == Some(fan.len() - 1)
    };
    let fans = corners.par_chunk_by(|a, b| a[0] == b[0]);
    fans.filter(|fan| !is_one_ring(fan)).map(|fan| fan[0][0]).collect()
}
