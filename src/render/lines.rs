//! Thin lines over the picture, for looking at rigs.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};
use wgpu::VertexFormat::{self, Float32x2, Float32x3};

use crate::gpu::{Geometry, Gpu};

pub const VERTEX_FORMAT: &[VertexFormat] = &[Float32x2, Float32x3];
const WIDTH_PX: f32 = 1.1;

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub ends_m: [Vec3; 2],
    /// In linear RGB.
    pub colour: Vec3,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LineVertex {
    screen: Vec2,
    colour: Vec3,
}

/// Two triangles a line. There must be at least one line.
pub fn geometry(gpu: &Gpu, lines: &[Line], clip_from_model: Mat4, size: UVec2) -> Geometry {
    let size = size.as_vec2();
    let corners = |&Line { ends_m, colour }: &Line| {
        let [from, to] = ends_m.map(|end| clip_from_model.project_point3(end).truncate());
        let aside = ((to - from) * size).perp().normalize_or_zero() * WIDTH_PX / size;
        [from - aside, from + aside, to + aside, to - aside]
            .map(|screen| LineVertex { screen, colour })
    };
    let quad = |line: u32| [[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|i| 4 * line + i));
    let triangles = Vec::from_iter((0..lines.len() as u32).flat_map(quad));
    Geometry::new(gpu, "lines", &Vec::from_iter(lines.iter().flat_map(corners)), &triangles)
}
