//! Points and meshes that are weighted sums of the figure's vertices, and so follow any shape.

use std::hash::Hash;

use glam::{Affine3A, Mat3, Vec2, Vec3};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::mesh::{Mesh, centroid, topology};
use crate::pack::{Figure, Morph, Proxy};

/// Vertices of the figure, and the share of each.
pub type Stencil = Vec<(u32, f32)>;

/// Each is a weighted sum of the figure's vertices, and an offset.
#[derive(Clone, Debug, Default)]
pub struct Points(Vec<(Stencil, Vec3)>);

/// A mesh whose vertices are [`Points`].
#[derive(Clone, Debug, Default)]
pub struct Piece {
    pub points: Points,
    pub uvs: Vec<Vec2>,
    pub triangles: Vec<[u32; 3]>,
}

/// The joints that move a vertex. The weights sum to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    pub joints: [u8; 4],
    pub weights: [f32; 4],
}

impl Points {
    /// Points that no change of shape moves.
    pub fn fixed(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self(points.into_iter().map(|point| (Stencil::new(), point)).collect())
    }

    /// Points that follow the least-squares affine map of some of the figure's vertices from `rest`.
    pub fn carried(rest: &[Vec3], vertices: &[u32], points: &[Vec3]) -> Self {
        /// In square metres. Along an axis that the vertices span less than this, nothing stretches.
        const FLAT_M2: f32 = 1e-4;
        let (at, count) = (|vertex: u32| rest[vertex as usize], vertices.len() as f32);
        let middle = centroid(vertices.iter().map(|&vertex| at(vertex)));
        let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
        let spread: Mat3 = vertices.iter().map(|&vertex| outer(at(vertex) - middle)).sum();
        let inverse = (spread + Mat3::IDENTITY * FLAT_M2 * count).inverse();
        let carried = |point: &Vec3| {
            let lean = inverse * (point - middle);
            let stencil = Stencil::from_iter(
                vertices.iter().map(|&v| (v, count.recip() + lean.dot(at(v) - middle))),
            );
            let offset = point - stencil.iter().map(|&(v, share)| at(v) * share).sum::<Vec3>();
            (stencil, offset)
        };
        Self(points.iter().map(carried).collect())
    }

    /// A proxy's vertices.
    pub fn of_proxy(proxy: &Proxy) -> Self {
        Self(proxy.fittings.iter().map(|fitting| (fitting.on.to_vec(), fitting.offset)).collect())
    }

    /// Points that each move as the nearest of some of the figure's vertices do from `rest`. A point that
    /// is far from them all follows more of them, and so moves more smoothly.
    pub fn following(rest: &[Vec3], vertices: &[u32], points: &[Vec3]) -> Self {
        /// Of the vertices that are followed: how much further than the nearest they may be.
        const SPREAD_M: f32 = 0.025;
        const SPREAD_A_METRE: f32 = 0.7;
        let following = |point: &Vec3| {
            let distances_m = vertices.iter().map(|&v| (v, rest[v as usize].distance(*point)));
            let nearest_m = distances_m.clone().map(|(_, m)| m).fold(f32::MAX, f32::min);
            let spread_m = SPREAD_M + SPREAD_A_METRE * nearest_m;
            let near = distances_m.map(|(v, m)| (v, 1.0 - (m - nearest_m) / spread_m));
            let mut stencil = Stencil::from_iter(near.filter(|(_, share)| *share > 0.0));
            let sum: f32 = stencil.iter().map(|(_, share)| share * share).sum();
            for (_, share) in &mut stencil {
                *share *= *share / sum;
            }
            let offset =
                point - stencil.iter().map(|&(v, share)| rest[v as usize] * share).sum::<Vec3>();
            (stencil, offset)
        };
        Self(points.par_iter().map(following).collect())
    }

    /// The same points as sums of the figure's vertices, where they were sums of `others`.
    pub fn through(&self, others: &Self) -> Self {
        let through = |(stencil, offset): &(Stencil, Vec3)| {
            let terms = stencil.iter().map(|&(other, share)| (&others.0[other as usize], share));
            let vertices = terms.clone().flat_map(|((inner, _), share)| {
                inner.iter().map(move |&(v, weight)| (v, weight * share))
            });
            (
                merged(vertices),
                offset + terms.map(|((_, offset), share)| offset * share).sum::<Vec3>(),
            )
        };
        Self(self.0.par_iter().map(through).collect())
    }

    /// Where the points are on a shape.
    pub fn on(&self, shape: &[Vec3]) -> Vec<Vec3> {
        (0..self.0.len()).map(|point| self.one_on(point, shape)).collect()
    }

