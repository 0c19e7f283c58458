//! Mesh connectivity: vertex welding, connected components and distance to the boundary.
//!
//! Each function works directly on the index list, so there is no half-edge structure to maintain.

use std::hash::Hash;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Linear, Mesh, corners};

/// For each vertex, the index of the first vertex with exactly the same position. This joins the
/// vertices that texture seams have split.
pub fn weld(positions: &[Vec3]) -> Vec<u32> {
    let mut first_at = FxHashMap::with_capacity_and_hasher(positions.len(), Default::default());
    let first =
        |(p, index): (&Vec3, u32)| *first_at.entry(p.to_array().map(f32::to_bits)).or_insert(index);
    positions.iter().zip(0..).map(first).collect()
}

/// The corners of the polygons in the order of their first use, and a fan of triangles for each polygon.
pub fn triangulated<Key: Copy + Eq + Hash>(
    polygons: impl IntoIterator<Item = impl IntoIterator<Item = Key>>,
) -> (Vec<Key>, Vec<[u32; 3]>) {
    let (mut keys, mut triangles, mut vertex_of) = (Vec::new(), Vec::new(), FxHashMap::default());
    for polygon in polygons {
        let vertex = |key: Key| {
            *vertex_of.entry(key).or_insert_with(|| {
                keys.push(key);
                keys.len() as u32 - 1
            })
        };
        let vertices = Vec::from_iter(polygon.into_iter().map(vertex));
        triangles.extend(vertices[1..].windows(2).map(|pair| [vertices[0], pair[0], pair[1]]));
    }
    (keys, triangles)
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
    let welded = weld(&mesh.positions);
    distances_from(mesh, &welded, &on_border(mesh, &welded), limit_m)
}

/// The same in a straight line, which has none of the corners of a path along edges. A border that is near only
/// across a gap does not count. The vertices are joined as `welded` says.
pub fn straight_distances_to_border(mesh: &Mesh, welded: &[u32], limit_m: f32) -> Vec<f32> {
    /// A path along the edges of a grid is at most about this many times as long as the straight line.
    const MAX_DETOUR: f32 = 1.6;
    let borders = border_edges_of(mesh, welded);
    let straightened = |(point, path_m): (&Vec3, f32)| {
        if path_m >= MAX_DETOUR * limit_m {
            return limit_m;
        }
        let gaps_m = borders.iter().map(|&(a, b)| {
            super::curve::distance_to_segment_m(*point, [a, b].map(|vertex| mesh.positions[vertex]))
        });
        gaps_m.fold(limit_m, f32::min).max(path_m / MAX_DETOUR)
    };
    let paths_m = distances_from(mesh, welded, &on_border(mesh, welded), MAX_DETOUR * limit_m);
    mesh.positions.iter().zip(paths_m).map(straightened).collect()
}

/// For each vertex, the distance along edges to the nearest that `is_source`, up to `limit_m`.
pub fn distances_from(mesh: &Mesh, welded: &[u32], is_source: &[bool], limit_m: f32) -> Vec<f32> {
    /// Each sweep carries the distance at least one edge further, and usually all the way.
    const MAX_SWEEPS: usize = 40;
    let mut triangles = Vec::from_iter(mesh.triangles.iter().map(|t| corners(welded, *t)));
    let mut distances_m = vec![limit_m; welded.len()];
    for (&vertex, _) in welded.iter().zip(is_source).filter(|(_, is_source)| **is_source) {
        distances_m[vertex as usize] = 0.0;
    }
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

/// The vertices on the mesh's borders, then those that are one edge further in, and so on: `count` lists.
pub fn loops_from_border(mesh: &Mesh, count: usize) -> Vec<Vec<usize>> {
    let welded = weld(&mesh.positions);
    let mut is_listed = on_border(mesh, &welded);
    let mut loops = vec![Vec::from_iter((0..welded.len()).filter(|&vertex| is_listed[vertex]))];
    while loops.len() < count {
        let all = mesh.triangles.iter().flat_map(|triangle| edges(corners(&welded, *triangle)));
        let mut next =
            Vec::from_iter(all.filter(|&(a, b)| is_listed[a] && !is_listed[b]).map(|(_, b)| b));
        next.retain(|&vertex| !std::mem::replace(&mut is_listed[vertex], true));
        loops.push(next);
    }
    loops
}

/// The edges that only one triangle has, each in that triangle's order.
pub fn border_edges(mesh: &Mesh) -> Vec<(usize, usize)> {
    border_edges_of(mesh, &weld(&mesh.positions))
}

fn border_edges_of(mesh: &Mesh, welded: &[u32]) -> Vec<(usize, usize)> {
    let all = || mesh.triangles.iter().copied().flat_map(edges);
    let directed = FxHashSet::from_iter(all().map(|(a, b)| (welded[a], welded[b])));
    all().filter(|&(a, b)| !directed.contains(&(welded[b], welded[a]))).collect()
}

/// Each vertex's value, averaged with those of the triangles around it.
pub fn smoothed<T: Linear>(values: &[T], triangles: &[[u32; 3]], welded: &[u32]) -> Vec<T> {
    let mut sums = vec![(T::default(), 0.0); values.len()];
    for triangle in triangles {
        let [a, b, c] = corners(values, *triangle);
        for vertex in corners(welded, *triangle) {
            let (sum, count) = &mut sums[vertex as usize];
            *sum = *sum + a + b + c;
            *count += 3.0;
        }
    }
    let mean = |(value, &vertex): (&T, &u32)| match sums[vertex as usize] {
        (_, 0.0) => *value,
        (sum, count) => sum * f32::recip(count),
    };
    values.iter().zip(welded).map(mean).collect()
}

/// Only the first of the vertices that are welded together is marked.
fn on_border(mesh: &Mesh, welded: &[u32]) -> Vec<bool> {
    // An interior vertex meets each neighbour on two edges, so the XOR of them all is zero.
    let mut unpaired = vec![0; welded.len()];
    for (a, b) in mesh.triangles.iter().flat_map(|triangle| edges(corners(welded, *triangle))) {
        unpaired[a] ^= b + 1;
        unpaired[b] ^= a + 1;
    }
    unpaired.into_iter().map(|odd| odd != 0).collect()
}

fn edges([a, b, c]: [u32; 3]) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)].map(|(a, b)| (a as usize, b as usize))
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
