//! The demo visitors of `assets/visitors.toml`, which explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::Vec3;
use serde::Deserialize;

use super::wear::Wear;
use crate::character::Garment;

static FILE: LazyLock<VisitorFile> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/visitors.toml"))
        .expect("the tests check the visitors")
});

#[derive(Deserialize)]
struct VisitorFile {
    clothes: Garment,
    visitor: Vec<VisitorSpec>,
}

/// What every demo visitor wears. It is not from the wardrobe, so recordings stay the same when that changes.
pub fn clothes() -> &'static Garment {
    &FILE.clothes
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VisitorSpec {
    pub name: String,
    pub morphs: BTreeMap<String, f32>,
    pub tint: Vec3,
    pub iris: Vec3,
    pub hair: String,
    #[serde(default)]
    pub wears: Vec<Wear>,
    #[serde(default)]
    pub marked: bool,
    #[serde(default)]
    pub eyes_shut: bool,
}

impl VisitorSpec {
    pub fn all() -> &'static [Self] {
        &FILE.visitor
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|spec| spec.name == name)
    }
}

impl Default for VisitorSpec {
    fn default() -> Self {
        Self::all()[0].clone()
    }
}
