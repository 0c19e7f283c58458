//! The thread that builds the host's and the visitor's avatars, and writes the files of one that is
//! kept. Only it holds a visitor's scan once the scan is done. With nothing else to do, it makes the
//! portrait and the 3D model of each take-home page, draws the pictures of the choices, and has the host
//! try on every look.

use std::collections::VecDeque;
use std::error::Error;
use std::io::{self, Seek};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use image::RgbaImage;

use super::choice_pictures::ChoicePictures;
use super::events::{CapturedScan, EventSender, WorkerEvent, with_causes};
use super::host_poses::HostPoses;
use super::jobs::{AvatarResources, JobSignals, OpenError};
use super::thread::Worker;
use super::{heap, host};
use crate::avatar::{Avatar, AvatarBuilder, AvatarError, Blending, Look, PortraitPose};
use crate::catalogue::Catalogue;
use crate::export;
use crate::facemap::FaceFit;
use crate::gpu::{self, Encoding};
use crate::kiosk::flow::{FlowEvent, VisitEvent, VisitId};
use crate::pack::Pack;
use crate::scene::{Actor, ActorBuilder, SceneRenderer};
use crate::visits::{Draft, JobControl, RECORDING_FILE, ShareFile, ShareJob, Urgency, VisitError};

/// After it could not start. A missing pack is downloaded, and the network may have come since.
const RETRY_INTERVAL: Duration = Duration::from_secs(30);
/// With nothing to do, or while a visitor is scanned, it looks this often for idle work.
const IDLE_POLL: Duration = Duration::from_millis(200);

pub enum AvatarRequest {
    Build(VisitId, Box<CapturedScan>),
    Restyle(VisitId, Look, Blending),
    RestyleHost(Look),
    /// Writes the visit's files into a draft, with a portrait in this pose.
    Draft(VisitId, Option<PortraitPose>),
    /// Drops the visitor's scan and avatar, and sends the host.
    Forget,
    /// The same, and reports that it is done.
    Discard(VisitId),
    /// Makes the host and every later avatar from another event's catalogue.
    UseCatalogue(Arc<Catalogue>),
    /// Makes the character of the kept visit with this code, for the operator to look at.
    ShowKept(String),
}

struct AvatarWorker {
    actors: ActorBuilder,
    /// As it greets visitors. Each of them is revealed out of its shape. To save memory on a software
    /// device it is dropped then, and made again when they have gone.
    host: Option<Actor>,
    /// Those that the host has yet to try on, so that no visitor waits for them.
    warm_up_looks: VecDeque<(Look, Blending)>,
    /// The last of those, until the screen has drawn it.
    warming_up: Weak<Avatar>,
    pictures: ChoicePictures,
    /// For portraits and those pictures.
    renderer: SceneRenderer,
    resources: AvatarResources,
    events: EventSender,
    visitor: Option<CurrentVisitor>,
}

struct CurrentVisitor {
    visit: VisitId,
    captured: Box<CapturedScan>,
    fit: FaceFit,
    actor: Actor,
}

pub fn spawn(
    resources: AvatarResources,
    mut catalogue: Arc<Catalogue>,
    jobs: Arc<JobSignals>,
    events: EventSender,
) -> io::Result<Worker<AvatarRequest>> {
    Worker::spawn("avatars", move |requests| {
        let mut waiting = None;
        while let Some(worker) = open_patiently(&resources, &mut catalogue, &events, &requests) {
            let Some(next) = worker.serve(&requests, &mut waiting, &jobs) else { return };
            catalogue = next;
        }
    })
}

