//! Takes panels out of one of the pack's garments. A panel is an island of its texture layout.

use std::cmp::Reverse;

use glam::Vec3;

use super::subdivide::Subdivision;
use super::{Garment, Piece, Points};
use crate::mesh::topology;
use crate::pack::{Proxy, Quad};

/// One piece for each of the garment's fabrics, or all of the proxy if it has none.
pub fn of(proxy: &Proxy, garment: &Garment) -> Vec<Piece> {
    let (quads, uvs) = (&proxy.polygons.quads, &proxy.polygons.uvs);
    let on_figure = Points::of_proxy(proxy);
    let subdivision = garment.subdivided.then(|| Subdivision::of(quads).with_smooth_borders());
    let piece_of = |quads: &[Quad]| {
        let on_proxy = match &subdivision {
            Some(subdivision) => subdivision.fine(quads, uvs),
            None => {
                let corners =
                    quads.iter().map(|quad| quad.vertices.into_iter().zip(quad.uvs).collect());
                Piece::from_polygons(corners, |(vertex, uv): (u32, u32)| {
                    (vec![(vertex, 1.0)], Vec3::ZERO, uvs[uv as usize])
                })
            }
        };
        Piece { points: on_proxy.points.through(&on_figure), ..on_proxy }
    };
    if garment.fabrics.is_empty() {
        return vec![piece_of(quads)];
    }
    let panels = numbered(quads, uvs.len());
    let of_fabric = |numbers: &[usize]| {
        let chosen = numbers.iter().filter_map(|&number| panels.get(number));
        piece_of(&Vec::from_iter(chosen.flatten().copied()))
    };
    garment.fabrics.iter().map(|fabric| of_fabric(&fabric.panels)).collect()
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
