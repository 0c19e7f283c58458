//! The thread that keeps, counts, expires and deletes visits, and answers the operator's panel.
//!
//! It needs neither graphics nor the asset pack, so the booth keeps its promises when those fail.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use super::data_folder::DataFolder;
use super::events::{EventSender, with_causes};
use super::operator_service::{OperatorRequest, OperatorService};
use super::thread::Worker;
use crate::catalogue::Catalogue;
use crate::kiosk::flow::{KeptVisit, VisitEvent, VisitId};
use crate::visits::{Draft, Measure, Now, Terms};

const MAINTENANCE_INTERVAL: Duration = Duration::from_secs(10);

pub enum StorageRequest {
    Keep(VisitId, Draft, Box<Terms>),
    /// With the code that it was kept under.
    Delete(VisitId, String),
    /// For the event of this catalogue.
    Count(Arc<Catalogue>, Vec<(Measure, u32)>),
    Operator(OperatorRequest),
}

struct StorageWorker {
    folder: DataFolder,
    operator: OperatorService,
    events: EventSender,
}

pub fn spawn(folder: DataFolder, events: EventSender) -> io::Result<Worker<StorageRequest>> {
    Worker::spawn("storage", move |requests| {
        let mut worker = StorageWorker { folder, operator: OperatorService::default(), events };
        loop {
            worker.folder.maintain();
            let next_maintenance = Instant::now() + MAINTENANCE_INTERVAL;
            while let Some(wait) = next_maintenance.checked_duration_since(Instant::now()) {
                match requests.recv_timeout(wait) {
                    Ok(request) => worker.handle(request),
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        }
    })
}

impl StorageWorker {
    fn handle(&mut self, request: StorageRequest) {
        let store = &self.folder.store;
        match request {
            StorageRequest::Keep(visit, draft, terms) => self.keep(visit, draft, &terms),
            StorageRequest::Delete(visit, code) => {
                let outcome = store.delete(&[code]).map_err(|error| with_causes(&error));
                if let Err(reason) = &outcome {
                    tracing::error!("a visit is not deleted: {reason}");
                }
                self.events.send_visit(visit, VisitEvent::Deleted(outcome));
            }
            StorageRequest::Count(catalogue, amounts) => self.folder.count(&catalogue, &amounts),
            StorageRequest::Operator(request) => {
                self.operator.handle(request, &mut self.folder, &self.events);
            }
        }
    }

    fn keep(&self, visit: VisitId, draft: Draft, terms: &Terms) {
        let stored = match self.folder.store.keep(draft, terms, &Now::read()) {
            Ok(stored) => stored,
            Err(error) => return self.events.fail_save(visit, &error),
        };
        let kept = KeptVisit { code: stored.code.clone(), link: self.folder.pages.open(&stored) };
        self.events.send_visit(visit, VisitEvent::Saved(Ok(kept)));
    }
}
