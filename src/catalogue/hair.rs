//! What can be on a head: `assets/hair.toml` and `assets/glasses.toml`, which explain each field.

use serde::Deserialize;

use super::files::Asset;
use super::{CatalogueError, Choices, Dye};
use crate::appearance::{CoveringKind, Curl, Head};
use crate::hair::Hairstyle;
use crate::headwear::{Glasses, Hat, Scarf};

/// Hair, or what is worn in its place.
#[derive(Clone, Debug, PartialEq)]
pub enum Hairdo {
    /// Whichever of the others is most like the visitor's own.
    Own,
    Bare,
    Grown(Hairstyle),
    Hat(Hat),
    Scarf(Scarf),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Eyewear {
    /// Frames like the visitor's own, if they wear any.
    Own,
    None,
    Frames(Glasses),
}

/// The hair that stands for a visitor who has some traits.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LookAlike {
    pub hair: String,
    pub when: Traits,
}

/// In a [`LookAlike`], `None` stands for any.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Traits {
    pub head: Option<Head>,
    pub covering: Option<CoveringKind>,
    pub curl: Option<Curl>,
    pub tied: Option<bool>,
    pub parted: Option<bool>,
    pub cropped: Option<bool>,
}

pub(super) struct HairChoices {
    pub hair: Choices<Hairdo>,
    pub colours: Vec<Dye>,
    pub look_alikes: Vec<LookAlike>,
    pub glasses: Choices<Eyewear>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HairFile {
    hair: Vec<HairEntry>,
    colour: Vec<Dye>,
    look_alike: Vec<LookAlike>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HairEntry {
    name: String,
    #[serde(default)]
    own: bool,
    grown: Option<Hairstyle>,
    hat: Option<Hat>,
    scarf: Option<Scarf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GlassesFile {
    glasses: Vec<GlassesEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GlassesEntry {
    name: String,
    #[serde(default)]
    own: bool,
    frame: Option<Glasses>,
}

impl HairChoices {
    pub fn built_in() -> Result<Self, CatalogueError> {
        let HairFile { hair, colour, look_alike } = Asset::at("hair.toml")?.parse()?;
        let GlassesFile { glasses } = Asset::at("glasses.toml")?.parse()?;
        let hairdo = |HairEntry { name, own, grown, hat, scarf }| {
            let made =
                grown.map(Hairdo::Grown).or(hat.map(Hairdo::Hat)).or(scarf.map(Hairdo::Scarf));
            (name, made.unwrap_or(if own { Hairdo::Own } else { Hairdo::Bare }))
        };
        let eyewear = |GlassesEntry { name, own, frame }: GlassesEntry| {
            (name, frame.map_or(if own { Eyewear::Own } else { Eyewear::None }, Eyewear::Frames))
        };
        let hair = Choices::new("hair", hair.into_iter().map(hairdo))?;
        for LookAlike { hair: name, .. } in &look_alike {
            hair.get(name)?;
        }
        let glasses = Choices::new("pair of glasses", glasses.into_iter().map(eyewear))?;
        Ok(Self { hair, colours: colour, look_alikes: look_alike, glasses })
    }
}

impl Hairdo {
    /// The names of the rigs that sway it.
    pub fn rigs(&self) -> Vec<&str> {
        match self {
            Self::Own | Self::Bare => Vec::new(),
            Self::Grown(style) => style.rigs().collect(),
            Self::Hat(Hat { end, .. }) | Self::Scarf(Scarf { end, .. }) => {
                end.iter().map(|end| end.rig()).collect()
            }
        }
    }
}

impl Traits {
    /// Whether each of these that is given is the same in `seen`.
    pub fn are_all_in(&self, seen: &Self) -> bool {
        fn is_in<T: PartialEq>(wanted: Option<T>, seen: Option<T>) -> bool {
            wanted.is_none() || wanted == seen
        }
        is_in(self.head, seen.head)
            && is_in(self.covering, seen.covering)
            && is_in(self.curl, seen.curl)
            && is_in(self.tied, seen.tied)
            && is_in(self.parted, seen.parted)
            && is_in(self.cropped, seen.cropped)
    }
}
