//! How a surface reflects light. `assets/materials.toml` explains each field.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;

use super::MeshDesc;
use super::detail::Detail;
use crate::gpu::{Gpu, Slot};
use crate::mesh::{Surface, colour};

/// Each has a shader file of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShadingModel {
    Skin,
    Eye,
    Hair,
    Cloth,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    pub model: ShadingModel,
    pub roughness: f32,
    pub specular: f32,
    #[serde(default)]
    pub metallic: f32,
    #[serde(default)]
    pub sheen: f32,
    #[serde(default)]
    pub scatter: Vec3,
    pub detail: Option<Detail>,
    #[serde(default)]
    pub blended: bool,
}

/// `Material` in `shaders/material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MaterialUniform {
    scatter: Vec3,
    roughness: f32,
    specular: f32,
    metallic: f32,
    sheen: f32,
    detail_strength: f32,
    detail_repeats: Vec2,
    reveal_effect: u32,
    grain: f32,
    usual_albedo: Vec4,
}

impl MaterialUniform {
    pub fn new(desc: MeshDesc) -> Self {
        let Surface { mesh, texture, .. } = desc.surface;
        let Material { scatter, roughness, specular, metallic, sheen, detail, .. } = *desc.material;
        Self {
            scatter,
            roughness,
            specular,
            metallic,
            sheen,
            detail_strength: detail.map_or(0.0, |detail| detail.strength),
            detail_repeats: detail.map_or(Vec2::ONE, |detail| detail.repeats_on(mesh)),
            reveal_effect: desc.reveal_effect as u32,
            grain: detail.map_or(0.0, |detail| detail.grain),
            usual_albedo: colour::mean_albedo(texture).extend(0.0),
        }
    }
}

/// What a mesh binds: its material; its albedo, normal and detail maps; and its morph deltas.
pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    use Slot::{Texture, Uniform};
    gpu.layout("material", &[Uniform, Texture, Texture, Texture, Texture])
}
