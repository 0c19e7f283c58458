//! `facebooth event`.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::output;
use crate::catalogue::{self, EVENT_FILE, Finding, Severity};
use crate::pack::Pack;
use crate::visits::{EventStore, VisitError};

/// Makes, checks and loads an event's folder, which dresses the booth for a client.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Writes an example that works, with a comment on each setting. It overwrites nothing.
    New(EventFolder),
    /// Prints each error and warning with its file and line. Exits with 1 if there is an error.
    Check(EventFolder),
    /// Copies the event into the booth, which shows it from its next visitor on.
    Use(EventFolder),
    /// Gives the booth its own look again.
    Clear,
}

#[derive(clap::Args)]
pub struct EventFolder {
    /// It has event.toml at its top.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let events = EventStore::new(&super::data_folder());
        match self {
            Self::New(EventFolder { folder }) => {
                catalogue::write_example(&folder)?;
                output::print(folder.join(EVENT_FILE).display())?;
            }
            Self::Check(event) => check(&events, event.top())?,
            Self::Use(event) => {
                let outcome = events.install(event.top());
                if let Ok(findings) | Err(VisitError::Event(findings)) = &outcome {
                    print(findings)?;
                }
                outcome?;
                tracing::info!(
                    "the booth now uses a copy of this event; after a change, use it again"
                );
            }
            Self::Clear => events.use_none()?,
        }
        Ok(())
    }
}

impl EventFolder {
    /// `event.toml` itself may have been named.
    fn top(&self) -> &Path {
        match self.folder.parent().filter(|_| self.folder.is_file()) {
            Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
            parent => parent.unwrap_or(&self.folder),
        }
    }
}

fn check(events: &EventStore, folder: &Path) -> anyhow::Result<()> {
    let (catalogue, _) = events.try_out(folder);
    let mut findings =
        Vec::from_iter(catalogue.event.iter().flat_map(|event| event.findings.clone()));
    match Pack::installed(&Pack::folder()) {
        Some(pack) => findings.extend(catalogue::missing_letters(&catalogue, &pack)?),
        None => tracing::info!(
            "without the asset pack, it is not checked that the fonts have every letter"
        ),
    }
    print(&findings)?;
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    ensure!(errors == 0, "the event has {errors} error{}", if errors == 1 { "" } else { "s" });
    tracing::info!("the event can be used");
    Ok(())
}

fn print(findings: &[Finding]) -> std::io::Result<()> {
    findings.iter().try_for_each(|finding| {
        let severity = if finding.severity == Severity::Error { "error" } else { "warning" };
        output::print(format_args!("{severity}: {finding}"))
    })
}
