//! The thread that makes the slower files of each take-home page, and the one that publishes the pages.
//!
//! Both look for work by themselves, so what is left when the booth closes is done at its next start.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::events::with_causes;
use super::heap;
use super::jobs::{AvatarResources, JobSignals};
use super::thread::Worker;
use crate::visits::{JobControl, Publisher, Urgency};

const POLL: Duration = Duration::from_millis(500);

pub fn spawn_files(
    resources: AvatarResources,
    signals: Arc<JobSignals>,
) -> io::Result<Worker<Infallible>> {
    Worker::spawn_in_background("share files", move |closing| {
        let pages = &*resources.pages;
        let control = || resources.after_urgent_files(signals.for_job());
        let is_deferred = |file| signals.defers(file, resources.gpu.is_software());
        // A deferred file stays due. Paused, it would hold up every other.
        let control_of = |file| if is_deferred(file) { JobControl::Cancel } else { control() };
        let next_job = || {
            let job =
                pages.next_job_among(Urgency::Later, Instant::now(), |file| !is_deferred(file));
            job.filter(|_| control() == JobControl::Continue)
        };
        while is_open_after_a_wait(&closing) {
            let Some(first) = next_job() else { continue };
            match resources.open_exporter() {
                Ok(mut exporter) => {
                    for job in std::iter::from_fn(next_job) {
                        match exporter.builder.use_catalogue(&job.catalogue) {
                            Ok(()) => signals.while_running(|| {
                                job.run(pages, &exporter.builder, &mut exporter.renderer, &|_| {
                                    control_of(job.file)
                                })
                            }),
                            Err(error) => job.fail(pages, with_causes(&error)),
                        }
                        heap::trim(&signals, &resources.gpu);
                    }
                }
                Err(error) => first.fail(pages, with_causes(&error)),
            }
        }
    })
}

pub fn spawn_publisher(resources: &AvatarResources) -> io::Result<Worker<Infallible>> {
    let mut publisher = Publisher::new(resources.pages.clone(), &resources.pack_folder);
    Worker::spawn("publisher", move |closing| {
        while is_open_after_a_wait(&closing) {
            publisher.update();
        }
    })
}

fn is_open_after_a_wait(closing: &Receiver<Infallible>) -> bool {
    closing.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout)
}
