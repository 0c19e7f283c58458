//! An avatar's meshes and textures on the GPU.

use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BindingResource::{Sampler, TextureView};

use super::vertices;
use crate::avatar::{Avatar, Material, Part};
use crate::gpu::{Encoding, Geometry, Gpu, Slot};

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
    /// The maps of a live head.
    blend: Option<wgpu::BindGroup>,
}

/// How one pass draws each kind of part.
pub struct Pipelines {
    pub solid: wgpu::RenderPipeline,
    pub cut_out: wgpu::RenderPipeline,
    pub live: wgpu::RenderPipeline,
}

impl Actor {
    pub fn material_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Slot::Uniform, Slot::Texture, Slot::Sampler, Slot::Texture])
    }

    pub fn new(gpu: &Gpu, avatar: &Arc<Avatar>) -> Self {
        let (layout, sampler) = (Self::material_layout(gpu), gpu.sampler(Default::default()));
        let upload = |(index, part): (usize, &Part)| {
            let (finish, texture) =
                (gpu.uniform(&Finish::of(part)), gpu.upload(&part.surface.texture, Encoding::Srgb));
            let ((vertices, table), triangles) = (vertices::of(part), &part.surface.mesh.triangles);
            let live = avatar.live.as_ref().filter(|_| index == 0);
            Drawn {
                geometry: match live {
                    Some(mapping) => Geometry::new(
                        gpu,
                        &vertices::live(&vertices, mapping, avatar.scale),
                        triangles,
                    ),
                    None => Geometry::new(gpu, &vertices, triangles),
                },
                material: gpu.bind(
                    &layout,
                    [
                        finish.as_entire_binding(),
                        TextureView(&texture),
                        Sampler(&sampler),
                        TextureView(&gpu.table(&table)),
                    ],
                ),
                cut_out: part.surface.cut_out,
                blend: live.map(|mapping| mapping.blend.group.clone()),
            }
        };
        let parts = avatar.parts.iter().enumerate().map(upload).collect();
        Self { avatar: Arc::downgrade(avatar), parts }
    }

    pub fn plays(&self, avatar: &Arc<Avatar>) -> bool {
        self.avatar.as_ptr() == Arc::as_ptr(avatar)
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        for part in &self.parts {
            pass.set_pipeline(match part.blend {
                Some(_) => &pipelines.live,
                None if part.cut_out => &pipelines.cut_out,
                None => &pipelines.solid,
            });
            pass.set_bind_group(1, part.blend.as_ref(), &[]);
            pass.set_bind_group(2, &part.material, &[]);
            part.geometry.draw(pass);
        }
    }
}

impl Finish {
    fn of(part: &Part) -> Self {
        let (wrap, shine, gloss) = match part.material {
            Material::Skin => (Vec3::new(0.5, 0.3, 0.25), 0.05, 24.0),
            Material::Eye => (Vec3::splat(0.3), 1.2, 500.0),
            Material::Hair => (Vec3::splat(0.6), 0.025, 40.0),
            Material::Cloth => (Vec3::splat(0.15), 0.004, 6.0),
        };
        Self { wrap, shine, gloss, cut_out: part.surface.cut_out.into(), padding: [0.0; 2] }
    }
}
