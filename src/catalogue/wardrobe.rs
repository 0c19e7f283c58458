//! The hairstyles, outfits and accessories of `assets/wardrobe.toml`, which explains each field.

use serde::Deserialize;

use super::files::Asset;
use super::{CatalogueError, Choices};
use crate::character::Garment;

pub struct Wardrobe {
    pub face: FacePieces,
    pub hair: Choices<Wearable>,
    pub hair_colours: Choices<HairColour>,
    pub outfits: Choices<Wearable>,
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

/// A hairstyle, an outfit or an accessory.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wearable {
    name: String,
    #[serde(default)]
    pub pieces: Vec<Garment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HairColour {
    name: String,
    /// Without it, the hair has the colour that the scan saw.
    pub srgb: Option<[u8; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WardrobeFile {
    face: FacePieces,
    hair: Vec<Wearable>,
    hair_colour: Vec<HairColour>,
    outfit: Vec<Wearable>,
    accessory: Vec<Wearable>,
}

impl Wardrobe {
    pub(super) fn built_in() -> Result<Self, CatalogueError> {
        let file: WardrobeFile = Asset::at("wardrobe.toml")?.parse()?;
        let named = |noun, items: Vec<Wearable>| {
            Choices::new(noun, items.into_iter().map(|item| (item.name.clone(), item)))
        };
        let colours = file.hair_colour.into_iter().map(|colour| (colour.name.clone(), colour));
        Ok(Self {
            face: file.face,
            hair: named("hair", file.hair)?,
            hair_colours: Choices::new("hair colour", colours)?,
            outfits: named("outfit", file.outfit)?,
            accessories: named("accessory", file.accessory)?,
        })
    }

    /// Every piece of every item.
    pub fn garments(&self) -> impl Iterator<Item = &Garment> {
        let FacePieces { teeth, tongue, lashes, brows } = &self.face;
        let items =
            [&self.hair, &self.outfits, &self.accessories].into_iter().flat_map(Choices::iter);
        items.flat_map(|(_, item)| &item.pieces).chain([teeth, tongue, lashes, brows])
    }
}
