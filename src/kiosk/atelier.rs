//! The thread that makes avatars and keeps them, and does the operator's work.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::{Timestamp, ZonedDateTime};

use super::darkroom;
use super::desk::{Desk, Request};
use super::flow::{Event, Order};
use super::news::{News, Post, Taken, Worker, with_causes};
use crate::avatar::{AvatarError, Blending, Look};
use crate::export;
use crate::facemap::FaceFit;
use crate::gpu::Gpu;
use crate::pack::Pack;
use crate::scene::{Actor, ActorBuilder, SceneRenderer};
use crate::visits::{Counts, RECORDING_FILE, Settings, Visit, VisitError};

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
    post: &'a Post,
    desk: Desk,
    maker: ActorBuilder,
    stage: SceneRenderer,
    sitter: Option<Sitter>,
    darkroom: Worker<String>,
}

struct Sitter {
    take: u64,
    taken: Box<Taken>,
    fit: FaceFit,
    actor: Actor,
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
    let mut next_rounds = Instant::now();
    loop {
        if Instant::now() >= next_rounds {
            atelier.desk.make_rounds();
            next_rounds = Instant::now() + ROUNDS;
        }
        let first = match jobs.recv_timeout(next_rounds.saturating_duration_since(Instant::now())) {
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
        gpu: &Gpu,
        pack: &Pack,
        data: &Path,
        settings: &Settings,
        post: &'a Post,
    ) -> Result<Self, VisitError> {
        let (desk, maker) = (
            Desk::open(data, settings.clone())?,
            ActorBuilder::new(
                gpu,
                crate::avatar::AvatarBuilder::open(
                    gpu,
                    pack,
                    crate::catalogue::Catalogue::load(data).map_err(AvatarError::from)?.into(),
                    data,
                )?
                .into(),
            )?,
        );
        post.send(News::Repertoire([
            maker.avatars.catalogue.shows.names(),
            maker.avatars.styles.names(),
        ]));
        post.send(News::Host(maker.host(&Look::for_host(&maker.avatars.catalogue))?));
        maker.warm_up()?;
        let darkroom = darkroom::open(gpu.clone(), desk.visits.clone(), maker.avatars.clone());
        // Those that the last run did not get to.
        desk.visits
            .list(Timestamp::now())?
            .into_iter()
            .filter(|visit| desk.visits.awaits_page(visit))
            .for_each(|visit| darkroom.ask(visit.code));
        Ok(Self { post, desk, maker, stage: SceneRenderer::new(gpu), sitter: None, darkroom })
    }

    fn work(&mut self, job: Job) -> Result<(), VisitError> {
        match job {
            Job::Build(take, taken) => {
                let fit = self.maker.avatars.fit(&taken.scan).map_err(AvatarError::from)?;
                let look = Look {
                    seed: fastrand::u32(..).into(),
                    ..Look::for_booth(&self.maker.avatars.catalogue)
                };
                let actor = self.maker.visitor(&fit, &look, Blending::Baked, None)?;
                self.post.send(News::Avatar(take, actor.clone()));
                self.sitter = Some(Sitter { take, taken, fit, actor });
            }
            Job::Restyle(look, blending) => match &mut self.sitter {
                Some(Sitter { take, fit, actor, .. }) => {
                    *actor = self.maker.visitor(fit, &look, blending, Some(actor))?;
                    self.post.send(News::Avatar(*take, actor.clone()));
                }
                None => self.post.send(News::Host(self.maker.host(&look)?)),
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
                self.desk.serve(request, &self.maker.avatars, &mut self.stage, |reply| {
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
            *actor = self.maker.visitor(fit, &actor.avatar.look, Blending::Baked, None)?;
        }
        self.stage.set_actor(actor);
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
