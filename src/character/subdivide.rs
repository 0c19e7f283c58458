//! One step of Catmull-Clark subdivision on some of a mesh's quads, as stencils.
//!
//! The border of the subdivided part stays where it was, and the quads beyond it take in its new
//! points, so the two parts meet without a crack.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::influence::merged;
use super::piece::Piece;
use super::points::{Points, Stencil};
use crate::pack::Quad;

/// A vertex of the mesh and its texture coordinate, as indices.
pub type Corner = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Point {
    Corner(Corner),
    /// The lesser corner comes first.
    Edge(Corner, Corner),
    Face([Corner; 4]),
}

impl Point {
    /// The corners that it lies midway between.
    pub fn corners(self) -> Vec<Corner> {
        match self {
            Self::Corner(corner) => vec![corner],
            Self::Edge(a, b) => vec![a, b],
            Self::Face(corners) => corners.into(),
        }
    }

    pub fn uv(self, uvs: &[Vec2]) -> Vec2 {
        let corners = self.corners();
        corners.iter().map(|(_, uv)| uvs[*uv as usize]).sum::<Vec2>() / corners.len() as f32
    }

    /// It is the same on both sides of a texture's seam.
    fn without_uvs(self) -> Self {
        match self {
            Self::Corner((vertex, _)) => Self::Corner((vertex, 0)),
            Self::Edge((a, _), (b, _)) => Self::Edge((a, 0), (b, 0)),
            Self::Face(_) => self,
        }
    }
}

/// Quads whose vertices are sums of those of another mesh.
pub struct QuadMesh {
    pub points: Points,
    pub quads: Vec<Quad>,
    pub uvs: Vec<Vec2>,
}

pub struct Subdivision {
    /// The subdivided quads at each vertex.
    around: FxHashMap<u32, Vec<[u32; 4]>>,
    has_smooth_borders: bool,
}

impl Subdivision {
    pub fn of(quads: &[Quad]) -> Self {
        let mut around: FxHashMap<u32, Vec<[u32; 4]>> = FxHashMap::default();
        for quad in quads {
            quad.vertices
                .iter()
                .for_each(|&vertex| around.entry(vertex).or_default().push(quad.vertices));
        }
        Self { around, has_smooth_borders: false }
    }

    /// Rounds the borders too, as cubic B-splines. It is for a mesh that nothing else meets.
    pub fn with_smooth_borders(self) -> Self {
        Self { has_smooth_borders: true, ..self }
    }

    /// The quads that it was made of, each split in four.
    pub fn fine(&self, quads: &[Quad], uvs: &[Vec2]) -> Piece {
        self.piece(quads.iter().flat_map(quarters).map(Vec::from), uvs)
    }

    /// The same as quads, four for each and in their order.
    pub fn fine_quads(&self, quads: &[Quad], uvs: &[Vec2]) -> QuadMesh {
        let (mut vertex_of, mut uv_of) = (FxHashMap::default(), FxHashMap::default());
        let (mut stencils, mut fine_uvs) = (Vec::new(), Vec::new());
        let mut quad_of = |points: [Point; 4]| Quad {
            vertices: points.map(|point| {
                *vertex_of.entry(point.without_uvs()).or_insert_with(|| {
                    stencils.push((self.stencil(point), Vec3::ZERO));
                    stencils.len() as u32 - 1
                })
            }),
            uvs: points.map(|point| {
                *uv_of.entry(point).or_insert_with(|| {
                    fine_uvs.push(point.uv(uvs));
                    fine_uvs.len() as u32 - 1
                })
            }),
        };
        let quads = quads.iter().flat_map(quarters).map(&mut quad_of).collect();
        QuadMesh { points: Points::from_iter(stencils), quads, uvs: fine_uvs }
    }

    /// Other quads of the same mesh, left whole.
    pub fn coarse(&self, quads: &[Quad], uvs: &[Vec2]) -> Piece {
        self.piece(quads.iter().map(|quad| self.outline(quad)), uvs)
    }

    fn piece(&self, polygons: impl Iterator<Item = Vec<Point>>, uvs: &[Vec2]) -> Piece {
        Piece::from_polygons(polygons, |point| (self.stencil(point), Vec3::ZERO, point.uv(uvs)))
    }

    /// A quad that is left whole, with the new points on its edges.
    pub fn outline(&self, quad: &Quad) -> Vec<Point> {
        let (c, mut outline) = (corners(quad), Vec::new());
        for (from, to) in (0..4).map(|i| (c[i], c[(i + 1) % 4])) {
            outline.push(Point::Corner(from));
            outline.extend(self.sharing(from.0, to.0).next().map(|_| edge(from, to)));
        }
        // A fan from a split edge's middle has no flat triangles.
        let middle = outline.iter().position(|point| matches!(point, Point::Edge(..)));
        outline.rotate_left(middle.unwrap_or(0));
        outline
    }

