//! The thread that reads frames, scans, builds and saves, so that the screen never waits.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use super::Setup;
use super::flow::{Action, Event};
use super::mirror::Preview;
use crate::avatar::{Avatar, Blending, Look, Studio};
use crate::capture::{self, Frame, Source};
use crate::export;
use crate::gpu::Gpu;
use crate::guide::{Guide, Hint, Observation};
use crate::landmarks::{Follower, Landmarker};
use crate::scan::{Cue, FaceScan, Outcome, Scanner};
use crate::stage::Stage;

/// A visitor who cannot make every turn gets a scan of what has been seen by then.
const LONGEST_SCAN_S: f64 = 25.0;
/// A longer gap in a recording's times is not waited for.
const LONGEST_GAP: Duration = Duration::from_millis(500);
/// What a visitor sees until they choose a show.
const PROGRAMME: &str = "greeting,entrance,finale,idle";
/// A few frames' worth.
const NEWS_WAITING: usize = 16;

#[derive(PartialEq)]
pub enum Request {
    Act(Action),
    Restyle(Look, Blending),
}

pub enum News {
    Picture(Preview),
    Avatar(Arc<Avatar>),
    /// The names of the shows, and of the styles of mocap.
    Repertoire([Vec<String>; 2]),
    Event(Event),
}

/// The screen's end. Dropping it stops the thread, once any export is whole.
pub struct Worker {
    channels: Option<(Sender<Request>, Receiver<News>)>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    /// `wake` is called whenever there is news.
    pub fn spawn(gpu: Gpu, setup: Setup, wake: impl Fn() + Send + 'static) -> Self {
        let (ask, requests) = mpsc::channel();
        let (news, hear) = mpsc::sync_channel(NEWS_WAITING);
        let thread =
            thread::spawn(move || Booth { gpu, setup, requests, news, wake: Box::new(wake) }.run());
        Self { channels: Some((ask, hear)), thread: Some(thread) }
    }

    pub fn news(&self) -> impl Iterator<Item = News> {
        self.channels.iter().flat_map(|(_, news)| news.try_iter())
    }

    pub fn ask(&self, request: Request) {
        if self.channels.as_ref().is_some_and(|(requests, _)| requests.send(request).is_err()) {
            tracing::error!("the booth's worker has stopped");
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.channels = None;
        // A panic there has been printed already.
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// Why a visit's work stopped.
enum Stop {
    StartOver,
    Closed,
    Fault(String),
}

impl<E: Error + Send + Sync + 'static> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Fault(with_causes(error))
    }
}

struct Booth {
    gpu: Gpu,
    setup: Setup,
    requests: Receiver<Request>,
    news: SyncSender<News>,
    wake: Box<dyn Fn() + Send>,
}

impl Booth {
    fn run(self) {
        loop {
            let Err(stop) = self.serve();
            let Stop::Fault(reason) = stop else { return };
            tracing::error!("{reason}");
            if let Err(Stop::Closed) = self.tell(Event::Failed(reason)).and_then(|()| self.wait()) {
                return;
            }
        }
    }

    fn serve(&self) -> Result<std::convert::Infallible, Stop> {
        let pack = &self.setup.pack;
        let (landmarker, studio) =
            (Landmarker::load(pack)?, Studio::open(&self.gpu, pack, &self.setup.data)?);
        self.send(News::Repertoire([studio.repertoire.shows(), studio.repertoire.styles()]))?;
        loop {
            match self.visit(&landmarker, &studio) {
                Ok(()) | Err(Stop::StartOver) => {}
                Err(stop) => return Err(stop),
            }
        }
    }

    fn visit(&self, landmarker: &Landmarker, studio: &Studio) -> Result<(), Stop> {
        let mut frames = at_own_speed(capture::read_ahead((self.setup.open)()?));
        let Some(first) = self.position(landmarker, &mut frames)? else { return Ok(()) };
        let Outcome { scan, report } = self.scan(landmarker, first, frames)?;
        let Ok(scan) = scan else {
            self.tell(Event::Refused(report.advice))?;
            return self.wait().map(drop);
        };
        self.present(studio, &scan)
    }

