//! The stage's pipelines, and the layouts of what they read.

use wgpu::{BindGroupLayout, RenderPipeline, TextureFormat};

use super::{vertices, wires};
use crate::facemap::Blend;
use crate::gpu::{Alpha, Draw, Gpu, Slot, shader};

/// The shader encodes sRGB itself, as egui takes its pictures in this format.
pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const SMOOTH_SAMPLES: u32 = 4;

/// How one pass draws each kind of part.
pub struct ForParts {
    /// For what is only ever seen from outside.
    pub closed: RenderPipeline,
    pub solid: RenderPipeline,
    pub cut_out: RenderPipeline,
    pub live: RenderPipeline,
}

pub struct Pipelines {
    pub for_lamp: ForParts,
    pub for_camera: ForParts,
    /// The floor, and the backdrop.
    pub behind: [RenderPipeline; 2],
    pub wires: RenderPipeline,
}

/// The scene alone, and with the shadow map.
pub fn scene_layouts(gpu: &Gpu) -> [BindGroupLayout; 2] {
    let lit = [Slot::Uniform, Slot::DepthTexture, Slot::ComparisonSampler];
    [gpu.layout(&lit[..1]), gpu.layout(&lit)]
}

pub fn material_layout(gpu: &Gpu) -> BindGroupLayout {
    gpu.layout(&[Slot::Uniform, Slot::Texture, Slot::Sampler, Slot::Texture])
}

impl Pipelines {
    pub fn new(gpu: &Gpu, msaa: bool) -> Self {
        let (shader, [unlit, lit]) =
            (shader!(gpu, "maps", "blend", "stage", "live"), scene_layouts(gpu));
        let (material, blend) = (material_layout(gpu), Blend::layout(gpu));
        let solid = Draw {
            shader: &shader,
            entries: ["for_camera", "shade"],
            constants: &[("SMOOTH", msaa.into())],
            groups: &[Some(&lit), None, Some(&material)],
            vertex: vertices::FORMAT,
            targets: &[FORMAT],
            depth: true,
            culls: false,
            samples: if msaa { SMOOTH_SAMPLES } else { 1 },
            alpha: Alpha::Nothing,
        };
        let shadow = Draw {
            entries: ["for_lamp", "block_light"],
            groups: &[Some(&unlit), None, Some(&material)],
            targets: &[],
            samples: 1,
            ..solid
        };
        let vertex = &[vertices::FORMAT, vertices::LIVE_FORMAT].concat();
        let live = |entries: [&str; 2], scene: &BindGroupLayout, baked: Draw| {
            let groups = &[Some(scene), Some(&blend), Some(&material)];
            Draw { entries, groups, vertex, culls: true, ..baked }.build(gpu)
        };
        let cards = ["for_camera", "shade_cut_out"];
        let behind = [["for_floor", "shade_floor"], ["for_backdrop", "shade_backdrop"]];
        Self {
            for_lamp: ForParts {
                closed: Draw { culls: true, ..shadow }.build(gpu),
                solid: shadow.build(gpu),
                cut_out: Draw { entries: ["for_lamp", "block_some_light"], ..shadow }.build(gpu),
                live: live(["live_for_lamp", "block_light"], &unlit, shadow),
            },
            for_camera: ForParts {
                closed: Draw { culls: true, ..solid }.build(gpu),
                solid: solid.build(gpu),
                cut_out: Draw {
                    entries: cards,
                    alpha: if msaa { Alpha::Coverage } else { Alpha::Nothing },
                    ..solid
                }
                .build(gpu),
                live: live(["live_for_camera", "shade_live"], &lit, solid),
            },
            behind: behind.map(|entries| {
                Draw { entries, groups: &[Some(&lit)], vertex: &[], ..solid }.build(gpu)
            }),
            wires: wires::pipeline(gpu, solid),
        }
    }
}
