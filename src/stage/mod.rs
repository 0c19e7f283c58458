//! Draws a performance, for the screen or for a file.

mod actor;
mod shot;
#[cfg(test)]
mod tests;
mod vertices;
mod wires;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec4};
use image::RgbaImage;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use self::actor::{Actor, Pipelines};
pub use self::shot::Shot;
use crate::avatar::Performance;
use crate::character::expression;
use crate::facemap::Blend;
use crate::gpu::{self, DEPTH_FORMAT, Draw, Gpu, GpuError, Slot, shader};
use crate::mesh::colour;

/// The shader encodes sRGB itself, as egui takes its pictures in this format.
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const SAMPLES: u32 = 4;
/// Coarse on purpose: its blur is the softness of the shadows.
const SHADOW_PX: u32 = 512;
/// As many as fit in the smallest uniform buffer that wgpu promises.
const MAX_JOINTS: usize = 208;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Scene {
    clip_from_model: Mat4,
    shadow_from_model: Mat4,
    eye: Vec4,
    head: Vec4,
    lamps: [Vec4; 3],
    expressions: [Vec4; expression::COUNT],
    posed_from_rest: [Mat4; MAX_JOINTS],
}

pub struct Stage {
    gpu: Gpu,
    scene: wgpu::Buffer,
    shadow_map: wgpu::TextureView,
    /// The scene alone, and with the shadow map.
    groups: [wgpu::BindGroup; 2],
    for_lamp: Pipelines,
    for_camera: Pipelines,
    backdrop: wgpu::RenderPipeline,
    wires: wgpu::RenderPipeline,
    /// Kept while the avatar and the size stay the same.
    actor: Option<Actor>,
    canvas: Option<Canvas>,
}

struct Canvas {
    picture: wgpu::Texture,
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Stage {
    pub fn new(gpu: &Gpu) -> Self {
        let scene = gpu.uniform(&Scene::zeroed());
        let shadow_map = gpu::view(&gpu.target(DEPTH_FORMAT, UVec2::splat(SHADOW_PX), 1, 1));
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let unlit = gpu.layout(&[Slot::Uniform]);
        let lit = gpu.layout(&[Slot::Uniform, Slot::DepthTexture, Slot::ComparisonSampler]);
        let groups = [
            gpu.bind(&unlit, [scene.as_entire_binding()]),
            gpu.bind(
                &lit,
                [scene.as_entire_binding(), TextureView(&shadow_map), Sampler(&comparison)],
            ),
        ];

        let (shader, material) =
            (shader!(gpu, "maps", "blend", "stage", "live"), Actor::material_layout(gpu));
        let solid = Draw {
            shader: &shader,
            entries: ["for_camera", "shade"],
            groups: &[Some(&lit), None, Some(&material)],
            vertex: vertices::FORMAT,
            targets: &[FORMAT],
            depth: true,
            samples: SAMPLES,
            alpha_to_coverage: false,
        };
        let groups_for_lamp = &[Some(&unlit), None, Some(&material)];
        let shadow = Draw {
            entries: ["for_lamp", "block_light"],
            groups: groups_for_lamp,
            targets: &[],
            samples: 1,
            ..solid
        };
        let backdrop = Draw {
            entries: ["for_backdrop", "shade_backdrop"],
            groups: &[Some(&lit)],
            vertex: &[],
            ..solid
        };
        let (blend, vertex) =
            (Blend::layout(gpu), &[vertices::FORMAT, vertices::LIVE_FORMAT].concat());
        let live = |entries: [&str; 2], scene: &wgpu::BindGroupLayout, baked: Draw| {
            Draw { entries, groups: &[Some(scene), Some(&blend), Some(&material)], vertex, ..baked }
                .build(gpu)
        };
        let blocking = shadow.build(gpu);
        Self {
            gpu: gpu.clone(),
            for_lamp: Pipelines {
                solid: blocking.clone(),
                cut_out: blocking,
                live: live(["live_for_lamp", "block_light"], &unlit, shadow),
            },
            for_camera: Pipelines {
                solid: solid.build(gpu),
                cut_out: Draw { alpha_to_coverage: true, ..solid }.build(gpu),
                live: live(["live_for_camera", "shade_live"], &lit, solid),
            },
            backdrop: backdrop.build(gpu),
            wires: wires::pipeline(gpu, solid),
            scene,
            shadow_map,
            groups,
            actor: None,
            canvas: None,
        }
    }

    /// Draws into a texture that stays the same for as long as `size` does.
    pub fn draw(&mut self, performance: &Performance, shot: Shot, size: UVec2) -> &wgpu::Texture {
        let gpu = &self.gpu;
        self.actor.take_if(|actor| !actor.plays(performance.avatar()));
        self.canvas
            .take_if(|canvas| UVec2::new(canvas.picture.width(), canvas.picture.height()) != size);
        let actor = self.actor.get_or_insert_with(|| Actor::new(gpu, performance.avatar()));
        let canvas = self.canvas.get_or_insert_with(|| Canvas {
            picture: gpu.target(FORMAT, size, 1, 1),
            samples: gpu::view(&gpu.target(FORMAT, size, 1, SAMPLES)),
            depth: gpu::view(&gpu.target(DEPTH_FORMAT, size, 1, SAMPLES)),
        });
        let scene = shot.scene(performance, size);
        gpu.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));
        let wires =
            shot.colliders.then(|| wires::of(gpu, &performance.sway, scene.clip_from_model, size));

        gpu.run(|encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(gpu::depth_attachment(&self.shadow_map)),
                ..Default::default()
            });
            pass.set_bind_group(0, &self.groups[0], &[]);
            actor.draw(&mut pass, &self.for_lamp);
            drop(pass);

            let picture = gpu::view(&canvas.picture);
            let resolved = wgpu::RenderPassColorAttachment {
                resolve_target: Some(&picture),
                ..gpu::colour_attachment(&canvas.samples)
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(resolved)],
                depth_stencil_attachment: Some(gpu::depth_attachment(&canvas.depth)),
                ..Default::default()
            });
            pass.set_bind_group(0, &self.groups[1], &[]);
            actor.draw(&mut pass, &self.for_camera);
            pass.set_pipeline(&self.backdrop);
            pass.draw(0..3, 0..1);
            if let Some(wires) = &wires {
                pass.set_pipeline(&self.wires);
                wires.draw(&mut pass);
            }
        });
        &canvas.picture
    }

    /// Lets go of the last avatar, and of its picture.
    pub fn clear(&mut self) {
        (self.actor, self.canvas) = (None, None);
    }

    /// The last picture, which is then no longer drawn over.
    pub fn take_picture(&mut self) -> Option<wgpu::Texture> {
        self.canvas.take().map(|canvas| canvas.picture)
    }

    pub fn photograph(
        &mut self,
        performance: &Performance,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        let picture = self.draw(performance, shot, size).clone();
        Ok(colour::picture(&self.gpu.read_texels(&picture)?))
    }
}