    /// Shows the avatar, and restyles or exports it until the visit ends.
    fn present(&self, studio: &Studio, scan: &FaceScan) -> Result<(), Stop> {
        let fit = studio.fit(scan)?;
        let build = |look: &Look, blending: Blending| -> Result<Arc<Avatar>, Stop> {
            let avatar = Arc::new(studio.build(&fit, look, blending)?);
            self.send(News::Avatar(avatar.clone()))?;
            Ok(avatar)
        };
        let look =
            Look { show: PROGRAMME.into(), seed: fastrand::u32(..).into(), ..Look::default() };
        let mut avatar = build(&look, Blending::Baked)?;
        self.tell(Event::Built)?;
        loop {
            let waiting: Vec<Request> =
                [self.wait()?].into_iter().chain(self.requests.try_iter()).collect();
            for (request, turn) in waiting.iter().zip(1..) {
                match request {
                    // A dragged slider asks faster than avatars are built.
                    Request::Restyle(..)
                        if matches!(waiting.get(turn), Some(Request::Restyle(..))) => {}
                    Request::Restyle(look, blending) => avatar = build(look, *blending)?,
                    Request::Act(Action::Export) => {
                        self.tell(Event::Exported(self.export(scan, &avatar)))?
                    }
                    Request::Act(_) => return Ok(()),
                }
            }
        }
    }

    /// Guides the visitor, and returns the frame on which Start was pressed. A recording cannot hold
    /// still for that, so it is paused on its first frame that is ready.
    fn position(
        &self,
        landmarker: &Landmarker,
        frames: impl Source,
    ) -> Result<Option<Frame>, Stop> {
        let (mut follower, mut guide) = (Follower::default(), Guide::default());
        for frame in frames {
            let frame = frame?;
            let hint = guide
                .advise(&Observation::of(&frame, follower.follow(landmarker, &frame)?.as_ref()));
            self.send(News::Picture(Preview::of(&frame, &[])))?;
            self.tell(Event::Advised(hint))?;
            if hint == Hint::Ready {
                return Ok((self.wait()? == Request::Act(Action::Start)).then_some(frame));
            }
        }
        Ok(None)
    }

    fn scan(
        &self,
        landmarker: &Landmarker,
        first: Frame,
        rest: impl Source,
    ) -> Result<Outcome, Stop> {
        let (mut scanner, began_s) = (Scanner::new(landmarker), first.time_s);
        for frame in std::iter::once(Ok(first)).chain(rest) {
            match self.requests.try_recv() {
                Ok(_) => return Err(Stop::StartOver),
                Err(TryRecvError::Disconnected) => return Err(Stop::Closed),
                Err(TryRecvError::Empty) => {}
            }
            let frame = frame?;
            scanner.push(&frame)?;
            let progress = scanner.progress(&frame);
            if progress.cue == Cue::Done
                || scanner.is_abandoned()
                || frame.time_s - began_s > LONGEST_SCAN_S
            {
                break;
            }
            self.send(News::Picture(Preview::of(&frame, &progress.covered)))?;
            self.tell(Event::Scanned { cue: progress.cue, done: progress.done })?;
        }
        self.tell(Event::ScanEnded)?;
        Ok(scanner.finish())
    }

    /// A folder that is not whole is removed again.
    fn export(&self, scan: &FaceScan, avatar: &Arc<Avatar>) -> Result<PathBuf, String> {
        let folder = new_folder(&self.setup.data.join("exports")).map_err(with_causes)?;
        export::save(folder.path(), scan, avatar, &mut Stage::new(&self.gpu))
            .map_err(with_causes)?;
        Ok(folder.keep())
    }

    fn wait(&self) -> Result<Request, Stop> {
        self.requests.recv().map_err(|_| Stop::Closed)
    }

    fn tell(&self, event: Event) -> Result<(), Stop> {
        self.send(News::Event(event))
    }

    fn send(&self, news: News) -> Result<(), Stop> {
        self.news.send(news).map_err(|_| Stop::Closed)?;
        (self.wake)();
        Ok(())
    }
}

/// Named by the time, so that folders sort in order, and by chance, so that none is ever reused.
fn new_folder(parent: &Path) -> std::io::Result<tempfile::TempDir> {
    fs_err::create_dir_all(parent)?;
    let now_s = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    tempfile::Builder::new().prefix(&format!("{now_s}-")).rand_bytes(4).tempdir_in(parent)
}

/// The same frames, each no sooner after the last than it was recorded.
fn at_own_speed(frames: impl Source) -> impl Source {
    let mut last: Option<(Instant, f64)> = None;
    frames.inspect(move |frame| {
        let Ok(frame) = frame else { return };
        if let Some((shown, last_s)) = last {
            let gap = Duration::try_from_secs_f64(frame.time_s - last_s).unwrap_or_default();
            thread::sleep(gap.min(LONGEST_GAP).saturating_sub(shown.elapsed()));
        }
        last = Some((Instant::now(), frame.time_s));
    })
}

fn with_causes(error: impl Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
