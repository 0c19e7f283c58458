//! The sway rigs of `assets/rigs.toml` and the colliders of `assets/colliders.toml`. Those files
//! explain each field.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;

use super::files::Asset;
use super::{CatalogueError, Choices};
use crate::sway::{ChainLayout, ColliderKind, Forces};

/// A sway rig on the unmorphed figure.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RigSpec {
    pub hangs_from: String,
    pub lies_on: Option<String>,
    pub collides_with: Vec<String>,
    pub layout: ChainLayout,
    pub forces: Forces,
    pub radius_mm: f32,
    pub max_swing_mm: Option<f32>,
    /// Empty for a rig whose chains are made for each head.
    #[serde(default)]
    pub chains_mm: Vec<Vec<Vec3>>,
    #[serde(default)]
    pub mirrored: bool,
}

/// A collider on the unmorphed figure.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColliderSpec {
    pub group: String,
    pub kind: ColliderKind,
    pub joint: String,
    pub ends_mm: [Vec3; 2],
    pub radii_mm: [f32; 2],
    /// Whether a show's arms are kept out of it.
    #[serde(default)]
    pub blocks_arms: bool,
}

/// Each collider on the figure's left is followed by its mirror image.
pub(super) fn built_in_colliders() -> Result<Vec<ColliderSpec>, CatalogueError> {
    #[derive(Deserialize)]
    struct ColliderFile {
        collider: Vec<ColliderSpec>,
    }
    let both_sides = |left: ColliderSpec| {
        let right = (left.ends_mm[0].x > 0.0).then(|| ColliderSpec {
            joint: left.joint.replace("Left", "Right"),
            ends_mm: left.ends_mm.map(|end| end.with_x(-end.x)),
            ..left.clone()
        });
        [left].into_iter().chain(right)
    };
    let file: ColliderFile = Asset::at("colliders.toml")?.parse()?;
    Ok(file.collider.into_iter().flat_map(both_sides).collect())
}

pub(super) fn parse(
    file: &Asset,
    colliders: &[ColliderSpec],
) -> Result<Choices<RigSpec>, CatalogueError> {
    let rigs: BTreeMap<String, RigSpec> = file.parse()?;
    for (name, rig) in &rigs {
        let invalid = |reason| CatalogueError::File(file.path.into(), format!("{name}: {reason}"));
        rig.check(colliders).map_err(invalid)?;
    }
    Choices::new("rig", rigs)
}

impl RigSpec {
    fn check(&self, colliders: &[ColliderSpec]) -> Result<(), String> {
        let joints = self.chains_mm.first().map_or(0, Vec::len);
        if self.chains_mm.iter().any(|chain| chain.len() != joints.max(2)) {
            return Err("every chain must have the same number of joints, and at least two".into());
        }
        let is_known = |group: &&String| colliders.iter().any(|known| known.group == **group);
        match self.collides_with.iter().find(|group| !is_known(group)) {
            Some(group) => Err(format!("there is no group of colliders `{group}`")),
            None => Ok(()),
        }
    }
}
