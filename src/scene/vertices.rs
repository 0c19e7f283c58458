//! A part's vertices and expressions, as `shaders/renderer.wgsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::VertexFormat::{self, Float32, Float32x2, Float32x3, Float32x4, Uint8x4, Uint32x3};

use crate::avatar::Part;
use crate::facemap::Mapping;
use crate::mesh::MorphDelta;

pub const FORMAT: &[VertexFormat] =
    &[Float32x3, Float32x3, Float32x2, Uint8x4, Float32x4, Uint32x3];
/// What a live head's vertex has after those.
pub const LIVE_FORMAT: &[VertexFormat] = &[Float32x3, Float32x3, Float32x3, Float32];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    joints: [u8; 4],
    weights: [f32; 4],
    /// A bit for each expression that moves it,
    expressions: [u32; 2],
    /// and where the first of those is in the table.
    first: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct LiveVertex {
    undisplaced: Vertex,
    fitted_position: Vec3,
    fitted_normal: Vec3,
    normal_on_scan: Vec3,
    share: f32,
}

/// The vertices, and a table with two vectors for each expression of each: position, then normal.
pub fn of(part: &Part) -> (Vec<Vertex>, Vec<Vec3>) {
    let mesh = &part.surface.mesh;
    let vertex = |i: usize| Vertex {
        position: mesh.positions[i],
        normal: part.normals[i],
        uv: mesh.uvs[i],
        joints: part.influences[i].joints,
        weights: part.influences[i].weights,
        ..Zeroable::zeroed()
    };
    let mut vertices: Vec<Vertex> = (0..mesh.positions.len()).map(vertex).collect();
    let numbered = part.morph_targets.iter().enumerate();
    let mut moves: Vec<(usize, &MorphDelta)> =
        numbered.flat_map(|(number, all)| all.iter().map(move |moved| (number, moved))).collect();
    moves.sort_by_key(|(_, moved)| moved.vertex);
    for (entry, (number, moved)) in moves.iter().enumerate().rev() {
        vertices[moved.vertex].expressions[number / 32] |= 1 << (number % 32);
        vertices[moved.vertex].first = entry as u32;
    }
    (vertices, moves.iter().flat_map(|(_, moved)| [moved.position, moved.normal]).collect())
}

/// The head without its displacement, which the shader finds again. `scale` is the avatar's.
pub fn live(head: &[Vertex], mapping: &Mapping, scale: f32) -> Vec<LiveVertex> {
    let (fitted, on_scan) = (mapping.fitted.normals(), mapping.on_scan().normals());
    let vertex = |(i, displacement): (usize, Vec3)| LiveVertex {
        undisplaced: Vertex { position: head[i].position - displacement * scale, ..head[i] },
        fitted_position: mapping.fitted.positions[i],
        fitted_normal: fitted[i],
        normal_on_scan: on_scan[i],
        share: mapping.shares[i] * scale,
    };
    mapping.displacements().enumerate().map(vertex).collect()
}
