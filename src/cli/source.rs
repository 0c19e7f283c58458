//! Chooses where frames come from.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::bail;

use crate::capture::camera::{Camera, CameraConfig, usb};
use crate::capture::{Feed, Recording};
use crate::catalogue::Catalogue;
use crate::character::Character;
use crate::demo::{self, Visitor, VisitorSpec};
use crate::visits::Settings;

pub const SOURCES: &str = "camera[:SERIAL]|demo[:NAME]|FILE";

#[derive(Clone)]
pub enum SourceName {
    Camera(Option<String>),
    Demo(Option<String>),
    Recording(PathBuf),
}

impl From<OsString> for SourceName {
    fn from(name: OsString) -> Self {
        let text = name.to_str().unwrap_or_default();
        match text.split_once(':').map_or((text, None), |(kind, which)| (kind, Some(which.into())))
        {
            ("camera", serial) => Self::Camera(serial),
            ("demo", visitor) => Self::Demo(visitor),
            _ => Self::Recording(name.into()),
        }
    }
}

impl SourceName {
    /// A camera if one is plugged in or the settings name one, and else the demo visitor.
    pub fn default_for(settings: &Settings) -> Self {
        match settings.camera.serial.is_some() || !usb::plugged(Path::new("/")).is_empty() {
            true => Self::Camera(None),
            false => Self::Demo(None),
        }
    }

    /// A recording fails here, and not later, if it has no first frame.
    pub fn open(self, settings: &Settings, catalogue: &Arc<Catalogue>) -> anyhow::Result<Feed> {
        match self {
            Self::Camera(serial) => {
                let configured = settings.camera.config();
                Ok(Feed::Live(Camera::start(CameraConfig {
                    serial: serial.or(configured.serial.clone()),
                    ..configured
                })))
            }
            Self::Demo(name) => {
                let all = VisitorSpec::all();
                let Some(appearance) = name.as_deref().map_or(all.first(), VisitorSpec::named)
                else {
                    let names: Vec<&str> =
                        all.iter().map(|visitor| visitor.name.as_str()).collect();
                    bail!("there is no such demo visitor; the choices are: {}", names.join(", "))
                };
                // It takes a while to make, and the booth should open first.
                let catalogue = catalogue.clone();
                let visitor = LazyLock::new(move || {
                    let character = Character::load(&super::open_pack()?)?;
                    anyhow::Ok(Visitor::new(&character, &catalogue.wardrobe, appearance)?)
                });
                Ok(Feed::Played(Box::new(move || {
                    let visitor =
                        visitor.as_ref().map_err(|error| io::Error::other(format!("{error:#}")))?;
                    Ok(Box::new(demo::film(visitor.clone(), demo::visit())))
                })))
            }
            Self::Recording(path) => {
                Recording::open(&path)?.next().transpose()?;
                Ok(Feed::Played(Box::new(move || Ok(Box::new(Recording::open(&path)?)))))
            }
        }
    }
}
