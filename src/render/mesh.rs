//! A skinned mesh and its material: as it is described, and on the GPU.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::RgbaImage;

use super::pipelines::MeshVariant;
use super::strands::GpuStrands;
use super::{HairCard, Material, Probes, RevealEffect, lod};
use crate::character::Influence;
use crate::facemap::ScanMapping;
use crate::gpu::Geometry;
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{Levels, MorphDelta, Surface};

/// A mesh to upload. Each slice but the morph targets has one item a vertex.
#[derive(Clone, Copy)]
pub struct MeshDesc<'a> {
    pub surface: &'a Surface,
    pub normal_map: Option<&'a Arc<RgbaImage>>,
    pub normals: &'a [Vec3],
    /// As in glTF: the direction in which U grows, and the sign of the bitangent.
    pub tangents: &'a [Vec4],
    pub occlusion: &'a [Occlusion],
    /// A vertex's gloss, and from 0 to 1 how much light shines through it. A gloss above zero takes that
    /// share off the material's roughness, and one below zero takes that share off the skin's reflection.
    pub finish: &'a [Vec2],
    pub influences: &'a [Influence],
    pub morph_targets: &'a [Vec<MorphDelta>],
    /// The morph target that gives it the blank figure's shape, from which a [`Reveal`](super::Reveal) starts.
    pub blank_target: &'a [MorphDelta],
    pub reveal_effect: RevealEffect,
    pub material: &'a Material,
    /// It is only ever seen from outside, so its back faces are culled.
    pub is_closed: bool,
    pub casts_shadow: bool,
    /// Multiplies the error of each level of detail.
    pub lod_tolerance: f32,
    /// The triangles of each level of detail. Without them, the mesh is simplified.
    pub levels: Option<&'a Levels>,
    /// The cards that have single strands over them in a close-up.
    pub cards: &'a [HairCard],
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
    pub(super) geometry: Geometry,
    /// How many triangles each level of detail has. They follow one another in the index buffer.
    pub lod_triangles: [u32; lod::ERRORS_M.len()],
    pub(super) strands: Option<GpuStrands>,
    pub(super) casts_shadow: bool,
    pub(super) probes: Probes,
    pub(super) material: wgpu::BindGroup,
    /// The material's pictures. For as long as they are held, another mesh may use them too.
    pub(super) _textures: [Arc<wgpu::TextureView>; 3],
    /// The uploader knows a picture only for as long as somebody holds it, and no avatar holds this one.
    pub(super) _normal_map: Option<Arc<RgbaImage>>,
    /// The maps of a live head.
    pub(super) blend: Option<wgpu::BindGroup>,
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
}
