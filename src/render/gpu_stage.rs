//! A stage with its backdrop painted and on the GPU, as `shaders/stage.wgsl` reads it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BindingResource::TextureView;

use super::{Stage, backdrop, environment};
use crate::gpu::{Encoding, Gpu, Slot};
use crate::mesh::{Grid, colour};

/// The brightest radiance that the backdrop can hold.
const WALL_WHITE: f32 = 2.0;

pub struct GpuStage {
    pub stage: Stage,
    pub(super) harmonics: [Vec3; 9],
    pub(super) group: wgpu::BindGroup,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StageUniform {
    wall_m: Vec3,
    wall_white: f32,
    floor_albedo: Vec3,
    floor_gloss: f32,
    ring_radiance: Vec3,
    ring_radius_m: f32,
}

impl GpuStage {
    pub(super) fn new(gpu: &Gpu, stage: &Stage) -> Self {
        let wall = backdrop::paint(&stage.backdrop);
        let texels = Grid::par_from_fn(wall.size(), |at| {
            // An ordered dither, so that no bands show when the wall is magnified.
            let dither = [[0.125, 0.625], [0.875, 0.375]][at.y as usize % 2][at.x as usize % 2];
            let root = (wall.at(at) / WALL_WHITE).map(f32::sqrt);
            (root * 255.0 + dither).extend(255.0).as_u8vec4().to_array()
        });
        let texture = gpu.upload("backdrop", &colour::picture(&texels), Encoding::Linear);
        let uniform = StageUniform {
            wall_m: backdrop::SIZE_M.extend(backdrop::DISTANCE_M),
            wall_white: WALL_WHITE,
            floor_albedo: colour::linear_from_srgb(stage.floor.srgb),
            floor_gloss: stage.floor.gloss,
            ring_radiance: stage.floor.ring,
            ring_radius_m: stage.floor.ring_radius_m,
        };
        let uniform = gpu.uniform("stage", &uniform);
        let resources = [uniform.as_entire_binding(), TextureView(&texture)];
        Self {
            stage: stage.clone(),
            harmonics: environment::harmonics(&environment::panorama(stage, &wall)),
            group: gpu.bind("stage", &Self::layout(gpu), resources),
        }
    }

    pub(super) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout("stage", &[Slot::Uniform, Slot::Texture])
    }
}
