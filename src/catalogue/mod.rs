//! Everything that can be chosen: hair, outfits, accessories, stages, shows and languages, with the
//! rigs and materials that they name.
//!
//! It is data. It is loaded once, from `assets/` and then from the operator's folder, and passed to
//! whoever needs it. No code matches on an item's name, so adding an item touches no Rust.

mod choices;
mod files;
mod hair;
mod music;
mod rigs;
mod shows;
#[cfg(test)]
mod tests;
mod wardrobe;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use self::choices::Choices;
pub use self::files::fingerprint;
use self::files::{Asset, item_name};
pub use self::hair::{Eyewear, Hairdo, Traits};
use self::music::ShowMusic;
pub use self::rigs::{ColliderSpec, RigSpec};
pub use self::shows::{DEFAULT_STYLE, load_styles};
pub use self::wardrobe::{Dye, Wardrobe};
use crate::audio::DecodeError;
use crate::language::Language;
use crate::motion::{MotionError, Show};
use crate::render::{Material, Stage};

#[derive(Debug, thiserror::Error)]
pub enum CatalogueError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Motion(#[from] MotionError),
    #[error(transparent)]
    Sound(#[from] DecodeError),
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, String),
    #[error("the catalogue has no {0} at all")]
    Empty(&'static str),
    #[error("there is no {noun} `{name}`; the choices are: {}", choices.join(", "))]
    Unknown { noun: &'static str, name: String, choices: Vec<String> },
    #[error("the {noun} `{name}` cannot be used: {reason}")]
    Unusable { noun: &'static str, name: String, reason: String },
}

pub struct Catalogue {
    pub wardrobe: Wardrobe,
    pub rigs: Choices<RigSpec>,
    pub colliders: Vec<ColliderSpec>,
    pub materials: Choices<Material>,
    pub stages: Choices<Stage>,
    pub shows: Choices<Show>,
    pub music: ShowMusic,
    /// By ISO 639-1 code.
    pub languages: Choices<Language>,
    pub booth: BoothDefaults,
}

/// What the booth shows before a visitor has chosen anything.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoothDefaults {
    pub playlist: Vec<String>,
    pub host: HostLook,
}

/// The hair of the character that greets visitors.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostLook {
    pub hair: String,
    pub hair_colour: String,
}

/// `assets/defaults.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Defaults {
    language: String,
    show: String,
    stage: String,
    booth: BoothDefaults,
}

impl Catalogue {
    /// The built-in items, and those in the operator's `data` folder, which need not exist.
    pub fn load(data: &Path) -> Result<Self, CatalogueError> {
        let mut catalogue = Self::built_in()?;
        shows::add_from(&data.join("shows"), &mut catalogue.shows)?;
        catalogue.music.add_from(&data.join("shows"), &catalogue.shows)?;
        catalogue.wardrobe.add_print(&data.join("print.png"));
        Ok(catalogue)
    }

    /// Needs neither the asset pack, nor a graphics device, nor the disk.
    pub fn built_in() -> Result<Self, CatalogueError> {
        let defaults: Defaults = Asset::at("defaults.toml")?.parse()?;
        let colliders = rigs::built_in_colliders()?;
        let materials: BTreeMap<String, Material> = Asset::at("materials.toml")?.parse()?;
        let stages = each_file("stages", "stage", Asset::parse)?;
        let languages = each_file("languages", "language", |file| {
            let language = Language::parse(&item_name(file.path), file.text);
            language.map_err(|error| file.syntax_error(&error))
        })?;
        let shows = shows::built_in()?.with_first(&defaults.show)?;
        let catalogue = Self {
            wardrobe: Wardrobe::built_in()?,
            rigs: rigs::parse(&Asset::at("rigs.toml")?, &colliders)?,
            colliders,
            materials: Choices::new("material", materials)?,
            stages: stages.with_first(&defaults.stage)?,
            music: ShowMusic::built_in(&shows)?,
            shows,
            languages: languages.with_first(&defaults.language)?,
            booth: defaults.booth,
        };
        catalogue.check_references()?;
        Ok(catalogue)
    }

    /// The language with this code. Without one, or for one that there is not, it is the default.
    pub fn language(&self, code: Option<&str>) -> &Language {
        let named = code.and_then(|code| self.languages.get(code).ok());
        let default = self.languages.iter().next().map(|(_, language)| language);
        named.or(default).expect("the built-in languages were loaded")
    }

    /// Fails if a garment or a hairstyle names a rig or a material that there is not.
    fn check_references(&self) -> Result<(), CatalogueError> {
        for garment in self.wardrobe.garments() {
            if let Some(name) = &garment.rig
                && self.rigs.get(name)?.chains_mm.is_empty()
            {
                let reason = "a garment needs a rig with `chains_mm`".into();
                return Err(CatalogueError::Unusable { noun: "rig", name: name.clone(), reason });
            }
            garment.material.as_deref().map(|name| self.materials.get(name)).transpose()?;
        }
        for name in self.wardrobe.hair.iter().flat_map(|(_, hairdo)| hairdo.rigs()) {
            self.rigs.get(name)?;
        }
        Ok(())
    }
}

/// One item for each file of a folder of `assets/`.
fn each_file<T>(
    folder: &str,
    noun: &'static str,
    parse: impl Fn(&Asset) -> Result<T, CatalogueError>,
) -> Result<Choices<T>, CatalogueError> {
    let items = Asset::all_in(folder).map(|file| Ok((item_name(file.path), parse(&file)?)));
    Choices::new(noun, items.collect::<Result<Vec<_>, CatalogueError>>()?)
}

#[cfg(test)]
pub fn for_tests() -> &'static std::sync::Arc<Catalogue> {
    static CATALOGUE: std::sync::OnceLock<std::sync::Arc<Catalogue>> = std::sync::OnceLock::new();
    CATALOGUE.get_or_init(|| Catalogue::built_in().unwrap().into())
}
