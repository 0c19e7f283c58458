//! Rounds the underside of the chin. A scan ends there, and where the head leaves it for its own shape there
//! would be a corner.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::character::Character;
use crate::mesh::{Mesh, corners, smoothstep, topology};

/// It begins between these heights from the nose tip, and ends between these depths.
const HEIGHTS_M: [f32; 2] = [-0.048, -0.06];
const DEPTHS_M: [f32; 2] = [-0.075, -0.05];
/// It fades out over this distance from the neck, which must still meet the head.
pub const SEAM_M: f32 = 0.014;
/// A vertex moves toward the mean of the skin within this distance, so many times. One wide step would
/// turn the corner inside out.
const RADIUS_M: f32 = 0.008;
const ROUNDS: usize = 6;

/// The part of the head that is smoothed, and the skin around it.
pub struct Chin {
    /// The head's vertices that it has, and from 0 to 1 how much each is smoothed.
    vertices: Vec<(usize, f32)>,
    /// These index the vertices above.
    triangles: Vec<[u32; 3]>,
}

impl Chin {
    /// `seams_m` holds each vertex's distance from the head's border.
    pub fn new(character: &Character, seams_m: &[f32]) -> Self {
        let rest = character.unmorphed_head();
        let share = |vertex: usize| {
            smoothstep(HEIGHTS_M[0], HEIGHTS_M[1], rest[vertex].y)
                * smoothstep(DEPTHS_M[0], DEPTHS_M[1], rest[vertex].z)
                * smoothstep(0.0, SEAM_M, seams_m[vertex])
        };
        let all = character.skin.head.triangles.iter().map(|triangle| triangle.map(|v| v as usize));
        let near = all.filter(|&[first, ..]| rest[first].y < HEIGHTS_M[0] + RADIUS_M);
        let (vertices, triangles) = topology::triangulated(near);
        Self {
            vertices: vertices.into_iter().map(|vertex| (vertex, share(vertex))).collect(),
            triangles,
        }
    }

    pub fn round(&self, head: &mut [Vec3]) {
        let mut mesh = Mesh { triangles: self.triangles.clone(), ..Mesh::default() };
        for _ in 0..ROUNDS {
            mesh.positions = self.vertices.iter().map(|&(vertex, _)| head[vertex]).collect();
            self.smooth(&mesh, head);
        }
    }

    /// The scan crowds vertices into the corner, so they are weighed by their area and distance as they now are.
    fn smooth(&self, mesh: &Mesh, head: &mut [Vec3]) {
        let mut areas = vec![0.0; self.vertices.len()];
        for triangle in &mesh.triangles {
            let [a, b, c] = corners(&mesh.positions, *triangle);
            triangle
                .iter()
                .for_each(|&vertex| areas[vertex as usize] += (b - a).cross(c - a).length());
        }
        let moved = |(&(vertex, share), normal): (&(usize, f32), Vec3)| {
            let weighted = mesh.positions.iter().zip(&areas).map(|(other, area)| {
                let offset = other - head[vertex];
                offset.extend(1.0)
                    * area
                    * (1.0 - offset.length_squared() / (RADIUS_M * RADIUS_M)).max(0.0).powi(2)
            });
            let sum: Vec4 = weighted.sum();
            (vertex, normal * normal.dot(sum.truncate()) / sum.w.max(f32::MIN_POSITIVE) * share)
        };
        let moves: Vec<_> = self
            .vertices
            .par_iter()
            .zip(mesh.normals())
            .filter(|((_, share), _)| *share > 0.0)
            .map(moved)
            .collect();
        moves.into_iter().for_each(|(vertex, by)| head[vertex] += by);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn point_on_the_chin_is_blunted_and_the_lips_and_the_neck_stay() {
        let character = crate::character::for_tests();
        let rest = character.unmorphed_head();
        let seams_m = topology::distances_to_border(&character.skin.head.at(rest.to_vec()), SEAM_M);
        let tip = crate::mesh::nearest(rest, Vec3::new(0.0, -0.075, -0.005)).unwrap();
        let mut head = rest.to_vec();
        head[tip] += Vec3::new(0.0, -0.002, 0.002);
        let chin = Chin::new(character, &seams_m);
        let mut plain = rest.to_vec();
        chin.round(&mut plain);
        chin.round(&mut head);
        assert!(head[tip].distance(plain[tip]) < 0.0014, "{} {}", head[tip], plain[tip]);
        assert!(
            (0..rest.len())
                .all(|v| head[v] == rest[v] || seams_m[v] > 0.0 && rest[v].y < HEIGHTS_M[0])
        );
    }
}
