//! The operator's `settings.toml`. Everything has a default, so there need be no file.

use std::net::IpAddr;
use std::path::Path;

use serde::Deserialize;
use toml_edit::{DocumentMut, Item, Value};

use super::{VisitError, disk};
use crate::capture::camera::CameraConfig;
use crate::words::Language;

const FILE: &str = "settings.toml";
const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Within<1, 1>,
    pub language: Language,
    pub keep_hours: Hours,
    pub keep_recordings: bool,
    pub start_by_itself: bool,
    pub camera: Camera,
    pub share: Share,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    pub serial: Option<String>,
    quarter_turns: Within<0, 3>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Share {
    pub enabled: bool,
    pub address: Option<IpAddr>,
    pub port: u16,
    pub link_hours: Hours,
}

/// Up to a year.
pub type Hours = Within<1, 8760>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "i64")]
pub struct Within<const LEAST: u32, const MOST: u32>(pub u32);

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
            language: Language::default(),
            keep_hours: Within(24),
            keep_recordings: false,
            start_by_itself: true,
            camera: Camera::default(),
            share: Share::default(),
        }
    }
}

impl Default for Share {
    fn default() -> Self {
        Self { enabled: false, address: None, port: 8080, link_hours: Within(6) }
    }
}

impl Camera {
    pub fn setup(&self) -> CameraConfig {
        CameraConfig::new(self.serial.clone(), self.quarter_turns.0)
    }
}

impl Settings {
    pub fn load(data: &Path) -> Result<Self, VisitError> {
        let text = read(data)?;
        toml::from_str(&text).map_err(|error| fault(data, &text, error.span(), error.message()))
    }

    /// Writes what the operator's panel can change, and leaves the rest of the file as it is.
    pub fn save(&self, data: &Path) -> Result<(), VisitError> {
        Self::load(data)?;
        let text = read(data)?;
        let mut file: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            fault(data, &text, error.span(), error.message())
        })?;
        let set = |item: &mut Item, mut value: Value| {
            item.as_value().into_iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
            *item = value.into();
        };
        set(&mut file["version"], i64::from(self.version.0).into());
        set(&mut file["language"], self.language.code().into());
        set(&mut file["keep_hours"], i64::from(self.keep_hours.0).into());
        set(&mut file["keep_recordings"], self.keep_recordings.into());
        set(&mut file["start_by_itself"], self.start_by_itself.into());
        set(
            &mut file.entry("share").or_insert(toml_edit::table())["enabled"],
            self.share.enabled.into(),
        );
        Ok(disk::replace(&data.join(FILE), &file.to_string())?)
    }
}

fn read(data: &Path) -> Result<String, VisitError> {
    let path = data.join(FILE);
    if !path.exists() {
        return Ok(String::new());
    } else if fs_err::metadata(&path)?.len() > MAX_BYTES {
        return Err(VisitError::Settings(
            path,
            1,
            "the file is larger than the limit of 1 MiB".into(),
        ));
    }
    let bytes = fs_err::read(path)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

fn fault(
    data: &Path,
    text: &str,
    span: Option<std::ops::Range<usize>>,
    reason: &str,
) -> VisitError {
    let before = span.and_then(|span| text.get(..span.start)).unwrap_or_default();
    VisitError::Settings(data.join(FILE), before.split('\n').count(), reason.into())
}
