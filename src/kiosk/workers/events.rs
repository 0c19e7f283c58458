//! What the workers tell the screen's thread, and the channel that carries it.

use std::error::Error;
use std::fs::File;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use image::{RgbImage, RgbaImage};
use parking_lot::Mutex;

use super::face_cut_out::FaceCutOut;
use super::host_poses::HostPoses;
use super::preview::Preview;
use super::set_up_view::SetUpView;
use crate::appearance::Head;
use crate::capture::camera::white_sheet::SheetResult;
use crate::catalogue::{Catalogue, Finding};
use crate::kiosk::choices::Choice;
use crate::kiosk::flow::{FlowEvent, VisitEvent, VisitId};
use crate::landmarks::HeadAngles;
use crate::mirror::FacePose;
use crate::scan::FaceScan;
use crate::scene::Actor;
use crate::visits::{Draft, Inventory, PinCheck, Problem, ReportRow, Settings};

pub const THUMBNAIL_PX: [u32; 2] = [160, 200];

pub enum WorkerEvent {
    Flow(FlowEvent),
    /// The face in the last frame of a scan, and when that frame arrived.
    LastFrame(VisitId, FaceCutOut, Instant),
    Pose(VisitId, Box<LivePose>),
    Scanned(VisitId, Box<CapturedScan>),
    /// The first avatar of a visit, or a restyled one.
    Avatar(VisitId, Actor),
    /// The files of a visit that is being kept, for storage to publish, and a small copy of its portrait.
    Drafted(VisitId, Draft, RgbaImage),
    /// The character that greets visitors.
    Host(Actor),
    /// The same in another look, for the operator.
    RestyledHost(Actor),
    /// The host in a look that the screen should draw once, out of sight.
    WarmUp(Actor),
    /// No more of those will come for this catalogue.
    WarmedUp,
    /// The host's face, for the welcome screen.
    HostFace(FaceCutOut),
    HostPoses(HostPoses),
    /// Avatars can be made, with the styles of motion capture that have these names.
    AvatarsReady {
        styles: Vec<String>,
    },
    /// The picture of an item that a visitor can choose.
    ChoicePicture(Choice, String, RgbaImage),
    /// Another event is in use from now on.
    Catalogue(Arc<Catalogue>),
    /// The character of the kept visit with this code, or why it cannot be made.
    KeptAvatar(String, Result<Actor, String>),
    SettingsSaved(Settings),
    /// What a white sheet has given, or in words for the operator why it has not.
    WhiteSheet(Result<SheetResult, String>),
    Operator(OperatorReply),
    Export(ExportStatus),
}

pub struct CapturedScan {
    pub scan: FaceScan,
    /// A file with no name, which vanishes unless it is copied.
    pub recording: Option<File>,
    /// How the visitor holds their head when they look at the screen.
    pub rest: HeadAngles,
    /// What the operator should change in the light or the camera.
    pub operator_advice: Vec<&'static str>,
}

impl CapturedScan {
    pub fn is_head_covered(&self) -> bool {
        self.scan.appearance.as_ref().is_some_and(|seen| seen.head == Head::Covered)
    }
}

pub struct LivePose {
    pub pose: FacePose,
    /// When its frame came from the camera.
    pub arrived: Instant,
}

pub enum OperatorReply {
    HasPin(bool),
    /// Whether it is right.
    SetupCodeChecked(bool),
    PinChecked(PinCheck),
    Overview(Overview),
    /// Of the visit with this code.
    Thumbnail(String, RgbImage),
    /// A folder, and those in it.
    Folders(PathBuf, Vec<PathBuf>),
    /// The folders of the events that can be loaded.
    EventsFound(Vec<PathBuf>),
    /// What was found in the event that was to be loaded.
    EventChecked(Vec<Finding>),
    /// How a request ended, in words for the operator.
    Finished(Result<String, String>),
}

/// The state of the data folder, for the operator's panel.
#[derive(Default)]
pub struct Overview {
    pub data: PathBuf,
    pub inventory: Inventory,
    pub problems: Vec<Problem>,
    /// The local date and time, for the operator to check.
    pub clock: String,
    /// For each event, and for each hour.
    pub totals: Vec<ReportRow>,
    pub hours: Vec<ReportRow>,
    pub free_bytes: Option<u64>,
    /// The home folder's place for exports, and then any sticks.
    pub export_places: Vec<PathBuf>,
    /// Where the take-home page is served, or why it is not. None if it is switched off.
    pub share_address: Option<Result<SocketAddr, String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExportStatus {
    Running {
        /// Of the visit that is being exported, from 1.
        number: usize,
        total: usize,
        /// Of the whole export.
        percent: u32,
    },
    /// In words for the operator.
    Finished(Result<String, String>),
}

/// The camera's newest pictures, until the screen takes them.
#[derive(Default)]
struct Latest {
    preview: Option<(VisitId, Preview)>,
    set_up_view: Option<SetUpView>,
}

#[derive(Clone)]
pub struct EventSender {
    events: Sender<WorkerEvent>,
    latest: Arc<Mutex<Latest>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

pub struct EventReceiver {
    events: Receiver<WorkerEvent>,
    latest: Arc<Mutex<Latest>>,
}

pub fn channel(wake: impl Fn() + Send + Sync + 'static) -> (EventSender, EventReceiver) {
    let (sender, receiver) = mpsc::channel();
    let latest = Arc::<Mutex<Latest>>::default();
    (
        EventSender { events: sender, latest: latest.clone(), wake: Arc::new(wake) },
        EventReceiver { events: receiver, latest },
    )
}

impl EventSender {
    /// Once the screen has closed, the event is dropped.
    pub fn send(&self, event: WorkerEvent) {
        drop(self.events.send(event));
        (self.wake)();
    }

    pub fn send_visit(&self, visit: VisitId, event: VisitEvent) {
        self.send(WorkerEvent::Flow(FlowEvent::Visit(visit, event)));
    }

    /// Logs the error, and ends the visit with it.
    pub fn fail_visit(&self, visit: VisitId, error: &dyn Error) {
        let reason = with_causes(error);
        tracing::error!("{reason}");
        self.send_visit(visit, VisitEvent::Failed(reason));
    }

    /// Logs the error, and lets the visitor try to keep their avatar again.
    pub fn fail_save(&self, visit: VisitId, error: &dyn Error) {
        let reason = with_causes(error);
        tracing::error!("a visit is not saved: {reason}");
        self.send_visit(visit, VisitEvent::Saved(Err(reason)));
    }

    /// Replaces any preview that the screen has not shown yet.
    pub fn send_preview(&self, visit: VisitId, preview: Preview) {
        self.latest.lock().preview = Some((visit, preview));
        (self.wake)();
    }

    pub fn send_set_up_view(&self, view: SetUpView) {
        self.latest.lock().set_up_view = Some(view);
        (self.wake)();
    }
}

impl EventReceiver {
    pub fn try_next(&self) -> Option<WorkerEvent> {
        self.events.try_recv().ok()
    }

    pub fn take_preview(&self) -> Option<(VisitId, Preview)> {
        self.latest.lock().preview.take()
    }

    pub fn take_set_up_view(&self) -> Option<SetUpView> {
        self.latest.lock().set_up_view.take()
    }
}

/// An error and its causes, on one line.
pub fn with_causes(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
