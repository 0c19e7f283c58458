//! The thread that reads the camera: it guides, scans, and then follows the visitor for the mirror.
//!
//! It looks at no pixel while its mode is off, and only consent or the operator's Set-up tab turns
//! that on.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use glam::{Vec2, Vec3};

use super::events::{CapturedScan, EventSender, LivePose, WorkerEvent, with_causes};
use super::face_cut_out::FaceCutOut;
use super::presence::PresenceWatch;
use super::preview::Preview;
use super::running_scan::RunningScan;
use super::set_up_view::SetUpView;
use super::thread::Worker;
use crate::capture::camera::white_sheet::{SheetMeasurement, SheetResult};
use crate::capture::camera::{CameraFault, Exposure, FixedExposure};
use crate::capture::{CaptureError, Feed, Frame, Source, at_own_speed};
use crate::guide::{Guide, Hint, Observation};
use crate::kiosk::flow::{CaptureMode, FlowEvent, Presence, VisitEvent, VisitId};
use crate::landmarks::{Face, FaceTracker, HeadAngles, Landmarker};
use crate::mirror::{FaceRig, MirrorTracker, Sighting};
use crate::orientation::{self, OrientationSearch};
use crate::pack::{Pack, PackError};
use crate::scan::{Cue, Outcome};

/// How often the visitor's presence is checked, and the light on their face is metered.
const CHECK_INTERVAL_S: f64 = 0.3;

/// It holds until the next one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaptureRequest {
    pub visit: VisitId,
    pub mode: CaptureMode,
    /// Whether the mirror also sends the frames in which it knows its visitor, as previews.
    pub shows_visitor: bool,
    /// The folder on whose disk a scan's frames are recorded, if they are.
    pub records_in: Option<PathBuf>,
    pub fixed_exposure: Option<FixedExposure>,
}

