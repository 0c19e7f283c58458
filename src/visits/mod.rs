//! What the booth keeps on disk, for how long, and how it is handed out. `docs/privacy.md` lists it.

mod counts;
mod disk;
mod handout;
mod http;
mod page;
mod pin;
mod settings;
mod store;
#[cfg(test)]
mod tests;

use std::io;
use std::path::PathBuf;

pub use self::counts::{Counts, Tally};
pub use self::disk::{LOW_BYTES, free_bytes, sticks};
pub use self::handout::{ClipKind, Handout, Options};
pub use self::page::Page;
pub use self::pin::{Lock, PIN_DIGITS, Verdict};
pub use self::settings::Settings;
pub use self::store::{RECORDING_FILE, Visit, Visits};
use crate::avatar::AvatarError;
use crate::export::ExportError;
use crate::mesh::json::JsonError;

#[derive(Debug, thiserror::Error)]
pub enum VisitError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error(transparent)]
    Avatar(#[from] AvatarError),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error("{}, line {}: {}", .0.display(), .1, .2)]
    Settings(PathBuf, usize, String),
    #[error("there is no visit {0:?}")]
    Unknown(String),
    #[error("{} is not there; is the stick plugged in?", .0.display())]
    NoFolder(PathBuf),
    #[error("the take-home page cannot be served: {0}")]
    Page(String),
}
