//! The operator's `settings.toml`. Everything has a default, so there need be no file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::share_settings::ShareSettings;
use super::{VisitError, disk};
use crate::capture::camera::{CameraConfig, FixedExposure};
use crate::catalogue::Catalogue;

const FILE: &str = "settings.toml";
const MAX_BYTES: u64 = 1 << 20;
/// A year.
pub const MAX_KEEP_HOURS: u32 = 8760;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Within<1, 1>,
    /// The code of the language that a visit begins in. Without one, it is the catalogue's default.
    pub language: Option<String>,
    pub keep_hours: Hours,
    pub keep_recordings: bool,
    pub start_by_itself: bool,
    /// In percent. At 0 no sound device is opened.
    pub volume: Within<0, 100>,
    /// ALSA's name for it.
    pub sound_device: String,
    pub screen: ScreenSettings,
    pub camera: CameraSettings,
    pub share: ShareSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScreenSettings {
    /// How often the booth turns its picture clockwise, for a screen that hangs on its side.
    pub quarter_turns: Within<0, 3>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    pub serial: Option<String>,
    quarter_turns: Within<0, 3>,
    white_sheet: Option<SheetSettings>,
}

/// The values that a white sheet has given. The ranges are wider than any camera's.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct SheetSettings {
    exposure_us: Within<1, 1_000_000>,
    gain: Within<0, 65_535>,
    white_balance_k: Within<1000, 20_000>,
}

pub type Hours = Within<1, MAX_KEEP_HOURS>;

/// A number that is refused outside its range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "i64")]
pub struct Within<const LEAST: u32, const MOST: u32>(pub u32);

impl<const LEAST: u32, const MOST: u32> Within<LEAST, MOST> {
    fn nearest(number: u32) -> Self {
        Self(number.clamp(LEAST, MOST))
    }
}

impl<const LEAST: u32, const MOST: u32> TryFrom<i64> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let known = u32::try_from(number).ok().filter(|number| (LEAST..=MOST).contains(number));
        known.map(Self).ok_or_else(|| format!("expected a number from {LEAST} to {MOST}"))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: Within(1),
            language: None,
            keep_hours: Within(24),
            keep_recordings: false,
            start_by_itself: true,
            volume: Within(75),
            sound_device: "default".into(),
            screen: ScreenSettings::default(),
            camera: CameraSettings::default(),
            share: ShareSettings::default(),
        }
    }
}

impl CameraSettings {
    pub fn config(&self) -> CameraConfig {
        let config = CameraConfig::new(self.serial.clone(), self.quarter_turns.0);
        CameraConfig { fixed_exposure: self.fixed_exposure(), ..config }
    }

    /// None while exposure and white balance are automatic.
    pub fn fixed_exposure(&self) -> Option<FixedExposure> {
        self.white_sheet.map(|sheet| FixedExposure {
            exposure_us: sheet.exposure_us.0,
            gain: sheet.gain.0,
            white_balance_k: sheet.white_balance_k.0,
        })
    }

    pub fn set_fixed_exposure(&mut self, fixed: Option<FixedExposure>) {
        self.white_sheet = fixed.map(|fixed| SheetSettings {
            exposure_us: Within::nearest(fixed.exposure_us),
            gain: Within::nearest(fixed.gain),
            white_balance_k: Within::nearest(fixed.white_balance_k),
        });
    }
}

impl Settings {
    /// A wrong key or value is an error that names its line. So is a language that is not one of the
    /// booth's own, as an event's may be gone tomorrow.
    pub fn load(data: &Path, built_in: &Catalogue) -> Result<Self, VisitError> {
        #[derive(Deserialize)]
        struct LanguageLine {
            language: Option<toml::Spanned<String>>,
        }
        let file = SettingsFile::read(data)?;
        let settings = file.parse()?;
        if let Some(code) = file.parse::<LanguageLine>()?.language
            && let Err(unknown) = built_in.languages.get(code.get_ref())
        {
            return Err(file.error(Some(code.span()), &unknown.to_string()));
        }
        Ok(settings)
    }

