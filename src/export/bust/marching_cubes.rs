//! Lorensen and Cline's marching cubes, with a table that always gives a closed, manifold surface.
//!
//! The table is worked out from the faces of a cube. On each face a line cuts off every run of inside
//! corners, so two cubes always agree about the face between them. The lines join into loops, and each
//! loop is a fan of triangles.

use std::sync::LazyLock;

use glam::{IVec3, Vec3};

use super::block::{self, Block, CELLS, SAMPLES};

/// A vertex keeps this share of its edge from either end, so that no two coincide.
const END_GAP: f32 = 0.03;

/// An edge of a cube: its lower corner, which has a bit for each axis, and the axis that it runs along.
type Edge = (usize, usize);

/// The triangles for each set of inside corners.
static TABLE: LazyLock<[Vec<[Edge; 3]>; 256]> = LazyLock::new(|| std::array::from_fn(triangles));

/// The surface within one block.
#[derive(Default)]
pub struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

pub struct Vertex {
    /// The place in the whole lattice at which its edge begins, and the axis of that edge.
    pub edge: (IVec3, usize),
    pub position: Vec3,
    pub colour: Option<Vec3>,
}

pub fn patch(block: &Block) -> Patch {
    let mut patch = Patch::default();
    let mut vertex_on = vec![[None; 3]; SAMPLES];
    let offset = |corner: usize| IVec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as i32));
    let steps: [usize; 8] = std::array::from_fn(|corner| Block::index_of(offset(corner)));
    for cell in block::places(IVec3::ZERO, IVec3::splat(CELLS - 1)) {
        let first = Block::index_of(cell);
        let is_inside = |corner: usize| block.samples[first + steps[corner]].distance_m < 0.0;
        let case = (0..8).fold(0, |case, corner| case | usize::from(is_inside(corner)) << corner);
        for edges in &TABLE[case] {
            patch.triangles.push(edges.map(|(corner, axis)| {
                *vertex_on[first + steps[corner]][axis].get_or_insert_with(|| {
                    patch.vertices.push(vertex(block, cell + offset(corner), axis));
                    patch.vertices.len() as u32 - 1
                })
            }));
        }
    }
    patch
}

fn vertex(block: &Block, place: IVec3, axis: usize) -> Vertex {
    let [from, to] =
        [place, place + IVec3::AXES[axis]].map(|at| block.samples[Block::index_of(at)]);
    let share = (from.distance_m / (from.distance_m - to.distance_m)).clamp(END_GAP, 1.0 - END_GAP);
    let mixed = from.colour.zip(to.colour).map(|(from, to)| from.lerp(to, share));
    let place = block.first + place;
    Vertex {
        edge: (place, axis),
        position: (place.as_vec3() + Vec3::AXES[axis] * share) * block.voxel_m,
        colour: mixed.or(from.colour).or(to.colour),
    }
}

fn triangles(case: usize) -> Vec<[Edge; 3]> {
    let mut lines = Vec::from_iter(faces().flat_map(|face| lines_on(face, case)));
    let mut triangles = Vec::new();
    while let Some([first, mut last]) = lines.pop() {
        let mut ring = vec![first];
        while let Some(next) = lines.iter().position(|line| line[0] == last) {
            ring.push(last);
            last = lines.swap_remove(next)[1];
        }
        // A diagonal that lay in a face of the cube could also be one of the next cube's.
        let diagonals_in_faces = |&apex: &usize| {
            let others = (2..ring.len() - 1).map(|step| ring[(apex + step) % ring.len()]);
            others.filter(|other| share_a_face(ring[apex], *other)).count()
        };
        let apex = (0..ring.len()).min_by_key(diagonals_in_faces).unwrap_or(0);
        ring.rotate_left(apex);
        triangles.extend(ring[1..].array_windows().map(|&[b, c]| [ring[0], b, c]));
    }
    triangles
}

/// The corners of each face, anticlockwise from outside.
fn faces() -> impl Iterator<Item = [usize; 4]> {
    (0..3).flat_map(|axis| {
        let [w, u, v] = [0, 1, 2].map(|step| 1 << ((axis + step) % 3));
        [[0, v, u | v, u], [w, w | u, w | u | v, w | v]]
    })
}

/// For each run of inside corners: the edge on which it begins, and the one on which it ends.
fn lines_on(face: [usize; 4], case: usize) -> impl Iterator<Item = [Edge; 2]> {
    let is_inside = move |index: usize| case >> face[index % 4] & 1 == 1;
    let edge_after = move |index: usize| {
        let (from, to) = (face[index % 4], face[(index + 1) % 4]);
        (from.min(to), (from ^ to).trailing_zeros() as usize)
    };
    (0..4).filter(move |&before| !is_inside(before) && is_inside(before + 1)).filter_map(
        move |before| {
            let last = (before + 1..before + 4).find(|&index| !is_inside(index + 1))?;
            Some([edge_after(before), edge_after(last)])
        },
    )
}

fn share_a_face((a, a_axis): Edge, (b, b_axis): Edge) -> bool {
    (0..3).any(|axis| axis != a_axis && axis != b_axis && (a ^ b) >> axis & 1 == 0)
}

#[cfg(test)]
mod tests {
    use super::super::{field, solid};
    use super::*;

    #[test]
    fn noise_gives_a_closed_surface_that_faces_outward() {
        let noise = |point: Vec3| {
            let seed = point.as_ivec3().to_array().iter().fold(0, |seed, at| 1000 * seed + at + 99);
            if point.abs().max_element() > 20.0 {
                return 1.0;
            }
            // Some samples are exactly zero.
            f32::from(fastrand::Rng::with_seed(seed as u64).i8(-4..4))
        };
        let solid = field::surface_from(vec![IVec3::ZERO], |key| Block::new(key, 1.0, noise));
        assert_eq!(solid::flaws(&solid.triangles), [0; 0]);
        let share = solid.volume_and_centre().0 / 41.0_f32.powi(3);
        assert!((0.4..0.6).contains(&share), "{share}");
    }
}
