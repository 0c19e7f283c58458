//! A mesh that follows any shape of the figure.

use std::hash::Hash;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::points::{Points, Stencil};
use crate::mesh::{Mesh, smoothstep, topology};

/// A mesh whose vertices are [`Points`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
        let (keys, triangles) = topology::triangulated(polygons);
        let corners =
            keys.into_iter().map(corner).map(|(stencil, offset, uv)| ((stencil, offset), uv));
        let (points, uvs): (Vec<_>, _) = corners.unzip();
        Self { points: Points::from_iter(points), uvs, triangles }
    }

    /// The triangles whose first vertex is kept.
    pub fn only(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.without(|triangle| !is_kept(triangle[0] as usize))
    }

    /// Without some triangles, and the vertices that only they use.
    pub fn without(&self, is_removed: impl Fn(&[u32; 3]) -> bool) -> Self {
        let kept = self.triangles.iter().filter(|triangle| !is_removed(triangle));
        let (vertices, triangles) =
            topology::triangulated(kept.map(|triangle| triangle.map(|v| v as usize)));
        Self {
            points: self.points.pinned(vertices.iter().map(|&vertex| (vertex, Vec3::ZERO))),
            uvs: vertices.iter().map(|&vertex| self.uvs[vertex]).collect(),
            triangles,
        }
    }

    /// Adds a strip along each open edge that `is_turned` on `rest`. `inward` gives its width and direction from
    /// a point of the edge, and the normal there.
    pub fn turn_edges_in(
        &mut self,
        rest: &[Vec3],
        is_turned: impl Fn(Vec3) -> bool,
        inward: impl Fn(Vec3, Vec3) -> Vec3,
    ) {
        let mesh = self.on(rest);
        let normals = mesh.normals();
        let mut pins = Vec::from_iter((0..self.uvs.len()).map(|vertex| (vertex, Vec3::ZERO)));
        let mut inner_of = FxHashMap::default();
        for (from, to) in topology::border_edges(&mesh)
            .into_iter()
            .filter(|(from, _)| is_turned(mesh.positions[*from]))
        {
            let [inner_from, inner_to] = [from, to].map(|vertex| {
                *inner_of.entry(vertex).or_insert_with(|| {
                    pins.push((vertex, inward(mesh.positions[vertex], normals[vertex])));
                    self.uvs.push(self.uvs[vertex]);
                    self.uvs.len() as u32 - 1
                })
            });
            self.triangles
                .extend([[to as u32, from as u32, inner_from], [to as u32, inner_from, inner_to]]);
        }
        self.points = self.points.pinned(pins);
    }

    /// Rounds the corners of the open edges that are above `lowest_m` on `rest`, to about this radius. The cloth
    /// beside an edge moves with it.
    pub fn round_edges(&mut self, rest: &[Vec3], lowest_m: f32, radius_m: f32) {
        let mesh = self.on(rest);
        let edges = topology::border_edges(&mesh)
            .into_iter()
            .map(|(from, to)| [mesh.positions[from], mesh.positions[to]]);
        let edges = Vec::from_iter(edges.filter(|[from, _]| from.y > lowest_m - radius_m));
        let middles =
            Vec::from_iter(edges.iter().map(|[from, to]| (from.midpoint(*to), from.distance(*to))));
        let to_mean = |&(own, _): &(Vec3, f32)| {
            let weighted = middles.iter().map(|&(other, length_m)| {
                (other - own).extend(1.0)
                    * length_m
                    * smoothstep(radius_m, 0.0, other.distance(own))
            });
            let sum: Vec4 = weighted.sum();
            (own, sum.truncate() / sum.w.max(f32::MIN_POSITIVE))
        };
        let moves = Vec::from_iter(middles.iter().map(to_mean));
        let moved = |(vertex, point): (usize, &Vec3)| {
            let gaps_m = moves.iter().map(|(middle, by)| (middle.distance(*point), by));
            let sum: Vec4 = gaps_m
                .map(|(gap_m, by)| {
                    by.extend(1.0) * smoothstep(radius_m, 0.0, gap_m) / (gap_m * gap_m + 1e-6)
                })
                .sum();
            let fade = smoothstep(lowest_m, lowest_m + radius_m, point.y);
            (vertex, sum.truncate() / (sum.w + radius_m.powi(-2)) * fade)
        };
        self.points = self.points.pinned(mesh.positions.iter().enumerate().map(moved));
    }

    pub fn append(&mut self, other: Self) {
        let first = self.uvs.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|t| t.map(|vertex| vertex + first)));
        self.points = self.points.followed_by(&other.points);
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
