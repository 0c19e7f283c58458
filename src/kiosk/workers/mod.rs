//! The threads that do the booth's work, so that the screen never waits.
//!
//! Each worker takes requests from a queue of its own, and answers with [`WorkerEvent`]s. No worker
//! calls another. Storage needs no graphics, and the two job workers pause while a visitor is scanned.

mod avatar_worker;
mod capture_worker;
mod choice_pictures;
mod data_folder;
mod events;
mod export_worker;
mod face_cut_out;
mod heap;
mod host;
mod host_poses;
mod jobs;
mod operator_service;
mod presence;
mod preview;
mod running_scan;
mod set_up_view;
mod share_workers;
mod sound_workers;
mod storage_worker;
mod thread;
mod watchdog;

use std::convert::Infallible;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

pub use self::avatar_worker::AvatarRequest;
pub use self::capture_worker::CaptureRequest;
pub use self::events::{
    EventReceiver, ExportStatus, OperatorReply, Overview, THUMBNAIL_PX, WorkerEvent,
};
pub use self::export_worker::ExportRequest;
pub use self::face_cut_out::{CutOutVertex, FaceCutOut};
pub use self::host_poses::{HeadMove, HostPoses};
pub use self::jobs::JobSignals;
pub use self::operator_service::OperatorRequest;
pub use self::preview::Preview;
pub use self::set_up_view::{DEPTH_COLOURS, SetUpView};
pub use self::sound_workers::SoundWorkers;
pub use self::storage_worker::StorageRequest;
use self::thread::Worker;
pub use self::watchdog::Watchdog;
use crate::capture::Feed;
use crate::catalogue::Catalogue;
use crate::gpu::Gpu;
use crate::visits::{EventStore, OpenPages, Settings, VisitStore};

/// What the workers are made from.
pub struct WorkerConfig {
    pub gpu: Gpu,
    pub feed: Feed,
    pub catalogue: Arc<Catalogue>,
    pub pack_folder: PathBuf,
    pub store: VisitStore,
    pub settings: Settings,
    pub sound_device: Option<String>,
}

/// Dropping it cancels the background jobs, and waits for all else that has been asked.
pub struct Workers {
    pub capture: Worker<CaptureRequest>,
    pub avatar: Worker<AvatarRequest>,
    pub storage: Worker<StorageRequest>,
    pub export: Worker<ExportRequest>,
    share_files: Worker<Infallible>,
    publisher: Worker<Infallible>,
    /// None in a booth that has been given no sound device. The booth outlives a panic in these.
    pub sound: Option<SoundWorkers>,
    pub jobs: Arc<JobSignals>,
    pub events: EventReceiver,
}

impl Workers {
    /// `wake` is called after each event, to have the screen read it.
    pub fn start(
        config: WorkerConfig,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let WorkerConfig { gpu, feed, catalogue, pack_folder, store, settings, sound_device } =
            config;
        let start_sound =
            |device| SoundWorkers::start(device, settings.volume.0, pack_folder.clone());
        let sound = sound_device.map(start_sound).transpose()?;
        let (sender, events) = events::channel(wake);
        let jobs = Arc::new(JobSignals::default());
        let event_store = Arc::new(EventStore::knowing(store.data_folder(), catalogue.clone()));
        let pages = Arc::new(OpenPages::new(store.clone(), event_store.clone()));
        let resources = jobs::AvatarResources {
            gpu_for_files: jobs::open_gpu_for_files(&gpu).map_err(io::Error::other)?,
            screens_builder: Arc::default(),
            gpu,
            event_store,
            pack_folder,
            store,
            pages,
        };
        let folder =
            data_folder::DataFolder::new(&resources, catalogue.clone(), settings, sender.clone());
        Ok(Self {
            storage: storage_worker::spawn(folder, sender.clone())?,
            capture: capture_worker::spawn(feed, resources.pack_folder.clone(), sender.clone())?,
            avatar: avatar_worker::spawn(
                resources.clone(),
                catalogue,
                jobs.clone(),
                sender.clone(),
            )?,
            export: export_worker::spawn(resources.clone(), jobs.clone(), sender)?,
            publisher: share_workers::spawn_publisher(&resources)?,
            share_files: share_workers::spawn_files(resources, jobs.clone())?,
            sound,
            jobs,
            events,
        })
    }

    /// No event of theirs arrives from now on.
    #[cfg(test)]
    pub fn disconnect(&mut self) {
        self.events = events::channel(|| {}).1;
    }

    /// The name of a worker that has panicked.
    pub fn dead(&self) -> Option<&'static str> {
        let workers = [
            self.capture.name_if_dead(),
            self.avatar.name_if_dead(),
            self.storage.name_if_dead(),
            self.export.name_if_dead(),
            self.share_files.name_if_dead(),
            self.publisher.name_if_dead(),
        ];
        workers.into_iter().flatten().next()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.jobs.cancel_all();
    }
}