    /// Writes what the operator's panel can change, and leaves the rest of the file as it is.
    pub fn save(&self, data: &Path) -> Result<(), VisitError> {
        let file = SettingsFile::read(data)?;
        // It may have been edited since the booth started, and its tables must be tables.
        let stored = file.parse::<Self>()?;
        let mut document: DocumentMut = file
            .text
            .parse()
            .map_err(|error: toml_edit::TomlError| file.error(error.span(), error.message()))?;
        set(&mut document["version"], i64::from(self.version.0));
        if let Some(code) = &self.language {
            set(&mut document["language"], code);
        }
        set(&mut document["keep_hours"], i64::from(self.keep_hours.0));
        set(&mut document["keep_recordings"], self.keep_recordings);
        set(&mut document["start_by_itself"], self.start_by_itself);
        set(&mut document["volume"], i64::from(self.volume.0));
        let share = document.entry("share").or_insert(toml_edit::table());
        set(&mut share["enabled"], self.share.enabled);
        if self.screen != stored.screen {
            let screen = document.entry("screen").or_insert(toml_edit::table());
            set(&mut screen["quarter_turns"], i64::from(self.screen.quarter_turns.0));
        }
        if self.camera.white_sheet != stored.camera.white_sheet {
            set_white_sheet(&mut document, self.camera.fixed_exposure());
        }
        Ok(disk::replace(&file.path, &document.to_string())?)
    }
}

/// The text of the file, for someone who must not learn the Wi-Fi's password.
pub fn text_without_secrets(data: &Path) -> Result<String, VisitError> {
    let file = SettingsFile::read(data)?;
    let lines = file.text.lines().map(|line| match line.to_lowercase().contains("passw") {
        true => "# A line with a password is left out.",
        false => line,
    });
    Ok(Vec::from_iter(lines).join("\n") + "\n")
}

fn set_white_sheet(document: &mut DocumentMut, fixed: Option<FixedExposure>) {
    let camera = document.entry("camera").or_insert(toml_edit::table());
    let Some(camera) = camera.as_table_like_mut() else { return };
    camera.remove("white_sheet");
    if let Some(FixedExposure { exposure_us, gain, white_balance_k }) = fixed {
        let values =
            [("exposure_us", exposure_us), ("gain", gain), ("white_balance_k", white_balance_k)];
        let table = InlineTable::from_iter(values.map(|(key, value)| (key, i64::from(value))));
        camera.insert("white_sheet", toml_edit::value(table));
    }
}

/// Keeps the comment on the item's line.
fn set(item: &mut Item, value: impl Into<Value>) {
    let mut value = value.into();
    if let Some(old) = item.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *item = value.into();
}

struct SettingsFile {
    path: PathBuf,
    text: String,
}

impl SettingsFile {
    /// A missing file is empty. Editors on Windows may have written it as UTF-16.
    fn read(data: &Path) -> Result<Self, VisitError> {
        let mut file = Self { path: data.join(FILE), text: String::new() };
        if file.path.exists() {
            if fs_err::metadata(&file.path)?.len() > MAX_BYTES {
                return Err(file.error(None, "the file is larger than the limit of 1 MiB"));
            }
            file.text = encoding_rs::UTF_8.decode(&fs_err::read(&file.path)?).0.into();
        }
        Ok(file)
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, VisitError> {
        toml::from_str(&self.text).map_err(|error| self.error(error.span(), error.message()))
    }

    fn error(&self, span: Option<Range<usize>>, reason: &str) -> VisitError {
        let before = span.and_then(|span| self.text.get(..span.start)).unwrap_or_default();
        let line = before.split('\n').count();
        VisitError::Settings { path: self.path.clone(), line, reason: reason.into() }
    }
}
