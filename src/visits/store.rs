//! The visits that were kept: one folder each, named by its code.
//!
//! Several processes may use a store at once. Whoever reads a visit's files takes a [`VisitHold`],
//! and a deletion waits for each hold to be given up.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::clock::{ClockRecord, EARLIEST_POSSIBLE, Now, later_by};
use super::disk::{self, Draft};
use super::expiry::{self, Assessment, Inventory};
use super::share::published;
use super::{Terms, Visit, VisitError};

pub const RECORDING_FILE: &str = "raw.bag";
/// Easy to read out, and with no vowel to spell a word with.
pub const CODE_LETTERS: &[u8] = b"BCDFGHJKMNPRTVWX34679";
pub const CODE_LENGTH: usize = 6;
/// A visit with a damaged record is kept for the booth's present term, but at least the default one.
const MIN_DAMAGED_KEEP_HOURS: u32 = 24;

/// It holds only paths, so each thread may have a copy.
#[derive(Clone)]
pub struct VisitStore {
    data: PathBuf,
    folder: PathBuf,
}

/// Keeps a deletion of the visit from finishing until this is dropped. Its holder must look at
/// [`Self::check`] often, and remove what it has made of the visit before it lets go.
pub struct VisitHold {
    code: String,
    folder: PathBuf,
    _lock: File,
}

impl VisitHold {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Fails once a deletion has begun.
    pub fn check(&self) -> Result<(), VisitError> {
        if self.folder.exists() { Ok(()) } else { Err(VisitError::Deleted(self.code.clone())) }
    }
}

impl VisitStore {
    /// Touches nothing, so the data folder may be missing or read-only.
    pub fn new(data: &Path) -> Self {
        Self { data: data.into(), folder: data.join("visits") }
    }

    /// Makes its folders, and closes them to other accounts.
    pub fn create(&self) -> io::Result<()> {
        disk::make_private(&self.data)?;
        disk::make_private(&self.folder)
    }

    pub fn data_folder(&self) -> &Path {
        &self.data
    }

    pub fn folder_of(&self, code: &str) -> PathBuf {
        self.folder.join(code)
    }

    /// A hidden folder to fill and give to [`Self::keep`].
    pub fn draft(&self) -> io::Result<Draft> {
        Draft::hidden(&self.folder)
    }

    /// Makes a visit of a draft. It is whole on the disk when this returns, or not there.
    pub fn keep(&self, draft: Draft, terms: &Terms, now: &Now) -> Result<Visit, VisitError> {
        let is_clock_trusted = self.assess_and_record(now, terms.keep_hours)?.clock.is_trusted;
        let code = loop {
            let letter = |_| char::from(CODE_LETTERS[fastrand::usize(..CODE_LETTERS.len())]);
            let code = String::from_iter((0..CODE_LENGTH).map(letter));
            if !self.folder_of(&code).exists() {
                break code;
            }
        };
        let visit = Visit::new(code, terms, now.wall, is_clock_trusted)?;
        visit.write(draft.path())?;
        draft.publish([visit.code.clone()])?;
        if visit.undated {
            // Its age counts from the first assessment that sees it. If this one fails, the next does.
            drop(self.assess_and_record(now, terms.keep_hours));
        }
        Ok(visit)
    }

    /// What [`Self::expire`] would leave. It changes nothing.
    pub fn inspect(&self, now: &Now, keep_hours: u32) -> io::Result<Inventory> {
        let stored = ClockRecord::load(&self.data);
        Ok(self.assess(stored.as_ref(), now, keep_hours, false)?.inventory)
    }

    /// Erases what has expired and what a crash has left, and returns the rest. `keep_hours` is the
    /// booth's present term, for visits whose own is lost.
    pub fn expire(&self, now: &Now, keep_hours: u32) -> io::Result<Inventory> {
        let Assessment { inventory, expired, .. } = self.assess_and_record(now, keep_hours)?;
        let codes = Vec::from_iter(expired.into_iter().map(|visit| visit.code));
        let erased = self.erase(&codes, "has expired");
        let linked = inventory.visits.iter().filter(|visit| visit.link.is_some());
        let linked = HashSet::<&str>::from_iter(linked.map(|visit| &*visit.code));
        let unpublished = published::remove(&self.data, |code| !linked.contains(code));
        let erase_error = erased.and(unpublished).err().map(|error| error.to_string());
        Ok(Inventory { erase_error, ..inventory })
    }

    /// Takes the operator's word that the wall clock is right. A visit that was saved under a wrong
    /// one gets the dates that its age implies. The next [`Self::expire`] erases what is then overdue.
    pub fn confirm_clock(&self, now: &Now, keep_hours: u32) -> Result<(), VisitError> {
        if now.wall < EARLIEST_POSSIBLE {
            return Err(VisitError::ImpossibleClock(now.wall));
        }
        let _alone = disk::lock_folder(&self.data)?;
        let stored = ClockRecord::load(&self.data);
        let Assessment { inventory, mut clock, .. } =
            self.assess(stored.as_ref(), now, keep_hours, true)?;
        for mut visit in inventory.visits.into_iter().filter(|visit| visit.fault.is_none()) {
            let Some(age_s) = clock.undated_ages_s.remove(&visit.code) else { continue };
            let term_s = visit.term_s();
            visit.saved = later_by(now.wall, age_s.saturating_neg());
            visit.expires = later_by(visit.saved, term_s);
            visit.undated = false;
            visit.write(&self.folder_of(&visit.code))?;
        }
        clock.save_if_changed(None, &self.data)?;
        tracing::info!("the clock is confirmed at {:.0}", now.wall);
        Ok(())
    }

