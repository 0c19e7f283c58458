//! Tells systemd's watchdog that the screen's thread is alive.

use std::io;
use std::time::{Duration, Instant};

use super::thread::Worker;

const INTERVAL: Duration = Duration::from_secs(1);

pub struct Watchdog {
    last_fed: Instant,
    /// A notification blocks while systemd is busy, so the screen's thread does not send it.
    notifier: Worker<()>,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        let notifier = Worker::spawn("watchdog", |feeds| {
            for () in feeds {
                // Without systemd this does nothing. If it fails, systemd restarts the booth.
                drop(sd_notify::notify(&[sd_notify::NotifyState::Watchdog]));
            }
        })?;
        Ok(Self { last_fed: Instant::now(), notifier })
    }

    /// To be called on every frame.
    pub fn feed(&mut self) {
        if self.last_fed.elapsed() >= INTERVAL {
            self.last_fed = Instant::now();
            self.notifier.send(());
        }
    }
}
