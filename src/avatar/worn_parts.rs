//! Fits clothes, hair and accessories to a shape, in the figure's space.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;
use rayon::prelude::*;

use super::{AvatarError, Look, Part, Role, rigs};
use crate::catalogue::Catalogue;
use crate::character::{Character, Garment, Influence, NOSE_TIP_VERTEX};
use crate::mesh::colour::{self, luminance};
use crate::mesh::smoothstep;
use crate::sway::SwayRig;

/// The pack's hair has its highlights painted in. Dye keeps this power of their contrast.
const DYED_CONTRAST: f32 = 0.62;

/// The middle of the skull, from the nose tip. Above it, hair is lifted from the scalp by this much, as
/// its flat cards would cut through a rounder head.
const SKULL_M: Vec3 = Vec3::new(0.0, 0.03, -0.11);
const LIFT_M: f32 = 0.0035;

/// Everything that a look puts on the figure.
#[derive(Default)]
pub struct WornParts {
    pub parts: Vec<Part>,
    pub rigs: Vec<SwayRig>,
    /// The figure's vertices that the parts cover.
    pub hides: HashSet<u32>,
}

/// One of the places in a look that holds something to wear.
#[derive(Clone, Copy)]
struct Slot {
    role: Role,
    /// Its parts are exported under this name and a number.
    name: &'static str,
    /// For a piece that names none.
    material: &'static str,
}

const CLOTHES: Slot = Slot { role: Role::Clothes, name: "clothes", material: "cloth" };
const HAIR: Slot = Slot { role: Role::Hair, name: "hair", material: "hair" };
const ACCESSORY: Slot = Slot { role: Role::Accessory, name: "accessory", material: "cloth" };

impl WornParts {
    /// `own_hair` is the visitor's colour, in linear RGB.
    pub fn new(
        character: &Character,
        catalogue: &Catalogue,
        shape: &[Vec3],
        look: &Look,
        own_hair: Vec3,
    ) -> Result<Self, AvatarError> {
        let wardrobe = &catalogue.wardrobe;
        let dye = wardrobe.hair_colours.get(&look.hair_colour)?.srgb;
        let dye = dye.map_or(own_hair, colour::linear_from_srgb);
        let items = [
            (CLOTHES, wardrobe.outfits.get(&look.outfit)?),
            (HAIR, wardrobe.hair.get(&look.hair)?),
            (ACCESSORY, wardrobe.accessories.get(&look.accessory)?),
        ];
        let garments = items.iter().flat_map(|(slot, item)| {
            item.pieces.iter().zip(1..).map(|(garment, number)| (*slot, number, garment))
        });
        let garments: Vec<(Slot, u32, &Garment)> = garments.collect();
        let meshes = garments.par_iter().map(|(.., garment)| character.wear(garment));
        let meshes = meshes.collect::<Result<Vec<_>, _>>()?;

        let mut all = Self::default();
        let mut next_bone = character.figure.bones.len();
        for ((slot, number, garment), worn) in garments.into_iter().zip(meshes) {
            let is_hair = slot.role == Role::Hair;
            let mut surface = worn.surface(&format!("{}{number}", slot.name), shape, is_hair);
            if is_hair {
                lift(&mut surface.mesh.positions, shape[NOSE_TIP_VERTEX] + SKULL_M);
                surface.texture = Arc::new(dyed(&surface.texture, dye));
            }
            let influences = match slot.role {
                Role::Clothes => worn.piece.points.influences(&character.figure),
                _ => vec![Influence::only(character.head_bone); worn.piece.uvs.len()],
            };
            let material =
                catalogue.materials.get(garment.material.as_deref().unwrap_or(slot.material))?;
            let mut part = Part::new(slot.role, surface, *material, influences);
            if let Some(name) = &garment.rig {
                let rig =
                    rigs::bind(character, catalogue, name, &worn.piece, &mut part, next_bone)?;
                next_bone += rigs::bone_count(&rig.chains_m);
                all.rigs.push(rig);
            }
            all.parts.push(part);
            all.hides.extend(&worn.hides);
        }
        Ok(all)
    }
}

fn lift(hair: &mut [Vec3], skull: Vec3) {
    for point in hair {
        *point += (*point - skull).normalize_or_zero()
            * LIFT_M
            * smoothstep(-0.04, 0.02, point.y - skull.y);
    }
}

/// Hair of any colour with the same strands, and with `dye` as its usual colour.
fn dyed(hair: &RgbaImage, dye: Vec3) -> RgbaImage {
    /// Keeps the noise of black hair from becoming streaks in fair hair.
    const DARKEST: f32 = 0.004;
    let strands = hair.pixels().step_by(7).filter(|texel| texel[3] > 200);
    let brightness =
        strands.map(|&image::Rgba([r, g, b, _])| luminance(colour::linear_from_srgb([r, g, b])));
    let usual = crate::mesh::quantile(brightness, 0.6).unwrap_or(1.0) + DARKEST;
    colour::recoloured(hair, |strand| {
        dye * ((luminance(strand) + DARKEST) / usual).min(3.0).powf(DYED_CONTRAST)
    })
}
