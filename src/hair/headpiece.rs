//! A mesh that has been made for one head: hair, a beard, a hat or a pair of glasses.

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;

use super::StripLayout;
use crate::mesh::{Levels, Surface};

pub struct Headpiece {
    pub surface: Surface,
    /// Its name in `assets/materials.toml`.
    pub material: &'static str,
    pub normal_map: Option<Arc<RgbaImage>>,
    pub normals: Vec<Vec3>,
    /// For each vertex: the share of the light that its own layers or folds let through.
    pub openness: Vec<f32>,
    pub bindings: Vec<Binding>,
    pub rigs: Vec<GrownRig>,
    /// Cards cannot be simplified as a surface is, so they bring their own.
    pub levels: Option<Levels>,
    /// Where it is made of strips of hair.
    pub strips: Option<StripLayout>,
}

/// What moves a vertex. By default it is the head's bone alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Binding {
    /// One of the headpiece's rigs, and from 0 to 1 how far the vertex follows it.
    pub rig: Option<(usize, f32)>,
    /// A vertex of the head, and from 0 to 1 how far this one follows its expressions.
    pub skin: Option<(usize, f32)>,
    /// From 0 on the head to 1 on the chest.
    pub on_trunk: f32,
}

/// Chains for one of the rigs of `assets/rigs.toml` that has none of its own.
pub struct GrownRig {
    pub name: String,
    pub chains_m: Vec<Vec<Vec3>>,
}

impl Headpiece {
    /// A solid surface that is fixed to the head.
    pub fn rigid(surface: Surface, material: &'static str) -> Self {
        let normals = surface.mesh.normals();
        Self {
            surface,
            material,
            normal_map: None,
            openness: vec![1.0; normals.len()],
            bindings: vec![Binding::default(); normals.len()],
            normals,
            rigs: Vec::new(),
            levels: None,
            strips: None,
        }
    }
}
