//! The thread that makes avatars and keeps them, and does the operator's work.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};

use super::desk::{Desk, Request};
use super::flow::{Event, Order};
use super::news::{News, Post, Taken, Worker, with_causes};
use crate::avatar::{AvatarError, Blending, Look, Studio};
use crate::export;
use crate::facemap::Fit;
use crate::gpu::Gpu;
use crate::pack::Pack;
use crate::stage::{Actor, Stage};
use crate::visits::{Counts, Handout, RECORDING_FILE, Settings, Visit, VisitError};

/// What a visitor sees until they choose a show.
pub const PROGRAMME: &str = "greeting,entrance,finale,idle";
/// How often expired visits are looked for, and a booth that could not open tries again.
const ROUNDS: Duration = Duration::from_secs(10);

pub enum Job {
    Build(u64, Box<Taken>),
    /// The visitor's avatar, or else the host.
    Restyle(Look, Blending),
    Forget,
    /// With the terms that the visitor agreed to.
    Do(Order, Settings),
    Desk(Request),
}

struct Atelier<'a> {
    gpu: &'a Gpu,
    post: &'a Post,
    desk: Desk,
    studio: Arc<Studio>,
    stage: Stage,
    host: Fit,
    sitter: Option<Sitter>,
    /// Makes the take-home files, which take too long for the next visitor to wait.
    darkroom: Worker<String>,
}

struct Sitter {
    take: u64,
    taken: Box<Taken>,
    fit: Fit,
    actor: Actor,
}

pub fn host_look() -> Look {
    let [hair, hair_colour, outfit, show] = ["bob", "brown", "shirt", PROGRAMME].map(String::from);
    Look { hair, hair_colour, outfit, show, ..Look::default() }
}

pub fn run(
    gpu: &Gpu,
    pack: &Pack,
    data: PathBuf,
    settings: Settings,
    post: &Post,
    jobs: &Receiver<Job>,
) {
    let mut atelier = loop {
        match Atelier::open(gpu, pack, &data, &settings, post) {
            Ok(atelier) => break atelier,
            Err(error) => post.fail(error),
        }
        if let Err(RecvTimeoutError::Disconnected) = jobs.recv_timeout(ROUNDS) {
            return;
        }
    };
    loop {
        atelier.desk.make_rounds();
        let first = match jobs.recv_timeout(ROUNDS) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let mut waiting =
            Vec::from_iter([first].into_iter().chain(jobs.try_iter())).into_iter().peekable();
        while let Some(job) = waiting.next() {
            // A dragged slider asks faster than avatars are built.
            if !matches!((&job, waiting.peek()), (Job::Restyle(..), Some(Job::Restyle(..)))) {
                atelier.work(job).unwrap_or_else(|error| post.fail(error));
            }
        }
    }
}

impl<'a> Atelier<'a> {
    fn open(
        gpu: &'a Gpu,
        pack: &Pack,
        data: &Path,
        settings: &Settings,
        post: &'a Post,
    ) -> Result<Self, VisitError> {
        let (desk, studio) =
            (Desk::open(data, settings.clone())?, Arc::new(Studio::open(gpu, pack, data)?));
        post.send(News::Repertoire([studio.repertoire.shows(), studio.repertoire.styles()]));
        let host = studio.fit_host()?;
        post.send(News::Host(Actor::new(gpu, studio.build_host(&host, &host_look())?.into())));

        let (visits, shared, own) = (desk.visits.clone(), studio.clone(), gpu.clone());
        let darkroom = Worker::spawn(move |codes: Receiver<String>| {
            for code in codes {
                // A software device draws one thing at a time, so the screen would wait for each frame.
                let apart = own.is_software().then(Gpu::headless).and_then(Result::ok);
                let stage = &mut Stage::new(apart.as_ref().unwrap_or(&own));
                let made = Handout { visits: &visits, studio: &shared, stage }.prepare_page(&code);
                if let (Err(error), Ok(_)) = (made, visits.find(&code)) {
                    tracing::warn!(
                        "the take-home files of {code} are missing: {}",
                        with_causes(error)
                    );
                }
            }
        });
        // Those that the last run did not get to.
        desk.visits
            .list(Timestamp::now())?
            .into_iter()
            .filter(|visit| desk.visits.awaits_page(visit))
            .for_each(|visit| darkroom.ask(visit.code));
        Ok(Self { gpu, post, desk, studio, stage: Stage::new(gpu), host, sitter: None, darkroom })
    }

