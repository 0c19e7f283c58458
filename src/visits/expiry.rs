//! Sorts the stored visits into those that stay and those whose time is up. It touches no disk.
//!
//! A visit expires when the earliest that the true time can be has passed its date. Under a trusted
//! clock that is the clock's own time. A visit with wrong dates expires by its age instead.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::clock::{ClockRecord, EARLIEST_POSSIBLE, Now, TOLERANCE_S, later_by};
use super::{Visit, VisitError};

/// The visits on the disk at one moment.
#[derive(Clone, Default)]
pub struct Inventory {
    /// The newest first. Expired visits are left out, and links that must not open are removed.
    pub visits: Vec<Visit>,
    /// If the wall clock is not trusted, how far it is ahead of the time that was expected.
    pub clock_jump_s: Option<i64>,
    /// Why expired visits are still on the disk, if erasing them has failed.
    pub erase_error: Option<String>,
}

impl Inventory {
    /// Takes a code as someone has typed it.
    pub fn find(&self, typed: &str) -> Result<&Visit, VisitError> {
        let code = typed.replace([' ', '-'], "");
        let found = self.visits.iter().find(|visit| visit.code.eq_ignore_ascii_case(&code));
        found.ok_or_else(|| VisitError::Unknown(typed.into()))
    }

    /// Whether confirming the clock would change anything.
    pub fn awaits_clock(&self) -> bool {
        self.clock_jump_s.is_some()
            || self.visits.iter().any(|visit| visit.undated && visit.fault.is_none())
    }
}

pub struct Assessment {
    pub inventory: Inventory,
    pub expired: Vec<Visit>,
    /// To be stored for the next assessment.
    pub clock: ClockRecord,
}

/// With `is_confirmed`, the operator has said that the wall clock is right.
pub fn assess(
    mut visits: Vec<Visit>,
    last: &ClockRecord,
    now: &Now,
    is_confirmed: bool,
) -> Assessment {
    let mut clock = last.advanced_to(now);
    for visit in &mut visits {
        visit.undated |=
            visit.saved < EARLIEST_POSSIBLE || clock.undated_ages_s.contains_key(&visit.code);
    }

    // With no dated visit to lose, any clock that can be right is believed. A booth that comes out of
    // a year's storage then works without a question.
    let is_harmless = visits.iter().all(|visit| visit.undated || !visit.can_expire());
    let is_waived = (is_confirmed || is_harmless) && now.wall >= EARLIEST_POSSIBLE;
    let clock_jump_s = (!clock.is_plausible(now) && !is_waived).then(|| clock.jump_s(now));
    if clock_jump_s.is_none() {
        for visit in visits.iter_mut().filter(|visit| !visit.undated) {
            if let Some(age_s) = clock.age_across_step_s(visit.saved, now) {
                visit.undated = true;
                clock.undated_ages_s.insert(visit.code.clone(), age_s);
            }
        }
        clock.trust(now);
    }

    let mut ages_s = BTreeMap::new();
    let mut expired = Vec::new();
    let mut kept = Vec::new();
    for mut visit in visits {
        visit.undated |= clock.is_trusted && visit.saved > later_by(now.wall, TOLERANCE_S);
        let has_run_out = if visit.undated {
            let age_s = clock.undated_ages_s.get(&visit.code).copied().unwrap_or(0);
            ages_s.insert(visit.code.clone(), age_s);
            age_s >= visit.term_s()
        } else {
            visit.expires <= clock.earliest
        };
        let is_datable = clock.is_trusted && !visit.undated;
        visit.link.take_if(|link| !is_datable || link.expires <= now.wall);
        if has_run_out && visit.can_expire() { expired.push(visit) } else { kept.push(visit) }
    }
    clock.undated_ages_s = ages_s;
    kept.sort_by_key(|visit| Reverse(visit.saved));
    let inventory = Inventory { visits: kept, clock_jump_s, erase_error: None };
    Assessment { inventory, expired, clock }
}
