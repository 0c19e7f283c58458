//! The demo visitors of `assets/visitors.toml`, which explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::Vec3;
use serde::Deserialize;

use super::occluders::Occluder;
use crate::character::Garment;

static FILE: LazyLock<VisitorFile> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/visitors.toml"))
        .expect("the tests check the visitors")
});

#[derive(Deserialize)]
struct VisitorFile {
    clothes: Garment,
    hair: BTreeMap<String, Garment>,
    visitor: Vec<VisitorSpec>,
}

/// What every demo visitor wears. It is not from the wardrobe, so that recordings stay the same
/// when the wardrobe changes.
pub fn clothes() -> &'static Garment {
    &FILE.clothes
}

/// The description of one demo visitor.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VisitorSpec {
    pub name: String,
    pub morphs: BTreeMap<String, f32>,
    pub tint: Vec3,
    pub iris: Vec3,
    pub hair: Option<String>,
    pub hair_srgb: Option<[u8; 3]>,
    #[serde(default)]
    pub wears: Vec<Occluder>,
    #[serde(default)]
    pub marked: bool,
    #[serde(default)]
    pub eyes_shut: bool,
}

impl VisitorSpec {
    /// Every demo visitor. The first is the default.
    pub fn all() -> &'static [Self] {
        &FILE.visitor
    }

    /// Its hair, if it has any.
    pub fn hair(&self) -> Option<&'static Garment> {
        FILE.hair.get(self.hair.as_ref()?)
    }

    /// The demo visitor with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|spec| spec.name == name)
    }
}

impl Default for VisitorSpec {
    fn default() -> Self {
        Self::all()[0].clone()
    }
}
