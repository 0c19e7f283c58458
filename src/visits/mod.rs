//! What the booth keeps on disk, for how long, and how it is handed out. `docs/privacy.md` lists it.
//!
//! [`VisitStore`] keeps, expires and deletes visits. It needs no graphics and no asset pack, and nor
//! do [`Settings`], [`PinLock`], [`Counts`] and the take-home page's [`ShareServer`]. Only
//! [`VisitExporter`] and the jobs of [`OpenPages`] do, to make a visit's meshes and clips.

mod clock;
mod consent;
mod counts;
mod disk;
mod events;
mod expiry;
mod pin;
mod places;
mod problems;
mod record;
mod report;
mod settings;
mod share;
mod share_settings;
mod store;
mod task;
#[cfg(test)]
mod tests;
mod visit_export;

use std::io;
use std::path::PathBuf;

pub use self::clock::Now;
pub use self::consent::{ConsentText, Terms};
pub use self::counts::{Counter, Counts, Measure};
pub use self::disk::{Draft, LOW_BYTES, check_writable, free_bytes, sweep};
pub use self::events::EventStore;
pub use self::expiry::Inventory;
pub use self::pin::{PIN_DIGITS, PinCheck, PinLock};
pub use self::places::{export_places, find_events, folders_in, home_export_place, save_new};
pub use self::problems::{Problem, find_problems};
pub use self::record::{RecordFault, Visit};
pub use self::report::{Period, ReportRow, report_csv};
pub use self::settings::{MAX_KEEP_HOURS, Settings, text_without_secrets};
pub use self::share::{OpenPages, Publisher, ShareFile, ShareJob, ShareServer, Urgency};
pub use self::share_settings::Wifi;
pub use self::store::{CODE_LENGTH, CODE_LETTERS, RECORDING_FILE, VisitStore};
pub use self::task::{ClipKind, JobControl};
pub use self::visit_export::{ExportOptions, VisitExporter};
use crate::avatar::AvatarError;
use crate::catalogue::Finding;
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
    #[error("{}, line {line}: {reason}", path.display())]
    Settings { path: PathBuf, line: usize, reason: String },
    #[error("there is no visit {0:?}")]
    Unknown(String),
    #[error("the visit {0} was deleted meanwhile")]
    Deleted(String),
    #[error("{} is not there; is the stick plugged in?", .0.display())]
    NoFolder(PathBuf),
    #[error("the PIN's file is damaged: delete {}, and then choose a new PIN", .0.display())]
    DamagedPin(PathBuf),
    #[error("a PIN is set already; to choose another, stop the booth and delete {}", .0.display())]
    PinIsSet(PathBuf),
    /// With all that was found in it.
    #[error("the event has errors, so nothing is changed")]
    Event(Vec<Finding>),
    #[error("the clock says {}, which cannot be right; set it first", .0.strftime("%Y-%m-%d"))]
    ImpossibleClock(jiff::Timestamp),
    #[error("the take-home page cannot be served: {0}")]
    Page(String),
}
