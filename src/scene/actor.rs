//! An avatar's meshes and textures on the GPU.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::BindingResource::{Sampler, TextureView};

use super::pipelines::{self, ForParts};
use super::{lod, vertices};
use crate::avatar::{Avatar, Part, Role};
use crate::gpu::{Encoding, Geometry, Gpu};

/// `Material` in `shaders/renderer.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Finish {
    wrap: Vec3,
    shine: f32,
    gloss: f32,
    padding: [f32; 3],
}

/// It takes a while to make, and can be made on any thread.
#[derive(Clone)]
pub struct Actor {
    pub avatar: Arc<Avatar>,
    parts: Arc<[Drawn]>,
}

struct Drawn {
    geometry: Geometry,
    /// How many triangles each level of detail has. They follow one another.
    levels: [u32; lod::ERRORS_M.len()],
    material: wgpu::BindGroup,
    cut_out: bool,
    is_closed: bool,
    /// The maps of a live head.
    blend: Option<wgpu::BindGroup>,
}

/// Makes actors. A part that it has met on another avatar is simplified as it was then, which is
/// several times as quick and hardly less exact.
pub struct MeshUploader {
    gpu: Gpu,
    /// By a part's own triangles.
    levels: Mutex<FxHashMap<Vec<[u32; 3]>, lod::Levels>>,
}

impl MeshUploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), levels: Mutex::default() }
    }

    pub fn actor(&self, avatar: Arc<Avatar>) -> Actor {
        let gpu = &self.gpu;
        let (layout, sampler) = (pipelines::material_layout(gpu), gpu.sampler(Default::default()));
        let upload = |part: &Part| {
            let (levels, (texture, (vertices, table))) = rayon::join(
                || self.levels(part),
                || (gpu.upload(&part.surface.texture, Encoding::Srgb), vertices::of(part)),
            );
            let (finish, triangles) = (gpu.uniform(&Finish::of(part)), &levels.concat());
            let live = avatar.live.as_ref().filter(|_| part.role == Role::Head);
            Drawn {
                geometry: match live {
                    Some(mapping) => Geometry::new(
                        gpu,
                        &vertices::live(&vertices, mapping, avatar.scale),
                        triangles,
                    ),
                    None => Geometry::new(gpu, &vertices, triangles),
                },
                levels: levels.map(|level| level.len() as u32),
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
                is_closed: part.role.is_of_head(),
                blend: live.map(|mapping| mapping.blend.group.clone()),
            }
        };
        let parts: Vec<Drawn> = avatar.parts.par_iter().map(upload).collect();
        Actor { avatar, parts: parts.into() }
    }

    fn levels(&self, part: &Part) -> lod::Levels {
        let triangles = &part.surface.mesh.triangles;
        let known = self.levels.lock().get(triangles).cloned();
        known.unwrap_or_else(|| {
            let levels = lod::levels(part);
            self.levels.lock().insert(triangles.clone(), levels.clone());
            levels
        })
    }
}

impl Actor {
    /// With the fewest triangles that keep within `error_m`.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &ForParts, error_m: f32) {
        let level = lod::ERRORS_M.iter().rposition(|level_m| *level_m <= error_m).unwrap_or(0);
        for part in self.parts.iter() {
            pass.set_pipeline(match part.blend {
                Some(_) => &pipelines.live,
                None if part.cut_out => &pipelines.cut_out,
                None if part.is_closed => &pipelines.closed,
                None => &pipelines.solid,
            });
            pass.set_bind_group(1, part.blend.as_ref(), &[]);
            pass.set_bind_group(2, &part.material, &[]);
            let first = part.levels[..level].iter().sum();
            part.geometry.draw_some(pass, first..first + part.levels[level]);
        }
    }
}

impl Finish {
    fn of(part: &Part) -> Self {
        let m = part.material;
        Self {
            wrap: m.wrap,
            shine: m.specular,
            gloss: 2.0 / m.roughness.powi(4) - 2.0,
            padding: [0.0; 3],
        }
    }
}
