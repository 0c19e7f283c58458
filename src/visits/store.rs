//! The visits that were kept: one folder each, named by its code.

use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::disk::{self, Draft};
use super::{Settings, VisitError};
use crate::mesh::json;

pub const RECORDING_FILE: &str = "raw.bag";
const RECORD_FILE: &str = "visit.json";
const FORMAT_VERSION: u32 = 1;
/// Easy to read out, and with no vowel to spell a word with.
const CODE_LETTERS: &[u8] = b"BCDFGHJKMNPRTVWX34679";
const CODE_LENGTH: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    version: u32,
    pub code: String,
    pub saved: Timestamp,
    /// As the visitor was told, whatever the settings have become since.
    pub expires: Timestamp,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// 128 random bits.
    pub token: String,
    pub expires: Timestamp,
    pub language: String,
}

#[derive(Clone)]
pub struct Visits {
    folder: PathBuf,
}

impl Visits {
    pub fn open(data: &Path) -> io::Result<Self> {
        let folder = data.join("visits");
        [data, &folder].into_iter().try_for_each(disk::make_private)?;
        Ok(Self { folder })
    }

    /// Keeps what `fill` writes into a folder. It is whole on the disk when this returns, or not there.
    pub fn keep(
        &self,
        terms: &Settings,
        now: Timestamp,
        fill: impl FnOnce(&Path) -> Result<(), VisitError>,
    ) -> Result<Visit, VisitError> {
        let letter = || char::from(CODE_LETTERS[fastrand::usize(..CODE_LETTERS.len())]);
        let code = std::iter::repeat_with(|| String::from_iter((0..CODE_LENGTH).map(|_| letter())))
            .find(|code| !self.folder_of(code).exists());
        let after =
            |hours: u32| now + SignedDuration::from_hours(hours.min(terms.keep_hours.0).into());
        let mut token = [0; 16];
        getrandom::fill(&mut token).map_err(|error| io::Error::other(error.to_string()))?;
        let link = Link {
            token: format!("{:032x}", u128::from_le_bytes(token)),
            expires: after(terms.share.link_hours.0),
            language: terms.language.code().into(),
        };
        let visit = Visit {
            version: FORMAT_VERSION,
            code: code.unwrap_or_default(),
            saved: now,
            expires: after(u32::MAX),
            link: terms.share.enabled.then_some(link),
        };

        let draft = self.draft()?;
        fill(draft.path())?;
        json::write(&draft.path().join(RECORD_FILE), &visit)?;
        draft.publish([visit.code.clone()].into_iter())?;
        Ok(visit)
    }

    /// The newest first. What has expired is deleted on the way, and so is what a crash has left.
    pub fn list(&self, now: Timestamp) -> Result<Vec<Visit>, VisitError> {
        disk::sweep(&self.folder)?;
        let mut visits = Vec::new();
        for code in self.codes()? {
            match json::read::<Visit>(&self.folder_of(&code).join(RECORD_FILE), FORMAT_VERSION) {
                Ok(visit) if visit.expires <= now => {
                    drop(self.delete(&code).inspect_err(|error| tracing::warn!("{error}")))
                }
                Ok(visit) => visits.push(Visit { code, ..visit }),
                Err(error) => {
                    tracing::warn!("the visit {code} is left out, and will not expire: {error}")
                }
            }
        }
        visits.sort_by_key(|visit| std::cmp::Reverse(visit.saved));
        Ok(visits)
    }

    /// Of every visit, also those that cannot be read.
    pub fn codes(&self) -> io::Result<Vec<String>> {
        let names = fs_err::read_dir(&self.folder)?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut names = names.collect::<io::Result<Vec<String>>>()?;
        names.retain(|name| {
            name.len() == CODE_LENGTH && name.bytes().all(|letter| CODE_LETTERS.contains(&letter))
        });
        Ok(names)
    }

    /// Takes a code as someone has typed it.
    pub fn find(&self, typed: &str) -> Result<String, VisitError> {
        let found = self
            .codes()?
            .into_iter()
            .find(|code| code.eq_ignore_ascii_case(&typed.replace([' ', '-'], "")));
        found.ok_or_else(|| VisitError::Unknown(typed.into()))
    }

    pub fn delete(&self, code: &str) -> Result<(), VisitError> {
        Ok(disk::remove(&self.folder_of(&self.find(code)?))?)
    }

    /// Whether its take-home files are still to be made.
    pub fn awaits_page(&self, visit: &Visit) -> bool {
        visit.link.is_some()
            && !self.folder_of(&visit.code).join(super::handout::ARCHIVE_FILE).exists()
    }

    pub fn folder_of(&self, code: &str) -> PathBuf {
        self.folder.join(code)
    }

    pub(super) fn draft(&self) -> io::Result<Draft> {
        Draft::new(&self.folder)
    }
}
