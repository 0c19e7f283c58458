//! The description of a hairstyle. `assets/hair.toml` explains each field.

use glam::{Vec2, Vec3};
use serde::Deserialize;

use super::Hairline;
use crate::mesh::smoothstep;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hairstyle {
    #[serde(default)]
    pub strands: Strands,
    #[serde(default)]
    pub hairline: Hairline,
    pub length_mm: ByRegion,
    pub volume_mm: ByRegion,
    pub parting_mm: Option<f32>,
    #[serde(default)]
    pub swept_back: f32,
    #[serde(default)]
    pub untidiness: f32,
    #[serde(default)]
    pub over_ears: bool,
    pub fringe_mm: Option<f32>,
    pub wave: Option<Wave>,
    pub hangs: Option<Hang>,
    #[serde(default)]
    pub ties: Vec<Tie>,
    /// The rig of what is too short to hang.
    pub rig: Option<String>,
    /// Points on the outside of the visitor's own hair. They take the place of `volume_mm`.
    #[serde(skip)]
    pub outline: Vec<Vec3>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strands {
    #[default]
    Straight,
    Ringlets,
    Coiled,
    Locs,
    Braids,
}

/// A length that varies over the scalp.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ByRegion {
    pub front: f32,
    pub top: f32,
    pub sides: f32,
    pub nape: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wave {
    pub depth_mm: f32,
    pub period_mm: f32,
}

/// How hair hangs that is long enough to leave the head.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hang {
    pub ends_mm: f32,
    #[serde(default)]
    pub layered_mm: f32,
    #[serde(default)]
    pub turned_in: f32,
    #[serde(default)]
    pub in_front_deg: f32,
    pub rig: Option<String>,
    pub front_rig: Option<String>,
}

/// A place at which hair is gathered, and what is made of it from there.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tie {
    pub kind: TieKind,
    pub at_deg: Vec2,
    pub length_mm: f32,
    pub radius_mm: f32,
    pub rig: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TieKind {
    Tail,
    Braid,
    Bun,
}

impl Hairstyle {
    /// Whether it is a buzz cut.
    pub fn is_cropped(&self) -> bool {
        self.length_mm.top < 12.0
    }

    /// Its name in `assets/materials.toml`. Only strands that lie side by side have a band of highlight.
    pub(super) fn material(&self) -> &'static str {
        match self.strands {
            Strands::Straight | Strands::Ringlets if !self.is_cropped() => "hair",
            _ => "coiled-hair",
        }
    }

    /// The names of all the rigs that it uses.
    pub fn rigs(&self) -> impl Iterator<Item = &str> {
        let hanging = self.hangs.iter().flat_map(|hang| [&hang.rig, &hang.front_rig]);
        let tied = self.ties.iter().map(|tie| &tie.rig);
        hanging.chain([&self.rig]).flatten().chain(tied).map(String::as_str)
    }
}

impl ByRegion {
    pub fn map(self, change: impl Fn(f32) -> f32) -> Self {
        let [front, top, sides, nape] = [self.front, self.top, self.sides, self.nape].map(change);
        Self { front, top, sides, nape }
    }

    /// In metres, in a unit direction from the middle of the skull.
    pub fn at_m(self, direction: Vec3) -> f32 {
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let low = mix(self.nape, self.sides, smoothstep(-0.75, -0.1, direction.y));
        let high = mix(self.top, self.front, smoothstep(0.2, 0.7, direction.z));
        // The top reaches further down at the front than at the sides.
        let height = direction.y + 0.25 * direction.z.max(0.0);
        mix(low, high, smoothstep(0.2, 0.75, height)) / 1000.0
    }
}

impl Strands {
    /// Whether each guide carries one thick strand.
    pub fn is_rope(self) -> bool {
        matches!(self, Self::Locs | Self::Braids)
    }
}
