//! The thread that reads the camera: it guides, scans, and notices when the visitor has gone.
//!
//! Until it is told to watch, which takes consent, it looks at no pixel.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use glam::Vec2;

use super::flow::{Event, Watch};
use super::mirror::Preview;
use super::news::{News, Post, Taken};
use crate::capture::camera::{CameraFault, Exposure};
use crate::capture::{CaptureError, Feed, Frame, Source, bag};
use crate::guide::{Guide, Hint, Observation};
use crate::landmarks::{Face, FaceTracker, LandmarkError, Landmarker};
use crate::pack::Pack;
use crate::scan::{Cue, Scanner};

/// A visitor who cannot make every turn gets a scan of what has been seen by then.
const LONGEST_SCAN_S: f64 = 25.0;
/// A longer gap in a recording's times is not waited for.
const LONGEST_GAP: Duration = Duration::from_millis(500);
/// How often the visitor's presence is checked, and the light on their face is metered.
const GLANCE_S: f64 = 0.3;
const MIDDLE: Exposure = Exposure::Metered([Vec2::splat(0.3), Vec2::splat(0.7)]);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Duty {
    pub take: u64,
    pub watch: Watch,
    /// The folder on whose disk a scan's frames are recorded, if they are.
    pub records_in: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Capture(#[from] CaptureError),
    #[error(transparent)]
    Landmarks(#[from] LandmarkError),
}

struct Eye<'a> {
    feed: &'a Feed,
    landmarker: &'a Landmarker,
    post: &'a Post,
    duty: Duty,
    /// None once a recording has ended.
    frames: Option<Box<dyn Source>>,
    /// A recording cannot hold still, so it waits on its first frame that is ready.
    held: Option<Frame>,
    follower: FaceTracker,
    guide: Guide,
    scan: Option<Scan<'a>>,
    glanced_s: f64,
    is_lost: bool,
}

struct Scan<'a> {
    scanner: Scanner<'a>,
    began_s: f64,
    recorder: Option<bag::Writer<BufWriter<File>>>,
}

pub fn run(feed: &Feed, pack: &Pack, post: &Post, duties: &Receiver<Duty>) {
    let mut duty = Duty::default();
    // After a fault it starts afresh with its next duty.
    while let Err(fault) = Landmarker::load(pack)
        .map_err(Fault::from)
        .and_then(|landmarker| serve(feed, &landmarker, post, duty, duties))
    {
        post.fail(fault);
        let Some(next) = duties.iter().find(|duty| duty.watch != Watch::Nothing) else { return };
        duty = next;
    }
}

