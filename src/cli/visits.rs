//! `facebooth visits`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use jiff::ZonedDateTime;
use serde_json::json;

use super::output;
use crate::catalogue::Catalogue;
use crate::export::{BustHeight, Unit};
use crate::gpu::Gpu;
use crate::scene::SceneRenderer;
use crate::visits::{
    self, ClipKind, Counts, EventStore, ExportOptions, Inventory, JobControl, MAX_KEEP_HOURS, Now,
    Period, Settings, VisitError, VisitExporter, VisitStore,
};

/// Lists, exports and deletes the visits that the booth has kept.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Prints one JSON object a visit, the newest first.
    List,
    /// Makes a new folder for each visit, and prints its path. It overwrites nothing.
    Export {
        #[command(flatten)]
        selection: Selection,
        /// The folder or USB stick to export to.
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
        /// The unit of length in the OBJ files.
        #[arg(long, value_enum, default_value_t)]
        units: Unit,
        /// Adds a clip of the show.
        #[arg(long, value_enum)]
        clip: Option<ClipKind>,
        /// Adds avatar.vrm.
        #[arg(long)]
        vrm: bool,
        /// Adds bust.stl and bust.3mf, of this height in millimetres.
        #[arg(long, value_name = "MM")]
        bust: Option<BustHeight>,
        /// Adds card.jpg, to print at 4×6 inches.
        #[arg(long)]
        card: bool,
    },
    /// Removes every file of each visit, for good.
    Delete(Selection),
    /// Prints today's counts as JSON.
    Counts,
    /// Prints the counts as CSV, for every day and hour. It holds no personal data.
    Report {
        /// What one row covers.
        #[arg(long, value_enum, default_value_t)]
        by: Period,
    },
    /// Says that the computer's clock is right after a jump. Visits that are then overdue are erased.
    ConfirmClock,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Selection {
    #[arg(value_name = "CODE")]
    codes: Vec<String>,
    #[arg(long)]
    all: bool,
}

impl Args {
    /// Each first erases what has expired. Those that only read also work on a read-only folder.
    pub fn run(self) -> anyhow::Result<()> {
        let data = super::data_folder();
        let store = VisitStore::new(&data);
        // Wrong settings stop the booth, but must not stop a rescue.
        let settings = Settings::load(&data, &Catalogue::built_in()?);
        let keep_hours = settings.as_ref().map_or(MAX_KEEP_HOURS, |settings| settings.keep_hours.0);
        if let Err(error) = store.create() {
            tracing::debug!("the data folder is used as it is: {error}");
        }
        if matches!(self, Self::ConfirmClock) {
            store.confirm_clock(&Now::read(), keep_hours)?;
        }
        let inventory = store.expire(&Now::read(), keep_hours)?;
        for problem in visits::find_problems(&data, &inventory) {
            tracing::warn!("{problem}");
        }

        match self {
            Self::List => list(&inventory)?,
            Self::Export { selection, out, units, clip, vrm, bust, card } => {
                let share = settings.ok().map(|it| it.share).filter(|share| share.enabled);
                let booth_address = share.and_then(|share| share.socket_address(None).ok());
                let options = ExportOptions { unit: units, clip, vrm, bust, card, booth_address };
                export(store, &selection.codes(&inventory)?, &out, options)?;
            }
            Self::Counts => {
                output::print(json!(Counts::load(&data)?.on(ZonedDateTime::now().date())))?;
            }
            Self::Report { by } => {
                output::print(visits::report_csv(&Counts::load(&data)?.report(by))?.trim_end())?;
            }
            Self::Delete(selection) => {
                store.delete(&selection.codes(&inventory)?)?;
                let leaves_expired = selection.all && inventory.erase_error.is_some();
                ensure!(!leaves_expired, "expired visits are still on the disk");
            }
            Self::ConfirmClock => {}
        }
        Ok(())
    }
}

fn list(inventory: &Inventory) -> std::io::Result<()> {
    for visit in &inventory.visits {
        let expires = visit.can_expire().then_some(visit.expires);
        let mut line = json!({"code": visit.code, "saved": visit.saved, "expires": expires});
        if let Some(problem) = visit.problem() {
            line["problem"] = problem.into();
        }
        output::print(line)?;
    }
    Ok(())
}

/// Goes on past a visit that fails, and past a path that cannot be printed.
fn export(
    store: VisitStore,
    codes: &[String],
    out: &Path,
    options: ExportOptions,
) -> anyhow::Result<()> {
    let gpu = Gpu::headless()?;
    let events = Arc::new(EventStore::new(store.data_folder()));
    let builder = super::open_avatar_builder(&gpu, events.current())?;
    let mut exporter = VisitExporter { store, events, builder, renderer: SceneRenderer::new(&gpu) };
    fs_err::create_dir_all(out)?;
    let mut failures = 0;
    let mut printed = Ok(());
    for code in codes {
        let exported = exporter.export(code, out, options, &|_| JobControl::Continue);
        match exported.with_context(|| format!("{code} is not exported")) {
            Ok(folder) => printed = printed.and(output::print(folder.display())),
            Err(error) if codes.len() == 1 => return Err(error),
            Err(error) => {
                tracing::warn!("{error:#}");
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} of {} visits were not exported", codes.len());
    printed.context("the visits are exported, but their paths cannot be printed")
}

impl Selection {
    fn codes(&self, inventory: &Inventory) -> Result<Vec<String>, VisitError> {
        let visits = if self.all {
            inventory.visits.iter().collect()
        } else {
            self.codes.iter().map(|typed| inventory.find(typed)).collect::<Result<Vec<_>, _>>()?
        };
        let mut codes = Vec::from_iter(visits.into_iter().map(|visit| visit.code.clone()));
        codes.sort();
        codes.dedup();
        Ok(codes)
    }
}
