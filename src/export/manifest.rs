//! `avatar.json`: the look from which an avatar is made again.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::avatar::{Look, PortraitPose};
use crate::character::adjustments::Adjustments;
use crate::mesh::json::{self, JsonError};

const FILE: &str = "avatar.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    version: u32,
    body: String,
    hair: String,
    hair_colour: String,
    glasses: String,
    outfit: String,
    outfit_colour: String,
    accessory: String,
    stage: String,
    /// The playlist, with commas between its shows.
    show: String,
    style: String,
    seed: u64,
    adjustments: Adjustments,
    #[serde(skip_serializing_if = "Option::is_none")]
    portrait_pose: Option<PortraitPose>,
}

/// What a missing key means. This is part of the format, so it does not follow the catalogue's defaults.
impl Default for Manifest {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            body: "medium".into(),
            hair: "ponytail".into(),
            hair_colour: "own".into(),
            glasses: "none".into(),
            outfit: "jacket".into(),
            outfit_colour: "original".into(),
            accessory: "none".into(),
            stage: "studio".into(),
            show: "greeting".into(),
            style: "natural".into(),
            seed: 1,
            adjustments: Adjustments::default(),
            portrait_pose: None,
        }
    }
}

pub fn write(folder: &Path, look: &Look) -> std::io::Result<()> {
    let look = look.clone();
    let manifest = Manifest {
        version: FORMAT_VERSION,
        body: look.body,
        hair: look.hair,
        hair_colour: look.hair_colour,
        glasses: look.glasses,
        outfit: look.outfit,
        outfit_colour: look.outfit_colour,
        accessory: look.accessory,
        stage: look.stage,
        show: look.playlist.join(","),
        style: look.style,
        seed: look.seed,
        adjustments: look.adjustments,
        portrait_pose: look.portrait_pose,
    };
    json::write(&folder.join(FILE), &manifest)
}

pub fn read(folder: &Path) -> Result<Look, JsonError> {
    let manifest: Manifest = json::read(&folder.join(FILE), FORMAT_VERSION)?;
    Ok(Look {
        body: manifest.body,
        hair: manifest.hair,
        hair_colour: manifest.hair_colour,
        glasses: manifest.glasses,
        outfit: manifest.outfit,
        outfit_colour: manifest.outfit_colour,
        accessory: manifest.accessory,
        stage: manifest.stage,
        playlist: manifest.show.split(',').map(String::from).collect(),
        style: manifest.style,
        seed: manifest.seed,
        adjustments: manifest.adjustments,
        portrait_pose: manifest.portrait_pose,
    })
}
