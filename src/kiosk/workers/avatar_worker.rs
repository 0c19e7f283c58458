//! The thread that builds the host's and the visitor's avatars, and writes the files of one that is
//! kept. Only it holds a visitor's scan once the scan is done. With nothing else to do, it makes the
//! portrait and the 3D model of each take-home page, and draws the pictures of the choices.

use std::collections::VecDeque;
use std::io::{self, Seek};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use glam::{UVec2, Vec2};

use super::choice_pictures::ChoicePictures;
use super::events::{CapturedScan, EventSender, WorkerEvent, with_causes};
use super::face_cut_out::FaceCutOut;
use super::jobs::{AvatarResources, JobSignals, OpenError};
use super::thread::Worker;
use crate::avatar::{Animator, AvatarError, Blending, Look, PortraitPose};
use crate::export;
use crate::facemap::FaceFit;
use crate::kiosk::flow::{FlowEvent, VisitEvent, VisitId};
use crate::pack::Pack;
use crate::scene::{Actor, ActorBuilder, FrameArea, SceneRenderer, Shot};
use crate::visits::{
    Draft, JobControl, OpenPages, RECORDING_FILE, Urgency, VisitError, VisitStore,
};

/// After it could not start. A missing pack is downloaded, and the network may have come since.
const RETRY_INTERVAL: Duration = Duration::from_secs(30);
/// With nothing to do, or while a visitor is scanned, it looks this often for idle work.
const IDLE_POLL: Duration = Duration::from_millis(200);
const HOST_FACE_PX: u32 = 320;

pub enum AvatarRequest {
    Build(VisitId, Box<CapturedScan>),
    Restyle(VisitId, Look, Blending),
    RestyleHost(Look),
    /// Writes the visit's files into a draft, with a portrait in this pose.
    Draft(VisitId, Option<PortraitPose>),
    /// Drops the visitor's scan and avatar.
    Forget,
    /// The same, and reports that it is done.
    Discard(VisitId),
}

struct AvatarWorker {
    actors: ActorBuilder,
    /// As it greets visitors. Each of them is revealed out of its shape.
    host: Actor,
    pictures: ChoicePictures,
    /// For portraits and those pictures.
    renderer: SceneRenderer,
    store: VisitStore,
    pages: Arc<OpenPages>,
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
    jobs: Arc<JobSignals>,
    events: EventSender,
) -> io::Result<Worker<AvatarRequest>> {
    Worker::spawn("avatars", move |requests| {
        let Some(mut worker) = open_patiently(&resources, &events, &requests) else { return };
        let mut waiting = VecDeque::new();
        while let Some(request) =
            waiting.pop_front().or_else(|| worker.idle_until_request(&requests, &jobs))
        {
            waiting.extend(requests.try_iter());
            // A dragged slider asks faster than avatars are built.
            let is_superseded = matches!(
                (&request, waiting.front()),
                (AvatarRequest::Restyle(..), Some(AvatarRequest::Restyle(..)))
                    | (AvatarRequest::RestyleHost(_), Some(AvatarRequest::RestyleHost(_)))
            );
            if !is_superseded {
                worker.handle(request);
            }
        }
    })
}

/// The booth is out of order until this returns. None if it closes first.
fn open_patiently(
    resources: &AvatarResources,
    events: &EventSender,
    requests: &Receiver<AvatarRequest>,
) -> Option<AvatarWorker> {
    let out_of_order = |reason| events.send(WorkerEvent::Flow(FlowEvent::OutOfOrder(reason)));
    if Pack::installed(&resources.pack_folder).is_none() {
        out_of_order("the asset pack is being installed, which takes a few minutes".into());
    }
    let mut last_reason = String::new();
    loop {
        let reason = match AvatarWorker::open(resources, events) {
            Ok(worker) => return Some(worker),
            Err(error) => with_causes(&error),
        };
        if reason != last_reason {
            tracing::error!("{reason}");
            out_of_order(reason.clone());
            last_reason = reason;
        }
        if let Err(RecvTimeoutError::Disconnected) = requests.recv_timeout(RETRY_INTERVAL) {
            return None;
        }
    }
}

impl AvatarWorker {
    fn open(resources: &AvatarResources, events: &EventSender) -> Result<Self, OpenError> {
        let gpu = &resources.gpu;
        let actors = ActorBuilder::new(gpu, resources.open_builder(gpu)?.into())?;
        let host = actors.host(&Look::for_host(&resources.catalogue))?;
        events.send(WorkerEvent::Host(host.clone()));
        let mut renderer = SceneRenderer::new(gpu);
        events.send(WorkerEvent::HostFace(host_face(&actors, &host, &mut renderer)?));
        actors.warm_up()?;
        events.send(WorkerEvent::AvatarsReady { styles: actors.avatars.styles.names() });
        Ok(Self {
            pictures: ChoicePictures::open(&resources.catalogue, &resources.pack_folder, events),
            actors,
            host,
            renderer,
            store: resources.store.clone(),
            pages: resources.pages.clone(),
            events: events.clone(),
            visitor: None,
        })
    }

