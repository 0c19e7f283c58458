//! Fits clothes, hair and accessories to a likeness, in the figure's space.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;
use rayon::prelude::*;

use super::{AvatarError, Look, Material, Part, rigs};
use crate::character::wardrobe::{Garment, WARDROBE};
use crate::character::{Character, Influence, NOSE_TIP_VERTEX};
use crate::mesh::colour::{self, luminance};
use crate::mesh::smoothstep;
use crate::sway::Rig;

/// The pack's hair has its highlights painted in. Dye keeps this power of their contrast.
const DYED_CONTRAST: f32 = 0.62;

/// The middle of the skull, from the nose tip. Above it, hair is lifted from the scalp by this much, as
/// its flat cards would cut through a rounder head.
const SKULL_M: Vec3 = Vec3::new(0.0, 0.03, -0.11);
const LIFT_M: f32 = 0.0035;

#[derive(Default)]
pub struct Dress {
    pub parts: Vec<Part>,
    pub rigs: Vec<Rig>,
    /// The figure's vertices that it covers.
    pub hides: HashSet<u32>,
}

impl Dress {
    /// `own_hair` is the visitor's colour, in linear RGB.
    pub fn on(
        character: &Character,
        shape: &[Vec3],
        look: &Look,
        own_hair: Vec3,
    ) -> Result<Self, AvatarError> {
        let dye = WARDROBE
            .hair_colour
            .get("hair colour", &look.hair_colour)?
            .srgb
            .map_or(own_hair, colour::linear_from_srgb);
        let styles = [
            ("clothes", WARDROBE.outfit.get("outfit", &look.outfit)?),
            ("hair", WARDROBE.hair.get("hair", &look.hair)?),
            ("accessory", WARDROBE.accessory.get("accessory", &look.accessory)?),
        ];
        let garments = styles.iter().flat_map(|(kind, style)| {
            style.pieces.iter().zip(1..).map(move |(garment, number)| (*kind, number, garment))
        });
        let garments: Vec<(&str, u32, &Garment)> = garments.collect();
        let worn = garments
            .par_iter()
            .map(|(.., garment)| character.wear(garment))
            .collect::<Result<Vec<_>, _>>()?;

        let (mut dress, mut bones) = (Self::default(), character.figure.bones.len());
        for ((kind, number, garment), worn) in garments.into_iter().zip(worn) {
            let is_hair = kind == "hair";
            let mut surface = worn.surface(&format!("{kind}{number}"), shape, is_hair);
            if is_hair {
                lift(&mut surface.mesh.positions, shape[NOSE_TIP_VERTEX] + SKULL_M);
                surface.texture = Arc::new(dyed(&surface.texture, dye));
            }
            let influences = match kind {
                "clothes" => worn.piece.points.influences(&character.figure),
                _ => vec![Influence::only(character.head_bone()); worn.piece.uvs.len()],
            };
            let mut part = Part::new(
                surface,
                if is_hair { Material::Hair } else { Material::Cloth },
                influences,
            );
            if let Some(name) = &garment.rig {
                let rig = rigs::bind(character, name, &worn.piece, &mut part, bones);
                bones += rig.chains_m.iter().map(|chain| chain.len() - 1).sum::<usize>();
                dress.rigs.push(rig);
            }
            dress.parts.push(part);
            dress.hides.extend(&worn.hides);
        }
        Ok(dress)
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
