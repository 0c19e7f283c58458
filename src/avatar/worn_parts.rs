//! Fits clothes, hair and accessories to a shape, in the figure's space.

use std::sync::Arc;

use glam::Vec3;
use image::RgbaImage;

use super::{AvatarError, Look, Part, Role, rigs};
use crate::catalogue::Catalogue;
use crate::character::{Character, Garment, Influence, NOSE_TIP_VERTEX, Piece, Worn};
use crate::mesh::colour::{self, luminance};
use crate::mesh::smoothstep;
use crate::render::Material;
use crate::sway::SwayRig;

/// The pack's hair has its highlights painted in. Dye keeps this power of their contrast.
const DYED_CONTRAST: f32 = 0.62;

/// The middle of the skull, from the nose tip. Above it, hair is lifted from the scalp by this much, as
/// its flat cards would cut through a rounder head.
const SKULL_M: Vec3 = Vec3::new(0.0, 0.03, -0.11);
const LIFT_M: f32 = 0.0035;

/// Everything that a look puts on the figure, and the skin that it leaves bare.
pub struct WornParts {
    pub parts: Vec<Part>,
    pub rigs: Vec<SwayRig>,
    pub bare: BareSkin,
}

/// The skin below the head that clothes do not hide.
#[derive(Default)]
pub struct BareSkin {
    pub piece: Piece,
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
    /// `own_hair` is the visitor's colour, in linear RGB.
    pub fn new(
        character: &Character,
        catalogue: &Catalogue,
        shape: &[Vec3],
        look: &Look,
        own_hair: Vec3,
    ) -> Result<Self, AvatarError> {
        let wardrobe = &catalogue.wardrobe;
        let hair_dye = wardrobe
            .hair_colours
            .get(&look.hair_colour)?
            .srgb
            .map_or(own_hair, colour::linear_from_srgb);
        let outfit_dye =
            wardrobe.outfit_colours.get(&look.outfit_colour)?.srgb.map(colour::linear_from_srgb);
        let worn = Self { parts: Vec::new(), rigs: Vec::new(), bare: BareSkin::default() };
        let mut dresser = Dresser { character, catalogue, shape, worn };
        dresser.add_outfit(&wardrobe.outfits.get(&look.outfit)?.pieces, outfit_dye)?;
        dresser.add_hair(&wardrobe.hair.get(&look.hair)?.pieces, hair_dye)?;
        dresser.add_accessory(&wardrobe.accessories.get(&look.accessory)?.pieces)?;
        Ok(dresser.worn)
    }
}

impl Dresser<'_> {
    fn add_outfit(&mut self, garments: &[Garment], dye: Option<Vec3>) -> Result<(), AvatarError> {
        let layers = self.character.layer(garments)?;
        let mut outer = Vec::new();
        for ((garment, (worn, underlay)), number) in garments.iter().zip(&layers.garments).zip(1..)
        {
            let mut surface = worn.surface(&format!("clothes{number}"), self.shape, false);
            underlay.tuck(&mut surface.mesh.positions, &outer);
            outer.extend(&surface.mesh.positions);
            if let Some(dye) = dye {
                surface.texture = worn.dyed_texture(dye);
            }
            let material = self.material(garment, "cloth")?;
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

    fn add_hair(&mut self, garments: &[Garment], dye: Vec3) -> Result<(), AvatarError> {
        for (garment, number) in garments.iter().zip(1..) {
            let worn = self.character.wear(garment)?;
            let mut surface = worn.surface(&format!("hair{number}"), self.shape, true);
            let skull = self.shape[NOSE_TIP_VERTEX] + SKULL_M;
            lift(&mut surface.mesh.positions, skull);
            surface.texture = Arc::new(dyed(&surface.texture, dye));
            let mut part = Part::new(
                Role::Hair,
                surface,
                self.material(garment, "hair")?,
                self.on_head(&worn),
            );
            round_normals(&mut part, skull);
            self.add(part, garment, &worn)?;
        }
        Ok(())
    }

    fn add_accessory(&mut self, garments: &[Garment]) -> Result<(), AvatarError> {
        for (garment, number) in garments.iter().zip(1..) {
            let worn = self.character.wear(garment)?;
            let surface = worn.surface(&format!("accessory{number}"), self.shape, false);
            let part = Part::new(
                Role::Accessory,
                surface,
                self.material(garment, "cloth")?,
                self.on_head(&worn),
            );
            self.add(part, garment, &worn)?;
        }
        Ok(())
    }

    fn add(&mut self, mut part: Part, garment: &Garment, worn: &Worn) -> Result<(), AvatarError> {
        part.normal_map.clone_from(&worn.normal_map);
        if let Some(name) = &garment.rig {
            let earlier: usize =
                self.worn.rigs.iter().map(|rig| rigs::bone_count(&rig.chains_m)).sum();
            let first_bone = self.character.figure.bones.len() + earlier;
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

    fn material(&self, garment: &Garment, default: &str) -> Result<Material, AvatarError> {
        Ok(*self.catalogue.materials.get(garment.material.as_deref().unwrap_or(default))?)
    }

    fn on_head(&self, worn: &Worn) -> Vec<Influence> {
        vec![Influence::only(self.character.head_bone); worn.piece.uvs.len()]
    }
}

fn lift(hair: &mut [Vec3], skull: Vec3) {
    for point in hair {
        *point += (*point - skull).normalize_or_zero()
            * LIFT_M
            * smoothstep(-0.04, 0.02, point.y - skull.y);
    }
}

/// Turns the normals of the cards on the skull toward its own, so that they shade as one mass of hair.
fn round_normals(hair: &mut Part, skull: Vec3) {
    for (normal, point) in hair.normals.iter_mut().zip(&hair.surface.mesh.positions) {
        let (outward, distance_m) = (point - skull).normalize_and_length();
        *normal =
            normal.lerp(outward, 0.75 * smoothstep(0.2, 0.14, distance_m)).normalize_or(*normal);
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
