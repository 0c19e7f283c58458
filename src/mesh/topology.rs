//! Mesh connectivity: vertex welding, connected components and distance to the boundary.
//!
//! Each function works directly on the index list, so there is no half-edge structure to maintain.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{Mesh, corners};

/// For each vertex, the index of the first vertex with exactly the same position. This joins the
/// vertices that texture seams have split.
pub fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first_at = FxHashMap::with_capacity_and_hasher(positions.len(), Default::default());
    let first =
        |(p, index): (&Vec3, u32)| *first_at.entry(p.to_array().map(f32::to_bits)).or_insert(index);
    positions.iter().zip(0..).map(first).collect()
}

/// Finds connected components by union-find. Returns a label for each of `count` vertices; vertices
/// that `faces` connect have the same label.
pub fn islands<const N: usize>(
    count: usize,
    faces: impl IntoIterator<Item = [u32; N]>,
) -> Vec<u32> {
    fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
        while parents[vertex as usize] != vertex {
            parents[vertex as usize] = parents[parents[vertex as usize] as usize];
            vertex = parents[vertex as usize];
        }
        vertex
    }
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for face in faces {
        for vertex in face {
            let [a, b] = [face[0], vertex].map(|vertex| root(&mut parents, vertex));
            parents[a.max(b) as usize] = a.min(b);
        }
    }
    (0..count as u32).map(|vertex| root(&mut parents, vertex)).collect()
}

/// For each vertex, the distance along edges to the mesh's nearest border, up to `limit_m`.
pub fn distances_to_border(mesh: &Mesh, limit_m: f32) -> Vec<f32> {
    /// Each sweep carries the distance at least one edge further, and usually all the way.
    const MAX_SWEEPS: usize = 40;
    let welded = weld(&mesh.positions);
    let mut triangles: Vec<[u32; 3]> =
        mesh.triangles.iter().map(|t| corners(&welded, *t)).collect();
    let edges =
        |[a, b, c]: [u32; 3]| [(a, b), (b, c), (c, a)].map(|(a, b)| (a as usize, b as usize));

    // An interior vertex meets each neighbour on two edges, so the XOR of them all is zero.
    let mut unpaired = vec![0; welded.len()];
    for (a, b) in triangles.iter().copied().flat_map(edges) {
        unpaired[a] ^= b + 1;
        unpaired[b] ^= a + 1;
    }
    let mut distances_m: Vec<f32> =
        unpaired.iter().map(|&odd| if odd == 0 { limit_m } else { 0.0 }).collect();
    for _ in 0..MAX_SWEEPS {
        let mut changed = false;
        for (a, b) in triangles.iter().copied().flat_map(edges) {
            if distances_m[a] < distances_m[b] {
                let through_m = distances_m[a] + mesh.positions[a].distance(mesh.positions[b]);
                changed |= through_m < distances_m[b] - 0.01 * limit_m;
                distances_m[b] = distances_m[b].min(through_m);
            }
        }
        if !changed {
            break;
        }
        triangles.reverse();
    }
    welded.iter().map(|&vertex| distances_m[vertex as usize]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn islands_join_through_shared_vertices() {
        assert_eq!(islands(6, [[4, 3], [1, 2], [2, 4]]), [0, 1, 1, 1, 1, 5]);
    }

    #[test]
    fn texture_seam_is_no_border() {
        let rim = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y];
        let positions: Vec<Vec3> =
            (0..4).flat_map(|i| [Vec3::ZERO, rim[i], rim[(i + 1) % 4]]).collect();
        let triangles = (0..4).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        let fan = Mesh { positions, uvs: vec![], triangles };
        assert_eq!(distances_to_border(&fan, 9.0), [1.0, 0.0, 0.0].repeat(4));
    }
}
