//! Takes panels out of one of the pack's garments. A panel is an island of its texture layout.

use std::cmp::Reverse;

use glam::{Vec2, Vec3};

use super::fabric::Fabric;
use super::refine::Refinement;
use super::subdivide::Subdivision;
use super::{Garment, NOSE_TIP_VERTEX, Piece, Points};
use crate::mesh::topology;
use crate::pack::{Proxy, Quad};

/// A shot of the face shows what is up to this far below the nose.
const FACE_SHOT_REACH_M: f32 = 0.27;

/// One piece for each of the garment's fabrics, or all of the proxy if it has none. `rest` is the
/// unmorphed figure.
pub fn of(proxy: &Proxy, garment: &Garment, rest: &[Vec3]) -> Vec<Piece> {
    let (quads, uvs) = (&proxy.polygons.quads, &proxy.polygons.uvs);
    let panels = numbered(quads, uvs.len());
    let of_fabric = |fabric: &Fabric| {
        let chosen = fabric.panels.iter().filter_map(|&number| panels.get(number));
        Vec::from_iter(chosen.flatten().copied())
    };
    let groups = match &garment.fabrics[..] {
        [] => vec![quads.clone()],
        fabrics => fabrics.iter().map(of_fabric).collect(),
    };
    let on_figure = Points::of_proxy(proxy);
    let on_proxy = if garment.subdivided {
        let fine = Subdivision::of(quads).with_smooth_borders().fine_quads(&groups.concat(), uvs);
        let lowest_m = rest[NOSE_TIP_VERTEX].y - FACE_SHOT_REACH_M;
        let positions = fine.points.on(&on_figure.on(rest));
        let refinement = Refinement::of(&fine, &positions, |point| point.y > lowest_m);
        let mut left = &fine.quads[..];
        let piece = |group: &Vec<Quad>| {
            refinement.piece(left.split_off(..4 * group.len()).unwrap_or_default())
        };
        groups.iter().map(piece).collect()
    } else {
        Vec::from_iter(groups.iter().map(|group| as_modelled(group, uvs)))
    };
    let on_figure = |piece: Piece| Piece { points: piece.points.through(&on_figure), ..piece };
    on_proxy.into_iter().map(on_figure).collect()
}

fn as_modelled(quads: &[Quad], uvs: &[Vec2]) -> Piece {
    let corners = quads.iter().map(|quad| quad.vertices.into_iter().zip(quad.uvs).collect());
    Piece::from_polygons(corners, |(vertex, uv): (u32, u32)| {
        (vec![(vertex, 1.0)], Vec3::ZERO, uvs[uv as usize])
    })
}

/// The quads of each panel. The one with the most comes first.
fn numbered(quads: &[Quad], uv_count: usize) -> Vec<Vec<Quad>> {
    let islands = topology::islands(uv_count, quads.iter().map(|quad| quad.uvs));
    let island = |quad: &Quad| islands[quad.uvs[0] as usize];
    let mut quads = quads.to_vec();
    quads.sort_by_key(island);
    let mut panels =
        Vec::from_iter(quads.chunk_by(|a, b| island(a) == island(b)).map(<[Quad]>::to_vec));
    panels.sort_by_key(|panel| Reverse(panel.len()));
    panels
}
