//! Records the passes of a frame.

use bytemuck::Zeroable;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::CommandEncoder;

use super::frame_uniform::{FrameUniform, SHADOW_MAP_PX};
use super::pipelines::{Pipelines, Subject};
use super::targets::Targets;
use super::{DrawList, RenderQuality, lines};
use crate::gpu::{self, DEPTH_FORMAT, Gpu};

/// A surface is lifted by three texels before it looks for its shadow, so what casts the shadow may be
/// simplified by this many texels for each pixel that the picture may be.
const SHADOW_ERROR_TEXELS: f32 = 1.2;

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    uniform: wgpu::Buffer,
    shadow_map: wgpu::TextureView,
    shadow_inputs: wgpu::BindGroup,
    forward_inputs: wgpu::BindGroup,
    /// Kept while the size and the quality stay the same.
    targets: Option<Targets>,
}

/// What the passes of one frame share.
struct Frame<'a> {
    list: &'a DrawList<'a>,
    uniform: FrameUniform,
    quality: RenderQuality,
    targets: Targets,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let pipelines = Pipelines::new(gpu);
        let uniform = gpu.uniform("frame", &FrameUniform::zeroed());
        let shadow_map =
            gpu::view(&gpu.target("shadow map", DEPTH_FORMAT, UVec2::splat(SHADOW_MAP_PX), 1, 1));
        let comparison = gpu.comparison_sampler();
        let inputs = [uniform.as_entire_binding(), TextureView(&shadow_map), Sampler(&comparison)];
        Self {
            shadow_inputs: gpu.bind("shadow inputs", &pipelines.shadow_layout, [inputs[0].clone()]),
            forward_inputs: gpu.bind("forward inputs", &pipelines.forward_layout, inputs),
            gpu: gpu.clone(),
            pipelines,
            uniform,
            shadow_map,
            targets: None,
        }
    }

    /// Draws into a texture that stays the same for as long as `size` and `quality` do.
    pub fn render(
        &mut self,
        list: &DrawList,
        size: UVec2,
        quality: RenderQuality,
    ) -> &wgpu::Texture {
        let size = (size.as_vec2() * quality.scale).as_uvec2().max(UVec2::ONE);
        let gpu = self.gpu.clone();
        let kept =
            self.targets.take().filter(|kept| (kept.size, kept.has_msaa()) == (size, quality.msaa));
        let targets = kept
            .unwrap_or_else(|| Targets::new(&gpu, &self.pipelines.post_layout, size, quality.msaa));
        let frame = Frame { list, uniform: FrameUniform::new(list, size), quality, targets };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&frame.uniform));
        gpu.submit("frame", |encoder| {
            self.shadow_pass(encoder, &frame);
            self.forward_pass(encoder, &frame);
            self.post_pass(encoder, &frame);
        });
        &self.targets.insert(frame.targets).picture
    }

    /// The last picture.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.targets.as_ref().map(|targets| &targets.picture)
    }

    /// The last picture, which is then no longer drawn over.
    pub fn take_picture(&mut self) -> Option<wgpu::Texture> {
        self.targets.take().map(|targets| targets.picture)
    }

    fn shadow_pass(&mut self, encoder: &mut CommandEncoder, frame: &Frame) {
        let _span = tracing::trace_span!("shadow pass").entered();
        let mut pass = gpu::begin_pass(encoder, "shadow pass", &[], Some(&self.shadow_map));
        pass.set_bind_group(0, &self.shadow_inputs, &[]);
        let error_m = SHADOW_ERROR_TEXELS * frame.quality.error_px * frame.uniform.shadow_texel_m;
        for mesh in frame.list.meshes {
            pass.set_pipeline(self.pipelines.get(Subject::Shadow(mesh.variant), false));
            mesh.draw(&mut pass, error_m);
        }
    }

    fn forward_pass(&mut self, encoder: &mut CommandEncoder, frame: &Frame) {
        let _span = tracing::trace_span!("forward pass").entered();
        let Frame { list, uniform, quality, targets } = frame;
        let colour = [Some(targets.hdr_attachment())];
        let mut pass = gpu::begin_pass(encoder, "forward pass", &colour, Some(&targets.depth));
        pass.set_bind_group(0, &self.forward_inputs, &[]);
        let error_m = quality.error_px * list.camera.pixel_m(targets.size.y);
        for mesh in list.meshes {
            pass.set_pipeline(self.pipelines.get(Subject::Mesh(mesh.variant), quality.msaa));
            mesh.draw(&mut pass, error_m);
        }
        // These come last, so that the depth test spares what the meshes hide of them.
        for subject in [Subject::Floor, Subject::Backdrop] {
            pass.set_pipeline(self.pipelines.get(subject, quality.msaa));
            pass.draw(0..6, 0..1);
        }
        if !list.lines.is_empty() {
            pass.set_pipeline(self.pipelines.get(Subject::Lines, quality.msaa));
            lines::geometry(&self.gpu, list.lines, uniform.clip_from_model, targets.size)
                .draw(&mut pass);
        }
    }

    fn post_pass(&mut self, encoder: &mut CommandEncoder, frame: &Frame) {
        let _span = tracing::trace_span!("post pass").entered();
        let picture = gpu::view(&frame.targets.picture);
        let colour = [Some(gpu::colour_attachment(&picture))];
        let mut pass = gpu::begin_pass(encoder, "post pass", &colour, None);
        pass.set_pipeline(self.pipelines.get(Subject::Post, frame.quality.msaa));
        pass.set_bind_group(0, &frame.targets.post_inputs, &[]);
        pass.draw(0..3, 0..1);
    }
}
