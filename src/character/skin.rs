//! The figure's skin in three pieces: the head, what lies inside it, and the body.
//!
//! The head and the body are subdivided, as their own edges are too long to carry a face or to look round.
//! The head has a texture layout of its own.
//! The other two keep that of the pack's atlas.

use std::collections::HashSet;

use glam::{Vec2, Vec3};

use super::Piece;
use super::refine::Refinement;
use super::subdivide::Subdivision;
use crate::mesh::topology;
use crate::pack::{Figure, Quad};

/// How much more densely than evenly the texels lie at the nose: across, and down.
const FACE_DENSITY: Vec2 = Vec2::new(1.6, 1.5);
/// The pack's edges are short enough within this distance of the nose tip. On the skull they are longer.
const FACE_M: f32 = 0.085;
/// The empty border of the head's texture, as a share of it.
const MARGIN: f32 = 0.01;

pub struct Skin {
    pub head: Piece,
    /// Where the head's vertices are in the pack's atlas.
    pub head_in_atlas: Vec<Vec2>,
    /// The eye sockets and the inside of the mouth.
    pub inside: Piece,
    subdivision: Subdivision,
    body: Vec<Quad>,
    /// The figure's vertices that the head and the body share.
    neck_seam: Vec<u32>,
}

impl Skin {
    pub fn new(figure: &Figure, nose_tip: u32) -> Self {
        let (quads, uvs) = (&figure.skin.quads, &figure.skin.uvs);
        let islands = topology::islands(uvs.len(), quads.iter().map(|quad| quad.uvs));
        let island = |quad: &Quad| islands[quad.uvs[0] as usize];
        let corners = quads.iter().flat_map(|quad| quad.vertices.into_iter().zip(quad.uvs));
        let nose_uv =
            corners.filter(|(vertex, _)| *vertex == nose_tip).fold(0, |_, (_, uv)| uv as usize);
        let (head, rest): (Vec<Quad>, Vec<Quad>) =
            quads.iter().partition(|q| island(q) == islands[nose_uv]);

        let height = |quad: &Quad| figure.positions[quad.vertices[0] as usize].y;
        let chin_m = head.iter().map(height).fold(f32::MAX, f32::min);
        let below_head: HashSet<u32> =
            rest.iter().filter(|quad| height(quad) < chin_m).map(island).collect();
        let (body, inside): (Vec<Quad>, Vec<Quad>) =
            rest.iter().partition(|quad| below_head.contains(&island(quad)));

        let subdivision = Subdivision::of(&[&head[..], &body].concat());
        let on_head: HashSet<u32> = head.iter().flat_map(|quad| quad.vertices).collect();
        let neck_seam = body
            .iter()
            .flat_map(|quad| quad.vertices)
            .filter(|vertex| on_head.contains(vertex))
            .collect();
        let head = subdivision.fine_quads(&head, uvs);
        let nose_m = figure.positions[nose_tip as usize];
        let is_on_skull = |point: Vec3| point.y > nose_m.y && point.distance(nose_m) > FACE_M;
        let mut head = Refinement::of(&head, &head.points.on(&figure.positions), is_on_skull)
            .piece(&head.quads);
        let layout = head_layout(&head.uvs, uvs[nose_uv]);
        let head_in_atlas = std::mem::replace(&mut head.uvs, layout);
        Self {
            head,
            head_in_atlas,
            inside: subdivision.coarse(&inside, uvs),
            subdivision,
            body,
            neck_seam,
        }
    }

    /// The body, less what clothes cover.
    pub fn body(&self, figure: &Figure, hidden: &HashSet<u32>) -> Piece {
        let shows = |quad: &&Quad| !quad.vertices.iter().all(|vertex| hidden.contains(vertex));
        let quads: Vec<Quad> = self.body.iter().filter(shows).copied().collect();
        self.subdivision.fine(&quads, &figure.skin.uvs)
    }

    /// Points of the line where the head meets the body, on a shape.
    pub fn neck_seam(&self, shape: &[Vec3]) -> Vec<Vec3> {
        self.neck_seam.iter().map(|&vertex| shape[vertex as usize]).collect()
    }
}

/// The atlas has the head on its side. This stands it up, and gives the face more of the room.
fn head_layout(in_atlas: &[Vec2], nose: Vec2) -> Vec<Vec2> {
    let from_nose = || {
        in_atlas
            .iter()
            .map(|uv| (*uv - nose) * Vec2::new(1.0, -1.0))
            .map(|uv| Vec2::new(uv.y, uv.x))
    };
    let (low, high) = from_nose().fold((Vec2::MAX, Vec2::MIN), |(l, h), uv| (l.min(uv), h.max(uv)));
    let spread = |offset: Vec2| {
        let to_edge = Vec2::select(offset.cmplt(Vec2::ZERO), -low, high);
        let crowded = offset * FACE_DENSITY / (1.0 + (FACE_DENSITY - 1.0) * offset.abs() / to_edge);
        MARGIN + (1.0 - 2.0 * MARGIN) * (crowded - low) / (high - low)
    };
    from_nose().map(spread).collect()
}

#[cfg(test)]
mod tests {
    use crate::mesh::{corners, nearest};

    #[test]
    fn head_texture_is_upright_and_unmirrored() {
        let character = crate::character::for_tests();
        let head = character.skin.head.on(character.rest());
        let uv_near = |x, y| {
            head.uvs
                [nearest(&head.positions, character.nose_tip() + glam::vec3(x, y, -0.02)).unwrap()]
        };
        assert!(uv_near(0.04, 0.0).x > uv_near(-0.04, 0.0).x);
        assert!(uv_near(0.0, 0.08).y < uv_near(0.0, -0.06).y);
        assert!(head.uvs.iter().all(|uv| uv.min_element() > 0.0 && uv.max_element() < 1.0));
        let areas = head
            .triangles
            .iter()
            .map(|t| corners(&head.uvs, *t))
            .map(|[a, b, c]| (c - a).perp_dot(b - a));
        assert!(areas.filter(|area| *area <= 0.0).count() < head.triangles.len() / 200);
    }
}
