//! The hairstyles and outfits of `assets/wardrobe.toml`, which explains each field.

use std::sync::LazyLock;

use glam::Vec3;
use serde::Deserialize;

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
    pub hair: Vec<Style>,
    pub outfit: Vec<Style>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    pub name: String,
    pub pieces: Vec<Garment>,
    #[serde(default)]
    pub chains: Vec<ChainRig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Garment {
    pub proxy: String,
    pub texture: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChainRig {
    pub joints_mm: Vec<Vec3>,
    pub reach_mm: f32,
    pub radius_mm: f32,
    pub decay: f32,
    pub gravity: f32,
    pub return_force: f32,
}

impl Wardrobe {
    pub fn hair(&self, name: &str) -> Result<&Style, NotInWardrobe> {
        find("hair", &self.hair, name)
    }

    pub fn outfit(&self, name: &str) -> Result<&Style, NotInWardrobe> {
        find("outfit", &self.outfit, name)
    }
}

fn find<'a>(
    kind: &'static str,
    styles: &'a [Style],
    name: &str,
) -> Result<&'a Style, NotInWardrobe> {
    styles.iter().find(|style| style.name == name).ok_or_else(|| NotInWardrobe {
        kind,
        name: name.into(),
        choices: styles.iter().map(|style| style.name.clone()).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_in_the_wardrobe_is_in_the_pack() {
        let character = crate::character::for_tests();
        let styles = WARDROBE.hair.iter().chain(&WARDROBE.outfit);
        for garment in styles.flat_map(|style| &style.pieces).chain([
            &WARDROBE.teeth,
            &WARDROBE.tongue,
            &WARDROBE.lashes,
            &WARDROBE.brows,
        ]) {
            assert!(!character.wear(garment).unwrap().piece.triangles.is_empty());
        }
    }
}
