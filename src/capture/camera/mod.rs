//! The live camera.
//!
//! librealsense can hang or crash when a camera stalls or is unplugged, so it runs in a child
//! process, `facebooth-camera`. The child exits at the first fault, and is started again. The cost
//! is that every frame is copied through a socket.

#[cfg(feature = "camera")]
mod controls;
#[cfg(feature = "camera")]
mod depth_sensor;
#[cfg(feature = "camera")]
pub mod driver;
#[cfg(feature = "camera")]
mod exposure;
#[cfg(feature = "camera")]
mod exposure_search;
#[cfg(all(test, feature = "camera"))]
mod exposure_tests;
mod protocol;
#[cfg(all(test, feature = "camera"))]
pub mod simulator;
mod supervisor;
#[cfg(all(test, feature = "camera"))]
mod tests;
pub mod usb;
pub mod white_sheet;

use std::ffi::OsString;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use glam::Vec2;
use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use self::protocol::ExposureCommand;
use self::white_sheet::{SheetError, SheetResult};
use super::{Frame, Source, spawn};

const PROGRAM: &str = "facebooth-camera";
/// While the camera has a fault, a reader is told this often, so that it can do other work.
const FAULT_REPEAT_INTERVAL: Duration = Duration::from_millis(250);

/// Why the camera gives no frames at present.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum CameraFault {
    #[error("the camera is starting")]
    Starting,
    #[error("{PROGRAM} cannot be run ({0}); it is built only where librealsense is installed")]
    NoDriver(String),
    #[error("no RealSense camera was found")]
    Absent,
    #[error("there is no camera with the serial number {}; there is: {}", .0, .1.join(", "))]
    OtherSerials(String, Vec<String>),
    #[error("the camera is in use by another program")]
    Busy,
    #[error("this user has no permission to open the camera")]
    NoPermission,
    #[error("the camera has stopped sending pictures")]
    Stalled,
    #[error("the camera's driver failed: {0}")]
    Driver(String),
}

/// The rectangle between two corners of the colour image. Coordinates are from 0 to 1.
pub type Region = [Vec2; 2];

/// What a visit asks of the camera's automatic exposure and white balance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exposure {
    /// They follow this region. So does the depth sensor's exposure.
    Metered(Region),
    /// They are locked at their present values.
    Held,
}

impl Exposure {
    /// Where a face is expected.
    const CENTRE: Region = [Vec2::splat(0.3), Vec2::splat(0.7)];
}

impl Default for Exposure {
    fn default() -> Self {
        Self::Metered(Self::CENTRE)
    }
}

/// What decides the colour camera's exposure and white balance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ColourMode {
    /// The visit's [`Exposure`].
    #[default]
    Automatic,
    Fixed(FixedExposure),
    /// The driver searches for the values at which this region is white.
    Sheet(Region),
}

impl From<Option<FixedExposure>> for ColourMode {
    fn from(fixed: Option<FixedExposure>) -> Self {
        fixed.map_or(Self::Automatic, Self::Fixed)
    }
}

/// Manual values for the colour camera. It takes the nearest that it can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixedExposure {
    pub exposure_us: u32,
    /// In the camera's own unit.
    pub gain: u32,
    pub white_balance_k: u32,
}

/// Which camera to open, and how it is mounted.
#[derive(Clone, Debug)]
pub struct CameraConfig {
    /// The child's program, and its first arguments.
    pub command: Vec<OsString>,
    /// The camera's serial number. If there is none, the camera with the lowest is used.
    pub serial: Option<String>,
    /// How many quarter turns clockwise make the images upright.
    pub quarter_turns: u32,
    /// What a white sheet has given, if one has been measured.
    pub fixed_exposure: Option<FixedExposure>,
}

