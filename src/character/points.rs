//! Points that are weighted sums of the figure's vertices, and so follow any shape.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::influence::{Influence, merged};
use crate::mesh::centroid;
use crate::mesh::smoothstep;
use crate::pack::{Figure, Morph, Proxy};

/// Vertices of the figure, and the share of each.
pub type Stencil = Vec<(u32, f32)>;

/// Each is a weighted sum of the figure's vertices, and an offset.
#[derive(Clone, Debug, Default)]
pub struct Points {
    /// The stencils, one after another. They are most of the wardrobe's memory, so points that are
    /// [pinned](Self::pinned) to others share them.
    terms: Arc<[(u32, f32)]>,
    /// For each point: its stencil among those, and its offset.
    points: Vec<(Range<u32>, Vec3)>,
}

impl<S: AsRef<[(u32, f32)]>> FromIterator<(S, Vec3)> for Points {
    fn from_iter<I: IntoIterator<Item = (S, Vec3)>>(all: I) -> Self {
        let mut terms = Vec::new();
        let point = |(stencil, offset): (S, Vec3)| {
            let start = terms.len() as u32;
            terms.extend_from_slice(stencil.as_ref());
            (start..terms.len() as u32, offset)
        };
        let points = all.into_iter().map(point).collect();
        Self { terms: terms.into(), points }
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&*self.terms, &self.points).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (terms, points) = <(Stencil, _)>::deserialize(deserializer)?;
        Ok(Self { terms: terms.into(), points })
    }
}

impl Points {
    /// Points that no change of shape moves.
    pub fn fixed(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(|point| (Stencil::new(), point)).collect()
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
        points.iter().map(carried).collect()
    }

    /// A proxy's vertices.
    pub fn of_proxy(proxy: &Proxy) -> Self {
        proxy.fittings.iter().map(|fitting| (&fitting.on, fitting.offset)).collect()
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
        Self::from_iter(points.par_iter().map(following).collect::<Vec<_>>())
    }

    /// The same points as sums of the figure's vertices, where they were sums of `others`.
    pub fn through(&self, others: &Self) -> Self {
        let through = |point: usize| {
            let (stencil, offset) = self.get(point);
            let terms = stencil.iter().map(|&(other, share)| (others.get(other as usize), share));
            let vertices = terms.clone().flat_map(|((inner, _), share)| {
                inner.iter().map(move |&(v, weight)| (v, weight * share))
            });
            (
                merged(vertices),
                offset + terms.map(|((_, offset), share)| offset * share).sum::<Vec3>(),
            )
        };
        Self::from_iter(self.indices().into_par_iter().map(through).collect::<Vec<_>>())
    }

    /// The points, each drawn by `share` of its place on `rest` toward the mean of those within `radius_m`.
    /// They are then smooth on every shape.
    pub fn smoothed(&self, rest: &[Vec3], radius_m: f32, share: impl Fn(Vec3) -> f32) -> Self {
        let points = self.on(rest);
        let mixed = |(own, point): (u32, &Vec3)| {
            let share = share(*point);
            let mut stencil = Stencil::new();
            if share > 0.0 {
                let weights =
                    points.iter().map(|other| smoothstep(radius_m, 0.0, other.distance(*point)));
                stencil.extend((0..).zip(weights).filter(|(_, weight)| *weight > 0.0));
                let sum: f32 = stencil.iter().map(|(_, weight)| weight).sum();
                stencil.iter_mut().for_each(|(_, weight)| *weight *= share / sum);
            }
            stencil.push((own, 1.0 - share));
            (stencil, Vec3::ZERO)
        };
        Self::from_iter((0..).zip(&points).map(mixed)).through(self)
    }

    /// Where the points are on a shape.
    pub fn on(&self, shape: &[Vec3]) -> Vec<Vec3> {
        self.indices().map(|point| self.one_on(point, shape)).collect()
    }

    #[inline]
    pub fn one_on(&self, point: usize, shape: &[Vec3]) -> Vec3 {
        let (stencil, offset) = self.get(point);
        stencil.iter().map(|&(v, share)| shape[v as usize] * share).sum::<Vec3>() + offset
    }

    /// The points that a morph moves.
    pub fn moved_by(&self, morph: &Morph, figure: &Figure) -> Vec<usize> {
        let mut is_moved = vec![false; figure.positions.len()];
        morph.iter().for_each(|(vertex, _)| is_moved[*vertex as usize] = true);
        let follows = |point: &usize| self.get(*point).0.iter().any(|(v, _)| is_moved[*v as usize]);
        self.indices().filter(follows).collect()
    }

    /// New points, each at an offset from one of these.
    pub fn pinned(&self, pins: impl IntoIterator<Item = (usize, Vec3)>) -> Self {
        let pin = |(point, further): (usize, Vec3)| {
            let (stencil, offset) = &self.points[point];
            (stencil.clone(), offset + further)
        };
        Self { terms: self.terms.clone(), points: pins.into_iter().map(pin).collect() }
    }

    /// These points, and then the `others`.
    pub fn followed_by(&self, others: &Self) -> Self {
        let first = self.terms.len() as u32;
        let moved = |(stencil, offset): &(Range<u32>, Vec3)| {
            (stencil.start + first..stencil.end + first, *offset)
        };
        Self {
            terms: self.terms.iter().chain(others.terms.iter()).copied().collect(),
            points: self.points.iter().cloned().chain(others.points.iter().map(moved)).collect(),
        }
    }

    /// The skin weights of each point, mixed from those of its vertices.
    pub fn influences(&self, figure: &Figure) -> Vec<Influence> {
        let bones = |&(vertex, share): &(u32, f32)| {
            figure.weights[vertex as usize]
                .iter()
                .map(move |&(bone, weight)| (bone, weight * share))
        };
        let influence = |point| Influence::strongest(self.get(point).0.iter().flat_map(bones));
        self.indices().into_par_iter().map(influence).collect()
    }

    /// A point's stencil and offset.
    #[inline]
    fn get(&self, point: usize) -> (&[(u32, f32)], Vec3) {
        let (Range { start, end }, offset) = self.points[point];
        (&self.terms[start as usize..end as usize], offset)
    }

    fn indices(&self) -> Range<usize> {
        0..self.points.len()
    }
}
