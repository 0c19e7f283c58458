//! A skinned mesh and its material on the GPU.

use glam::{Vec3, Vec4};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu::BindingResource::{Sampler, TextureView};

use super::material::{self, Material, MaterialUniform};
use super::pipelines::MeshVariant;
use super::{lod, vertices};
use crate::character::Influence;
use crate::facemap::ScanMapping;
use crate::gpu::{Encoding, Geometry, Gpu};
use crate::mesh::{MorphDelta, Surface};

/// A mesh to upload. Each slice but the morph targets has one item a vertex.
#[derive(Clone, Copy)]
pub struct MeshDesc<'a> {
    pub surface: &'a Surface,
    pub normals: &'a [Vec3],
    /// As in glTF: the direction in which U grows, and the sign of the bitangent.
    pub tangents: &'a [Vec4],
    pub influences: &'a [Influence],
    pub morph_targets: &'a [Vec<MorphDelta>],
    pub material: &'a Material,
    /// It is only ever seen from outside, so its back faces are culled.
    pub is_closed: bool,
    pub live: Option<LiveHead<'a>>,
}

/// Displaces and colours a head in the shader, in the place of its texture.
#[derive(Clone, Copy)]
pub struct LiveHead<'a> {
    pub mapping: &'a ScanMapping,
    /// The mesh's size over that of the mapping.
    pub scale: f32,
}

pub struct GpuMesh {
    pub(super) variant: MeshVariant,
    geometry: Geometry,
    /// How many triangles each level of detail has. They follow one another in the index buffer.
    lod_triangles: [u32; lod::ERRORS_M.len()],
    material: wgpu::BindGroup,
    /// The maps of a live head.
    blend: Option<wgpu::BindGroup>,
}

/// Uploads meshes, from any thread.
///
/// A mesh with the same triangles as an earlier one reuses its levels of detail. That is several times
/// as quick, and hardly less exact.
pub struct MeshUploader {
    gpu: Gpu,
    material_layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    lods: Mutex<FxHashMap<Vec<[u32; 3]>, lod::Levels>>,
}

impl MeshUploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            material_layout: material::layout(gpu),
            sampler: gpu.sampler(Default::default()),
            lods: Mutex::default(),
        }
    }

    pub fn upload(&self, desc: MeshDesc) -> GpuMesh {
        let (gpu, name) = (&self.gpu, &*desc.surface.name);
        let (lods, (albedo, (vertices, morph_deltas))) = rayon::join(
            || self.levels_of_detail(desc),
            || (gpu.upload(name, &desc.surface.texture, Encoding::Srgb), vertices::of(desc)),
        );
        let triangles = lods.concat();
        let uniform = gpu.uniform(name, &MaterialUniform::new(desc.material));
        let morph_deltas = gpu.vector_table(name, &morph_deltas);
        let resources = [
            uniform.as_entire_binding(),
            TextureView(&albedo),
            Sampler(&self.sampler),
            TextureView(&morph_deltas),
        ];
        GpuMesh {
            variant: MeshVariant {
                model: desc.material.model,
                is_cut_out: desc.surface.cut_out,
                is_closed: desc.is_closed,
                is_live: desc.live.is_some(),
            },
            geometry: match desc.live {
                Some(live) => {
                    Geometry::new(gpu, name, &vertices::live(&vertices, live), &triangles)
                }
                None => Geometry::new(gpu, name, &vertices, &triangles),
            },
            lod_triangles: lods.map(|level| level.len() as u32),
            material: gpu.bind(name, &self.material_layout, resources),
            blend: desc.live.map(|live| live.mapping.blend.group.clone()),
        }
    }

    fn levels_of_detail(&self, desc: MeshDesc) -> lod::Levels {
        let triangles = &desc.surface.mesh.triangles;
        let known = self.lods.lock().get(triangles).cloned();
        known.unwrap_or_else(|| {
            let levels = lod::levels(desc);
            self.lods.lock().insert(triangles.clone(), levels.clone());
            levels
        })
    }
}

impl GpuMesh {
    /// Draws the coarsest level of detail that is within `error_m` of the mesh.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass, error_m: f32) {
        let level = lod::ERRORS_M.iter().rposition(|level_m| *level_m <= error_m).unwrap_or(0);
        let first = self.lod_triangles[..level].iter().sum();
        pass.set_bind_group(1, self.blend.as_ref(), &[]);
        pass.set_bind_group(2, &self.material, &[]);
        self.geometry.draw_some(pass, first..first + self.lod_triangles[level]);
    }

    #[cfg(test)]
    pub fn lod_triangles(&self) -> [u32; lod::ERRORS_M.len()] {
        self.lod_triangles
    }
}
