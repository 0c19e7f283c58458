//! Records the passes of a frame.

use bytemuck::Zeroable;
use glam::{Mat4, UVec2};
use wgpu::CommandEncoder;

use super::frame_uniform::FrameUniform;
use super::pipelines::{Pipelines, Subject, Transparency};
use super::targets::Targets;
use super::{DrawList, GpuMesh, RenderQuality, lines, strands};
use crate::gpu::{self, Gpu};

/// A surface is lifted before it looks for its shadow, so what casts the shadow may be simplified by
/// this many texels for each pixel that the picture may be.
const SHADOW_ERROR_TEXELS: f32 = 2.4;

/// The cheap tier draws hair no finer than this. Single strands would be dashes in it, and are left out.
const CHEAP_HAIR_ERROR_M: f32 = super::lod::ERRORS_M[2];

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    uniform: wgpu::Buffer,
    /// Kept while the size and the quality stay the same.
    targets: Option<Targets>,
}

/// What the passes of one frame share.
struct FrameInputs<'a> {
    list: &'a DrawList<'a>,
    uniform: FrameUniform,
    quality: RenderQuality,
    targets: Targets,
}

impl FrameInputs<'_> {
    /// All but those that are below the picture.
    fn meshes(&self) -> impl Iterator<Item = &GpuMesh> {
        let (palette, clip_from_model) = (self.list.palette, self.clip_from_model());
        let meshes = self.list.meshes.iter();
        meshes.filter(move |mesh| !mesh.probes.are_below_picture(palette, clip_from_model))
    }

    fn clip_from_model(&self) -> Mat4 {
        self.uniform.clip_from_stage * Mat4::from(self.list.stage_from_model)
    }
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        let uniform = gpu.uniform("frame", &FrameUniform::zeroed());
        Self { gpu: gpu.clone(), pipelines: Pipelines::new(gpu), uniform, targets: None }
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
        let targets = kept.unwrap_or_else(|| {
            Targets::new(&gpu, &self.pipelines.layouts, &self.uniform, size, quality.msaa)
        });
        let uniform = FrameUniform::new(list, size, targets.shadow_map_px);
        let frame = FrameInputs { list, uniform, quality, targets };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&frame.uniform));
        gpu.submit("frame", |encoder| {
            self.shadow_pass(encoder, &frame);
            self.forward_pass(encoder, &frame);
            self.post_pass(encoder, &frame);
        });
        &self.targets.insert(frame.targets).picture
    }

    /// Compiles the slowest pipelines that these meshes need in the best tier, on every core.
    pub fn prepare_best(&mut self, meshes: &[GpuMesh]) {
        let subjects = meshes.iter().flat_map(|mesh| {
            let shadow = mesh.casts_shadow.then_some(Subject::Shadow(mesh.variant));
            let strands = mesh.strands.as_ref().map(|_| Subject::Strands);
            [Some(Subject::Mesh(mesh.variant)), shadow, strands]
        });
        self.pipelines.prepare_best(subjects.flatten().chain([Subject::Floor, Subject::Backdrop]));
    }

    /// The last picture.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.targets.as_ref().map(|targets| &targets.picture)
    }

    /// Drops the last picture, and all that it was drawn into.
    pub fn free_targets(&mut self) {
        self.targets = None;
    }

    fn shadow_pass(&mut self, encoder: &mut CommandEncoder, frame: &FrameInputs) {
        let _span = tracing::trace_span!("shadow pass").entered();
        let mut pass =
            gpu::begin_pass(encoder, "shadow pass", &[], Some(&frame.targets.shadow_map));
        pass.set_bind_group(0, &frame.targets.shadow_inputs, &[]);
        let error_m = SHADOW_ERROR_TEXELS * frame.quality.error_px * frame.uniform.shadow_texel_m;
        for mesh in frame.meshes().filter(|mesh| mesh.casts_shadow) {
            pass.set_pipeline(self.pipelines.get(Subject::Shadow(mesh.variant), false));
            mesh.draw(&mut pass, error_m);
        }
    }

    fn forward_pass(&mut self, encoder: &mut CommandEncoder, frame: &FrameInputs) {
        let _span = tracing::trace_span!("forward pass").entered();
        let FrameInputs { list, quality, targets, .. } = frame;
        let colour = [Some(targets.hdr_attachment())];
        let mut pass = gpu::begin_pass(encoder, "forward pass", &colour, Some(&targets.depth));
        pass.set_bind_group(0, &targets.forward_inputs, &[]);
        let error_m = quality.error_px * frame.uniform.pixel_m;
        for mesh in frame.meshes().filter(|mesh| quality.msaa && is_cut_out(mesh)) {
            pass.set_pipeline(self.pipelines.get(Subject::CutOutDepth, true));
            mesh.draw(&mut pass, error_m);
        }
        for mesh in
            frame.meshes().filter(|mesh| !mesh.variant.transparency.is_blended(quality.msaa))
        {
            pass.set_pipeline(self.pipelines.get(Subject::Mesh(mesh.variant), quality.msaa));
            mesh.draw(
                &mut pass,
                if is_cut_out(mesh) { error_m.max(CHEAP_HAIR_ERROR_M) } else { error_m },
            );
        }
        // These come after the meshes, so that the depth test spares what is hidden of them.
        pass.set_bind_group(1, &list.stage.group, &[]);
        for subject in [Subject::Floor, Subject::Backdrop] {
            pass.set_pipeline(self.pipelines.get(subject, quality.msaa));
            pass.draw(0..6, 0..1);
        }
        for mesh in frame.meshes().filter(|mesh| is_blended(mesh)) {
            pass.set_pipeline(self.pipelines.get(Subject::Mesh(mesh.variant), quality.msaa));
            mesh.draw(&mut pass, 0.0);
        }
        for mesh in frame.meshes().filter(|mesh| quality.msaa && is_cut_out(mesh)) {
            pass.set_pipeline(self.pipelines.get(Subject::Mesh(mesh.variant), true));
            mesh.draw(&mut pass, error_m);
        }
        let is_close_up = quality.msaa && frame.uniform.pixel_m < strands::WIDEST_PIXEL_M;
        for mesh in frame.meshes().filter(|_| is_close_up) {
            if let Some(strands) = &mesh.strands {
                pass.set_pipeline(self.pipelines.get(Subject::Strands, true));
                pass.set_bind_group(2, &mesh.material, &[]);
                strands.draw(&mut pass);
            }
        }
        if !list.lines.is_empty() {
            pass.set_pipeline(self.pipelines.get(Subject::Lines, quality.msaa));
            lines::geometry(&self.gpu, list.lines, frame.clip_from_model(), targets.size)
                .draw(&mut pass);
        }
    }

    fn post_pass(&mut self, encoder: &mut CommandEncoder, frame: &FrameInputs) {
        let _span = tracing::trace_span!("post pass").entered();
        let picture = gpu::view(&frame.targets.picture);
        let colour = [Some(gpu::colour_attachment(&picture))];
        let is_best = frame.quality.msaa;
        let edge_marks = (!is_best).then_some(&frame.targets.depth);
        let mut pass = gpu::begin_pass(encoder, "post pass", &colour, edge_marks);
        pass.set_bind_group(0, &frame.targets.post_inputs, &[]);
        pass.set_pipeline(self.pipelines.get(Subject::ToneMapping, is_best));
        pass.draw(0..3, 0..1);
        if !is_best {
            pass.set_pipeline(self.pipelines.get(Subject::Fxaa, is_best));
            pass.draw(0..3, 0..1);
        }
    }
}

fn is_blended(mesh: &GpuMesh) -> bool {
    mesh.variant.transparency == Transparency::Blended
}

fn is_cut_out(mesh: &GpuMesh) -> bool {
    mesh.variant.transparency == Transparency::CutOut
}