    /// Returns once no file of these visits is left, here, in the public folder or in an export that is
    /// under way. A visit that has gone already is no error.
    pub fn delete(&self, codes: &[String]) -> Result<(), VisitError> {
        if let Some(wrong) = codes.iter().find(|code| !is_code(code)) {
            return Err(VisitError::Unknown(wrong.clone()));
        }
        let erased = self.erase(codes, "was deleted");
        let codes = HashSet::<&str>::from_iter(codes.iter().map(String::as_str));
        Ok(erased.and(published::remove(&self.data, |code| codes.contains(code)))?)
    }

    /// The id of the event that a visit was made with. None also if its record cannot be read.
    pub fn event_of(&self, code: &str) -> Option<String> {
        Visit::read(&self.folder_of(code)).ok()?.event
    }

    /// A visit whose record cannot be read is left as it is.
    pub fn note_export(&self, code: &str, now: Timestamp) -> io::Result<()> {
        let _alone = disk::lock_folder(&self.data)?;
        let folder = self.folder_of(code);
        let Ok(mut visit) = Visit::read(&folder) else { return Ok(()) };
        visit.exported = Some(now);
        visit.write(&folder)
    }

    /// Removes every page from the operator's public folder. The visits stay.
    pub fn unpublish_all(&self) -> io::Result<()> {
        published::remove(&self.data, |_| true)
    }

    pub fn hold(&self, code: &str) -> Result<VisitHold, VisitError> {
        let folder = self.folder_of(code);
        let lock = match File::open(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(VisitError::Deleted(code.into()));
            }
            opened => opened?,
        };
        lock.lock_shared()?;
        let hold = VisitHold { code: code.into(), folder, _lock: lock };
        hold.check()?;
        Ok(hold)
    }

    /// Goes on past a visit that cannot be erased, and returns the first error.
    fn erase(&self, codes: &[String], reason: &str) -> io::Result<()> {
        if !self.folder.exists() {
            return Ok(());
        }
        // Hiding them all first tells every holder to let go before any is waited for.
        let hidden = Vec::from_iter(codes.iter().map(|code| disk::hide(&self.folder_of(code))));
        let mut outcome = Ok(());
        for (code, hidden) in codes.iter().zip(hidden) {
            match hidden.and_then(|hidden| disk::remove_when_unlocked(&hidden)) {
                Ok(()) => tracing::info!("the visit {code} {reason}, and its files are erased"),
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        // A job that was killed may have left a draft of one of them.
        outcome.and(disk::sweep(&self.folder))?;
        if codes.is_empty() { Ok(()) } else { disk::sync(&self.folder) }
    }

    fn assess_and_record(&self, now: &Now, keep_hours: u32) -> io::Result<Assessment> {
        // On a missing, full or read-only disk there is no lock or no new record. The last record
        // still serves then, as the time since is measured from it.
        let _alone = disk::lock_folder(&self.data);
        let stored = ClockRecord::load(&self.data);
        let assessment = self.assess(stored.as_ref(), now, keep_hours, false)?;
        if let Err(error) = assessment.clock.save_if_changed(stored.as_ref(), &self.data) {
            tracing::debug!("the time is not recorded: {error}");
        }
        Ok(assessment)
    }

    fn assess(
        &self,
        stored: Option<&ClockRecord>,
        now: &Now,
        keep_hours: u32,
        is_confirmed: bool,
    ) -> io::Result<Assessment> {
        let mut visits = Vec::new();
        let mut last_written = None;
        for folder in disk::entries(&self.folder)? {
            let code = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            // Another process may have deleted it since the listing.
            let Some(written) = folder_time(&folder).filter(|_| is_code(&code)) else { continue };
            last_written = last_written.max(Some(written));
            visits.push(match Visit::read(&folder) {
                Ok(mut visit) => {
                    visit.code = code;
                    visit
                }
                Err(fault) => {
                    Visit::estimate(code, fault, written, keep_hours.max(MIN_DAMAGED_KEEP_HOURS))
                }
            });
        }
        let estimate = ClockRecord::estimate(last_written.unwrap_or(now.wall), now);
        Ok(expiry::assess(visits, stored.unwrap_or(&estimate), now, is_confirmed))
    }
}

fn is_code(name: &str) -> bool {
    name.len() == CODE_LENGTH && name.bytes().all(|letter| CODE_LETTERS.contains(&letter))
}

/// When a file was last added to it. None if it is no folder.
fn folder_time(folder: &Path) -> Option<Timestamp> {
    let metadata = folder.metadata().ok().filter(std::fs::Metadata::is_dir)?;
    Some(Timestamp::try_from(metadata.modified().ok()?).unwrap_or(Timestamp::UNIX_EPOCH))
}