    fn work(&mut self, job: Job) -> Result<(), VisitError> {
        match job {
            Job::Build(take, taken) => {
                let fit = self.studio.fit(&taken.scan).map_err(AvatarError::from)?;
                let look = Look {
                    show: PROGRAMME.into(),
                    seed: fastrand::u32(..).into(),
                    ..Look::default()
                };
                let actor =
                    Actor::new(self.gpu, self.studio.build(&fit, &look, Blending::Baked)?.into());
                self.post.send(News::Avatar(take, actor.clone()));
                self.sitter = Some(Sitter { take, taken, fit, actor });
            }
            Job::Restyle(look, blending) => match &mut self.sitter {
                Some(Sitter { take, fit, actor, .. }) => {
                    *actor = Actor::new(self.gpu, self.studio.build(fit, &look, blending)?.into());
                    self.post.send(News::Avatar(*take, actor.clone()));
                }
                None => {
                    let host = self.studio.build_host(&self.host, &look)?;
                    self.post.send(News::Host(Actor::new(self.gpu, host.into())))
                }
            },
            Job::Forget => {
                self.sitter = None;
                self.stage.clear();
            }
            Job::Do(Order::Count(tally), _) => {
                Counts::add(&self.desk.data, ZonedDateTime::now().date(), tally)
                    .unwrap_or_else(|error| tracing::warn!("a visit is not counted: {error}"));
            }
            Job::Do(Order::Keep, terms) => {
                let kept = self
                    .keep(&terms)
                    .map_err(with_causes)
                    .inspect_err(|reason| tracing::error!("a visit is not saved: {reason}"));
                self.post
                    .send(News::Link(kept.as_ref().ok().and_then(|visit| self.desk.link(visit))));
                self.post.send(News::Event(None, Event::Saved(kept)));
            }
            Job::Do(Order::Erase(code), _) => {
                self.desk.visits.delete(&code).or_else(|error| {
                    if matches!(error, VisitError::Unknown(_)) { Ok(()) } else { Err(error) }
                })?;
                self.post.send(News::Event(None, Event::Erased));
            }
            Job::Desk(request) => {
                self.desk.serve(request, &self.studio, &mut self.stage, |reply| {
                    self.post.send(News::Desk(reply))
                });
                self.stage.clear();
            }
        }
        Ok(())
    }

    fn keep(&mut self, terms: &Settings) -> Result<Visit, VisitError> {
        let Sitter { taken, fit, actor, .. } =
            self.sitter.as_mut().ok_or(io::Error::other("there is no avatar"))?;
        if actor.avatar.live.is_some() {
            *actor = Actor::new(
                self.gpu,
                self.studio.build(fit, &actor.avatar.look, Blending::Baked)?.into(),
            );
        }
        self.stage.admit(actor);
        let visit = self.desk.visits.keep(terms, Timestamp::now(), |folder| {
            if let Some(recording) = &mut taken.recording {
                recording.rewind()?;
                io::copy(recording, &mut fs_err::File::create(folder.join(RECORDING_FILE))?)?;
            }
            Ok(export::save_essentials(folder, &taken.scan, &actor.avatar, &mut self.stage)?)
        })?;
        if visit.link.is_some() {
            self.darkroom.ask(visit.code.clone());
        }
        Ok(visit)
    }
}
