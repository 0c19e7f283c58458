//! Draws a performance, for the screen or for a file.

mod actor;
mod actor_builder;
mod lod;
mod pipelines;
mod quality;
mod shot;
#[cfg(test)]
mod tests;
mod vertices;
mod wires;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec4};
use image::RgbaImage;
use wgpu::BindingResource::{Sampler, TextureView};

pub use self::actor::Actor;
use self::actor::MeshUploader;
pub use self::actor_builder::ActorBuilder;
use self::pipelines::{FORMAT, Pipelines, SMOOTH_SAMPLES};
pub use self::quality::{AdaptiveQuality, RenderQuality};
pub use self::shot::Shot;
use crate::avatar::Animator;
use crate::character::Blendshape;
use crate::gpu::{self, DEPTH_FORMAT, Gpu, GpuError};
use crate::mesh::colour;

/// Coarse on purpose: its blur is the softness of the shadows.
const SHADOW_PX: u32 = 512;
/// More than any look needs. They fit in the smallest uniform buffer that wgpu promises.
const MAX_JOINTS: usize = 208;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Scene {
    clip_from_model: Mat4,
    shadow_from_model: Mat4,
    eye: Vec4,
    head: Vec4,
    lamps: [Vec4; 3],
    expressions: [Vec4; Blendshape::COUNT],
    posed_from_rest: [[Vec4; 3]; MAX_JOINTS],
}

pub struct SceneRenderer {
    gpu: Gpu,
    scene: wgpu::Buffer,
    shadow_map: wgpu::TextureView,
    /// The scene alone, and with the shadow map.
    groups: [wgpu::BindGroup; 2],
    /// Plain and smooth, each made when it is first needed.
    pipelines: [Option<Pipelines>; 2],
    /// Kept while the avatar stays the same, and the size and the quality.
    actor: Option<Actor>,
    canvas: Option<Canvas>,
}

struct Canvas {
    size: UVec2,
    picture: wgpu::Texture,
    /// Of a smooth picture.
    samples: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl SceneRenderer {
    pub fn new(gpu: &Gpu) -> Self {
        let scene = gpu.uniform(&Scene::zeroed());
        let shadow_map = gpu::view(&gpu.target(DEPTH_FORMAT, UVec2::splat(SHADOW_PX), 1, 1));
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let [unlit, lit] = pipelines::scene_layouts(gpu);
        let groups = [
            gpu.bind(&unlit, [scene.as_entire_binding()]),
            gpu.bind(
                &lit,
                [scene.as_entire_binding(), TextureView(&shadow_map), Sampler(&comparison)],
            ),
        ];
        let pipelines = [None, None];
        Self { gpu: gpu.clone(), scene, shadow_map, groups, pipelines, actor: None, canvas: None }
    }

    /// Spares [`Self::draw`] the making of this actor.
    pub fn set_actor(&mut self, actor: &Actor) {
        self.actor = Some(actor.clone());
    }

    /// Draws into a texture that stays the same for as long as `size` and `quality` do.
    pub fn draw(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
        quality: RenderQuality,
    ) -> &wgpu::Texture {
        let (gpu, RenderQuality { scale, msaa, error_px }) = (&self.gpu, quality);
        let size = (size.as_vec2() * scale).as_uvec2().max(UVec2::ONE);
        self.actor.take_if(|actor| !Arc::ptr_eq(&actor.avatar, animator.avatar()));
        self.canvas.take_if(|canvas| (canvas.size, canvas.samples.is_some()) != (size, msaa));
        let actor = self
            .actor
            .get_or_insert_with(|| MeshUploader::new(gpu).actor(animator.avatar().clone()));
        let canvas = self.canvas.get_or_insert_with(|| Canvas::new(gpu, size, msaa));
        let pipelines =
            self.pipelines[usize::from(msaa)].get_or_insert_with(|| Pipelines::new(gpu, msaa));
        let scene = shot.scene(animator, size);
        gpu.queue.write_buffer(&self.scene, 0, bytemuck::bytes_of(&scene));
        let wires =
            shot.colliders.then(|| wires::of(gpu, &animator.sway, scene.clip_from_model, size));
        let (pixel_m, shadow_texel_m) = (scene.eye.w, scene.lamps[0].w);

        gpu.run(|encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(gpu::depth_attachment(&self.shadow_map)),
                ..Default::default()
            });
            pass.set_bind_group(0, &self.groups[0], &[]);
            // Surfaces are lifted by three texels before they look for their shadow.
            actor.draw(&mut pass, &pipelines.for_lamp, 1.2 * error_px * shadow_texel_m);
            drop(pass);

            let picture = gpu::view(&canvas.picture);
            let target = wgpu::RenderPassColorAttachment {
                resolve_target: msaa.then_some(&picture),
                ..gpu::colour_attachment(canvas.samples.as_ref().unwrap_or(&picture))
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(target)],
                depth_stencil_attachment: Some(gpu::depth_attachment(&canvas.depth)),
                ..Default::default()
            });
            pass.set_bind_group(0, &self.groups[1], &[]);
            actor.draw(&mut pass, &pipelines.for_camera, error_px * pixel_m);
            for pipeline in &pipelines.behind {
                pass.set_pipeline(pipeline);
                pass.draw(0..6, 0..1);
            }
            if let Some(wires) = &wires {
                pass.set_pipeline(&pipelines.wires);
                wires.draw(&mut pass);
            }
        });
        &canvas.picture
    }

    /// Lets go of the last avatar, and of its picture.
    pub fn clear(&mut self) {
        (self.actor, self.canvas) = (None, None);
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.canvas.as_ref().map(|canvas| &canvas.picture)
    }

    /// The last picture, which is then no longer drawn over.
    pub fn take_picture(&mut self) -> Option<wgpu::Texture> {
        self.canvas.take().map(|canvas| canvas.picture)
    }

    pub fn render_image(
        &mut self,
        animator: &Animator,
        shot: Shot,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        let picture = self.draw(animator, shot, size, RenderQuality::GOOD).clone();
        Ok(colour::picture(&self.gpu.read_texels(&picture)?))
    }
}

impl Canvas {
    fn new(gpu: &Gpu, size: UVec2, msaa: bool) -> Self {
        let samples = if msaa { SMOOTH_SAMPLES } else { 1 };
        Self {
            size,
            picture: gpu.target(FORMAT, size, 1, 1),
            samples: msaa.then(|| gpu::view(&gpu.target(FORMAT, size, 1, samples))),
            depth: gpu::view(&gpu.target(DEPTH_FORMAT, size, 1, samples)),
        }
    }
}
