//! Chooses where frames come from.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::bail;

use crate::capture::{Opener, bag};
use crate::character::Character;
use crate::demo::{self, Appearance, Visitor};

#[derive(Clone)]
pub enum SourceName {
    Camera,
    Demo(Option<String>),
    Recording(PathBuf),
}

impl From<OsString> for SourceName {
    fn from(name: OsString) -> Self {
        match name.to_str() {
            Some("camera") => Self::Camera,
            Some("demo") => Self::Demo(None),
            Some(text) if text.starts_with("demo:") => {
                Self::Demo(Some(text["demo:".len()..].into()))
            }
            _ => Self::Recording(name.into()),
        }
    }
}

impl SourceName {
    /// Fails here, and not later, if the source has no first frame.
    pub fn opener(self) -> anyhow::Result<Opener> {
        match self {
            Self::Camera => {
                bail!("this release cannot drive a live camera; use `--source demo` or a .bag file")
            }
            Self::Demo(name) => {
                let all = Appearance::all();
                let Some(appearance) = name.as_deref().map_or(all.first(), Appearance::named)
                else {
                    let names: Vec<&str> =
                        all.iter().map(|visitor| visitor.name.as_str()).collect();
                    bail!("there is no such demo visitor; the choices are: {}", names.join(", "))
                };
                let visitor = Visitor::new(&Character::load(&super::open_pack()?)?, appearance)?;
                Ok(Box::new(move || Ok(Box::new(demo::film(visitor.clone(), demo::visit())))))
            }
            Self::Recording(path) => {
                bag::Reader::open(&path)?.next().transpose()?;
                Ok(Box::new(move || Ok(Box::new(bag::Reader::open(&path)?))))
            }
        }
    }
}
