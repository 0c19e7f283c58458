//! The operator's PIN: stored as a hash, and slow to guess.
//!
//! The first one can be chosen only with the set-up code, which takes a shell on the booth to learn.

use std::io;
use std::path::{Path, PathBuf};

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{VisitError, disk};
use crate::mesh::json;

pub const PIN_DIGITS: std::ops::RangeInclusive<usize> = 4..=12;
const FILE: &str = "pin.json";
const SETUP_CODE_FILE: &str = "setup-code";
/// Far too many to be tried on a touch screen.
const SETUP_CODE_DIGITS: u32 = 8;
const FORMAT_VERSION: u32 = 1;
/// After this many wrong guesses each one brings a wait, which doubles up to a quarter of an hour.
const FREE_GUESSES: u32 = 2;
const FIRST_WAIT_S: i64 = 5;
const LONGEST_WAIT_S: i64 = 900;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinCheck {
    Right,
    Wrong,
    /// The PIN was not looked at.
    Wait {
        seconds: i64,
    },
}

#[derive(Serialize, Deserialize)]
struct PinRecord {
    version: u32,
    hash: String,
    wrong_guesses: u32,
    last_guess: Timestamp,
}

/// Checks PINs against `pin.json`.
pub struct PinLock {
    path: PathBuf,
    stored: Option<PinRecord>,
}

impl PinLock {
    /// A damaged file is an error, and never the same as having no PIN.
    pub fn load(data: &Path) -> Result<Self, VisitError> {
        let path = data.join(FILE);
        if !path.try_exists()? {
            return Ok(Self { path, stored: None });
        }
        match json::read::<PinRecord>(&path, FORMAT_VERSION) {
            Ok(stored) if stored.has_whole_hash() => Ok(Self { path, stored: Some(stored) }),
            Err(error) if !disk::is_damage(&error) => Err(error.into()),
            _ => Err(VisitError::DamagedPin(path)),
        }
    }

    pub fn is_set(&self) -> bool {
        self.stored.is_some()
    }

    /// The code that allows the first PIN to be chosen. It is the same until then.
    pub fn setup_code(&self) -> Result<String, VisitError> {
        if self.is_set() {
            return Err(VisitError::PinIsSet(self.path.clone()));
        }
        if let Some(code) = self.stored_setup_code() {
            return Ok(code);
        }
        let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let digits = SETUP_CODE_DIGITS as usize;
        let code = format!("{:0digits$}", random % 10_u64.pow(SETUP_CODE_DIGITS));
        disk::replace(&self.path.with_file_name(SETUP_CODE_FILE), &code)?;
        Ok(code)
    }

    pub fn is_setup_code(&self, typed: &str) -> bool {
        !self.is_set() && self.stored_setup_code().is_some_and(|code| code == typed)
    }

    /// Sets the first PIN, if the `setup_code` is right. That is then used up.
    pub fn choose(
        &mut self,
        setup_code: &str,
        pin: &str,
        now: Timestamp,
    ) -> Result<PinCheck, VisitError> {
        if !self.is_setup_code(setup_code) {
            return Ok(PinCheck::Wrong);
        }
        let hash = Argon2::default().hash_password(pin.as_bytes());
        let hash = hash.map_err(|error| io::Error::other(error.to_string()))?.to_string();
        let stored = PinRecord { version: FORMAT_VERSION, hash, wrong_guesses: 0, last_guess: now };
        disk::replace_json(&self.path, &stored)?;
        self.stored = Some(stored);
        disk::allow_missing(fs_err::remove_file(self.path.with_file_name(SETUP_CODE_FILE)))?;
        Ok(PinCheck::Right)
    }

    fn stored_setup_code(&self) -> Option<String> {
        let code = fs_err::read_to_string(self.path.with_file_name(SETUP_CODE_FILE)).ok()?;
        (code.len() == SETUP_CODE_DIGITS as usize).then_some(code)
    }

    /// While no PIN is set, every one is wrong.
    pub fn enter(&mut self, pin: &str, now: Timestamp) -> Result<PinCheck, VisitError> {
        let Some(stored) = &mut self.stored else { return Ok(PinCheck::Wrong) };
        let doublings = stored.wrong_guesses.checked_sub(FREE_GUESSES + 1);
        let wait_s = doublings
            .map_or(0, |doublings| (FIRST_WAIT_S << doublings.min(16)).min(LONGEST_WAIT_S));
        // A clock that was put back does not lock the operator out.
        let waited_s = now.duration_since(stored.last_guess).as_secs().abs();
        if waited_s < wait_s {
            return Ok(PinCheck::Wait { seconds: wait_s - waited_s });
        }
        let is_right = PasswordHash::new(&stored.hash)
            .is_ok_and(|hash| Argon2::default().verify_password(pin.as_bytes(), &hash).is_ok());
        stored.wrong_guesses = if is_right { 0 } else { stored.wrong_guesses.saturating_add(1) };
        stored.last_guess = now;
        // The operator must be able to get in on a full disk, to make room.
        if let Err(error) = disk::replace_json(&self.path, stored) {
            tracing::warn!("the count of wrong PINs is not saved: {error}");
        }
        Ok(if is_right { PinCheck::Right } else { PinCheck::Wrong })
    }
}

impl PinRecord {
    fn has_whole_hash(&self) -> bool {
        PasswordHash::new(&self.hash).is_ok_and(|parsed| parsed.hash.is_some())
    }
}