/// A camera that is kept running until this value is dropped.
pub struct Camera {
    mailbox: Arc<Mailbox>,
    supervisor: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Mailbox {
    state: Mutex<MailboxState>,
    changed: Condvar,
}

#[derive(Default)]
struct MailboxState {
    /// The newest frame that has not been read. Older ones are dropped.
    frame: Option<Frame>,
    fault: Option<CameraFault>,
    quarter_turns: u32,
    command: ExposureCommand,
    sheet_outcome: Option<Result<SheetResult, SheetError>>,
    is_closed: bool,
}

impl MailboxState {
    /// A region of the upright image, in the sensor's own orientation.
    fn turned_back(&self, region: Region) -> Region {
        (0..self.quarter_turns).fold(region, |last, _| last.map(|at| Vec2::new(at.y, 1.0 - at.x)))
    }
}

impl CameraConfig {
    /// Uses the `facebooth-camera` that is in the same folder as this program.
    pub fn new(serial: Option<String>, quarter_turns: u32) -> Self {
        let program = std::env::current_exe().unwrap_or_default().with_file_name(PROGRAM);
        Self { command: vec![program.into()], serial, quarter_turns, fixed_exposure: None }
    }
}

impl Camera {
    /// Starts the supervisor's thread, and returns at once. Faults are reported by
    /// [`Self::frames`].
    pub fn start(config: CameraConfig) -> Self {
        let mailbox = Arc::new(Mailbox::default());
        *mailbox.state.lock() = MailboxState {
            fault: Some(CameraFault::Starting),
            quarter_turns: config.quarter_turns,
            command: ExposureCommand {
                colour_mode: config.fixed_exposure.into(),
                ..Default::default()
            },
            ..Default::default()
        };
        let shared = mailbox.clone();
        let supervisor = spawn("camera-supervisor", move || supervisor::run(&config, &shared));
        Self { mailbox, supervisor: Some(supervisor) }
    }

    /// The camera's frames, which are upright and never end. During a fault it yields that fault repeatedly, and
    /// afterwards frames again.
    pub fn frames(&self) -> impl Source + use<> {
        let mailbox = self.mailbox.clone();
        let mut first_s = None;
        std::iter::from_fn(move || {
            loop {
                let mut state = mailbox.state.lock();
                mailbox.changed.wait_while_for(
                    &mut state,
                    |state| state.frame.is_none(),
                    FAULT_REPEAT_INTERVAL,
                );
                if let Some(frame) = state.frame.take() {
                    let quarter_turns = state.quarter_turns;
                    drop(state);
                    let time_s = frame.time_s - *first_s.get_or_insert(frame.time_s);
                    return Some(Ok(Frame { time_s, ..frame }.turned(quarter_turns)));
                } else if let Some(fault) = &state.fault {
                    return Some(Err(fault.clone().into()));
                }
            }
        })
    }

    /// A fake camera that yields whatever `next` returns. It waits for each frame to be read, so
    /// none is dropped.
    pub fn scripted(mut next: impl FnMut() -> Result<Frame, CameraFault> + Send + 'static) -> Self {
        let mailbox = Arc::new(Mailbox::default());
        let shared = mailbox.clone();
        let supervisor = spawn("scripted-camera", move || {
            while !shared.state.lock().is_closed {
                if shared.state.lock().frame.is_none() {
                    let result = next();
                    let mut state = shared.state.lock();
                    state.fault = result.as_ref().err().cloned();
                    state.frame = result.ok();
                }
                shared.changed.notify_all();
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        Self { mailbox, supervisor: Some(supervisor) }
    }

    /// Turns every later frame clockwise by so much more. Returns the quarter turns in all.
    pub fn turn(&self, quarter_turns: u32) -> u32 {
        let mut state = self.mailbox.state.lock();
        state.quarter_turns = (state.quarter_turns + quarter_turns) % 4;
        state.quarter_turns
    }

    /// It is applied again if the child is restarted.
    pub fn expose(&self, exposure: Exposure) {
        let mut state = self.mailbox.state.lock();
        state.command.exposure = match exposure {
            Exposure::Metered(region) => Exposure::Metered(state.turned_back(region)),
            Exposure::Held => Exposure::Held,
        };
    }

    /// It is applied again if the child is restarted.
    pub fn set_colour_mode(&self, mode: ColourMode) {
        let mut state = self.mailbox.state.lock();
        state.sheet_outcome = None;
        state.command.colour_mode = match mode {
            ColourMode::Sheet(region) => ColourMode::Sheet(state.turned_back(region)),
            ColourMode::Automatic | ColourMode::Fixed(_) => mode,
        };
    }

    /// The answer to [`ColourMode::Sheet`], once the driver has given it.
    fn take_sheet_outcome(&self) -> Option<Result<SheetResult, SheetError>> {
        self.mailbox.state.lock().sheet_outcome.take()
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        let mut state = self.mailbox.state.lock();
        state.is_closed = true;
        state.fault = Some(CameraFault::Absent);
        drop(state);
        self.mailbox.changed.notify_all();
        // If the supervisor panicked, that has already been printed.
        drop(self.supervisor.take().map(JoinHandle::join));
    }
}
