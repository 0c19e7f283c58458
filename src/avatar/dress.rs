//! Fits clothes and hair to a likeness, in the figure's space.

use std::collections::HashSet;

use glam::Vec3;

use super::{AvatarError, Look, Material, Part, hair};
use crate::character::wardrobe::WARDROBE;
use crate::character::{Character, Influence};
use crate::sway::Chain;

#[derive(Default)]
pub struct Dress {
    pub parts: Vec<Part>,
    pub chains: Vec<Chain>,
    /// The figure's vertices that it covers.
    pub hides: HashSet<u32>,
}

impl Dress {
    pub fn on(character: &Character, shape: &[Vec3], look: &Look) -> Result<Self, AvatarError> {
        let mut dress = Self::default();
        for (garment, number) in WARDROBE.outfit(&look.outfit)?.pieces.iter().zip(1..) {
            let worn = character.wear(garment)?;
            let surface = worn.surface(&format!("clothes{number}"), shape, false);
            let influences = worn.piece.points.influences(&character.figure);
            dress.parts.push(Part::new(surface, Material::Cloth, influences));
            dress.hides.extend(worn.hides);
        }
        let style = WARDROBE.hair(&look.hair)?;
        for (garment, number) in style.pieces.iter().zip(1..) {
            let worn = character.wear(garment)?;
            let surface = worn.surface(&format!("hair{number}"), shape, true);
            let on_head = vec![Influence::only(character.head_bone()); worn.piece.uvs.len()];
            let mut part = Part::new(surface, Material::Hair, on_head);
            dress.chains.extend(hair::rig(character, &worn.piece, &style.chains, &mut part));
            dress.parts.push(part);
        }
        Ok(dress)
    }
}
