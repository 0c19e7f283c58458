//! What was seen of a visitor, and `appearance.json`. `docs/formats.md` explains each field.
//!
//! It describes hair and what is worn. It says nothing of who someone is, or why they wear it.

use std::io;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::mesh::colour;
use crate::mesh::json::{self, JsonError};

const FILE: &str = "appearance.json";
const FORMAT_VERSION: u32 = 1;
/// No part of a head or its hair is further than this from the nose.
const MAX_MM: f32 = 1000.0;

/// Lengths are at the visitor's true size, in the scan's frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Appearance {
    pub skin: Option<Srgb>,
    pub iris: Option<Srgb>,
    pub hair: Option<Srgb>,
    pub head: Head,
    pub fringe: bool,
    pub beard: bool,
    pub glasses: bool,
    pub moustache: bool,
    pub curl: Curl,
    pub sleek: bool,
    pub tied: bool,
    pub bald_crown: bool,
    pub hairline_mm: Option<[f32; 2]>,
    pub parting_mm: Option<f32>,
    pub ends_mm: Option<f32>,
    pub covering: Option<Covering>,
    pub frames: Option<Frames>,
    pub ears_mm: Option<f32>,
    pub neck_mm: Option<f32>,
    pub outline_mm: Vec<Vec3>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Head {
    Bald,
    #[default]
    Short,
    Chin,
    Shoulder,
    Long,
    Covered,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Curl {
    #[default]
    Straight,
    Wavy,
    Curly,
    Coiled,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covering {
    pub kind: CoveringKind,
    pub colour: Srgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CoveringKind {
    /// It covers the neck too.
    Scarf,
    /// It is wound high round the head.
    Wrap,
    /// It has a peak.
    Cap,
    Hat,
}

/// The frames of a pair of glasses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    pub lens_mm: Vec2,
    pub squareness: f32,
    pub drop_mm: f32,
    pub rim_mm: f32,
    pub colour: Srgb,
}

/// A colour, which is written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Srgb(pub [u8; 3]);

#[derive(Debug, thiserror::Error)]
pub enum AppearanceError {
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("{} holds a length of over {MAX_MM} mm, which no head has", .0.display())]
    Length(PathBuf),
}

#[derive(Serialize)]
struct Versioned<'a> {
    version: u32,
    #[serde(flatten)]
    appearance: &'a Appearance,
}

impl Appearance {
    /// Writes it into a scan's folder. With `None`, it removes that of an earlier scan.
    pub fn save(appearance: Option<&Self>, folder: &Path) -> io::Result<()> {
        let path = folder.join(FILE);
        match appearance {
            Some(appearance) => {
                json::write(&path, &Versioned { version: FORMAT_VERSION, appearance })
            }
            None if path.exists() => fs_err::remove_file(path),
            None => Ok(()),
        }
    }

    /// `None` if the folder has none.
    pub fn load(folder: &Path) -> Result<Option<Self>, AppearanceError> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(None);
        }
        let appearance: Self = json::read(&path, FORMAT_VERSION)?;
        if !appearance.lengths_mm().all(|length_mm| length_mm.abs() <= MAX_MM) {
            return Err(AppearanceError::Length(path));
        }
        Ok(Some(appearance))
    }

    fn lengths_mm(&self) -> impl Iterator<Item = f32> {
        let single =
            [self.parting_mm, self.ends_mm, self.ears_mm, self.neck_mm].into_iter().flatten();
        let frames = self
            .frames
            .iter()
            .flat_map(|frames| [frames.lens_mm.x, frames.lens_mm.y, frames.drop_mm, frames.rim_mm]);
        let outline = self.outline_mm.iter().flat_map(Vec3::to_array);
        single.chain(self.hairline_mm.into_iter().flatten()).chain(frames).chain(outline)
    }
}

impl Frames {
    /// At another size, to a tenth of a millimetre.
    pub fn scaled(self, scale: f32) -> Self {
        let scaled = |mm: f32| (10.0 * mm * scale).round() / 10.0;
        Self {
            lens_mm: self.lens_mm.map(scaled),
            drop_mm: scaled(self.drop_mm),
            rim_mm: scaled(self.rim_mm),
            ..self
        }
    }
}

impl Srgb {
    pub fn of(linear: Vec3) -> Self {
        Self(colour::srgb_from_linear(linear))
    }

    pub fn linear(self) -> Vec3 {
        colour::linear_from_srgb(self.0)
    }
}

impl From<Srgb> for String {
    fn from(Srgb([red, green, blue]): Srgb) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

impl TryFrom<String> for Srgb {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_hex = |digits: &&str| {
            digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let digits = text.strip_prefix('#').filter(is_hex);
        let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, red, green, blue] =
            number.ok_or("expected a colour such as \"#a07050\"")?.to_be_bytes();
        Ok(Self([red, green, blue]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loaded(text: &str) -> Result<Option<Appearance>, AppearanceError> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FILE), text).unwrap();
        Appearance::load(folder.path())
    }

    #[test]
    fn file_that_an_operator_wrote_needs_only_what_it_changes() {
        let read =
            loaded(r##"{"version": 1, "head": "long", "hair": "#A0522d"}"##).unwrap().unwrap();
        assert_eq!((read.head, read.hair), (Head::Long, Some(Srgb([160, 82, 45]))));
        let folder = tempfile::tempdir().unwrap();
        Appearance::save(Some(&read), folder.path()).unwrap();
        assert_eq!(Appearance::load(folder.path()).unwrap(), Some(read));
        Appearance::save(None, folder.path()).unwrap();
        assert_eq!(Appearance::load(folder.path()).unwrap(), None);
    }

    #[test]
    fn wrong_colour_or_length_is_named() {
        for colour in ["red", "#+12345", "#12345", "#é1234"] {
            let error = loaded(&format!(r#"{{"version": 1, "hair": "{colour}"}}"#)).unwrap_err();
            assert!(format!("{:#}", anyhow::Error::from(error)).contains("#a07050"), "{colour}");
        }
        let error = loaded(r#"{"version": 1, "outline_mm": [[0, 1e39, 0]]}"#).unwrap_err();
        assert!(error.to_string().contains(FILE), "{error}");
    }
}
