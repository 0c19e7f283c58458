//! The render pipelines. Each is compiled when it is first needed, and kept.

use rustc_hash::FxHashMap;
use wgpu::{BindGroupLayout, RenderPipeline, ShaderModule};

use super::material::{self, ShadingModel};
use super::targets::{HDR_FORMAT, MSAA_SAMPLES, PICTURE_FORMAT};
use super::{lines, vertices};
use crate::facemap::Blend;
use crate::gpu::{Alpha, Gpu, RenderPipelineDesc, Slot, shader};

/// What about a mesh decides its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshVariant {
    pub model: ShadingModel,
    pub is_cut_out: bool,
    pub is_closed: bool,
    pub is_live: bool,
}

/// What a pipeline draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Shadow(MeshVariant),
    Mesh(MeshVariant),
    Floor,
    Backdrop,
    Lines,
    Post,
}

pub struct Pipelines {
    gpu: Gpu,
    /// The frame's uniform alone, and with the shadow map.
    pub shadow_layout: BindGroupLayout,
    pub forward_layout: BindGroupLayout,
    pub post_layout: BindGroupLayout,
    /// By subject, and by whether the target is multisampled.
    compiled: FxHashMap<(Subject, bool), RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let forward = [Slot::Uniform, Slot::DepthTexture, Slot::ComparisonSampler];
        Self {
            gpu: gpu.clone(),
            shadow_layout: gpu.layout("shadow pass", &forward[..1]),
            forward_layout: gpu.layout("forward pass", &forward),
            post_layout: gpu.layout("post pass", &[Slot::Texture]),
            compiled: FxHashMap::default(),
        }
    }

    pub fn get(&mut self, subject: Subject, msaa: bool) -> &RenderPipeline {
        let key = match subject {
            // A shadow is the same whatever the material and the quality.
            Subject::Shadow(variant) => {
                (Subject::Shadow(MeshVariant { model: ShadingModel::Skin, ..variant }), false)
            }
            _ => (subject, msaa),
        };
        if !self.compiled.contains_key(&key) {
            self.compiled.insert(key, self.compile(key.0, key.1));
        }
        &self.compiled[&key]
    }

    fn compile(&self, subject: Subject, msaa: bool) -> RenderPipeline {
        let gpu = &self.gpu;
        let forward = RenderPipelineDesc {
            label: &format!("{subject:?}"),
            shader: &self.shader(subject),
            entries: ["vertex_main", "fragment_main"],
            constants: &[("MSAA", msaa.into())],
            groups: &[Some(&self.forward_layout)],
            vertex: &[],
            targets: &[HDR_FORMAT],
            depth: true,
            culls: false,
            samples: if msaa { MSAA_SAMPLES } else { 1 },
            alpha: Alpha::Ignored,
        };
        let desc = match subject {
            Subject::Shadow(variant) => return self.compile_mesh(variant, true, forward),
            Subject::Mesh(variant) => return self.compile_mesh(variant, false, forward),
            Subject::Floor => {
                RenderPipelineDesc { entries: ["floor_vertex", "floor_fragment"], ..forward }
            }
            Subject::Backdrop => {
                RenderPipelineDesc { entries: ["backdrop_vertex", "backdrop_fragment"], ..forward }
            }
            Subject::Lines => RenderPipelineDesc {
                constants: &[],
                groups: &[],
                vertex: lines::VERTEX_FORMAT,
                ..forward
            },
            Subject::Post => RenderPipelineDesc {
                constants: &[],
                groups: &[Some(&self.post_layout)],
                targets: &[PICTURE_FORMAT],
                depth: false,
                samples: 1,
                ..forward
            },
        };
        desc.build(gpu)
    }

    fn compile_mesh(
        &self,
        MeshVariant { is_cut_out, is_closed, is_live, .. }: MeshVariant,
        is_shadow: bool,
        forward: RenderPipelineDesc,
    ) -> RenderPipeline {
        let frame = if is_shadow { &self.shadow_layout } else { &self.forward_layout };
        let blend = is_live.then(|| Blend::layout(&self.gpu));
        let entries = match (is_shadow, is_live, is_cut_out) {
            (true, true, _) => ["live_shadow_vertex", "shadow_fragment"],
            (true, false, false) => ["shadow_vertex", "shadow_fragment"],
            (true, false, true) => ["shadow_vertex", "cut_out_shadow_fragment"],
            (false, true, _) => ["live_vertex", "live_fragment"],
            (false, false, false) => ["mesh_vertex", "mesh_fragment"],
            (false, false, true) => ["mesh_vertex", "cut_out_fragment"],
        };
        RenderPipelineDesc {
            entries,
            groups: &[Some(frame), blend.as_ref(), Some(&material::layout(&self.gpu))],
            vertex: &[vertices::FORMAT, if is_live { vertices::LIVE_FORMAT } else { &[] }].concat(),
            targets: if is_shadow { &[] } else { forward.targets },
            culls: is_closed,
            alpha: if is_cut_out && forward.samples > 1 {
                Alpha::ToCoverage
            } else {
                Alpha::Ignored
            },
            ..forward
        }
        .build(&self.gpu)
    }

    #[rustfmt::skip]
    fn shader(&self, subject: Subject) -> ShaderModule {
        let gpu = &self.gpu;
        match subject {
            Subject::Shadow(variant) | Subject::Mesh(variant) => match variant.model {
                _ if variant.is_live => shader!(gpu, "frame", "material", "skinning", "lighting", "skin", "mesh", "maps", "blend", "live"),
                ShadingModel::Skin => shader!(gpu, "frame", "material", "skinning", "lighting", "skin", "mesh"),
                ShadingModel::Eye => shader!(gpu, "frame", "material", "skinning", "lighting", "eye", "mesh"),
                ShadingModel::Hair => shader!(gpu, "frame", "material", "skinning", "lighting", "hair", "mesh"),
                ShadingModel::Cloth => shader!(gpu, "frame", "material", "skinning", "lighting", "cloth", "mesh"),
            },
            Subject::Floor | Subject::Backdrop => shader!(gpu, "frame", "stage"),
            Subject::Lines => shader!(gpu, "lines"),
            Subject::Post => shader!(gpu, "post"),
        }
    }
}
