//! Rounds the underside of the chin. A scan ends there, and where the head leaves it for its own shape there
//! would be a corner.

use glam::Vec3;

use crate::character::Character;
use crate::mesh::{smoothstep, topology};

/// It begins between these heights from the nose tip, and ends between these depths.
const HEIGHTS_M: [f32; 2] = [-0.046, -0.06];
const DEPTHS_M: [f32; 2] = [-0.075, -0.05];
/// It fades out over this distance from the neck, which must still meet the head.
pub const SEAM_M: f32 = 0.008;
const ROUNDS: usize = 20;

/// The part of the head that is smoothed.
pub struct Chin {
    /// The head's vertices that it has, and from 0 to 1 how much each is smoothed.
    vertices: Vec<(usize, f32)>,
    /// These index the vertices above.
    triangles: Vec<[u32; 3]>,
    welded: Vec<u32>,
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
        let (vertices, triangles) =
            topology::triangulated(all.filter(|corners| corners.iter().any(|&v| share(v) > 0.0)));
        Self {
            welded: topology::weld(&Vec::from_iter(vertices.iter().map(|&vertex| rest[vertex]))),
            vertices: vertices.into_iter().map(|vertex| (vertex, share(vertex))).collect(),
            triangles,
        }
    }

    pub fn round(&self, head: &mut [Vec3]) {
        for _ in 0..ROUNDS {
            let points = Vec::from_iter(self.vertices.iter().map(|&(vertex, _)| head[vertex]));
            let smooth = topology::smoothed(&points, &self.triangles, &self.welded);
            for (&(vertex, share), smooth) in self.vertices.iter().zip(smooth) {
                head[vertex] = head[vertex].lerp(smooth, share);
            }
        }
    }
}
