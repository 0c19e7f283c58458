//! Everything that can be chosen: hair, outfits, accessories, stages, shows and languages, with the
//! rigs and materials that they name.
//!
//! It is data. It is loaded once, from `assets/`, the operator's folder and the event's, and passed to
//! whoever needs it. No code matches on an item's name, so adding an item touches no Rust.

mod choices;
mod event;
mod files;
mod hair;
mod music;
mod picture;
mod rigs;
mod shows;
#[cfg(test)]
mod tests;
mod wardrobe;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

pub use self::choices::Choices;
pub use self::event::{
    EVENT_FILE, Event, EventFile, Finding, Severity, missing_letters, write_example,
};
pub use self::files::fingerprint;
use self::files::{Asset, item_name};
pub use self::hair::{Eyewear, Hairdo, Traits};
use self::music::ShowMusic;
pub use self::rigs::{ColliderSpec, RigSpec};
pub use self::shows::{DEFAULT_STYLE, load_styles};
pub use self::wardrobe::{Dye, Wardrobe};
use crate::audio::DecodeError;
use crate::branding::Branding;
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
    pub branding: Arc<Branding>,
    pub event: Option<Event>,
}

/// What the booth shows before a visitor has chosen anything.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoothDefaults {
    pub playlist: Vec<String>,
    pub host: HostLook,
    /// An event's choice of the language that a visit begins in, which counts before the settings'.
    #[serde(skip)]
    pub language: Option<String>,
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
        for (name, reason) in shows::add_from(&data.join("shows"), &mut catalogue.shows)? {
            tracing::warn!("`{name}` is left out: {reason}");
        }
        for fault in catalogue.music.add_from(&data.join("shows"), &catalogue.shows)? {
            tracing::warn!("{fault}");
        }
        let print = data.join("print.png");
        match print.exists().then(|| picture::read(&print, wardrobe::PRINT_PX)) {
            Some(Ok(picture)) => catalogue.wardrobe.add_print(&picture),
            Some(Err(reason)) => tracing::warn!("{} is left out: {reason}", print.display()),
            None => {}
        }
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
            branding: Arc::default(),
            event: None,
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

    /// The language that a visit begins in. The operator's settings may name one by its code.
    pub fn first_language(&self, in_settings: Option<&str>) -> &Language {
        let is_offered = |code: &&str| self.languages.offered().any(|(known, _)| known == *code);
        self.language(self.booth.language.as_deref().or(in_settings.filter(is_offered)))
    }

    /// Names the stored copy of the event that it was loaded with.
    pub fn event_id(&self) -> Option<&str> {
        self.event.as_ref()?.id.as_deref()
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

/// Whether the language with this code is built in.
pub fn has_language(code: &str) -> bool {
    Asset::all_in("languages").any(|file| item_name(file.path) == code)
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
pub fn for_tests() -> &'static Arc<Catalogue> {
    static CATALOGUE: std::sync::OnceLock<Arc<Catalogue>> = std::sync::OnceLock::new();
    CATALOGUE.get_or_init(|| Catalogue::built_in().unwrap().into())
}