/// The booth is out of order until this returns. None if it closes first.
fn open_patiently(
    resources: &AvatarResources,
    catalogue: &mut Arc<Catalogue>,
    events: &EventSender,
    requests: &Receiver<AvatarRequest>,
) -> Option<AvatarWorker> {
    let out_of_order = |reason| events.send(WorkerEvent::Flow(FlowEvent::OutOfOrder(reason)));
    if Pack::installed(&resources.pack_folder).is_none() {
        out_of_order("the asset pack is being installed, which takes a few minutes".into());
    }
    let mut last_reason = String::new();
    loop {
        let reason = match AvatarWorker::open(resources, catalogue, events) {
            Ok(worker) => return Some(worker),
            Err(error) => with_causes(&error),
        };
        if reason != last_reason {
            tracing::error!("{reason}");
            out_of_order(reason.clone());
            last_reason = reason;
        }
        match requests.recv_timeout(RETRY_INTERVAL) {
            Ok(AvatarRequest::UseCatalogue(next)) => *catalogue = next,
            Ok(AvatarRequest::ShowKept(code)) => {
                events.send(WorkerEvent::KeptAvatar(code, Err(last_reason.clone())))
            }
            Err(RecvTimeoutError::Disconnected) => return None,
            Ok(_) | Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

impl AvatarWorker {
    fn open(
        resources: &AvatarResources,
        catalogue: &Arc<Catalogue>,
        events: &EventSender,
    ) -> Result<Self, OpenError> {
        let gpu = &resources.gpu;
        let actors =
            ActorBuilder::new(gpu, resources.open_builder(gpu, catalogue.clone())?.into())?;
        *resources.screens_builder.lock() = Arc::downgrade(&actors.avatars);
        let host = host::actor(&actors)?;
        events.send(WorkerEvent::Host(host.clone()));
        let mut on_screen = SceneRenderer::new(gpu);
        events.send(WorkerEvent::HostFace(host::face(&actors, &host, &mut on_screen)?));
        events.send(WorkerEvent::HostPoses(HostPoses::draw(&host, &mut on_screen)?));
        events.send(WorkerEvent::AvatarsReady { styles: actors.avatars.styles.names() });
        Ok(Self {
            pictures: ChoicePictures::open(catalogue, &resources.pack_folder, events),
            warm_up_looks: actors.warm_up_looks().into(),
            warming_up: Weak::new(),
            actors,
            host: Some(host),
            renderer: SceneRenderer::for_files(&resources.gpu_for_files),
            resources: resources.clone(),
            events: events.clone(),
            visitor: None,
        })
    }

    /// Returns the catalogue with which it is to be opened again, or None when the booth closes. A request
    /// that it has read ahead is left in `waiting`.
    fn serve(
        mut self,
        requests: &Receiver<AvatarRequest>,
        waiting: &mut Option<AvatarRequest>,
        jobs: &JobSignals,
    ) -> Option<Arc<Catalogue>> {
        loop {
            let request = waiting.take().or_else(|| self.idle_until_request(requests, jobs))?;
            if let AvatarRequest::UseCatalogue(next) = request {
                return Some(next);
            }
            *waiting = requests.try_recv().ok();
            // A dragged slider asks faster than avatars are built.
            let is_superseded = matches!(
                (&request, &waiting),
                (AvatarRequest::Restyle(..), Some(AvatarRequest::Restyle(..)))
                    | (AvatarRequest::RestyleHost(_), Some(AvatarRequest::RestyleHost(_)))
            );
            if is_superseded {
                continue;
            }
            let ends_visit = matches!(request, AvatarRequest::Forget | AvatarRequest::Discard(_));
            self.handle(request);
            if ends_visit {
                // If it cannot be made again, the worker is opened anew, which reports why.
                let Ok(host) = self.host() else {
                    return Some(self.actors.avatars.catalogue.clone());
                };
                self.events.send(WorkerEvent::Host(host));
            }
        }
    }

    /// Does work that nobody has asked for until a request comes. None if the booth closes first.
    fn idle_until_request(
        &mut self,
        requests: &Receiver<AvatarRequest>,
        jobs: &JobSignals,
    ) -> Option<AvatarRequest> {
        let (mut wait, mut has_garbage) = (Duration::ZERO, true);
        loop {
            match requests.recv_timeout(wait) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
            let has_worked = !jobs.is_paused() && self.do_idle_step(jobs);
            has_garbage |= has_worked;
            // In a visit it waits for a poll with nothing to do, as a dragged slider sends its next request
            // at once. Otherwise it does not, as each look that the host tries on leaves holes in the heap.
            let can_spare_time = jobs.is_welcoming() || !wait.is_zero();
            if has_garbage && can_spare_time && heap::may_trim(jobs, &self.resources.gpu) {
                self.free_memory(jobs);
                has_garbage = false;
            }
            wait = if has_worked { Duration::ZERO } else { IDLE_POLL };
        }
    }

    /// Returns whether there was anything to do. A page's first files are made here, so that they need
    /// not wait for an earlier visitor's clip.
    fn do_idle_step(&mut self, jobs: &JobSignals) -> bool {
        if let Some(job) = self.resources.pages.next_job(Urgency::AtOnce, Instant::now()) {
            self.run(&job);
        } else if !self.pictures.is_complete()
            && let Ok(host) = self.host()
        {
            self.pictures.draw_next(&self.actors, &host, &mut self.renderer, &self.events);
            if self.pictures.is_complete() {
                self.renderer.release();
                self.drop_host_for_visitor();
            }
        } else if jobs.is_welcoming()
            && self.warming_up.strong_count() == 0
            && let Some((look, blending)) = self.warm_up_looks.pop_front()
        {
            // A look that cannot be made is reported when somebody chooses it.
            if let Ok(host) = self.restyled_host(&look, blending) {
                self.warming_up = Arc::downgrade(&host.avatar);
                self.events.send(WorkerEvent::WarmUp(host));
            }
            if self.warm_up_looks.is_empty() {
                self.events.send(WorkerEvent::WarmedUp);
            }
        } else {
            return false;
        }
        true
    }

    fn host(&mut self) -> Result<Actor, AvatarError> {
        let host = self.host.take().map_or_else(|| host::actor(&self.actors), Ok)?;
        Ok(self.host.insert(host).clone())
    }

    fn drop_host_for_visitor(&mut self) {
        self.host.take_if(|_| self.visitor.is_some() && self.resources.gpu.is_software());
    }

    fn restyled_host(&mut self, look: &Look, blending: Blending) -> Result<Actor, AvatarError> {
        let host = self.host()?;
        self.actors.restyled_host(look, blending, &host)
    }

    fn free_memory(&self, jobs: &JobSignals) {
        if let Err(error) = self.actors.avatars.store_outfits(&self.resources.pack_folder) {
            tracing::debug!("the outfits stay in memory: {error}");
        }
        heap::trim(jobs, &self.resources.gpu);
    }

    fn run(&mut self, job: &ShareJob) {
        let AvatarResources { pages, gpu_for_files, .. } = &self.resources;
        let builder = match job.file {
            // It is a copy of the portrait, so nothing is built.
            ShareFile::Photo => Ok(self.actors.avatars.clone()),
            _ => self.resources.open_builder(gpu_for_files, job.catalogue.clone()).map(Arc::new),
        };
        match builder {
            Ok(builder) => job.run(pages, &builder, &mut self.renderer, &|_| JobControl::Continue),
            Err(error) => job.fail(pages, with_causes(&error)),
        }
    }

    /// Its own, unless a visit was made with an earlier event.
    fn builder_for(&self, catalogue: &Arc<Catalogue>) -> Result<Arc<AvatarBuilder>, OpenError> {
        let own = &self.actors.avatars;
        if own.catalogue.event_id() == catalogue.event_id() {
            return Ok(own.clone());
        }
        Ok(self.resources.open_builder(&self.resources.gpu, catalogue.clone())?.into())
    }

    fn kept_actor(&self, code: &str) -> Result<Actor, Box<dyn Error>> {
        let AvatarResources { gpu, store, event_store, .. } = &self.resources;
        let (scan, look) = export::load(store.hold(code)?.folder())?;
        let builder = self.builder_for(&event_store.catalogue(store.event_of(code).as_deref()))?;
        let fit = builder.fit_for_screen(&scan)?;
        Ok(ActorBuilder::new(gpu, builder)?.visitor(&fit, &look, Blending::Baked, None)?)
    }

    fn handle(&mut self, request: AvatarRequest) {
        match request {
            AvatarRequest::Build(visit, captured) => {
                if let Err(error) = self.build(visit, captured) {
                    self.events.fail_visit(visit, &error);
                }
            }
            AvatarRequest::Restyle(visit, look, blending) => {
                if let Err(error) = self.restyle(visit, &look, blending) {
                    self.events.fail_visit(visit, &error);
                }
            }
            AvatarRequest::RestyleHost(look) => match self.restyled_host(&look, Blending::Baked) {
                Ok(host) => self.events.send(WorkerEvent::RestyledHost(host)),
                Err(error) => {
                    tracing::warn!("the host keeps its look: {}", with_causes(&error))
                }
            },
            AvatarRequest::Draft(visit, pose) => match self.draft(visit, pose) {
                Ok((draft, portrait)) => {
                    self.events.send(WorkerEvent::Drafted(visit, draft, portrait))
                }
                Err(error) => self.events.fail_save(visit, &error),
            },
            AvatarRequest::ShowKept(code) => {
                let actor = self.kept_actor(&code).map_err(|error| with_causes(&*error));
                self.events.send(WorkerEvent::KeptAvatar(code, actor));
            }
            // `serve` ends at that one.
            AvatarRequest::UseCatalogue(_) => {}
            AvatarRequest::Forget => self.visitor = None,
            AvatarRequest::Discard(visit) => {
                self.visitor = None;
                self.events.send_visit(visit, VisitEvent::Deleted(Ok(())));
            }
        }
    }

    fn build(&mut self, visit: VisitId, captured: Box<CapturedScan>) -> Result<(), AvatarError> {
        let host = self.host()?;
        let avatars = &self.actors.avatars;
        let fit = avatars.fit_for_screen(&captured.scan)?;
        let (seed, playlist) = (fastrand::u32(..).into(), host.avatar.look.playlist.clone());
        let seen = captured.scan.appearance.as_ref();
        let look = Look { seed, playlist, ..Look::for_visitor(&avatars.catalogue, seen) };
        let actor = self.actors.visitor_from_blank(&fit, &look, &host)?;
        self.events.send(WorkerEvent::Avatar(visit, actor.clone()));
        self.visitor = Some(CurrentVisitor { visit, captured, fit, actor });
        self.drop_host_for_visitor();
        Ok(())
    }

    fn restyle(
        &mut self,
        visit: VisitId,
        look: &Look,
        blending: Blending,
    ) -> Result<(), AvatarError> {
        if let Some(visitor) = self.visitor.as_mut().filter(|visitor| visitor.visit == visit) {
            visitor.actor =
                self.actors.visitor(&visitor.fit, look, blending, Some(&visitor.actor))?;
            self.events.send(WorkerEvent::Avatar(visit, visitor.actor.clone()));
        }
        Ok(())
    }

    fn draft(
        &mut self,
        visit: VisitId,
        portrait_pose: Option<PortraitPose>,
    ) -> Result<(Draft, RgbaImage), VisitError> {
        // The pictures of the choices may have brought the host back, and a portrait needs its memory.
        self.drop_host_for_visitor();
        let visitor = self.visitor.as_mut().filter(|visitor| visitor.visit == visit);
        let CurrentVisitor { captured, fit, actor, .. } =
            visitor.ok_or_else(|| io::Error::other("there is no avatar"))?;
        if actor.avatar.live.is_some() {
            *actor = self.actors.visitor(fit, &actor.avatar.look, Blending::Baked, Some(actor))?;
        }
        let draft = self.resources.store.draft()?;
        if let Some(recording) = &mut captured.recording {
            recording.rewind()?;
            io::copy(recording, &mut fs_err::File::create(draft.path().join(RECORDING_FILE))?)?;
        }
        let (scan, renderer) = (&captured.scan, &mut self.renderer);
        let saved =
            export::save_essentials(draft.path(), scan, &actor.avatar, portrait_pose, renderer);
        renderer.release();
        Ok((draft, gpu::halved(&saved?, Encoding::Linear)))
    }
}
