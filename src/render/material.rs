//! How a surface reflects light. `assets/materials.toml` explains each field.

use glam::Vec3;
use serde::Deserialize;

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
