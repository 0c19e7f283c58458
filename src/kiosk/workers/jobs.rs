//! What the slow jobs share: the signals that pause and cancel them, and the tools that they work with.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;

use super::thread;
use crate::avatar::{AvatarBuilder, AvatarError};
use crate::catalogue::Catalogue;
use crate::gpu::{Gpu, GpuError};
use crate::pack::{Pack, PackError};
use crate::scene::SceneRenderer;
use crate::visits::{
    EventStore, JobControl, OpenPages, ShareFile, Urgency, VisitExporter, VisitStore,
};

/// Set by the screen's thread, and read by a job between two steps of its work.
#[derive(Default)]
pub struct JobSignals {
    is_paused: AtomicBool,
    is_welcoming: AtomicBool,
    defers_best_tier: AtomicBool,
    is_export_cancelled: AtomicBool,
    /// The workers set this one and the next.
    is_exporting: AtomicBool,
    /// How many jobs are running.
    running: AtomicUsize,
    is_closing: AtomicBool,
}

impl JobSignals {
    pub fn set_paused(&self, is_paused: bool) {
        self.is_paused.store(is_paused, Ordering::Relaxed);
    }

    pub(super) fn is_paused(&self) -> bool {
        self.is_paused.load(Ordering::Relaxed)
    }

    /// Whether the welcome screen is up, where a slow frame spoils nobody's visit.
    pub fn set_welcoming(&self, is_welcoming: bool) {
        self.is_welcoming.store(is_welcoming, Ordering::Relaxed);
    }

    pub(super) fn is_welcoming(&self) -> bool {
        self.is_welcoming.load(Ordering::Relaxed)
    }

    /// Whether the jobs that draw in the best tier must wait. A software device has too little memory for
    /// one of them while a visitor changes their look.
    pub fn set_defers_best_tier(&self, defers: bool) {
        self.defers_best_tier.store(defers, Ordering::Relaxed);
    }

    fn defers_best_tier(&self) -> bool {
        self.defers_best_tier.load(Ordering::Relaxed)
    }

    /// Counts as a running job for as long as `work` takes.
    pub(super) fn while_running<T>(&self, work: impl FnOnce() -> T) -> T {
        self.running.fetch_add(1, Ordering::Relaxed);
        let outcome = work();
        self.running.fetch_sub(1, Ordering::Relaxed);
        outcome
    }

    /// The same for an operator's export.
    pub(super) fn while_exporting<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_exporting.store(true, Ordering::Relaxed);
        let outcome = self.while_running(work);
        self.is_exporting.store(false, Ordering::Relaxed);
        outcome
    }

    /// Whether a file of a page must be left for later. A software device has too little memory for it
    /// beside an export.
    pub(super) fn defers(&self, file: ShareFile, is_software: bool) -> bool {
        (is_software && self.is_exporting.load(Ordering::Relaxed))
            || (file.draws_best_tier() && self.defers_best_tier())
    }

    /// Whether the screen should leave time to a job, as it shows nobody's visit.
    pub fn screen_gives_way(&self) -> bool {
        self.is_welcoming() && self.running.load(Ordering::Relaxed) > 0
    }

    /// To be cleared before the next export is asked for.
    pub fn set_export_cancelled(&self, is_cancelled: bool) {
        self.is_export_cancelled.store(is_cancelled, Ordering::Relaxed);
    }

    pub(super) fn cancel_all(&self) {
        self.is_closing.store(true, Ordering::Relaxed);
    }

    pub(super) fn for_job(&self) -> JobControl {
        if self.is_closing.load(Ordering::Relaxed) {
            JobControl::Cancel
        } else if self.is_paused() {
            JobControl::Pause
        } else {
            JobControl::Continue
        }
    }

    pub(super) fn for_export(&self) -> JobControl {
        match self.for_job() {
            _ if self.is_export_cancelled.load(Ordering::Relaxed) => JobControl::Cancel,
            JobControl::Continue if self.defers_best_tier() => JobControl::Pause,
            control => control,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("the asset pack cannot be installed")]
    Pack(#[from] PackError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Avatar(#[from] AvatarError),
}

/// What a worker needs to make avatars.
#[derive(Clone)]
pub struct AvatarResources {
    /// The screen's.
    pub gpu: Gpu,
    /// From [`open_gpu_for_files`].
    pub gpu_for_files: Gpu,
    /// The one that makes the screen's avatars. Every other builder shares its character.
    pub screens_builder: Arc<Mutex<Weak<AvatarBuilder>>>,
    pub event_store: Arc<EventStore>,
    pub pack_folder: PathBuf,
    pub store: VisitStore,
    pub pages: Arc<OpenPages>,
}

impl AvatarResources {
    /// Installs the pack first if it is missing.
    pub fn open_builder(
        &self,
        gpu: &Gpu,
        catalogue: Arc<Catalogue>,
    ) -> Result<AvatarBuilder, OpenError> {
        let (data, screens) = (self.store.data_folder(), self.screens_builder.lock().upgrade());
        Ok(match screens {
            Some(screens) => screens.open_another(gpu, catalogue, data)?,
            None => AvatarBuilder::open(gpu, &Pack::open(&self.pack_folder)?, catalogue, data)?,
        })
    }

    /// Pauses a slow job while the first files of a new visitor's page are due.
    pub fn after_urgent_files(&self, control: JobControl) -> JobControl {
        let is_due = || self.pages.next_job(Urgency::AtOnce, Instant::now()).is_some();
        if control == JobControl::Continue && is_due() { JobControl::Pause } else { control }
    }

    pub fn open_exporter(&self) -> Result<VisitExporter, OpenError> {
        let gpu = &self.gpu_for_files;
        Ok(VisitExporter {
            store: self.store.clone(),
            events: self.event_store.clone(),
            builder: self.open_builder(gpu, self.event_store.current())?,
            renderer: SceneRenderer::for_files(gpu),
        })
    }
}

/// A software device does one thing at a time, so on the `screens` a file would hold up frames. It then
/// opens a second one, whose threads give way to the screen. That needs an instance of its own, as the
/// devices of one instance of lavapipe share their threads.
pub fn open_gpu_for_files(screens: &Gpu) -> Result<Gpu, GpuError> {
    match screens.is_software() {
        true => thread::at_low_priority(Gpu::headless),
        false => Ok(screens.clone()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn export_waits_for_memory_and_can_be_cancelled_meanwhile() {
        use JobControl::{Cancel, Continue, Pause};
        let signals = JobSignals::default();
        let controls = || [signals.for_job(), signals.for_export()];
        assert_eq!(controls(), [Continue; 2]);
        signals.set_defers_best_tier(true);
        assert_eq!(controls(), [Continue, Pause]);
        signals.cancel_all();
        assert_eq!(controls(), [Cancel; 2]);
    }

    #[test]
    fn clip_waits_for_an_export_only_on_a_software_device() {
        let signals = JobSignals::default();
        let deferred =
            || [true, false].map(|is_software| signals.defers(ShareFile::Clip, is_software));
        assert_eq!(signals.while_exporting(deferred), [true, false]);
        assert_eq!(deferred(), [false; 2]);
    }
}
