//! The thread that runs the operator's exports. They go on after the panel has closed.

use std::cell::Cell;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::events::{EventSender, ExportStatus, WorkerEvent, with_causes};
use super::heap;
use super::jobs::{AvatarResources, JobSignals};
use super::thread::Worker;
use crate::export::ExportError;
use crate::visits::{self, ExportOptions, VisitError};

#[derive(Clone)]
pub struct ExportRequest {
    pub codes: Vec<String>,
    /// The folder or stick that gets a new folder for each visit.
    pub place: PathBuf,
    pub options: ExportOptions,
}

pub fn spawn(
    resources: AvatarResources,
    signals: Arc<JobSignals>,
    events: EventSender,
) -> io::Result<Worker<ExportRequest>> {
    Worker::spawn_in_background("export", move |requests| {
        for request in requests {
            let outcome =
                signals.while_exporting(|| export(&request, &resources, &signals, &events));
            match &outcome {
                Ok(summary) => tracing::info!("{summary}"),
                Err(summary) => tracing::warn!("{summary}"),
            }
            events.send(WorkerEvent::Export(ExportStatus::Finished(outcome)));
        }
    })
}

/// Goes on past a visit that fails. Returns a summary for the operator.
fn export(
    ExportRequest { codes, place, options }: &ExportRequest,
    resources: &AvatarResources,
    signals: &JobSignals,
    events: &EventSender,
) -> Result<String, String> {
    let total = codes.len();
    let not_exported = |count: usize, error: &dyn std::error::Error| {
        format!("{count} of {total} not exported: {}", with_causes(error))
    };
    if *place == visits::home_export_place() {
        fs_err::create_dir_all(place).map_err(|error| not_exported(total, &error))?;
    }
    let mut exporter = resources.open_exporter().map_err(|error| not_exported(total, &error))?;

    let mut folders = Vec::new();
    let mut first_error = None;
    for (index, code) in codes.iter().enumerate() {
        let reported = Cell::new(None);
        let control = |done: f32| {
            let percent = (100.0 * (index as f32 + done) / total as f32) as u32;
            if reported.replace(Some(percent)) != Some(percent) {
                let status = ExportStatus::Running { number: index + 1, total, percent };
                events.send(WorkerEvent::Export(status));
            }
            resources.after_urgent_files(signals.for_export())
        };
        let exported = exporter.export(code, place, *options, &control);
        heap::trim(signals, &resources.gpu);
        match exported {
            Ok(folder) => folders.push(folder),
            Err(VisitError::Export(ExportError::Cancelled)) => {
                return Ok(format!("Cancelled, with {} of {total} exported", folders.len()));
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    match (&folders[..], first_error) {
        (_, Some(error)) => Err(not_exported(total - folders.len(), &error)),
        ([folder], None) => Ok(format!("Exported to {}", folder.display())),
        (_, None) => Ok(format!("Exported {total} visits to {}", place.display())),
    }
}
