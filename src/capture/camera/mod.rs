//! The live camera.
//!
//! librealsense can hang or crash when a camera stalls or is pulled, so it runs in a child process,
//! `facebooth-camera`. The child gives up at the first sign of trouble, and is started again.

#[cfg(feature = "camera")]
pub mod driver;
#[cfg(feature = "camera")]
mod exposure;
mod link;
#[cfg(all(test, feature = "camera"))]
pub mod simulator;
mod supervisor;
#[cfg(all(test, feature = "camera"))]
mod tests;
pub mod usb;

use std::ffi::OsString;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use glam::Vec2;
use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use super::{Frame, Source};

const PROGRAM: &str = "facebooth-camera";
/// A reader hears something this often, so that it can always do other work.
const PATIENCE: Duration = Duration::from_millis(250);

/// Why there are no frames for now.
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
    #[error("the camera has stopped sending pictures")]
    Stalled,
    #[error("the camera's driver failed: {0}")]
    Driver(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exposure {
    /// Follows the light between two corners of the colour picture, each from 0 to 1.
    Metered([Vec2; 2]),
    Held,
}

#[derive(Clone, Debug)]
pub struct CameraConfig {
    /// The child's program, and its first arguments.
    pub command: Vec<OsString>,
    /// Without one, the lowest is taken.
    pub serial: Option<String>,
    /// How many times the pictures must be turned clockwise to stand upright.
    pub quarter_turns: u32,
}

/// A camera that is kept running for as long as this lives.
pub struct Camera {
    mailbox: Arc<Mailbox>,
    supervisor: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Mailbox {
    contents: Mutex<Contents>,
    changed: Condvar,
}

#[derive(Default)]
struct Contents {
    /// Only the newest is kept.
    frame: Option<Frame>,
    trouble: Option<CameraFault>,
    exposure: Option<Exposure>,
    is_closed: bool,
}

impl CameraConfig {
    /// The child is the program beside this one.
    pub fn new(serial: Option<String>, quarter_turns: u32) -> Self {
        let program = std::env::current_exe().unwrap_or_default().with_file_name(PROGRAM);
        Self { command: vec![program.into()], serial, quarter_turns }
    }
}

impl Camera {
    pub fn start(setup: CameraConfig) -> Self {
        let mailbox = Arc::new(Mailbox::default());
        mailbox.contents.lock().trouble = Some(CameraFault::Starting);
        let own = mailbox.clone();
        Self {
            mailbox,
            supervisor: Some(std::thread::spawn(move || supervisor::run(&setup, &own))),
        }
    }

    /// Never ends. While there is trouble it is told again and again, and then frames go on.
    pub fn frames(&self) -> impl Source + use<> {
        let (mailbox, mut first_s) = (self.mailbox.clone(), None);
        std::iter::from_fn(move || {
            loop {
                let mut contents = mailbox.contents.lock();
                mailbox.changed.wait_while_for(
                    &mut contents,
                    |contents| contents.frame.is_none(),
                    PATIENCE,
                );
                if let Some(frame) = contents.frame.take() {
                    return Some(Ok(Frame {
                        time_s: frame.time_s - *first_s.get_or_insert(frame.time_s),
                        ..frame
                    }));
                } else if let Some(trouble) = &contents.trouble {
                    return Some(Err(trouble.clone().into()));
                }
            }
        })
    }

    /// A camera that gives whatever `next` does, and waits for each frame to be taken.
    pub fn scripted(mut next: impl FnMut() -> Result<Frame, CameraFault> + Send + 'static) -> Self {
        let mailbox = Arc::new(Mailbox::default());
        let own = mailbox.clone();
        let supervisor = std::thread::spawn(move || {
            while !own.contents.lock().is_closed {
                if own.contents.lock().frame.is_none() {
                    let (heard, mut contents) = (next(), own.contents.lock());
                    (contents.trouble, contents.frame) =
                        (heard.as_ref().err().cloned(), heard.ok());
                }
                own.changed.notify_all();
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        Self { mailbox, supervisor: Some(supervisor) }
    }

    /// It lasts through a restart.
    pub fn expose(&self, exposure: Exposure) {
        self.mailbox.contents.lock().exposure = Some(exposure);
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        let mut contents = self.mailbox.contents.lock();
        (contents.is_closed, contents.trouble) = (true, Some(CameraFault::Absent));
        drop(contents);
        self.mailbox.changed.notify_all();
        // A panic there has been printed already.
        drop(self.supervisor.take().map(JoinHandle::join));
    }
}