#[derive(Debug, thiserror::Error)]
enum CaptureWorkerError {
    #[error(transparent)]
    Pack(#[from] PackError),
    #[error(transparent)]
    Capture(#[from] CaptureError),
}

/// What is known of one visit. It is replaced for the next, so nothing is carried over.
struct CaptureSession<'a> {
    feed: &'a Feed,
    landmarker: &'a Landmarker,
    rig: &'a FaceRig,
    events: &'a EventSender,
    request: CaptureRequest,
    /// None once a recording has ended.
    frames: Option<Box<dyn Source>>,
    /// A recording cannot hold still, so it waits on its first frame that is ready.
    held_frame: Option<Frame>,
    tracker: FaceTracker,
    guide: Guide,
    /// None once a face has shown how the camera is mounted.
    orientation: Option<OrientationSearch>,
    sheet: SheetMeasurement,
    /// How the visitor held their head when they were last in place, looking at the screen.
    rest: HeadAngles,
    scan: Option<RunningScan<'a>>,
    /// It knows the visitor's face, once that is scanned.
    mirror: Option<MirrorTracker>,
    presence: PresenceWatch,
    last_check_s: f64,
    is_camera_lost: bool,
}

pub fn spawn(
    feed: Feed,
    pack_folder: PathBuf,
    events: EventSender,
) -> io::Result<Worker<CaptureRequest>> {
    Worker::spawn("capture", move |requests| {
        let next_visit =
            || requests.iter().find(|request: &CaptureRequest| request.mode != CaptureMode::Off);
        // A missing pack is for the avatar worker to install, and no visit begins until it has.
        let has_pack = Pack::installed(&pack_folder).is_some();
        let mut next = if has_pack { Some(CaptureRequest::default()) } else { next_visit() };
        while let Some(mut request) = next {
            let Err(error) = run(&feed, &pack_folder, &events, &mut request, &requests) else {
                return;
            };
            if matches!(request.mode, CaptureMode::WhiteSheet | CaptureMode::SetUp) {
                events.send(WorkerEvent::WhiteSheet(Err(with_causes(&error))));
            } else {
                events.fail_visit(request.visit, &error);
            }
            next = next_visit();
        }
    })
}

/// Returns when the queue closes. `request` is kept at the latest one.
fn run(
    feed: &Feed,
    pack_folder: &Path,
    events: &EventSender,
    request: &mut CaptureRequest,
    requests: &Receiver<CaptureRequest>,
) -> Result<(), CaptureWorkerError> {
    let pack = Pack::open(pack_folder)?;
    let (landmarker, rig) = (Landmarker::load(&pack)?, FaceRig::load(&pack)?);
    let mut session = CaptureSession::new(feed, &landmarker, &rig, events, request.clone())?;
    // The request that the worker starts with is its own, and knows no settings.
    if request.mode != CaptureMode::Off {
        session.apply_fixed_exposure();
    }
    loop {
        let received = if session.is_idle() {
            requests.recv().map_err(|_| TryRecvError::Disconnected)
        } else {
            requests.try_recv()
        };
        match received {
            Ok(next) => {
                request.clone_from(&next);
                let goes_on = !matches!(next.mode, CaptureMode::Off | CaptureMode::SetUp);
                if goes_on && next.visit == session.request.visit {
                    session.request = next;
                } else {
                    session.restart(next)?;
                }
                session.apply_fixed_exposure();
            }
            Err(TryRecvError::Empty) => session.process_frame()?,
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
    }
}

impl<'a> CaptureSession<'a> {
    fn new(
        feed: &'a Feed,
        landmarker: &'a Landmarker,
        rig: &'a FaceRig,
        events: &'a EventSender,
        request: CaptureRequest,
    ) -> Result<Self, CaptureError> {
        let frames = match feed {
            Feed::Live(_) => Some(feed.frames()?),
            Feed::Played(_) if request.mode == CaptureMode::Off => None,
            Feed::Played(_) => Some(Box::new(at_own_speed(feed.frames()?)) as _),
        };
        let session = Self {
            feed,
            landmarker,
            rig,
            events,
            request,
            frames,
            held_frame: None,
            tracker: FaceTracker::default(),
            guide: Guide::default(),
            orientation: Some(OrientationSearch::default()),
            sheet: SheetMeasurement::default(),
            rest: HeadAngles::default(),
            scan: None,
            mirror: None,
            presence: PresenceWatch::default(),
            last_check_s: 0.0,
            is_camera_lost: false,
        };
        session.set_exposure(Exposure::default());
        Ok(session)
    }

    fn restart(&mut self, request: CaptureRequest) -> Result<(), CaptureError> {
        let fresh = Self::new(self.feed, self.landmarker, self.rig, self.events, request)?;
        *self = Self { is_camera_lost: self.is_camera_lost, ..fresh };
        Ok(())
    }

    /// Whether there is nothing to do until the next request.
    fn is_idle(&self) -> bool {
        self.frames.is_none()
            || self.request.mode == CaptureMode::Paused
            || (self.held_frame.is_some() && self.request.mode != CaptureMode::Scan)
    }

    fn process_frame(&mut self) -> Result<(), CaptureWorkerError> {
        let next = self.held_frame.take().map(Ok).or_else(|| self.frames.as_mut()?.next());
        let frame = match next {
            Some(Ok(frame)) => frame,
            Some(Err(CaptureError::Camera(fault))) => {
                self.report_camera_fault(&fault);
                return Ok(());
            }
            Some(Err(error)) => return Err(error.into()),
            None => return Ok(self.end_recording()?),
        };
        if std::mem::take(&mut self.is_camera_lost) {
            self.events.send(WorkerEvent::Flow(FlowEvent::CameraBack));
        }
        let is_check_due = frame.time_s - self.last_check_s >= CHECK_INTERVAL_S;
        if is_check_due {
            self.last_check_s = frame.time_s;
        }
        match self.request.mode {
            CaptureMode::Position { holds_exposure } => {
                self.position(frame, holds_exposure, is_check_due);
            }
            CaptureMode::SetUp => self.show_set_up(frame, is_check_due),
            CaptureMode::Scan => self.scan(frame),
            CaptureMode::WhiteSheet => self.measure_sheet(&frame),
            CaptureMode::Mirror { needs_face } => self.mirror(&frame, needs_face, is_check_due),
            CaptureMode::Presence if is_check_due => {
                let face = self.tracker.follow(self.landmarker, &frame);
                self.report_face(face.as_ref());
                self.set_exposure(Exposure::default());
            }
            CaptureMode::Presence | CaptureMode::Paused | CaptureMode::Off => {}
        }
        Ok(())
    }

    fn report_camera_fault(&mut self, fault: &CameraFault) {
        if self.request.mode == CaptureMode::WhiteSheet {
            self.finish_sheet(Err(fault.to_string()));
        }
        // A camera that is starting matters only to a visitor who is waiting for it.
        if matches!(fault, CameraFault::Starting) && self.request.mode == CaptureMode::Off {
            return;
        }
        if !std::mem::replace(&mut self.is_camera_lost, true) {
            tracing::warn!("{fault}");
        }
        self.events.send(WorkerEvent::Flow(FlowEvent::CameraLost(fault.to_string())));
    }

    fn position(&mut self, frame: Frame, holds_exposure: bool, is_check_due: bool) {
        let frame = self.upright(frame);
        let face = self.tracker.follow(self.landmarker, &frame);
        let seen = Observation::of(&frame, face.as_ref());
        let hint = self.guide.advise(&seen);
        let lean_deg = seen.head.map_or(0.0, |head| head.angles.roll_deg);
        self.events
            .send_preview(self.request.visit, Preview { lean_deg, ..Preview::of(&frame, &[]) });
        self.report_face(face.as_ref());
        self.report(VisitEvent::Hint(hint));
        if let Some(face) = face.as_ref().filter(|_| hint == Hint::Ready) {
            // One frame's landmarks can miss the yaw by 4°. The direction to the camera is surer.
            let nose_m = face.colour_from_face.translation;
            let left_deg = -nose_m.x.atan2(nose_m.z).to_degrees();
            self.rest = HeadAngles { left_deg, ..HeadAngles::of(face.colour_from_face) };
        }
        if is_check_due {
            self.set_exposure(match face {
                _ if holds_exposure => Exposure::Held,
                Some(face) => metered_on(&face, &frame),
                None => Exposure::default(),
            });
        }
        if hint == Hint::Ready && matches!(self.feed, Feed::Played(_)) {
            self.held_frame = Some(frame);
        }
    }

    /// Turns the camera's frames, from this one on, if the visitor's face shows that they are not
    /// upright. A recording is upright already.
    fn upright(&mut self, frame: Frame) -> Frame {
        let (Feed::Live(camera), Some(search)) = (self.feed, &mut self.orientation) else {
            return frame;
        };
        let Some(quarter_turns) = search.look(self.landmarker, &frame) else { return frame };
        self.orientation = None;
        if quarter_turns != 0 {
            self.tracker = FaceTracker::default();
            let in_all = camera.turn(quarter_turns);
            let mounting = orientation::mounting(in_all);
            tracing::warn!(
                "the camera is {mounting}, and its pictures are now turned to match; to have that \
                 from the start, set `quarter_turns = {in_all}` under [camera] in settings.toml"
            );
        }
        frame.turned(quarter_turns)
    }

    fn show_set_up(&mut self, frame: Frame, is_check_due: bool) {
        let frame = self.upright(frame);
        let face = self.tracker.follow(self.landmarker, &frame);
        let hint = self.guide.advise(&Observation::of(&frame, face.as_ref()));
        self.events.send_set_up_view(SetUpView::of(&frame, face.as_ref(), hint));
        if is_check_due {
            self.set_exposure(face.map_or(Exposure::default(), |face| metered_on(&face, &frame)));
        }
    }

    fn measure_sheet(&mut self, frame: &Frame) {
        let Feed::Live(camera) = self.feed else { return };
        self.events.send_preview(self.request.visit, Preview::of(frame, &[]));
        if let Some(outcome) = self.sheet.update(camera, frame) {
            self.finish_sheet(outcome.map_err(|error| error.to_string()));
        }
    }

    /// The values count only once they have been saved, and come back in a request.
    fn finish_sheet(&mut self, outcome: Result<SheetResult, String>) {
        self.request.mode = CaptureMode::Off;
        self.events.send(WorkerEvent::WhiteSheet(outcome));
    }

    fn scan(&mut self, mut frame: Frame) {
        let (arrived, camera_time_s) = (Instant::now(), frame.time_s);
        let scan = self.scan.get_or_insert_with(|| {
            RunningScan::begin(self.landmarker, camera_time_s, self.request.records_in.as_deref())
        });
        let progress = scan.push(&mut frame);
        if progress.cue == Cue::Done {
            let landmarks = scan.scanner.landmarks_in(&frame);
            let cut_out = |(points, pixels): (&[Vec3], Vec<Vec2>)| {
                (FaceCutOut::mirrored(&frame, points, &pixels), pixels)
            };
            let (face, pixels) = landmarks.map(cut_out).unzip();
            self.finish_scan(face.map(|face| (face, arrived)));
            if let Some((tracker, pixels)) = self.mirror.as_mut().zip(pixels) {
                let nose_m = tracker.calibrate(self.landmarker, &frame, &pixels);
                self.presence = PresenceWatch::new(nose_m.map(|nose_m| (camera_time_s, nose_m)));
            }
        } else {
            self.events.send_preview(self.request.visit, Preview::of(&frame, &progress.covered));
            self.report(VisitEvent::ScanProgress { cue: progress.cue, done: progress.done });
        }
    }

    /// `last_face` is from the last frame, with when that arrived.
    fn finish_scan(&mut self, last_face: Option<(FaceCutOut, Instant)>) {
        let Some(running) = self.scan.take() else { return };
        self.request.mode = CaptureMode::Paused;
        self.report(VisitEvent::ScanEnded);
        if let Some((face, arrived)) = last_face {
            self.events.send(WorkerEvent::LastFrame(self.request.visit, face, arrived));
        }
        let (Outcome { scan, report }, recording) = running.finish();
        for advice in &report.operator_advice {
            tracing::warn!("{advice}");
        }
        match scan {
            Ok(scan) => {
                self.mirror = Some(MirrorTracker::new(self.rig, &scan));
                let captured = Box::new(CapturedScan {
                    scan,
                    recording,
                    rest: self.rest,
                    operator_advice: report.operator_advice,
                });
                self.events.send(WorkerEvent::Scanned(self.request.visit, captured));
            }
            Err(refusal) => self.report(VisitEvent::Refused(refusal)),
        }
    }

    fn mirror(&mut self, frame: &Frame, needs_face: bool, is_check_due: bool) {
        let arrived = Instant::now();
        let Some(tracker) = &mut self.mirror else { return };
        let sighting = tracker.track(self.landmarker, frame);
        if let Some(presence) = self.presence.judge(&sighting, frame, needs_face) {
            self.report(VisitEvent::Presence(presence));
        }
        if let Sighting::Visitor(pose) = sighting {
            if self.request.shows_visitor {
                self.events.send_preview(self.request.visit, Preview::of(frame, &[]));
            }
            self.events
                .send(WorkerEvent::Pose(self.request.visit, Box::new(LivePose { pose, arrived })));
        } else if is_check_due {
            // The scan's exposure suits the visitor, and may be too dark or bright to see anyone else.
            self.set_exposure(Exposure::default());
        }
    }

    /// A recording that ends before anyone is in place is played again.
    fn end_recording(&mut self) -> Result<(), CaptureError> {
        if matches!(self.request.mode, CaptureMode::Position { .. } | CaptureMode::SetUp) {
            return self.restart(self.request.clone());
        }
        self.finish_scan(None);
        self.frames = None;
        Ok(())
    }

    fn set_exposure(&self, exposure: Exposure) {
        if let Feed::Live(camera) = self.feed {
            camera.expose(exposure);
        }
    }

    fn apply_fixed_exposure(&mut self) {
        if let Feed::Live(camera) = self.feed {
            camera.set_colour_mode(self.request.fixed_exposure.into());
            // A measurement sets modes of its own, so it must begin again.
            self.sheet = SheetMeasurement::default();
        }
    }

    fn report_face(&self, face: Option<&Face>) {
        self.report(VisitEvent::Presence(face.map_or(Presence::Nobody, |_| Presence::Visitor)));
    }

    fn report(&self, event: VisitEvent) {
        self.events.send_visit(self.request.visit, event);
    }
}

/// In coarse steps, as each change is a message to the camera.
fn metered_on(face: &Face, frame: &Frame) -> Exposure {
    const STEPS: f32 = 10.0;
    let size_px = frame.calibration.colour.size.as_vec2();
    let steps = face.pixels.iter().map(|pixel| pixel / size_px * STEPS);
    let (low, high) =
        steps.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    Exposure::Metered([low.floor() / STEPS, high.ceil() / STEPS])
}
