//! The render pipelines. Each is compiled when it is first needed, and kept.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::RenderPipeline;

use super::material::{self, ShadingModel};
use super::targets::{HDR_FORMAT, MSAA_SAMPLES, PICTURE_FORMAT, PassLayouts};
use super::{GpuStage, lines, strands, vertices};
use crate::facemap::Blend;
use crate::gpu::{Alpha, Gpu, RenderPipelineDesc, Shader, shader};

/// What about a mesh decides its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshVariant {
    pub model: ShadingModel,
    pub transparency: Transparency,
    pub is_closed: bool,
    pub is_live: bool,
}

/// What the albedo's alpha does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transparency {
    Opaque,
    CutOut,
    /// Blended meshes are drawn last and unsorted.
    Blended,
}

impl Transparency {
    /// The best tier blends a cut-out mesh too, after it has drawn the depth of what is solid in it.
    pub fn is_blended(self, is_best: bool) -> bool {
        self == Self::Blended || self == Self::CutOut && is_best
    }
}

/// What a pipeline draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Shadow(MeshVariant),
    /// The depth of what is solid in a cut-out mesh, which the best tier draws first.
    CutOutDepth,
    Mesh(MeshVariant),
    Strands,
    Floor,
    Backdrop,
    Lines,
    ToneMapping,
    Fxaa,
}

pub struct Pipelines {
    gpu: Gpu,
    pub layouts: PassLayouts,
    /// By subject, and by whether it is for the best tier.
    compiled: FxHashMap<(Subject, bool), RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), layouts: PassLayouts::new(gpu), compiled: FxHashMap::default() }
    }

    pub fn get(&mut self, subject: Subject, is_best: bool) -> &RenderPipeline {
        let key = key_of(subject, is_best);
        if !self.compiled.contains_key(&key) {
            self.compiled.insert(key, self.compile(key.0, key.1));
        }
        &self.compiled[&key]
    }

    /// Compiles several for the best tier at once, which is quicker than one after another.
    pub fn prepare_best(&mut self, subjects: impl Iterator<Item = Subject>) {
        let keys = subjects.map(|subject| key_of(subject, true));
        let missing = FxHashSet::from_iter(keys.filter(|key| !self.compiled.contains_key(key)));
        let compiled = missing.into_par_iter().map(|key| (key, self.compile(key.0, key.1)));
        self.compiled.extend(compiled.collect::<Vec<_>>());
    }

    fn compile(&self, subject: Subject, is_best: bool) -> RenderPipeline {
        let gpu = &self.gpu;
        let forward = RenderPipelineDesc {
            label: &format!("{subject:?}"),
            shader: shader_of(subject),
            entries: ["vertex_main", "fragment_main"],
            constants: &[("BEST", is_best.into())],
            groups: &[Some(&self.layouts.forward), Some(&GpuStage::layout(gpu))],
            vertex: &[],
            targets: &[HDR_FORMAT],
            depth: true,
            culls: false,
            samples: if is_best { MSAA_SAMPLES } else { 1 },
            alpha: Alpha::Ignored,
        };
        let desc = match subject {
            Subject::Shadow(variant) => return self.compile_mesh(variant, true, forward),
            Subject::Mesh(variant) => return self.compile_mesh(variant, false, forward),
            Subject::CutOutDepth => RenderPipelineDesc {
                entries: ["depth_vertex", "cut_out_depth_fragment"],
                groups: &[Some(&self.layouts.forward), None, Some(&material::layout(gpu))],
                vertex: vertices::FORMAT,
                alpha: Alpha::Unwritten,
                ..forward
            },
            Subject::Strands => RenderPipelineDesc {
                entries: ["strand_vertex", "strand_fragment"],
                groups: &[Some(&self.layouts.forward), None, Some(&material::layout(gpu))],
                vertex: &[vertices::FORMAT, strands::FORMAT].concat(),
                alpha: Alpha::Over,
                ..forward
            },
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
            Subject::ToneMapping | Subject::Fxaa => RenderPipelineDesc {
                entries: match subject {
                    Subject::Fxaa => ["vertex_main", "fxaa_fragment"],
                    _ if is_best => ["vertex_main", "fragment_main"],
                    _ => ["vertex_main", "marking_fragment"],
                },
                constants: &[],
                groups: &[Some(&self.layouts.post)],
                targets: &[PICTURE_FORMAT],
                depth: !is_best,
                samples: 1,
                ..forward
            },
        };
        desc.build(gpu)
    }

    fn compile_mesh(
        &self,
        MeshVariant { model, transparency, is_closed, is_live }: MeshVariant,
        is_shadow: bool,
        forward: RenderPipelineDesc,
    ) -> RenderPipeline {
        use Transparency::{Blended, CutOut, Opaque};
        let frame = if is_shadow { &self.layouts.shadow } else { &self.layouts.forward };
        let blend = is_live.then(|| Blend::layout(&self.gpu));
        // An eye is small, and its catchlight would be lost between its vertices.
        let per_pixel = forward.samples > 1 || model == ShadingModel::Eye;
        let entries = match (is_live, transparency) {
            (true, _) if is_shadow => ["live_shadow_vertex", "shadow_fragment"],
            (false, Opaque) if is_shadow => ["shadow_vertex", "shadow_fragment"],
            (false, _) if is_shadow => ["shadow_vertex", "cut_out_shadow_fragment"],
            (true, _) if per_pixel => ["live_vertex", "live_fragment"],
            (false, Opaque) if per_pixel => ["mesh_vertex", "opaque_fragment"],
            (false, CutOut) if per_pixel => ["cut_out_vertex", "cut_out_fragment"],
            (false, Blended) if per_pixel => ["mesh_vertex", "blended_fragment"],
            (true, _) => ["live_gouraud_vertex", "live_gouraud_fragment"],
            (false, Opaque) => ["gouraud_vertex", "gouraud_opaque_fragment"],
            (false, CutOut) => ["gouraud_vertex", "gouraud_cut_out_fragment"],
            (false, Blended) => ["gouraud_vertex", "gouraud_blended_fragment"],
        };
        RenderPipelineDesc {
            entries,
            groups: &[Some(frame), blend.as_ref(), Some(&material::layout(&self.gpu))],
            vertex: &[vertices::FORMAT, if is_live { vertices::LIVE_FORMAT } else { &[] }].concat(),
            targets: if is_shadow { &[] } else { forward.targets },
            culls: is_closed,
            alpha: if transparency.is_blended(forward.samples > 1) {
                Alpha::Over
            } else {
                Alpha::Ignored
            },
            ..forward
        }
        .build(&self.gpu)
    }
}

