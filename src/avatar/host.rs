//! The character as itself, which greets visitors before any scan.

use std::sync::Arc;

use super::worn_parts::WornParts;
use super::{Avatar, AvatarBuilder, AvatarError, Look, Part, Role};
use crate::character::{Influence, NOSE_TIP_VERTEX, morphed};
use crate::facemap::{FaceFit, MappingError};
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
/// Added to the pack's black ones.
const BROWS: glam::Vec3 = glam::Vec3::new(0.07, 0.036, 0.02);

impl AvatarBuilder {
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
        Ok(self.fit(&FaceScan {
            surface,
            landmarks: character.anchors.on(&shape),
            irises: None,
        })?)
    }

    /// A scan brings its own brows, but the host needs the pack's.
    pub fn build_host(&self, fit: &FaceFit, look: &Look) -> Result<Avatar, AvatarError> {
        let character = &self.character;
        let likeness = self.likeness(fit, look)?;
        let face = self.mapper.bake(&likeness.mapping, true).map_err(MappingError::from)?;
        let (shape, own_hair) = (&likeness.shape, likeness.tones.hair);
        let worn = WornParts::new(character, &self.catalogue, shape, look, own_hair)?;
        let mut parts = self.body_parts.of(character, &likeness, &worn.bare);
        if let Some(head) = parts.iter_mut().find(|part| part.role == Role::Head) {
            head.surface.texture = face.into();
        }
        let mut brows =
            character.wear(&self.catalogue.wardrobe.face.brows)?.surface("brows", shape, true);
        brows.texture = Arc::new(colour::recoloured(&brows.texture, |black| black + BROWS));
        let on_head = vec![Influence::only(character.head_bone); brows.mesh.positions.len()];
        parts.push(Part::new(Role::Hair, brows, *self.catalogue.materials.get("hair")?, on_head));
        self.assemble(look, shape, likeness.figure_from_scan, parts, worn)
    }
}
