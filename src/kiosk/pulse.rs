//! Tells systemd's watchdog that the screen is alive.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::news::Worker;

const BEAT: Duration = Duration::from_secs(1);

pub struct Pulse {
    last: Instant,
    /// Sending waits while systemd is busy, which the screen may not.
    sender: Worker<()>,
}

impl Default for Pulse {
    fn default() -> Self {
        let sender = Worker::spawn(|beats: Receiver<()>| {
            for () in beats {
                // Without systemd this does nothing. If it fails, the watchdog says so.
                drop(sd_notify::notify(&[sd_notify::NotifyState::Watchdog]));
            }
        });
        Self { last: Instant::now(), sender }
    }
}

impl Pulse {
    pub fn beat(&mut self) {
        if self.last.elapsed() >= BEAT {
            self.last = Instant::now();
            self.sender.ask(());
        }
    }
}
