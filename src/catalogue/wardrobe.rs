//! What a character can be and wear: `assets/wardrobe.toml`, `outfits.toml` and `bodies.toml`, which
//! explain each field.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;
use image::RgbaImage;
use serde::Deserialize;

use super::files::Asset;
use super::hair::{Eyewear, HairChoices, Hairdo, LookAlike};
use super::{CatalogueError, Choices};
use crate::character::Garment;
use crate::character::adjustments::MorphMix;
use crate::mesh::colour;

/// A larger print is scaled down to this, which is finer than the cloth's texture.
pub(super) const PRINT_PX: u32 = 320;

pub struct Wardrobe {
    pub face: FacePieces,
    pub bodies: Choices<MorphMix>,
    pub hair: Choices<Hairdo>,
    /// In the order in which they are tried.
    pub look_alikes: Vec<LookAlike>,
    pub glasses: Choices<Eyewear>,
    pub hair_colours: Choices<Dye>,
    pub outfits: Choices<Wearable>,
    pub outfit_colours: Choices<Dye>,
    pub accessories: Choices<Wearable>,
}

/// The meshes that every character has, whatever it wears.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FacePieces {
    pub teeth: Garment,
    pub tongue: Garment,
    pub lashes: Garment,
    pub brows: Garment,
}

/// An outfit or an accessory.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wearable {
    name: String,
    #[serde(default)]
    pub pieces: Vec<Garment>,
    /// Whether it has long sleeves and long trousers.
    #[serde(default)]
    pub covers_limbs: bool,
}

/// A colour for hair or for an outfit.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dye {
    name: String,
    /// Without it, hair has the colour that the scan saw, and an outfit has its own.
    pub srgb: Option<[u8; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WardrobeFile {
    face: FacePieces,
    accessory: Vec<Wearable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OutfitsFile {
    outfit: Vec<OutfitEntry>,
    colour: Vec<Dye>,
    piece: BTreeMap<String, Garment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OutfitEntry {
    name: String,
    pieces: Vec<String>,
    #[serde(default)]
    covers_limbs: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BodiesFile {
    body: Vec<BodyEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BodyEntry {
    name: String,
    morphs: MorphMix,
}

impl Wardrobe {
    pub(super) fn built_in() -> Result<Self, CatalogueError> {
        let file: WardrobeFile = Asset::at("wardrobe.toml")?.parse()?;
        let HairChoices { hair, colours, look_alikes, glasses } = HairChoices::built_in()?;
        let outfits: OutfitsFile = Asset::at("outfits.toml")?.parse()?;
        let bodies: BodiesFile = Asset::at("bodies.toml")?.parse()?;
        let pieces = Choices::new("piece of an outfit", outfits.piece)?;
        let outfit = |OutfitEntry { name, pieces: names, covers_limbs }| {
            let pieces = names.iter().map(|name| pieces.get(name).cloned());
            Ok(Wearable {
                name,
                pieces: pieces.collect::<Result<_, CatalogueError>>()?,
                covers_limbs,
            })
        };
        let all_outfits =
            outfits.outfit.into_iter().map(outfit).collect::<Result<_, CatalogueError>>()?;
        let wearables = |noun, items: Vec<Wearable>| {
            Choices::new(noun, items.into_iter().map(|item| (item.name.clone(), item)))
        };
        let dyes = |noun, items: Vec<Dye>| {
            Choices::new(noun, items.into_iter().map(|item| (item.name.clone(), item)))
        };
        Ok(Self {
            face: file.face,
            bodies: Choices::new(
                "body",
                bodies.body.into_iter().map(|body| (body.name, body.morphs)),
            )?,
            hair,
            look_alikes,
            glasses,
            hair_colours: dyes("hair colour", colours)?,
            outfits: wearables("outfit", all_outfits)?,
            outfit_colours: dyes("outfit colour", outfits.colour)?,
            accessories: wearables("accessory", file.accessory)?,
        })
    }

    /// Puts a picture on every garment that has a place for a print.
    pub(super) fn add_print(&mut self, picture: &RgbaImage) {
        let picture = Arc::new(colour::scaled_to_fit(picture, UVec2::splat(PRINT_PX)));
        for garment in self.outfits.items_mut().flat_map(|outfit| &mut outfit.pieces) {
            if garment.fabrics.iter().any(|fabric| fabric.takes_print()) {
                garment.print = Some(picture.clone());
            }
        }
    }

    /// The name of the hair that is whatever the scan saw.
    pub fn own_hair(&self) -> Option<&str> {
        self.hair.iter().find(|(_, hairdo)| **hairdo == Hairdo::Own).map(|(name, _)| name)
    }

    /// The default outfit if it covers the arms and legs, or else the first on offer that does.
    pub fn outfit_that_covers_limbs(&self) -> Option<String> {
        let mut names =
            std::iter::once(self.outfits.default_name().into()).chain(self.outfits.offered_names());
        names.find(|name| self.outfits.get(name).is_ok_and(|outfit| outfit.covers_limbs))
    }

    /// Whether the operator has put a picture on any garment.
    pub fn has_operators_print(&self) -> bool {
        self.garments().any(|garment| garment.print.is_some())
    }

    /// Every piece of every item.
    pub fn garments(&self) -> impl Iterator<Item = &Garment> {
        let FacePieces { teeth, tongue, lashes, brows } = &self.face;
        let items = [&self.outfits, &self.accessories].into_iter().flat_map(Choices::iter);
        items.flat_map(|(_, item)| &item.pieces).chain([teeth, tongue, lashes, brows])
    }
}
