//! The character as itself, which greets visitors before any scan.

use std::sync::Arc;

use super::{AvatarBuilder, AvatarError};
use crate::character::{NOSE_TIP_VERTEX, morphed};
use crate::facemap::FaceFit;
use crate::mesh::{Surface, colour};
use crate::scan::FaceScan;

/// The pack's morphs for a friendly face of nobody in particular, and what its pale skin is tinted by.
const FACE: [(&str, f32); 5] = [
    ("african-female-young", 0.33),
    ("asian-female-young", 0.33),
    ("caucasian-female-young", 0.33),
    ("head-oval", 0.4),
    ("mouth-angles-up", 0.7),
];
const TINT: glam::Vec3 = glam::Vec3::new(0.56, 0.56, 0.58);
/// The pack's skin has no brows, so they are grown in this colour.
const BROWS: glam::Vec3 = glam::Vec3::new(0.06, 0.032, 0.018);

impl AvatarBuilder {
    /// Where the host's landmarks are in its face's frame, to within a few millimetres.
    pub fn host_landmarks(&self) -> Vec<glam::Vec3> {
        let character = &self.character;
        character
            .anchors
            .on(character.rest())
            .iter()
            .map(|point| point - character.nose_tip())
            .collect()
    }

    /// Its own face is mapped on as a scan would be, so that both are made and lit alike.
    pub fn fit_host(&self) -> Result<FaceFit, AvatarError> {
        let character = &self.character;
        let mut shape = morphed(
            character.rest(),
            &character.mix(&FACE.map(|(name, strength)| (name.into(), strength)).into())?,
        );
        let nose_tip = shape[NOSE_TIP_VERTEX];
        shape.iter_mut().for_each(|vertex| *vertex -= nose_tip);
        let mut mesh = character.skin.head.on(&shape);
        mesh.uvs.clone_from(&character.skin.head_in_atlas);
        let texture = Arc::new(colour::recoloured(&character.atlas, |skin| skin * TINT));
        let surface = Surface { name: String::new(), mesh, texture, cut_out: false };
        let landmarks = character.anchors.on(&shape);
        let scan = FaceScan { surface, landmarks, irises: None, appearance: None };
        let mut fit = self.fit_for_screen(&scan)?;
        fit.missing_brows = Some(BROWS);
        Ok(fit)
    }
}
