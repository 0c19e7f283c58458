//! Starts the camera's child, listens to it, and replaces it when it fails or falls silent.

use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;

use super::link::{self, Report};
use super::{CameraConfig, CameraFault, Exposure, Mailbox};
use crate::capture::Frame;

/// A child that says nothing for this long has hung: before its first frame, and after it.
const OPENING: Duration = Duration::from_secs(12);
const STREAMING: Duration = Duration::from_secs(2);
/// How long a child gets to stop the camera cleanly.
const PARTING: Duration = Duration::from_millis(700);
const BETWEEN_TRIES: Duration = Duration::from_millis(500);

pub fn run(setup: &CameraConfig, mailbox: &Mailbox) {
    let began = Instant::now();
    while !mailbox.contents.lock().is_closed {
        let trouble = match spawn(setup) {
            Ok((child, link)) => {
                let heard = listen(&link, setup, mailbox, began);
                drop(link);
                dismiss(child);
                heard.unwrap_or_else(|error| match error.kind() {
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => CameraFault::Stalled,
                    _ => CameraFault::Driver("it ended without a word".into()),
                })
            }
            Err(error) => CameraFault::NoDriver(error.to_string()),
        };
        let mut contents = mailbox.contents.lock();
        (contents.frame, contents.trouble) = (None, Some(trouble));
        mailbox.changed.wait_while_for(
            &mut contents,
            |contents| !contents.is_closed,
            BETWEEN_TRIES,
        );
    }
}

fn spawn(setup: &CameraConfig) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(&setup.command[0]);
    // In a group of its own, Ctrl-C reaches only the booth, which then stops it in good order.
    command
        .args(&setup.command[1..])
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .process_group(0);
    link::send(&ours, &setup.serial)?;
    ours.set_read_timeout(Some(OPENING))?;
    ours.set_write_timeout(Some(STREAMING))?;
    Ok((command.spawn()?, ours))
}

fn listen(
    link: &UnixStream,
    setup: &CameraConfig,
    mailbox: &Mailbox,
    began: Instant,
) -> io::Result<CameraFault> {
    let mut told = None;
    loop {
        let calibration = match link::receive(link)? {
            Report::Frame(calibration) => Arc::new(calibration),
            Report::CameraFault(trouble) => return Ok(trouble),
        };
        link.set_read_timeout(Some(STREAMING))?;
        let (time_s, (depth, colour)) =
            (began.elapsed().as_secs_f64(), link::receive_pixels(link, &calibration)?);
        let frame = (0..setup.quarter_turns)
            .fold(Frame { time_s, calibration, depth, colour }, |frame, _| frame.turned());

        let mut contents = mailbox.contents.lock();
        if contents.is_closed {
            return Ok(CameraFault::Absent);
        }
        (contents.frame, contents.trouble) = (Some(frame), None);
        let wanted = contents.exposure;
        drop(contents);
        mailbox.changed.notify_all();
        if let Some(exposure) = wanted.filter(|_| wanted != told) {
            link::send(
                link,
                &(0..setup.quarter_turns).fold(exposure, |exposure, _| turned_back(exposure)),
            )?;
            told = wanted;
        }
    }
}

fn turned_back(exposure: Exposure) -> Exposure {
    match exposure {
        Exposure::Metered(corners) => {
            Exposure::Metered(corners.map(|at| Vec2::new(at.y, 1.0 - at.x)))
        }
        Exposure::Held => Exposure::Held,
    }
}

/// Its link is closed, which tells it to stop.
fn dismiss(mut child: Child) {
    let give_up = Instant::now() + PARTING;
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < give_up {
        std::thread::sleep(Duration::from_millis(20));
    }
    // These fail only if it has gone already.
    drop(child.kill().and_then(|()| child.wait()));
}
