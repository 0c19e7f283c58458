//! A show's file of version 2, as it is written. `docs/shows.md` describes it.
//!
//! Operators write these files, so an unknown key is refused rather than ignored, and every error is
//! a message for the person who wrote the file.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::cues::{CameraShot, Light};
use super::dance::NamedPose;

const TEMPOS_BPM: RangeInclusive<f32> = 30.0..=240.0;
const MAX_TITLE_CHARS: usize = 60;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShowFile {
    #[serde(rename = "version")]
    _version: u32,
    pub title: Option<String>,
    /// Without it, a beat is a second.
    pub bpm: Option<f32>,
    pub music: Option<String>,
    /// From 0 to 1: how much of the mocap's detail is added.
    pub texture: Option<f32>,
    /// The beat of the pose that stands for the show.
    pub picture: Option<f32>,
    /// The moves, in order.
    pub dance: Vec<String>,
    pub moves: BTreeMap<String, Move>,
    /// Each is a beat, and the name of a shot or of a light.
    pub camera: Vec<(f32, String)>,
    pub lighting: Vec<(f32, String)>,
    /// These add to the [`Vocabulary`](super::Vocabulary).
    pub poses: BTreeMap<String, NamedPose>,
    pub shots: BTreeMap<String, CameraShot>,
    pub lights: BTreeMap<String, Light>,
}

/// A few beats of a dance. Its times are beats from its own start.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    pub beats: f32,
    /// A part sets off for its next pose at most this many beats before it.
    #[serde(default = "one")]
    pub attack: f32,
    /// Centimetres by which the hips dip on every beat.
    #[serde(default)]
    pub bounce: f32,
    #[serde(default)]
    pub keys: Vec<Key>,
    /// Footsteps: when each lifts and lands, where, and how high it goes.
    #[serde(default)]
    pub left: Vec<[f32; 5]>,
    #[serde(default)]
    pub right: Vec<[f32; 5]>,
    /// When each begins and ends, and its degrees toward the left.
    #[serde(default)]
    pub turns: Vec<[f32; 3]>,
}

/// A file gives it as a list of these fields, in this order.
#[derive(Deserialize)]
pub struct Key {
    pub beat: f32,
    /// The names of the poses that arrive on that beat, with spaces between them.
    pub poses: String,
    /// In place of the move's.
    #[serde(default)]
    pub attack: Option<f32>,
}

impl ShowFile {
    pub fn parse(text: &str) -> Result<Self, String> {
        let file: Self = parse_toml(text)?;
        file.bpm.map(|bpm| within("`bpm`", bpm, TEMPOS_BPM)).transpose()?;
        file.texture.map(|texture| within("`texture`", texture, 0.0..=1.0)).transpose()?;
        let title_chars = file.title.as_ref().map_or(1, |title| title.trim().chars().count());
        if !(1..=MAX_TITLE_CHARS).contains(&title_chars) {
            return Err(format!("`title` must have from 1 to {MAX_TITLE_CHARS} characters"));
        }
        Ok(file)
    }

    pub fn beat_s(&self) -> f32 {
        self.bpm.map_or(1.0, |bpm| 60.0 / bpm)
    }
}

/// The version of a show's file of any version.
pub fn version(text: &str) -> Result<u32, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    parse_toml(text).map(|Versioned { version }| version)
}

pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.split('\n').count(), error.message())
    })
}

/// Fails for a number that is outside its range, or is no number.
pub fn within(name: &str, value: f32, range: RangeInclusive<f32>) -> Result<f32, String> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(format!("{name} is {value}, and must be from {} to {}", range.start(), range.end()))
}

/// Finds a name in the first of the tables that has it.
pub fn look_up<'a, T>(
    noun: &str,
    name: &str,
    tables: &[&'a BTreeMap<String, T>],
) -> Result<&'a T, String> {
    tables.iter().find_map(|table| table.get(name)).ok_or_else(|| {
        let names = Vec::from_iter(tables.iter().flat_map(|table| table.keys().cloned()));
        format!("there is no {noun} `{name}`; the choices are: {}", names.join(", "))
    })
}

fn one() -> f32 {
    1.0
}
