//! Decides whether the wall clock can be trusted, since a wrong one would erase every visit.
//!
//! The kernel's uptime says how much time has really run since the last check. Time for which the
//! computer was off cannot be measured, so a gap of up to [`LONGEST_OFF_S`] is believed. What is known
//! is kept in `clock.json`, which the booth and the commands share.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::disk;
use crate::mesh::json;

const FILE: &str = "clock.json";
const FORMAT_VERSION: u32 = 1;
/// 2020-01-01. A clock that has lost its battery starts earlier than this.
pub const EARLIEST_POSSIBLE: Timestamp = Timestamp::constant(1_577_836_800, 0);
/// A clock may be corrected by this much without a question.
pub const TOLERANCE_S: i64 = 10 * 60;
/// A booth may stand unused for a season. A longer gap is more likely a wrong year.
const LONGEST_OFF_S: i64 = 90 * 24 * 3600;
/// An unchanged record is rewritten this rarely, to spare flash memory. A power cut loses this much
/// running time, which can only delay an erasure.
const SAVE_EVERY_S: i64 = 5 * 60;

/// One reading of the computer's clocks.
#[derive(Clone, Debug)]
pub struct Now {
    pub wall: Timestamp,
    /// Differs from one start of the computer to the next.
    pub boot_id: String,
    /// Includes time asleep. Nobody can set it.
    pub uptime_s: i64,
    /// Whether the kernel follows a time server.
    pub is_synchronised: bool,
}

impl Now {
    pub fn read() -> Self {
        let boot_id = std::fs::read_to_string("/proc/sys/kernel/random/boot_id");
        Self {
            wall: Timestamp::now(),
            boot_id: boot_id.unwrap_or_default().trim().into(),
            uptime_s: rustix::time::clock_gettime(rustix::time::ClockId::Boottime).tv_sec,
            is_synchronised: is_synchronised(),
        }
    }
}

fn is_synchronised() -> bool {
    // SAFETY: `timex` is plain numbers, and with `modes` at zero the call only fills it in.
    let state = unsafe { libc::adjtimex(&mut std::mem::zeroed()) };
    state >= 0 && state != libc::TIME_ERROR
}

/// What was known about the time at one moment.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClockRecord {
    version: u32,
    boot_id: String,
    uptime_s: i64,
    /// The last trusted time, plus the time that has run since. The true time is no earlier.
    pub earliest: Timestamp,
    /// Whether the computer has not been off since that trusted time, so `earliest` is the true time.
    is_exact: bool,
    /// Whether the wall clock was believed. If so, `earliest` is what it said.
    pub is_trusted: bool,
    /// By code, the time that has surely passed for each visit that was saved under a wrong clock.
    pub undated_ages_s: BTreeMap<String, i64>,
}

impl ClockRecord {
    /// None if there is no usable record, as in a data folder of the first release.
    pub fn load(data: &Path) -> Option<Self> {
        json::read(&data.join(FILE), FORMAT_VERSION).ok()
    }

    /// Stands in for a missing record, given when the booth is last known to have run.
    pub fn estimate(last_run: Timestamp, now: &Now) -> Self {
        // Files may have been copied from a computer whose clock was ahead.
        let is_possible = now.wall >= EARLIEST_POSSIBLE;
        Self {
            version: FORMAT_VERSION,
            boot_id: now.boot_id.clone(),
            uptime_s: now.uptime_s,
            earliest: if is_possible { last_run.min(now.wall) } else { last_run },
            is_exact: false,
            is_trusted: false,
            undated_ages_s: BTreeMap::new(),
        }
    }

    /// Adds the time that has run since this record. The wall clock is not yet trusted in the result.
    pub fn advanced_to(&self, now: &Now) -> Self {
        let ran_s = self.ran_s(now.boot_id.as_str(), now.uptime_s);
        let mut next = Self {
            boot_id: now.boot_id.clone(),
            uptime_s: now.uptime_s,
            earliest: later_by(self.earliest, ran_s.unwrap_or(0)),
            is_exact: self.is_exact && ran_s.is_some(),
            is_trusted: false,
            ..self.clone()
        };
        next.add_to_ages(ran_s.unwrap_or(0));
        if ran_s.is_none() && self.is_trusted && next.is_plausible(now) {
            // The clock was right before and after, so the gap is the time that it was off.
            next.add_to_ages(next.jump_s(now).max(0));
        }
        next
    }

    /// How far the wall clock is ahead of the earliest that the time can be.
    pub fn jump_s(&self, now: &Now) -> i64 {
        now.wall.duration_since(self.earliest).as_secs()
    }

    /// Whether the wall clock fits a record that has been advanced to `now`.
    pub fn is_plausible(&self, now: &Now) -> bool {
        // A time server explains a step, as on a board with no battery. One that moves the clock by
        // a year may itself be wrong.
        let allowed_s = match (now.is_synchronised, self.is_exact) {
            (true, _) => -LONGEST_OFF_S..=LONGEST_OFF_S,
            (false, true) => -TOLERANCE_S..=TOLERANCE_S,
            (false, false) => -TOLERANCE_S..=LONGEST_OFF_S,
        };
        now.wall >= EARLIEST_POSSIBLE && allowed_s.contains(&self.jump_s(now))
    }

    /// If the wall clock has been stepped since the computer started, the true age of a visit that
    /// was saved between the start and the step.
    pub fn age_across_step_s(&self, saved: Timestamp, now: &Now) -> Option<i64> {
        let was_stepped = self.is_exact && self.jump_s(now).abs() > TOLERANCE_S;
        let age_s = self.earliest.duration_since(saved).as_secs();
        (was_stepped && (-TOLERANCE_S..=self.uptime_s).contains(&age_s)).then_some(age_s.max(0))
    }

    /// Believes the wall clock from here on.
    pub fn trust(&mut self, now: &Now) {
        self.earliest = now.wall;
        self.is_exact = true;
        self.is_trusted = true;
    }

    /// Writes it, unless the `stored` record still leads to the same conclusions.
    pub fn save_if_changed(&self, stored: Option<&Self>, data: &Path) -> io::Result<()> {
        let is_unchanged = stored.is_some_and(|stored| {
            let moved_s = self.earliest.duration_since(stored.earliest).as_secs();
            let ran_s = stored.ran_s(&self.boot_id, self.uptime_s);
            ran_s.is_some_and(|ran_s| ran_s < SAVE_EVERY_S && (moved_s - ran_s).abs() < 60)
                && stored.is_trusted == self.is_trusted
                && stored.undated_ages_s.keys().eq(self.undated_ages_s.keys())
        });
        if is_unchanged { Ok(()) } else { disk::replace_json(&data.join(FILE), self) }
    }

    /// None if the computer has been restarted since this record, or is another one.
    fn ran_s(&self, boot_id: &str, uptime_s: i64) -> Option<i64> {
        let is_same_boot = !boot_id.is_empty() && boot_id == self.boot_id;
        uptime_s.checked_sub(self.uptime_s).filter(|ran_s| is_same_boot && *ran_s >= 0)
    }

    fn add_to_ages(&mut self, passed_s: i64) {
        for age_s in self.undated_ages_s.values_mut() {
            *age_s = age_s.saturating_add(passed_s);
        }
    }
}

/// Stops at the ends of time, since the numbers come from files.
pub fn later_by(time: Timestamp, seconds: i64) -> Timestamp {
    let end = if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX };
    time.checked_add(SignedDuration::from_secs(seconds)).unwrap_or(end)
}
