//! The hairstyles, outfits and accessories of `assets/wardrobe.toml`, which explains each field.

use std::sync::LazyLock;

use glam::Vec3;
use serde::Deserialize;

use super::loft::Loft;

pub static WARDROBE: LazyLock<Wardrobe> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/wardrobe.toml"))
        .expect("the tests check the wardrobe")
});

#[derive(Debug, thiserror::Error)]
#[error("there is no {kind} `{name}`; the choices are: {}", choices.join(", "))]
pub struct NotInWardrobe {
    kind: &'static str,
    name: String,
    choices: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wardrobe {
    pub teeth: Garment,
    pub tongue: Garment,
    pub lashes: Garment,
    pub brows: Garment,
    pub hair: Rack,
    pub hair_colour: Rack,
    pub outfit: Rack,
    pub accessory: Rack,
}

/// The choices of one kind. The first is the default.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Rack(pub Vec<Style>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    pub name: String,
    #[serde(default)]
    pub pieces: Vec<Garment>,
    pub srgb: Option<[u8; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Garment {
    pub made_of: Stuff,
    pub keep_mm: Option<[Vec3; 2]>,
    pub cut_mm: Option<f32>,
    pub parted_mm: Option<[f32; 2]>,
    pub moved: Option<Move>,
    pub fits: Option<Region>,
    #[serde(default)]
    pub mirrored: bool,
    pub rig: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Stuff {
    Pack { proxy: String, texture: String },
    Loft(Loft),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub from_mm: Vec3,
    pub to_mm: Vec3,
    pub turn_deg: Vec3,
    pub scale: Vec3,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub at_mm: Vec3,
    pub within_mm: f32,
}

impl Rack {
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|style| style.name.clone()).collect()
    }

    pub fn first(&self) -> String {
        self.0[0].name.clone()
    }

    /// `kind` is only for messages.
    pub fn get(&self, kind: &'static str, name: &str) -> Result<&Style, NotInWardrobe> {
        let missing = || NotInWardrobe { kind, name: name.into(), choices: self.names() };
        self.0.iter().find(|style| style.name == name).ok_or_else(missing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_in_the_wardrobe_can_be_worn() {
        let character = crate::character::for_tests();
        let Wardrobe { teeth, tongue, lashes, brows, hair, outfit, accessory, .. } = &*WARDROBE;
        let styles = [hair, outfit, accessory].into_iter().flat_map(|rack| &rack.0);
        for garment in styles.flat_map(|style| &style.pieces).chain([teeth, tongue, lashes, brows])
        {
            assert!(!character.wear(garment).unwrap().piece.triangles.is_empty());
        }
    }

    #[test]
    fn socks_end_just_inside_the_trousers() {
        let character = crate::character::for_tests();
        let heights_m = |garment| {
            let points = character.wear(garment).unwrap().piece.points.on(character.rest());
            points.into_iter().map(|point| point.y)
        };
        for name in ["jacket", "shirt", "suit", "overalls"] {
            let pieces = &WARDROBE.outfit.get("outfit", name).unwrap().pieces;
            let hem_m = heights_m(&pieces[0]).fold(f32::MAX, f32::min);
            let inside_m = heights_m(&pieces[1]).fold(f32::MIN, f32::max) - hem_m;
            assert!((0.04..0.15).contains(&inside_m), "{name}: {inside_m}");
        }
    }
}