    fn sharing(&self, a: u32, b: u32) -> impl Iterator<Item = &[u32; 4]> {
        self.around.get(&a).into_iter().flatten().filter(move |quad| quad.contains(&b))
    }

    pub fn stencil(&self, point: Point) -> Stencil {
        merged(match point {
            Point::Corner(corner) => self.vertex_stencil(corner.0),
            Point::Edge(a, b) => self.edge_stencil(a.0, b.0),
            Point::Face(corners) => corners.map(|(vertex, _)| (vertex, 0.25)).to_vec(),
        })
    }

    fn edge_stencil(&self, a: u32, b: u32) -> Stencil {
        let faces: Vec<u32> = self.sharing(a, b).flatten().copied().collect();
        match faces.len() {
            8 => faces.into_iter().map(|v| (v, 1.0 / 16.0)).chain([(a, 0.25), (b, 0.25)]).collect(),
            _ => vec![(a, 0.5), (b, 0.5)],
        }
    }

    fn vertex_stencil(&self, vertex: u32) -> Stencil {
        let faces = self.around.get(&vertex).map_or(&[][..], Vec::as_slice);
        let ring = merged(faces.iter().flatten().map(|&v| (v, 1.0)));
        // Around an inner vertex, each face adds one neighbour across an edge and one across itself.
        if ring.len() != 2 * faces.len() + 1 {
            return self.border_stencil(vertex, faces);
        }
        let n = faces.len() as f32;
        let share = |(other, faces): (u32, f32)| match faces {
            _ if other == vertex => (other, 1.0 - 1.75 / n),
            2.0.. => (other, 1.5 / (n * n)),
            _ => (other, 0.25 / (n * n)),
        };
        ring.into_iter().map(share).collect()
    }

    fn border_stencil(&self, vertex: u32, faces: &[[u32; 4]]) -> Stencil {
        let edges = faces.iter().flat_map(|quad| (0..4).map(|i| [quad[i], quad[(i + 1) % 4]]));
        let neighbours =
            edges.filter_map(|[a, b]| (a == vertex).then_some(b).or((b == vertex).then_some(a)));
        let along_border = neighbours.filter(|&other| self.sharing(vertex, other).count() == 1);
        match Vec::from_iter(along_border)[..] {
            [before, after] if self.has_smooth_borders => {
                vec![(before, 0.125), (vertex, 0.75), (after, 0.125)]
            }
            _ => vec![(vertex, 1.0)],
        }
    }
}

/// The four quads that one is split into. The first point of each is a corner, and the second is on an edge.
pub fn quarters(quad: &Quad) -> [[Point; 4]; 4] {
    let c = corners(quad);
    std::array::from_fn(|i| {
        let (before, after) = (edge(c[(i + 3) % 4], c[i]), edge(c[i], c[(i + 1) % 4]));
        [Point::Corner(c[i]), after, Point::Face(c), before]
    })
}

fn corners(quad: &Quad) -> [Corner; 4] {
    std::array::from_fn(|i| (quad.vertices[i], quad.uvs[i]))
}

fn edge(a: Corner, b: Corner) -> Point {
    Point::Edge(a.min(b), a.max(b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Mesh, topology};

    fn cube() -> (Vec<Vec3>, [Quad; 6]) {
        let corner =
            |i: u32| Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }));
        let faces =
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        ((0..8).map(corner).collect(), faces.map(|vertices| Quad { vertices, uvs: [0; 4] }))
    }

    #[test]
    fn cube_shrinks_to_catmull_and_clarks_points() {
        let (shape, quads) = cube();
        let points = Subdivision::of(&quads).fine(&quads, &[Vec2::ZERO]).points.on(&shape);
        assert_eq!(points.len(), 26);
        for expected in [Vec3::splat(5.0 / 9.0), Vec3::new(0.75, 0.75, 0.0), Vec3::X] {
            assert!(points.iter().any(|point| point.abs_diff_eq(expected, 1e-6)), "{expected}");
        }
    }

    #[test]
    fn fine_and_coarse_parts_meet_without_a_crack() {
        let (shape, quads) = cube();
        let (subdivision, uvs) = (Subdivision::of(&quads[..3]), [Vec2::ZERO]);
        let mut whole: Mesh = subdivision.fine(&quads[..3], &uvs).on(&shape);
        whole.append(&subdivision.coarse(&quads[3..], &uvs).on(&shape));
        assert!(topology::distances_to_border(&whole, 9.0).iter().all(|distance| *distance == 9.0));
    }
}