    /// Does work that nobody has asked for until a request comes. None if the booth closes first.
    fn idle_until_request(
        &mut self,
        requests: &Receiver<AvatarRequest>,
        jobs: &JobSignals,
    ) -> Option<AvatarRequest> {
        let mut wait = Duration::ZERO;
        loop {
            match requests.recv_timeout(wait) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
            let has_worked = !jobs.is_paused() && self.do_idle_step();
            wait = if has_worked { Duration::ZERO } else { IDLE_POLL };
        }
    }

    /// Returns whether there was anything to do. A page's first files are made here because this thread's
    /// builder has the visitor's clothes made already.
    fn do_idle_step(&mut self) -> bool {
        if let Some(job) = self.pages.next_job(Urgency::AtOnce, Instant::now()) {
            job.run(&self.pages, &self.actors.avatars, &mut self.renderer, &|_| {
                JobControl::Continue
            });
        } else if !self.pictures.is_complete() {
            self.pictures.draw_next(&self.actors, &self.host, &mut self.renderer, &self.events);
        } else {
            return false;
        }
        true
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
            AvatarRequest::RestyleHost(look) => {
                match self.actors.restyled_host(&look, &self.host) {
                    Ok(host) => self.events.send(WorkerEvent::Host(host)),
                    Err(error) => {
                        tracing::warn!("the host keeps its look: {}", with_causes(&error))
                    }
                }
            }
            AvatarRequest::Draft(visit, pose) => match self.draft(visit, pose) {
                Ok(draft) => self.events.send(WorkerEvent::Drafted(visit, draft)),
                Err(error) => self.events.fail_save(visit, &error),
            },
            AvatarRequest::Forget => self.forget(),
            AvatarRequest::Discard(visit) => {
                self.forget();
                self.events.send_visit(visit, VisitEvent::Deleted(Ok(())));
            }
        }
    }

    fn build(&mut self, visit: VisitId, captured: Box<CapturedScan>) -> Result<(), AvatarError> {
        let avatars = &self.actors.avatars;
        let fit = avatars.fit(&captured.scan)?;
        let look = Look { seed: fastrand::u32(..).into(), ..Look::for_booth(&avatars.catalogue) };
        let actor = self.actors.visitor_from_blank(&fit, &look, &self.host)?;
        self.events.send(WorkerEvent::Avatar(visit, actor.clone()));
        self.visitor = Some(CurrentVisitor { visit, captured, fit, actor });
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
    ) -> Result<Draft, VisitError> {
        let visitor = self.visitor.as_mut().filter(|visitor| visitor.visit == visit);
        let CurrentVisitor { captured, fit, actor, .. } =
            visitor.ok_or_else(|| io::Error::other("there is no avatar"))?;
        let look = Look { portrait_pose, ..actor.avatar.look.clone() };
        if actor.avatar.live.is_some() || look != actor.avatar.look {
            *actor = self.actors.visitor(fit, &look, Blending::Baked, Some(actor))?;
        }
        let draft = self.store.draft()?;
        if let Some(recording) = &mut captured.recording {
            recording.rewind()?;
            io::copy(recording, &mut fs_err::File::create(draft.path().join(RECORDING_FILE))?)?;
        }
        // The actor's meshes are on the device already, so the portrait need not upload them again.
        self.renderer.set_actor(actor);
        export::save_essentials(draft.path(), &captured.scan, &actor.avatar, &mut self.renderer)?;
        Ok(draft)
    }

    fn forget(&mut self) {
        self.visitor = None;
        self.renderer.clear();
    }
}

/// The host's face, as a camera would show it.
fn host_face(
    actors: &ActorBuilder,
    host: &Actor,
    renderer: &mut SceneRenderer,
) -> Result<FaceCutOut, OpenError> {
    let (animator, size) = (Animator::portrait(host.avatar.clone()), UVec2::splat(HOST_FACE_PX));
    let shot = Shot {
        area: FrameArea { middle: Vec2::new(0.5, 0.44), size: Vec2::splat(1.45) },
        ..Shot::FACE
    };
    renderer.set_actor(host);
    let picture = renderer.render_quickly(&animator, shot, size)?;
    let landmarks = actors.avatars.host_landmarks();
    let picture_from_face = shot.picture_from_face(&animator, size);
    let places = landmarks.iter().map(|point| picture_from_face.project_point3(*point).truncate());
    Ok(FaceCutOut::new(picture, &landmarks, &Vec::from_iter(places)))
}
