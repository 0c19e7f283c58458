//! How one piece of clothing or jewellery is made. `assets/wardrobe.toml` and
//! `assets/outfits.toml` explain each field.

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;
use serde::Deserialize;

use super::fabric::Fabric;
use super::loft::Loft;

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Garment {
    pub made_of: GarmentSource,
    pub material: Option<String>,
    pub above_mm: Option<f32>,
    pub between_mm: Option<[f32; 2]>,
    pub shortened_mm: Option<f32>,
    pub cuffs_raised_mm: Option<f32>,
    pub eased_mm: Option<f32>,
    pub rounded_mm: Option<f32>,
    pub collar_lining_mm: Option<f32>,
    #[serde(default)]
    pub smoothed: Vec<Smoothing>,
    #[serde(default)]
    pub kept_whole: bool,
    pub margin_mm: Option<f32>,
    #[serde(default)]
    pub subdivided: bool,
    #[serde(default)]
    pub fabrics: Vec<Fabric>,
    /// The operator's picture, for a fabric that has a place for one.
    #[serde(skip)]
    pub print: Option<Arc<RgbaImage>>,
    pub fits: Option<Region>,
    #[serde(default)]
    pub mirrored: bool,
    pub rig: Option<String>,
}

/// Where a garment's mesh and texture come from.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum GarmentSource {
    Pack { proxy: String, texture: Option<String>, folds: Option<String> },
    Loft(Loft),
}

/// Cloth within a sphere and its mirror image is drawn toward the mean of what is within `over_mm` of it.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smoothing {
    pub at_mm: Vec3,
    pub within_mm: f32,
    pub over_mm: f32,
}

/// The skin within a sphere on the unmorphed figure.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub at_mm: Vec3,
    pub within_mm: f32,
}
