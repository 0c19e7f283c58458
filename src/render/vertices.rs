//! A mesh's vertices and morph targets, as `shaders/skinning.wgsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::VertexFormat::{
    self, Float32, Float32x2, Float32x3, Float32x4, Snorm8x4, Snorm16x2, Uint8x4, Uint32x3,
};

use super::{BLANK_TARGET, LiveHead, MeshDesc};
use crate::mesh::Buckets;

pub const FORMAT: &[VertexFormat] =
    &[Float32x3, Float32x3, Snorm8x4, Float32x2, Uint8x4, Float32x4, Uint32x3, Snorm8x4, Snorm16x2];
/// What a live head's vertex has after those.
pub const LIVE_FORMAT: &[VertexFormat] = &[Float32x3, Float32x3, Float32x3, Float32];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    tangent: [i8; 4],
    pub uv: Vec2,
    joints: [u8; 4],
    weights: [f32; 4],
    /// A bit for each morph target that moves it.
    morph_mask: [u32; 2],
    /// The index of the first of its deltas.
    first_delta: u32,
    occlusion: [i8; 4],
    finish: [i16; 2],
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

/// The vertices, and the morph deltas in order of vertex: for each, a position and then a normal.
pub fn of(desc: MeshDesc) -> (Vec<Vertex>, Vec<Vec3>) {
    let mesh = &desc.surface.mesh;
    let vertex = |i: usize| Vertex {
        position: mesh.positions[i],
        normal: desc.normals[i],
        tangent: (desc.tangents[i] * 127.0).round().as_i8vec4().to_array(),
        uv: mesh.uvs[i],
        joints: desc.influences[i].joints,
        weights: desc.influences[i].weights,
        occlusion: desc.occlusion[i].to_array(),
        finish: (desc.finish[i] * f32::from(i16::MAX)).as_i16vec2().to_array(),
        ..Zeroable::zeroed()
    };
    let mut vertices: Vec<Vertex> = (0..mesh.positions.len()).map(vertex).collect();
    let targets = desc.morph_targets.iter().map(Vec::as_slice).enumerate();
    let targets = targets.chain([(BLANK_TARGET, desc.blank_target)]);
    let deltas = targets.flat_map(|(target, all)| {
        all.iter().map(move |delta| (delta.vertex, (target as u32, [delta.position, delta.normal])))
    });
    let (deltas, mut table) = (Buckets::new(vertices.len(), deltas), Vec::new());
    for (index, vertex) in vertices.iter_mut().enumerate() {
        vertex.first_delta = table.len() as u32;
        for &(target, delta) in deltas.of(index) {
            vertex.morph_mask[target as usize / 32] |= 1 << (target % 32);
            table.push(delta);
        }
    }
    (vertices, table.into_flattened())
}

/// The head without its displacement, which the shader finds again.
pub fn live(head: &[Vertex], LiveHead { mapping, scale }: LiveHead) -> Vec<LiveVertex> {
    let fitted = mapping.fitted.normals();
    let on_scan = mapping.on_scan().normals();
    let vertex = |(i, displacement): (usize, Vec3)| LiveVertex {
        undisplaced: Vertex { position: head[i].position - displacement * scale, ..head[i] },
        fitted_position: mapping.fitted.positions[i],
        fitted_normal: fitted[i],
        normal_on_scan: on_scan[i],
        share: mapping.shares[i] * scale,
    };
    mapping.displacements().enumerate().map(vertex).collect()
}
