//! How a surface reflects light. `assets/materials.toml` explains each field.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::Deserialize;

use crate::gpu::{Gpu, Slot};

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
    pub wrap: Vec3,
    pub specular: f32,
    pub roughness: f32,
}

/// `Material` in `shaders/material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct MaterialUniform {
    wrap: Vec3,
    specular: f32,
    /// The Blinn-Phong exponent.
    shininess: f32,
    padding: [f32; 3],
}

impl MaterialUniform {
    pub fn new(&Material { wrap, specular, roughness, .. }: &Material) -> Self {
        Self { wrap, specular, shininess: 2.0 / roughness.powi(4) - 2.0, padding: [0.0; 3] }
    }
}

/// What a mesh binds: its material, its albedo with a sampler, and its morph deltas.
pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.layout("material", &[Slot::Uniform, Slot::Texture, Slot::Sampler, Slot::Texture])
}
