//! A stage: the lights, and what is behind the character. The files are in `assets/stages/`.

use glam::Vec3;
use serde::Deserialize;

/// Colours are linear RGB.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// The only light that casts shadows.
    pub key: Light,
    pub fill: Light,
    pub rim: Light,
    pub ambient: Ambient,
    pub backdrop: Backdrop,
}

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    /// Toward the light, for a camera that looks along -Z.
    pub direction: Vec3,
    pub colour: Vec3,
}

/// The light from above and from below.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ambient {
    pub sky: Vec3,
    pub ground: Vec3,
}

/// A round gradient.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backdrop {
    pub middle: Vec3,
    pub edge: Vec3,
}