    #[inline]
    pub fn one_on(&self, point: usize, shape: &[Vec3]) -> Vec3 {
        let (stencil, offset) = &self.0[point];
        stencil.iter().map(|&(v, share)| shape[v as usize] * share).sum::<Vec3>() + offset
    }

    /// The points that a morph moves.
    pub fn moved_by(&self, morph: &Morph, figure: &Figure) -> Vec<usize> {
        let mut is_moved = vec![false; figure.positions.len()];
        morph.iter().for_each(|(vertex, _)| is_moved[*vertex as usize] = true);
        let follows = |point: &usize| self.0[*point].0.iter().any(|(v, _)| is_moved[*v as usize]);
        (0..self.0.len()).filter(follows).collect()
    }

    /// New points, each at an offset from one of these.
    pub fn pinned(&self, pins: impl IntoIterator<Item = (usize, Vec3)>) -> Self {
        let pin =
            |(point, offset): (usize, Vec3)| (self.0[point].0.clone(), self.0[point].1 + offset);
        Self(pins.into_iter().map(pin).collect())
    }

    /// The skin weights of each point, mixed from those of its vertices.
    pub fn influences(&self, figure: &Figure) -> Vec<Influence> {
        let bones = |&(vertex, share): &(u32, f32)| {
            figure.weights[vertex as usize]
                .iter()
                .map(move |&(bone, weight)| (bone, weight * share))
        };
        self.0
            .par_iter()
            .map(|(stencil, _)| Influence::strongest(stencil.iter().flat_map(bones)))
            .collect()
    }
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
                    piece.points.0.push((stencil, offset));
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
            let (stencil, offset) = self.points.0[vertex as usize].clone();
            (stencil, offset, self.uvs[vertex as usize])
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
                    let (stencil, offset) = self.points.0[vertex].clone();
                    self.points.0.push((stencil, offset - normals[vertex] * thickness_m));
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
        self.points.0.extend(other.points.0);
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

impl Influence {
    pub fn only(joint: usize) -> Self {
        Self { joints: [joint as u8, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// Where linear blend skinning takes a point.
    pub fn skin(&self, point: Vec3, palette: &[Affine3A]) -> Vec3 {
        let moved = self.joints.map(|joint| palette[usize::from(joint)].transform_point3(point));
        moved.iter().zip(self.weights).map(|(moved, weight)| moved * weight).sum()
    }

    /// Each joint, with its weight times `factor`.
    pub fn scaled(self, factor: f32) -> impl Iterator<Item = (u8, f32)> {
        self.joints.into_iter().zip(self.weights.map(|weight| weight * factor))
    }

    /// The weight of one joint.
    pub fn of(&self, joint: usize) -> f32 {
        let slots = self.joints.iter().zip(self.weights);
        slots.filter(|(other, _)| usize::from(**other) == joint).map(|(_, weight)| weight).sum()
    }

    /// The four joints with the most weight in all, or the root if there are none.
    pub fn strongest(weights: impl IntoIterator<Item = (u8, f32)>) -> Self {
        let mut totals = merged(weights);
        totals.retain(|(_, weight)| *weight > 0.0);
        totals.sort_by(|a, b| b.1.total_cmp(&a.1));
        totals.truncate(4);
        let sum: f32 = totals.iter().map(|(_, weight)| weight).sum();
        let mut influence = Self::only(0);
        for (slot, (joint, weight)) in totals.into_iter().enumerate() {
            (influence.joints[slot], influence.weights[slot]) = (joint, weight / sum);
        }
        influence
    }
}

/// The sum of the weights of each key, in order of key.
pub fn merged<Key: Ord + Copy>(weights: impl IntoIterator<Item = (Key, f32)>) -> Vec<(Key, f32)> {
    let mut weights: Vec<(Key, f32)> = weights.into_iter().collect();
    weights.sort_by_key(|(key, _)| *key);
    let runs = weights.chunk_by(|a, b| a.0 == b.0);
    runs.map(|run| (run[0].0, run.iter().map(|(_, weight)| weight).sum())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn influence_keeps_the_four_strongest_and_sums_to_one() {
        let weights = [(1, 0.1), (2, 0.2), (3, 0.05), (4, 0.15), (1, 0.3), (5, 0.25), (6, -0.05)];
        let influence = Influence::strongest(weights);
        assert_eq!(influence.joints, [1, 5, 2, 4]);
        assert!((influence.weights.iter().sum::<f32>() - 1.0).abs() < 1e-6);
        assert_eq!(Influence::strongest([]), Influence::only(0));
    }
}