fn serve(
    feed: &Feed,
    landmarker: &Landmarker,
    post: &Post,
    first: Duty,
    duties: &Receiver<Duty>,
) -> Result<(), Fault> {
    let mut eye = Eye::new(feed, landmarker, post, first)?;
    loop {
        let is_idle = eye.frames.is_none()
            || eye.duty.watch == Watch::Rest
            || (eye.held.is_some() && eye.duty.watch != Watch::Scan);
        match if is_idle {
            duties.recv().map_err(|_| TryRecvError::Disconnected)
        } else {
            duties.try_recv()
        } {
            Ok(duty) if duty.take == eye.duty.take && duty.watch != Watch::Nothing => {
                eye.duty = duty
            }
            Ok(duty) => {
                eye = Eye { is_lost: eye.is_lost, ..Eye::new(feed, landmarker, post, duty)? }
            }
            Err(TryRecvError::Empty) => eye.look()?,
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
    }
}

impl<'a> Eye<'a> {
    fn new(
        feed: &'a Feed,
        landmarker: &'a Landmarker,
        post: &'a Post,
        duty: Duty,
    ) -> Result<Self, Fault> {
        let frames = match feed {
            Feed::Live(_) => Some(feed.frames()?),
            Feed::Played(_) if duty.watch == Watch::Nothing => None,
            Feed::Played(_) => Some(Box::new(at_own_speed(feed.frames()?)) as _),
        };
        let (follower, guide) = Default::default();
        let eye = Self {
            feed,
            landmarker,
            post,
            duty,
            frames,
            held: None,
            follower,
            guide,
            scan: None,
            glanced_s: 0.0,
            is_lost: false,
        };
        eye.expose(MIDDLE);
        Ok(eye)
    }

    fn look(&mut self) -> Result<(), Fault> {
        let frame = match self.held.take().map(Ok).or_else(|| self.frames.as_mut()?.next()) {
            Some(Ok(frame)) => frame,
            Some(Err(CaptureError::Camera(CameraFault::Starting)))
                if self.duty.watch == Watch::Nothing =>
            {
                return Ok(());
            }
            Some(Err(CaptureError::Camera(trouble))) => {
                if !std::mem::replace(&mut self.is_lost, true) {
                    tracing::warn!("{trouble}");
                }
                self.post.send(News::Event(None, Event::CameraLost(trouble.to_string())));
                return Ok(());
            }
            Some(Err(error)) => return Err(error.into()),
            None => return self.run_out(),
        };
        if std::mem::take(&mut self.is_lost) {
            self.post.send(News::Event(None, Event::CameraBack));
        }
        let is_glance = frame.time_s - self.glanced_s >= GLANCE_S;
        self.glanced_s = if is_glance { frame.time_s } else { self.glanced_s };
        match self.duty.watch {
            Watch::Position { is_steady } => self.position(frame, is_steady, is_glance)?,
            Watch::Scan => self.scan(frame)?,
            Watch::Presence if is_glance => {
                let face = self.follower.follow(self.landmarker, &frame)?;
                self.tell(Event::Seen(face.is_some()));
                self.expose(MIDDLE);
            }
            Watch::Presence | Watch::Rest | Watch::Nothing => {}
        }
        Ok(())
    }

    fn position(&mut self, frame: Frame, is_steady: bool, is_glance: bool) -> Result<(), Fault> {
        let face = self.follower.follow(self.landmarker, &frame)?;
        let hint = self.guide.advise(&Observation::of(&frame, face.as_ref()));
        self.post.show(self.duty.take, Preview::of(&frame, &[]));
        self.tell(Event::Seen(face.is_some()));
        self.tell(Event::Advised(hint));
        if is_glance {
            self.expose(if is_steady {
                Exposure::Held
            } else {
                face.map_or(MIDDLE, |face| metered_on(&face, &frame))
            });
        }
        self.held = (hint == Hint::Ready && matches!(self.feed, Feed::Played(_))).then_some(frame);
        Ok(())
    }

    fn scan(&mut self, mut frame: Frame) -> Result<(), Fault> {
        let Scan { scanner, began_s, recorder } = self.scan.get_or_insert_with(|| {
            let begin = |folder| bag::Writer::new(BufWriter::new(tempfile::tempfile_in(folder)?));
            Scan {
                scanner: Scanner::new(self.landmarker),
                began_s: frame.time_s,
                recorder: self.duty.records_in.as_ref().and_then(|folder| or_warn(begin(folder))),
            }
        });
        frame.time_s -= *began_s;
        recorder.take_if(|recorder| or_warn(recorder.write(&frame)).is_none());
        scanner.push(&frame)?;
        let progress = scanner.progress(&frame);
        if progress.cue == Cue::Done || scanner.is_abandoned() || frame.time_s > LONGEST_SCAN_S {
            self.finish_scan();
        } else {
            self.post.show(self.duty.take, Preview::of(&frame, &progress.covered));
            self.tell(Event::Scanned { cue: progress.cue, done: progress.done });
        }
        Ok(())
    }

    fn finish_scan(&mut self) {
        let Some(Scan { scanner, recorder, .. }) = self.scan.take() else { return };
        self.duty.watch = Watch::Rest;
        self.tell(Event::ScanEnded);
        match scanner.finish().scan {
            Ok(scan) => {
                let recording = recorder.and_then(|recorder| {
                    or_warn(recorder.finish().and_then(|file| Ok(file.into_inner()?)))
                });
                self.post.send(News::Scan(self.duty.take, Box::new(Taken { scan, recording })));
            }
            Err(refusal) => self.tell(Event::Refused(refusal)),
        }
    }

    /// A recording that ends before anyone is in place is played again.
    fn run_out(&mut self) -> Result<(), Fault> {
        match self.duty.watch {
            Watch::Position { .. } => {
                *self = Self::new(self.feed, self.landmarker, self.post, self.duty.clone())?
            }
            _ => {
                self.finish_scan();
                self.frames = None;
            }
        }
        Ok(())
    }

    fn expose(&self, exposure: Exposure) {
        if let Feed::Live(camera) = self.feed {
            camera.expose(exposure);
        }
    }

    fn tell(&self, event: Event) {
        self.post.send(News::Event(Some(self.duty.take), event));
    }
}

/// In coarse steps, as each change is a message to the camera.
fn metered_on(face: &Face, frame: &Frame) -> Exposure {
    const STEPS: f32 = 10.0;
    let steps =
        face.pixels.iter().map(|pixel| pixel / frame.calibration.colour.size.as_vec2() * STEPS);
    let (low, high) =
        steps.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    Exposure::Metered([low.floor() / STEPS, high.ceil() / STEPS])
}

/// A visit goes on without its recording.
fn or_warn<T>(outcome: io::Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!("the scan is not recorded: {error}")).ok()
}

/// The same frames, each no sooner after the last than it was recorded.
fn at_own_speed(frames: impl Source) -> impl Source {
    let mut last: Option<(Instant, f64)> = None;
    frames.inspect(move |frame| {
        let Ok(frame) = frame else { return };
        if let Some((shown, last_s)) = last {
            let gap = Duration::try_from_secs_f64(frame.time_s - last_s).unwrap_or_default();
            std::thread::sleep(gap.min(LONGEST_GAP).saturating_sub(shown.elapsed()));
        }
        last = Some((Instant::now(), frame.time_s));
    })
}
