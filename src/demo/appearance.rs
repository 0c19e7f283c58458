//! The demo visitors of `assets/visitors.toml`, which explains each field.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::Vec3;
use serde::Deserialize;

use super::wear::Wear;

static ALL: LazyLock<Vec<Appearance>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct List {
        visitor: Vec<Appearance>,
    }
    let list = toml::from_str::<List>(include_str!("../../assets/visitors.toml"));
    list.expect("the tests check the visitors").visitor
});

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Appearance {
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

impl Appearance {
    pub fn all() -> &'static [Self] {
        &ALL
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|appearance| appearance.name == name)
    }
}

impl Default for Appearance {
    fn default() -> Self {
        ALL[0].clone()
    }
}
