//! The thread that makes the take-home clip and archive of each kept visit.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use super::events::with_causes;
use super::jobs::{AvatarResources, JobSignals};
use super::thread::Worker;
use crate::export::ExportError;
use crate::visits::{JobControl, VisitError};

/// What it has not made when the booth closes is asked for again at the next start.
pub fn spawn(resources: AvatarResources, signals: Arc<JobSignals>) -> io::Result<Worker<String>> {
    Worker::spawn("share files", move |codes: Receiver<String>| {
        while let Ok(first) = codes.recv() {
            if signals.for_share_files() == JobControl::Cancel {
                continue;
            }
            let mut exporter = match resources.open_exporter() {
                Ok(exporter) => exporter,
                Err(error) => {
                    warn_missing(&first, &error);
                    continue;
                }
            };
            for code in [first].into_iter().chain(codes.try_iter()) {
                match exporter.make_share_files(&code, &|_| signals.for_share_files()) {
                    Ok(())
                    | Err(VisitError::Deleted(_) | VisitError::Export(ExportError::Cancelled)) => {}
                    Err(error) => warn_missing(&code, &error),
                }
            }
        }
    })
}

fn warn_missing(code: &str, error: &dyn std::error::Error) {
    tracing::warn!("the take-home files of {code} are missing: {}", with_causes(error));
}
