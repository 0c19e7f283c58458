//! The thread that builds the host's and the visitor's avatars, and writes the files of one that is
//! kept. Only it holds a visitor's scan once the scan is done.

use std::collections::VecDeque;
use std::io::{self, Seek};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::events::{CapturedScan, EventSender, WorkerEvent, with_causes};
use super::jobs::{AvatarResources, OpenError};
use super::thread::Worker;
use crate::avatar::{AvatarError, Blending, Look};
use crate::export;
use crate::facemap::FaceFit;
use crate::kiosk::flow::{FlowEvent, VisitEvent, VisitId};
use crate::pack::Pack;
use crate::scene::{Actor, ActorBuilder, SceneRenderer};
use crate::visits::{Draft, RECORDING_FILE, VisitError, VisitStore};

/// After it could not start. A missing pack is downloaded, and the network may have come since.
const RETRY_INTERVAL: Duration = Duration::from_secs(30);

pub enum AvatarRequest {
    Build(VisitId, Box<CapturedScan>),
    Restyle(VisitId, Look, Blending),
    RestyleHost(Look),
    /// Writes the visit's files into a draft.
    Draft(VisitId),
    /// Drops the visitor's scan and avatar.
    Forget,
    /// The same, and reports that it is done.
    Discard(VisitId),
}

struct AvatarWorker {
    actors: ActorBuilder,
    /// For portraits.
    renderer: SceneRenderer,
    store: VisitStore,
    events: EventSender,
    visitor: Option<CurrentVisitor>,
}

struct CurrentVisitor {
    visit: VisitId,
    captured: Box<CapturedScan>,
    fit: FaceFit,
    actor: Actor,
}

pub fn spawn(resources: AvatarResources, events: EventSender) -> io::Result<Worker<AvatarRequest>> {
    Worker::spawn("avatars", move |requests| {
        let Some(mut worker) = open_patiently(&resources, &events, &requests) else { return };
        let mut waiting = VecDeque::new();
        while let Some(request) = waiting.pop_front().or_else(|| requests.recv().ok()) {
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
        events.send(WorkerEvent::Host(actors.host(&Look::for_host(&resources.catalogue))?));
        actors.warm_up()?;
        let builds = actors.avatars.silhouettes()?;
        events.send(WorkerEvent::AvatarsReady { builds, styles: actors.avatars.styles.names() });
        Ok(Self {
            actors,
            renderer: SceneRenderer::new(gpu),
            store: resources.store.clone(),
            events: events.clone(),
            visitor: None,
        })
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
            AvatarRequest::RestyleHost(look) => match self.actors.host(&look) {
                Ok(host) => self.events.send(WorkerEvent::Host(host)),
                Err(error) => tracing::warn!("the host keeps its look: {}", with_causes(&error)),
            },
            AvatarRequest::Draft(visit) => match self.draft(visit) {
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
        let actor = self.actors.visitor(&fit, &look, Blending::Baked, None)?;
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

    fn draft(&mut self, visit: VisitId) -> Result<Draft, VisitError> {
        let visitor = self.visitor.as_mut().filter(|visitor| visitor.visit == visit);
        let CurrentVisitor { captured, fit, actor, .. } =
            visitor.ok_or_else(|| io::Error::other("there is no avatar"))?;
        if actor.avatar.live.is_some() {
            *actor = self.actors.visitor(fit, &actor.avatar.look, Blending::Baked, None)?;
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
