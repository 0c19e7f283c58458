//! Splits the quads of a subdivided mesh once more, but only those whose straight edges a close-up would show.
//!
//! The mesh's own vertices stay where they are. Each new point is Catmull and Clark's, moved back by as much
//! as their scheme would move its neighbours. Along a border, that is the four-point scheme.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::influence::merged;
use super::piece::Piece;
use super::points::Stencil;
use super::subdivide::{Point, QuadMesh, Subdivision, quarters};
use crate::pack::Quad;

/// An edge is split if its middle is further than this from the curve. That is a third of a pixel in a
/// 1080p picture of the face.
const MAX_SAG_M: f32 = 0.00013;
/// A shorter edge is not seen to be straight.
const SHORTEST_EDGE_M: f32 = 0.005;

pub struct Refinement<'a> {
    mesh: &'a QuadMesh,
    whole: Subdivision,
    /// Of only the quads that are split.
    split: Subdivision,
    /// The vertices of each of those.
    split_quads: FxHashSet<[u32; 4]>,
}

impl<'a> Refinement<'a> {
    /// `positions` are those of the mesh's vertices at rest. Only a quad whose vertices `may_split` is split.
    pub fn of(mesh: &'a QuadMesh, positions: &[Vec3], may_split: impl Fn(Vec3) -> bool) -> Self {
        let whole = Subdivision::of(&mesh.quads).with_smooth_borders();
        let at = |vertex: u32| positions[vertex as usize];
        let sags = |edge: Point| {
            let Point::Edge((a, _), (b, _)) = edge else { return false };
            let on_curve =
                || interpolating(&whole, edge).into_iter().map(|(v, share)| at(v) * share);
            at(a).distance(at(b)) > SHORTEST_EDGE_M
                && (on_curve().sum::<Vec3>() - at(a)).reject_from(at(b) - at(a)).length()
                    > MAX_SAG_M
        };
        let is_split = |quad: &&Quad| {
            quad.vertices.iter().all(|&vertex| may_split(at(vertex)))
                && quarters(quad).iter().any(|quarter| sags(quarter[1]))
        };
        let split = Vec::from_iter(mesh.quads.iter().filter(is_split).copied());
        let split_quads = split.iter().map(|quad| quad.vertices).collect();
        Self { mesh, split: Subdivision::of(&split), split_quads, whole }
    }

    /// Some of the mesh's quads, as sums of the same vertices as the mesh's own points.
    pub fn piece(&self, quads: &[Quad]) -> Piece {
        let polygons =
            quads.iter().flat_map(|quad| match self.split_quads.contains(&quad.vertices) {
                true => quarters(quad).map(Vec::from).into(),
                false => vec![self.split.outline(quad)],
            });
        let piece = Piece::from_polygons(polygons, |point| {
            (interpolating(&self.whole, point), Vec3::ZERO, point.uv(&self.mesh.uvs))
        });
        Piece { points: piece.points.through(&self.mesh.points), ..piece }
    }
}

fn interpolating(subdivision: &Subdivision, point: Point) -> Stencil {
    if let Point::Corner((vertex, _)) = point {
        return vec![(vertex, 1.0)];
    }
    let corners = point.corners();
    let share = (corners.len() as f32).recip();
    let moved_back = corners.into_iter().flat_map(|corner| {
        let moved = subdivision.stencil(Point::Corner(corner)).into_iter();
        moved.map(move |(vertex, weight)| (vertex, -share * weight)).chain([(corner.0, share)])
    });
    merged(moved_back.chain(subdivision.stencil(point)))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use glam::Vec2;

    use super::*;
    use crate::character::Points;
    use crate::mesh::topology;

    #[test]
    fn collar_is_rounded_where_that_is_allowed_and_has_no_crack() {
        const SIDES: u32 = 16;
        const RADIUS_M: f32 = 0.07;
        let on_ring = |i: u32| Vec2::from_angle(TAU * (i / 4) as f32 / SIDES as f32) * RADIUS_M;
        let positions =
            Vec::from_iter((0..4 * SIDES).map(|i| on_ring(i).extend((i % 4) as f32 / 100.0)));
        let quad = |i: u32| Quad {
            vertices: [i, i + 4, i + 5, i + 1].map(|v| v % (4 * SIDES)),
            uvs: [0; 4],
        };
        let mesh = QuadMesh {
            points: Points::fixed(positions.iter().copied()),
            quads: (0..4 * SIDES).filter(|i| i % 4 < 3).map(quad).collect(),
            uvs: vec![Vec2::ZERO],
        };
        let refined =
            Refinement::of(&mesh, &positions, |point| point.z > 0.005).piece(&mesh.quads).on(&[]);
        let borders = topology::border_edges(&refined);
        let count_at = |z_m: f32| {
            borders.iter().filter(|(a, _)| (refined.positions[*a].z - z_m).abs() < 1e-5).count()
        };
        assert_eq!([count_at(0.0), count_at(0.03), borders.len()], [16, 32, 48]);
        // The middle of a straight edge would be 1.3 mm inside.
        assert!(
            refined
                .positions
                .iter()
                .all(|point| (point.truncate().length() - RADIUS_M).abs() < 2e-4)
        );
    }
}
