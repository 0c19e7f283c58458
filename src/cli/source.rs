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
    Demo,
    Recording(PathBuf),
}

impl From<OsString> for SourceName {
    fn from(name: OsString) -> Self {
        match name.to_str() {
            Some("camera") => Self::Camera,
            Some("demo") => Self::Demo,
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
            Self::Demo => {
                let visitor =
                    Visitor::new(&Character::load(&super::open_pack()?)?, &Appearance::default())?;
                Ok(Box::new(move || Ok(Box::new(demo::film(visitor.clone(), demo::visit())))))
            }
            Self::Recording(path) => {
                bag::Reader::open(&path)?.next().transpose()?;
                Ok(Box::new(move || Ok(Box::new(bag::Reader::open(&path)?))))
            }
        }
    }
}
