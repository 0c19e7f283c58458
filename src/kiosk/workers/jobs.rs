//! What the slow jobs share: the signals that pause and cancel them, and the tools that they work with.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::avatar::{AvatarBuilder, AvatarError};
use crate::catalogue::Catalogue;
use crate::gpu::{Gpu, GpuError};
use crate::pack::{Pack, PackError};
use crate::scene::SceneRenderer;
use crate::visits::{EventStore, JobControl, OpenPages, VisitExporter, VisitStore};

/// Set by the screen's thread, and read by a job between two steps of its work.
#[derive(Default)]
pub struct JobSignals {
    is_paused: AtomicBool,
    is_welcoming: AtomicBool,
    is_export_cancelled: AtomicBool,
    /// How many jobs are running. The workers set this one.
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

    /// Counts as a running job for as long as `work` takes.
    pub(super) fn while_running<T>(&self, work: impl FnOnce() -> T) -> T {
        self.running.fetch_add(1, Ordering::Relaxed);
        let outcome = work();
        self.running.fetch_sub(1, Ordering::Relaxed);
        outcome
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

    pub(super) fn for_share_files(&self) -> JobControl {
        if self.is_closing.load(Ordering::Relaxed) {
            JobControl::Cancel
        } else if self.is_paused() {
            JobControl::Pause
        } else {
            JobControl::Continue
        }
    }

    pub(super) fn for_export(&self) -> JobControl {
        if self.is_export_cancelled.load(Ordering::Relaxed) {
            JobControl::Cancel
        } else {
            self.for_share_files()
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
        let pack = Pack::open(&self.pack_folder)?;
        Ok(AvatarBuilder::open(gpu, &pack, catalogue, self.store.data_folder())?)
    }

    /// A software device does one thing at a time, so on the screen's a job would hold up frames.
    pub fn gpu_for_files(&self) -> Result<Gpu, GpuError> {
        if self.gpu.is_software() { Gpu::headless() } else { Ok(self.gpu.clone()) }
    }

    /// It takes much memory, so a worker keeps it only while it has jobs.
    pub fn open_exporter(&self) -> Result<VisitExporter, OpenError> {
        let gpu = self.gpu_for_files()?;
        Ok(VisitExporter {
            store: self.store.clone(),
            events: self.event_store.clone(),
            builder: self.open_builder(&gpu, self.event_store.current())?,
            renderer: SceneRenderer::new(&gpu),
        })
    }
}
