//! Starts the camera's child process, pairs its images, and replaces it when it fails or hangs.
//!
//! It retries for ever at a fixed interval, so a camera that is plugged in again needs no operator.

use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::protocol::{self, DriverMessage, DriverTask, ExposureCommand};
use super::{CameraConfig, CameraFault, ColourMode, Mailbox, usb};
use crate::capture::Calibration;
use crate::capture::clocks::{Stream, Timing};
use crate::capture::synchroniser::Synchroniser;

/// A child has hung if it sends nothing for this long before its first frame.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(12);
/// A child has hung if it sends nothing for this long after a frame.
const STREAMING_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a child gets to stop the camera cleanly.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(700);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// A camera has stalled if this many images in a row make no pair, which is two seconds of them.
const MAX_IMAGES_WITHOUT_PAIR: u32 = 120;
/// What the log calls the camera.
const SOURCE: &str = "the camera";

/// Makes frames from the images of one child.
struct Receiver<'a> {
    mailbox: &'a Mailbox,
    clock: &'a mut FrameClock,
    synchroniser: Synchroniser,
    calibration: Option<Arc<Calibration>>,
    /// The camera's time at which the frames' time is zero.
    start_s: Option<f64>,
    images_without_pair: u32,
    has_reported_unpaired: bool,
}

/// Keeps the frames' time rising from one child to the next, whose camera counts anew.
struct FrameClock {
    began: Instant,
    last_frame_s: f64,
}

/// Keeps a child running until the mailbox is closed.
pub fn run(config: &CameraConfig, mailbox: &Mailbox) {
    let mut clock = FrameClock { began: Instant::now(), last_frame_s: 0.0 };
    let mut resets = false;
    while !mailbox.state.lock().is_closed {
        let command = mailbox.state.lock().command;
        let task = DriverTask { serial: config.serial.clone(), resets, command };
        let fault = match spawn(config, &task) {
            Ok((child, socket)) => {
                let mut receiver = Receiver::new(mailbox, &mut clock);
                let result = receiver.run(&socket, command);
                drop(socket);
                stop(child);
                receiver.report_unpaired(true);
                let fault = result.unwrap_or_else(|error| match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => CameraFault::Stalled,
                    _ => CameraFault::Driver("it ended without a word".into()),
                });
                // After an unclean stop, a camera may send nothing until it is reset. That takes a
                // child of its own, as an open pipeline keeps every other handle from the camera.
                resets = !resets && fault == CameraFault::Stalled && receiver.start_s.is_none();
                usb::explain(fault, Path::new("/"))
            }
            Err(error) => CameraFault::NoDriver(error.to_string()),
        };
        let mut state = mailbox.state.lock();
        state.frame = None;
        state.fault = Some(fault);
        mailbox.changed.wait_while_for(&mut state, |state| !state.is_closed, RETRY_INTERVAL);
    }
}

fn spawn(config: &CameraConfig, task: &DriverTask) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(&config.command[0]);
    // The child has its own process group, so Ctrl-C reaches only the booth, which stops it
    // cleanly.
    command
        .args(&config.command[1..])
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .process_group(0);
    protocol::send(&ours, task)?;
    ours.set_read_timeout(Some(STARTUP_TIMEOUT))?;
    ours.set_write_timeout(Some(STREAMING_TIMEOUT))?;
    Ok((command.spawn()?, ours))
}

impl<'a> Receiver<'a> {
    fn new(mailbox: &'a Mailbox, clock: &'a mut FrameClock) -> Self {
        Self {
            mailbox,
            clock,
            synchroniser: Synchroniser::default(),
            calibration: None,
            start_s: None,
            images_without_pair: 0,
            has_reported_unpaired: false,
        }
    }

    /// Returns at the child's first fault. `sent` is the command that it was started with.
    fn run(&mut self, socket: &UnixStream, mut sent: ExposureCommand) -> io::Result<CameraFault> {
        while self.images_without_pair < MAX_IMAGES_WITHOUT_PAIR {
            match protocol::receive(socket)? {
                DriverMessage::Calibration(calibration) => {
                    socket.set_read_timeout(Some(STREAMING_TIMEOUT))?;
                    self.synchroniser.rates_hz = [Some(calibration.frames_per_second); 2];
                    self.calibration = Some(Arc::new(calibration));
                }
                DriverMessage::Image(stream, timing) => {
                    self.receive_image(socket, stream, timing)?
                }
                DriverMessage::Sheet(outcome) => {
                    let mut state = self.mailbox.state.lock();
                    let is_awaited = matches!(state.command.colour_mode, ColourMode::Sheet(_));
                    state.sheet_outcome = is_awaited.then_some(outcome);
                }
                DriverMessage::Warning(text) => tracing::warn!("{SOURCE}: {text}"),
                DriverMessage::CameraFault(fault) => return Ok(fault),
            }
            let state = self.mailbox.state.lock();
            if state.is_closed {
                return Ok(CameraFault::Absent);
            }
            let wanted = state.command;
            drop(state);
            if std::mem::replace(&mut sent, wanted) != wanted {
                protocol::send(socket, &wanted)?;
            }
        }
        Ok(CameraFault::Stalled)
    }

    fn receive_image(
        &mut self,
        socket: &UnixStream,
        stream: Stream,
        timing: Timing,
    ) -> io::Result<()> {
        let calibration = self.calibration.clone().ok_or(ErrorKind::InvalidData)?;
        match stream {
            Stream::Depth => {
                let pixels = protocol::receive_pixels(socket, calibration.depth.size)?;
                self.synchroniser.add_depth(timing, pixels);
            }
            Stream::Colour => {
                let pixels = protocol::receive_pixels(socket, calibration.colour.size)?;
                self.synchroniser.add_colour(timing, pixels);
            }
        }
        self.images_without_pair += 1;
        while let Some(pair) = self.synchroniser.next_pair(false) {
            let start_s =
                *self.start_s.get_or_insert_with(|| pair.time_s() - self.clock.resume_s());
            let frame = pair.into_frame(calibration.clone(), start_s);
            self.clock.last_frame_s = frame.time_s;
            self.images_without_pair = 0;
            let mut state = self.mailbox.state.lock();
            if !state.is_closed {
                state.frame = Some(frame);
                state.fault = None;
            }
            drop(state);
            self.mailbox.changed.notify_all();
        }
        for warning in self.synchroniser.take_warnings() {
            warning.log(SOURCE);
        }
        self.report_unpaired(false);
        Ok(())
    }

    /// Reports them once: as soon as they are too many, or else when the child has ended.
    fn report_unpaired(&mut self, has_ended: bool) {
        if let Some(unpaired) = self.synchroniser.unpaired(false)
            && (has_ended || !unpaired.is_usual())
            && !std::mem::replace(&mut self.has_reported_unpaired, true)
        {
            unpaired.log(SOURCE);
        }
    }
}

impl FrameClock {
    /// The time of a new child's first frame.
    fn resume_s(&self) -> f64 {
        self.began.elapsed().as_secs_f64().max(self.last_frame_s + RETRY_INTERVAL.as_secs_f64())
    }
}

/// Waits for a child to stop, and kills it if it does not. Closing its socket has told it to stop.
fn stop(mut child: Child) {
    let deadline = Instant::now() + SHUTDOWN_TIMEOUT;
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    // These calls fail only if the child has already exited.
    drop(child.kill().and_then(|()| child.wait()));
}
