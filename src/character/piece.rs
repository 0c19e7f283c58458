//! A mesh that follows any shape of the figure.

use std::hash::Hash;

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::points::{Points, Stencil};
use crate::mesh::{Mesh, topology};

/// A mesh whose vertices are [`Points`].
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub points: Points,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

impl Piece {
    /// Joins polygons, whose corners are named by a key, into triangles. `corner` describes each key
    /// once.
    pub fn from_polygons<Key: Copy + Eq + Hash>(
        polygons: impl IntoIterator<Item = Vec<Key>>,
        corner: impl Fn(Key) -> (Stencil, Vec3, Vec2),
    ) -> Self {
        let (mut piece, mut vertex_of) = (Self::default(), FxHashMap::default());
        for polygon in polygons {
            let mut vertex = |key: Key| {
                *vertex_of.entry(key).or_insert_with(|| {
                    let (stencil, offset, uv) = corner(key);
                    piece.points.push(&stencil, offset);
                    piece.uvs.push(uv);
                    piece.uvs.len() as u32 - 1
                })
            };
            let vertices: Vec<u32> = polygon.into_iter().map(&mut vertex).collect();
            piece
                .triangles
                .extend(vertices[1..].windows(2).map(|pair| [vertices[0], pair[0], pair[1]]));
        }
        piece
    }

    /// The triangles whose first vertex is kept.
    pub fn only(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.without(|triangle| !is_kept(triangle[0] as usize))
    }

    /// Without some triangles, and the vertices that only they use.
    pub fn without(&self, is_removed: impl Fn(&[u32; 3]) -> bool) -> Self {
        let kept = self.triangles.iter().filter(|triangle| !is_removed(triangle));
        Self::from_polygons(kept.map(|triangle| triangle.to_vec()), |vertex: u32| {
            let (stencil, offset) = self.points.get(vertex as usize);
            (stencil.to_vec(), offset, self.uvs[vertex as usize])
        })
    }

    /// Adds a strip along each open edge, which goes `thickness_m` inward from the surface on `rest`.
    pub fn turn_edges_in(&mut self, rest: &[Vec3], thickness_m: f32) {
        let mesh = self.on(rest);
        let normals = mesh.normals();
        let mut inner_of = FxHashMap::default();
        for (from, to) in topology::border_edges(&mesh) {
            let [inner_from, inner_to] = [from, to].map(|vertex| {
                *inner_of.entry(vertex).or_insert_with(|| {
                    let inward_m = -normals[vertex] * thickness_m;
                    self.points.append(&self.points.pinned([(vertex, inward_m)]));
                    self.uvs.push(self.uvs[vertex]);
                    self.uvs.len() as u32 - 1
                })
            });
            self.triangles
                .extend([[to as u32, from as u32, inner_from], [to as u32, inner_from, inner_to]]);
        }
    }

    pub fn append(&mut self, other: Self) {
        let first = self.uvs.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|t| t.map(|vertex| vertex + first)));
        self.points.append(&other.points);
        self.uvs.extend(other.uvs);
    }

    /// The mesh on a shape.
    pub fn on(&self, shape: &[Vec3]) -> Mesh {
        self.at(self.points.on(shape))
    }

    /// The mesh with its vertices at `positions`.
    pub fn at(&self, positions: Vec<Vec3>) -> Mesh {
        Mesh { positions, uvs: self.uvs.clone(), triangles: self.triangles.clone() }
    }
}
