//! Decimates a scan by vertex clustering before it is projected. Its triangles are a few texels wide, and cost more than those texels do.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::{Mesh, corners, topology};

/// About as far apart as the head's own vertices are.
const CELL_M: f32 = 0.0026;
/// Vertices in a cell are merged if their normals and their gains are within about this of each other,
/// so creases and the lids' lining stay.
const NORMAL_STEP: f32 = 0.8;
const GAIN_STEP: f32 = 0.25;

/// The scan's triangles, on fewer of its vertices. With a seam in its texture it is left whole.
pub fn triangles(mesh: &Mesh, normals: &[Vec3], gains: &[Vec3]) -> Vec<[u32; 3]> {
    if topology::weld(&mesh.positions).into_iter().zip(0..).any(|(first, vertex)| first != vertex) {
        return mesh.triangles.clone();
    }
    let steps = |value: Vec3, step: f32| (value / step + 1024.5).as_ivec3();
    let cluster = |vertex: usize| -> ([IVec3; 2], i32) {
        let places = [steps(mesh.positions[vertex], CELL_M), steps(normals[vertex], NORMAL_STEP)];
        (places, (gains[vertex].y / GAIN_STEP + 0.5) as i32)
    };
    let off_middle = |vertex: u32| {
        let place = mesh.positions[vertex as usize];
        place.distance_squared((steps(place, CELL_M) - 1024).as_vec3() * CELL_M)
    };
    let clusters = Vec::from_iter((0..normals.len()).map(cluster));
    let mut most_central = FxHashMap::default();
    for (cluster, vertex) in clusters.iter().zip(0..) {
        let kept = most_central.entry(cluster).or_insert(vertex);
        if off_middle(vertex) < off_middle(*kept) {
            *kept = vertex;
        }
    }
    let merged = Vec::from_iter(clusters.iter().map(|cluster| most_central[cluster]));
    let triangles = mesh.triangles.iter().map(|triangle| corners(&merged, *triangle));
    triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    const SIDE: u32 = 61;

    /// A square sheet with vertices a millimetre apart.
    fn sheet(height_m: impl Fn(f32) -> f32) -> Mesh {
        let uvs = Vec::from_iter(
            (0..SIDE * SIDE).map(|i| 0.001 * Vec2::new((i % SIDE) as f32, (i / SIDE) as f32)),
        );
        let cells = (0..SIDE * (SIDE - 1)).filter(|i| i % SIDE < SIDE - 1);
        Mesh {
            positions: uvs.iter().map(|uv| uv.extend(height_m(uv.x))).collect(),
            triangles: cells
                .flat_map(|i| [[i, i + 1, i + SIDE], [i + 1, i + SIDE + 1, i + SIDE]])
                .collect(),
            uvs,
        }
    }

    fn thinned(mesh: &Mesh) -> Vec<[u32; 3]> {
        triangles(mesh, &mesh.normals(), &vec![Vec3::ONE; mesh.positions.len()])
    }

    #[test]
    fn few_triangles_cover_the_same_sheet_and_keep_its_crease() {
        let valley_m = |x_m: f32| (x_m - 0.03).abs();
        let mesh = sheet(valley_m);
        let thinned = thinned(&mesh);
        assert!(thinned.len() < mesh.triangles.len() / 3, "{}", thinned.len());
        let mut area_m2 = 0.0;
        for [a, b, c] in thinned.iter().map(|triangle| corners(&mesh.positions, *triangle)) {
            area_m2 += 0.5 * (b - a).cross(c - a).z;
            let middle = (a + b + c) / 3.0;
            assert!((middle.z - valley_m(middle.x)).abs() < 1e-4, "{middle}");
        }
        assert!((area_m2 / 0.0036 - 1.0).abs() < 0.05, "{area_m2}");
    }

    #[test]
    fn mesh_with_a_seam_is_left_whole() {
        let mut mesh = sheet(|_| 0.0);
        mesh.append(&mesh.clone());
        assert_eq!(thinned(&mesh), mesh.triangles);
    }
}
