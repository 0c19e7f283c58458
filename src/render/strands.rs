//! Single strands over hair cards, for the best tier's close-ups. `shaders/strands.wgsl` draws them.
//!
//! A card is flat, and its picture blurs when it is seen at an angle. Strands hide both. Each card has one
//! ribbon, which is drawn once for each of its strands, so that they need neither memory nor rigging of
//! their own.

use std::cmp::Reverse;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::VertexFormat::{self, Float32x4};

use super::MeshDesc;
use super::vertices::Vertex;
use crate::gpu::{Geometry, Gpu};
use crate::mesh::curve;

/// Strands have faded out where a pixel is this wide. `shaders/strands.wgsl` has the same.
pub const WIDEST_PIXEL_M: f32 = 0.0013;

/// What a strand's vertex has after the fields of a [`Vertex`].
pub const FORMAT: &[VertexFormat] = &[Float32x4, Float32x4];

/// A strip of a mesh that is two vertices wide.
#[derive(Clone)]
pub struct HairCard {
    /// Row by row, from the root.
    pub vertices: Range<usize>,
    /// How many single strands are drawn over it.
    pub strands: u32,
}

/// `Card` in the shader follows the vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StrandVertex {
    /// In the middle of a row.
    middle: Vertex,
    /// From there to the card's edge, in space and in the texture.
    across: Vec3,
    across_v: f32,
    /// The edge of the ribbon: -1 or 1.
    side: f32,
    /// The share of the card's length.
    along: f32,
    length_m: f32,
    card: f32,
}

/// The ribbons of a mesh's cards.
pub struct GpuStrands {
    geometry: Geometry,
    /// The triangles of the cards that have a first strand, a second, and so on. The cards with the most
    /// strands come first.
    triangles_by_strand: Vec<u32>,
}

impl GpuStrands {
    /// `vertices` are those of the mesh. `None` if it has no strands.
    pub fn new(gpu: &Gpu, desc: MeshDesc, vertices: &[Vertex]) -> Option<Self> {
        let mut cards = Vec::from_iter(desc.cards.iter().filter(|card| card.strands > 0));
        cards.sort_by_key(|card| Reverse(card.strands));
        let mut triangles_by_strand = vec![0; cards.first()?.strands as usize];
        let (mut ribbons, mut triangles) = (Vec::new(), Vec::new());
        for (number, card) in cards.into_iter().enumerate() {
            let first = ribbons.len() as u32;
            ribbons.extend(ribbon(&vertices[card.vertices.clone()], number));
            for near in (first..ribbons.len() as u32 - 2).step_by(2) {
                triangles.extend([[near, near + 1, near + 3], [near, near + 3, near + 2]]);
            }
            triangles_by_strand[..card.strands as usize].fill(triangles.len() as u32);
        }
        let geometry = Geometry::new(gpu, &desc.surface.name, &ribbons, &triangles);
        Some(Self { geometry, triangles_by_strand })
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        for (strand, triangles) in (0..).zip(&self.triangles_by_strand) {
            self.geometry.draw_instance(pass, 0..*triangles, strand);
        }
    }
}

/// Two vertices in the middle of each row of a card. The shader moves them apart.
fn ribbon(card: &[Vertex], number: usize) -> impl Iterator<Item = StrandVertex> {
    let rows = card.as_chunks::<2>().0;
    let path = Vec::from_iter(rows.iter().map(|[a, b]| a.position.midpoint(b.position)));
    let length_m = curve::length_m(&path).max(f32::MIN_POSITIVE);
    let mut along_m = 0.0;
    rows.iter().enumerate().flat_map(move |(row, [a, b])| {
        along_m += path[row].distance(path[row.saturating_sub(1)]);
        let mut middle = *a;
        middle.position = path[row];
        middle.normal = a.normal.midpoint(b.normal);
        middle.uv = a.uv.midpoint(b.uv);
        [-1.0, 1.0].map(|side| StrandVertex {
            middle,
            across: b.position - middle.position,
            across_v: b.uv.y - middle.uv.y,
            side,
            along: along_m / length_m,
            length_m,
            card: number as f32,
        })
    })
}
