//! Starts the camera's child process, reads its frames, and replaces it when it fails or hangs.
//!
//! It retries for ever at a fixed interval, so a camera that is plugged in again needs no operator.

use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;

use super::protocol::{self, DriverMessage};
use super::{CameraConfig, CameraFault, Exposure, Mailbox};
use crate::capture::Frame;

/// A child has hung if it sends nothing for this long before its first frame.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(12);
/// A child has hung if it sends nothing for this long after a frame.
const STREAMING_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a child gets to stop the camera cleanly.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(700);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// Keeps a child running until the mailbox is closed.
pub fn run(config: &CameraConfig, mailbox: &Mailbox) {
    let began = Instant::now();
    while !mailbox.state.lock().is_closed {
        let fault = match spawn(config) {
            Ok((child, socket)) => {
                let result = receive_frames(&socket, config, mailbox, began);
                drop(socket);
                stop(child);
                result.unwrap_or_else(|error| match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => CameraFault::Stalled,
                    _ => CameraFault::Driver("it ended without a word".into()),
                })
            }
            Err(error) => CameraFault::NoDriver(error.to_string()),
        };
        let mut state = mailbox.state.lock();
        state.frame = None;
        state.fault = Some(fault);
        mailbox.changed.wait_while_for(&mut state, |state| !state.is_closed, RETRY_INTERVAL);
    }
}

fn spawn(config: &CameraConfig) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(&config.command[0]);
    // The child has its own process group, so Ctrl-C reaches only the booth, which stops it
    // cleanly.
    command
        .args(&config.command[1..])
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .process_group(0);
    protocol::send(&ours, &config.serial)?;
    ours.set_read_timeout(Some(STARTUP_TIMEOUT))?;
    ours.set_write_timeout(Some(STREAMING_TIMEOUT))?;
    Ok((command.spawn()?, ours))
}

fn receive_frames(
    socket: &UnixStream,
    config: &CameraConfig,
    mailbox: &Mailbox,
    began: Instant,
) -> io::Result<CameraFault> {
    let mut sent_exposure = None;
    loop {
        let calibration = match protocol::receive(socket)? {
            DriverMessage::Frame(calibration) => Arc::new(calibration),
            DriverMessage::CameraFault(fault) => return Ok(fault),
        };
        socket.set_read_timeout(Some(STREAMING_TIMEOUT))?;
        let time_s = began.elapsed().as_secs_f64();
        let (depth, colour) = protocol::receive_pixels(socket, &calibration)?;
        let frame =
            Frame { time_s, colour_delay_s: 0.0, numbers: None, calibration, depth, colour }
                .turned(config.quarter_turns);

        let mut state = mailbox.state.lock();
        if state.is_closed {
            return Ok(CameraFault::Absent);
        }
        state.frame = Some(frame);
        state.fault = None;
        let wanted = state.exposure;
        drop(state);
        mailbox.changed.notify_all();
        if let Some(exposure) = wanted.filter(|_| wanted != sent_exposure) {
            protocol::send(
                socket,
                &(0..config.quarter_turns).fold(exposure, |exposure, _| turned_back(exposure)),
            )?;
            sent_exposure = wanted;
        }
    }
}

/// Rotates the metered rectangle a quarter turn back, toward the sensor's own orientation.
fn turned_back(exposure: Exposure) -> Exposure {
    match exposure {
        Exposure::Metered(corners) => {
            Exposure::Metered(corners.map(|at| Vec2::new(at.y, 1.0 - at.x)))
        }
        Exposure::Held => Exposure::Held,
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
