//! An avatar's meshes and textures on the GPU.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::VertexFormat::{self, Float32x2, Float32x3, Float32x4, Uint8x4};

use crate::avatar::{Avatar, Material, Part};
use crate::gpu::{Encoding, Geometry, Gpu, Slot};

pub const VERTEX: &[VertexFormat] = &[Float32x3, Float32x3, Float32x2, Uint8x4, Float32x4];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    joints: [u8; 4],
    weights: [f32; 4],
}

/// `Material` in `shaders/stage.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Finish {
    wrap: Vec3,
    shine: f32,
    gloss: f32,
    cut_out: f32,
    padding: [f32; 2],
}

pub struct Actor {
    avatar: Weak<Avatar>,
    parts: Vec<Drawn>,
}

struct Drawn {
    geometry: Geometry,
    material: wgpu::BindGroup,
    cut_out: bool,
}

impl Actor {
    pub fn material_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Slot::Uniform, Slot::Texture, Slot::Sampler])
    }

    pub fn new(gpu: &Gpu, avatar: &Arc<Avatar>) -> Self {
        let (layout, sampler) = (Self::material_layout(gpu), gpu.sampler(Default::default()));
        let upload = |part: &Part| {
            let (finish, texture) =
                (gpu.uniform(&Finish::of(part)), gpu.upload(&part.surface.texture, Encoding::Srgb));
            Drawn {
                geometry: Geometry::new(gpu, &vertices(part), &part.surface.mesh.triangles),
                material: gpu.bind(
                    &layout,
                    [finish.as_entire_binding(), TextureView(&texture), Sampler(&sampler)],
                ),
                cut_out: part.surface.cut_out,
            }
        };
        Self { avatar: Arc::downgrade(avatar), parts: avatar.parts.iter().map(upload).collect() }
    }

    pub fn plays(&self, avatar: &Arc<Avatar>) -> bool {
        self.avatar.as_ptr() == Arc::as_ptr(avatar)
    }

    /// `pipelines` are for the solid parts and for the cut-out ones.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: [&wgpu::RenderPipeline; 2]) {
        for part in &self.parts {
            pass.set_pipeline(pipelines[usize::from(part.cut_out)]);
            pass.set_bind_group(2, &part.material, &[]);
            part.geometry.draw(pass);
        }
    }
}

impl Finish {
    fn of(part: &Part) -> Self {
        let (wrap, shine, gloss) = match part.material {
            Material::Skin => (Vec3::new(0.5, 0.3, 0.25), 0.035, 24.0),
            Material::Eye => (Vec3::splat(0.3), 1.2, 500.0),
            Material::Hair => (Vec3::splat(0.6), 0.025, 40.0),
            Material::Cloth => (Vec3::splat(0.15), 0.004, 6.0),
        };
        Self { wrap, shine, gloss, cut_out: part.surface.cut_out.into(), padding: [0.0; 2] }
    }
}

fn vertices(Part { surface, influences, .. }: &Part) -> Vec<Vertex> {
    let (mesh, normals) = (&surface.mesh, surface.mesh.normals());
    let vertex = |i: usize| Vertex {
        position: mesh.positions[i],
        normal: normals[i],
        uv: mesh.uvs[i],
        joints: influences[i].joints,
        weights: influences[i].weights,
    };
    (0..normals.len()).map(vertex).collect()
}