/// A shadow is the same whatever the material and the tier.
fn key_of(subject: Subject, is_best: bool) -> (Subject, bool) {
    match subject {
        Subject::Shadow(variant) => {
            (Subject::Shadow(MeshVariant { model: ShadingModel::Skin, ..variant }), false)
        }
        _ => (subject, is_best),
    }
}

#[rustfmt::skip]
fn shader_of(subject: Subject) -> Shader {
    match subject {
        Subject::Shadow(variant) | Subject::Mesh(variant) => match variant.model {
            _ if variant.is_live => shader!("noise", "frame", "material", "reveal", "skinning", "lighting", "skin", "mesh", "gouraud", "maps", "blend", "live"),
            ShadingModel::Skin => shader!("noise", "frame", "material", "reveal", "skinning", "lighting", "skin", "mesh", "gouraud"),
            ShadingModel::Eye => shader!("noise", "frame", "material", "reveal", "skinning", "lighting", "eye", "mesh", "gouraud"),
            ShadingModel::Hair => shader!("noise", "frame", "material", "reveal", "skinning", "lighting", "hair", "mesh", "gouraud"),
            ShadingModel::Cloth => shader!("noise", "frame", "material", "reveal", "skinning", "lighting", "cloth", "mesh", "gouraud"),
        },
        Subject::CutOutDepth | Subject::Strands => shader!("noise", "frame", "material", "reveal", "skinning", "lighting", "hair", "mesh", "strands"),
        Subject::Floor | Subject::Backdrop => shader!("noise", "frame", "stage"),
        Subject::Lines => shader!("lines"),
        Subject::ToneMapping | Subject::Fxaa => shader!("noise", "post"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renderers_of_one_device_share_a_pipeline_but_tiers_do_not() {
        let [mut first, mut second] = [(); 2].map(|()| Pipelines::new(crate::gpu::for_tests()));
        assert_eq!(first.get(Subject::Floor, false), second.get(Subject::Floor, false));
        assert_ne!(first.get(Subject::Floor, false), second.get(Subject::Floor, true));
        assert_ne!(first.get(Subject::Floor, false), second.get(Subject::Backdrop, false));
    }
}
