//! A stage: its lights, its floor and its backdrop. `assets/stages/studio.toml` explains each field.
//!
//! The stage's space is metres, with the floor at y = 0, the backdrop toward -Z and the camera toward +Z.

use std::sync::Arc;

use glam::Vec3;
use image::{RgbaImage, imageops};
use serde::Deserialize;

use super::backdrop::BackdropLayer;
use crate::mesh::colour;

/// Colours of light are linear RGB, and those of paint are sRGB.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// The only light in the shadow map. The others are shadowed by baked occlusion.
    pub key: Light,
    pub fill: Light,
    pub rims: [Light; 2],
    pub sky: Sky,
    pub floor: Floor,
    pub backdrop: Vec<BackdropLayer>,
}

impl Stage {
    /// The same lights before an opaque picture, on a matte floor of the colour of that picture's foot.
    pub fn before(&self, picture: Arc<RgbaImage>) -> Self {
        let foot_px = picture.height().div_ceil(5);
        let foot =
            imageops::crop_imm(&*picture, 0, picture.height() - foot_px, picture.width(), foot_px);
        let srgb = colour::srgb_from_linear(colour::mean_albedo(&foot.to_image()));
        Self {
            floor: Floor { srgb, gloss: 0.0, ..self.floor },
            backdrop: vec![BackdropLayer::Picture(picture)],
            ..self.clone()
        }
    }

    pub fn has_picture(&self) -> bool {
        self.backdrop.iter().any(BackdropLayer::is_picture)
    }
}

/// A round light that is far away.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    /// Toward the light.
    pub direction: Vec3,
    /// What a white surface that faces it reflects.
    pub colour: Vec3,
    pub radius_deg: f32,
}

/// The radiance of the surroundings that the camera does not see.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sky {
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub nadir: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Floor {
    pub srgb: [u8; 3],
    /// The share of the backdrop's light that it mirrors.
    pub gloss: f32,
    /// A circle of light round the character.
    #[serde(default)]
    pub ring: Vec3,
    #[serde(default)]
    pub ring_radius_m: f32,
}
