//! Fits clothes and accessories to a shape, in the figure's space.

use std::sync::Arc;

use glam::Vec3;
use rayon::prelude::*;

use super::{AvatarError, Look, NormalMap, Part, Role, rigs};
use crate::catalogue::Catalogue;
use crate::character::{Character, Garment, Influence, Layers, Piece, Worn};
use crate::mesh::colour;
use crate::render::Material;
use crate::sway::SwayRig;

/// Everything that a look puts on the figure, and the skin that it leaves bare.
pub struct WornParts {
    pub parts: Vec<Part>,
    pub rigs: Vec<SwayRig>,
    pub bare: BareSkin,
    pub outfit: Arc<Layers>,
}

/// The skin below the head that clothes do not hide.
#[derive(Default)]
pub struct BareSkin {
    pub piece: Arc<Piece>,
    /// Its vertices on the shape, held under the clothes at their openings.
    pub positions: Vec<Vec3>,
    pub influences: Vec<Influence>,
}

/// Adds parts one by one, and numbers the bones of their rigs.
struct Dresser<'a> {
    character: &'a Character,
    catalogue: &'a Catalogue,
    shape: &'a [Vec3],
    worn: WornParts,
}

impl WornParts {
    /// Without what is on the head.
    pub fn new(
        character: &Character,
        catalogue: &Catalogue,
        shape: &[Vec3],
        look: &Look,
    ) -> Result<Self, AvatarError> {
        let wardrobe = &catalogue.wardrobe;
        let outfit_dye =
            wardrobe.outfit_colours.get(&look.outfit_colour)?.srgb.map(colour::linear_from_srgb);
        let garments = &wardrobe.outfits.get(&look.outfit)?.pieces;
        let outfit = character.layer(garments)?;
        let worn = Self { parts: Vec::new(), rigs: Vec::new(), bare: BareSkin::default(), outfit };
        let mut dresser = Dresser { character, catalogue, shape, worn };
        dresser.add_outfit(garments, outfit_dye)?;
        dresser.add_accessory(&wardrobe.accessories.get(&look.accessory)?.pieces)?;
        Ok(dresser.worn)
    }

    /// The number of the first bone of the next rig.
    pub fn next_bone(&self, character: &Character) -> usize {
        let swaying: usize = self.rigs.iter().map(|rig| rigs::bone_count(&rig.chains_m)).sum();
        character.figure.bones.len() + swaying
    }
}

impl Dresser<'_> {
    fn add_outfit(&mut self, garments: &[Garment], dye: Option<Vec3>) -> Result<(), AvatarError> {
        let layers = self.worn.outfit.clone();
        // While these are held, the steps below find the textures unpacked.
        let _textures: Vec<_> =
            layers.garments.par_iter().map(|(worn, _)| worn.texture()).collect();
        let mut outer = Vec::new();
        for ((garment, (worn, underlay)), number) in garments.iter().zip(&layers.garments).zip(1..)
        {
            let mut surface = worn.surface(&format!("clothes{number}"), self.shape, false);
            underlay.tuck(&mut surface.mesh.positions, &outer);
            outer.extend(&surface.mesh.positions);
            if let Some(dye) = dye {
                surface.texture = worn.dyed_texture(dye);
            }
            let material = self.material(garment)?;
            self.add(
                Part::new(Role::Clothes, surface, material, underlay.influences.clone()),
                garment,
                worn,
            )?;
        }
        let (piece, underlay) = &layers.skin;
        let mut positions = piece.points.on(self.shape);
        underlay.tuck(&mut positions, &outer);
        self.worn.bare =
            BareSkin { piece: piece.clone(), positions, influences: underlay.influences.clone() };
        Ok(())
    }

    fn add_accessory(&mut self, garments: &[Garment]) -> Result<(), AvatarError> {
        for (garment, number) in garments.iter().zip(1..) {
            let worn = self.character.wear(garment)?;
            let surface = worn.surface(&format!("accessory{number}"), self.shape, false);
            let part =
                Part::new(Role::Accessory, surface, self.material(garment)?, self.on_head(&worn));
            self.add(part, garment, &worn)?;
        }
        Ok(())
    }

    fn add(&mut self, mut part: Part, garment: &Garment, worn: &Worn) -> Result<(), AvatarError> {
        part.normal_map = worn.normal_map.clone().map(NormalMap::Packed);
        if let Some(name) = &garment.rig {
            let first_bone = self.worn.next_bone(self.character);
            self.worn.rigs.push(rigs::bind(
                self.character,
                self.catalogue,
                name,
                &worn.piece,
                &mut part,
                first_bone,
            )?);
        }
        self.worn.parts.push(part);
        Ok(())
    }

    fn material(&self, garment: &Garment) -> Result<Material, AvatarError> {
        Ok(*self.catalogue.materials.get(garment.material.as_deref().unwrap_or("cloth"))?)
    }

    fn on_head(&self, worn: &Worn) -> Vec<Influence> {
        vec![Influence::only(self.character.head_bone); worn.piece.uvs.len()]
    }
}
