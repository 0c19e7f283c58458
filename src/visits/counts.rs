//! How many visits there were each day and each hour, and how they went. It holds nothing about anyone.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};
use strum::{EnumIter, IntoEnumIterator};

use super::{VisitError, disk};
use crate::mesh::json;

const FILE: &str = "counts.json";
const SET_ASIDE_PREFIX: &str = "counts-damaged-";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter)]
#[serde(rename_all = "lowercase")]
pub enum Counter {
    Agreed,
    Declined,
    Scanned,
    Refused,
    Kept,
    Deleted,
    Left,
}

/// What is counted by the hour. Each [`Counter`] is one of these.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumIter,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    Agreed,
    Declined,
    Scanned,
    Refused,
    Kept,
    Deleted,
    Left,
    /// They gave no answer, and so are not among those who `Left`.
    LeftAtConsent,
    LeftPositioning,
    LeftScanning,
    LeftAfterRefusal,
    LeftChoosing,
    RefusedNoFace,
    RefusedLeftEarly,
    RefusedTooLittleSeen,
    PagesOpened,
    Downloads,
    /// The sum over the visits that were kept, from the first touch until then.
    KeptSeconds,
}

impl Counter {
    pub fn measure(self) -> Measure {
        match self {
            Self::Agreed => Measure::Agreed,
            Self::Declined => Measure::Declined,
            Self::Scanned => Measure::Scanned,
            Self::Refused => Measure::Refused,
            Self::Kept => Measure::Kept,
            Self::Deleted => Measure::Deleted,
            Self::Left => Measure::Left,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hour {
    pub date: Date,
    /// By the booth's clock, from 0 to 23.
    pub hour: i8,
    /// The event's name, or empty.
    pub event: String,
    pub counts: BTreeMap<Measure, u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Counts {
    version: u32,
    pub(super) days: BTreeMap<Date, BTreeMap<Counter, u32>>,
    /// A file of the first release has only days.
    #[serde(default)]
    pub(super) hours: Vec<Hour>,
    /// The file was damaged, so counting begins again.
    #[serde(skip)]
    replaces_damaged: bool,
}

impl Counts {
    /// A missing or damaged file gives no counts. One from a later release is an error.
    pub fn load(data: &Path) -> Result<Self, VisitError> {
        let path = data.join(FILE);
        match json::read(&path, FORMAT_VERSION) {
            Err(error) if disk::is_damage(&error) => Ok(Self {
                version: FORMAT_VERSION,
                days: BTreeMap::new(),
                hours: Vec::new(),
                replaces_damaged: path.exists(),
            }),
            read => Ok(read?),
        }
    }

    /// A damaged file is first set aside under a new name, so that it can be mended by hand.
    pub fn add(
        data: &Path,
        now: DateTime,
        event: Option<&str>,
        amounts: &[(Measure, u32)],
    ) -> Result<(), VisitError> {
        let mut counts = Self::load(data)?;
        if counts.replaces_damaged {
            let mut names = (1..).map(|copy| data.join(format!("{SET_ASIDE_PREFIX}{copy}.json")));
            let aside = names.find(|path| !path.exists()).unwrap_or_default();
            fs_err::rename(data.join(FILE), aside)?;
        }
        let (date, hour, event) = (now.date(), now.hour(), event.unwrap_or_default());
        let known = counts
            .hours
            .iter()
            .rposition(|it| (it.date, it.hour, &*it.event) == (date, hour, event));
        let index = known.unwrap_or_else(|| {
            counts.hours.push(Hour { date, hour, event: event.into(), counts: BTreeMap::new() });
            counts.hours.len() - 1
        });
        for &(measure, amount) in amounts {
            let add = |count: &mut u32| *count = count.saturating_add(amount);
            add(counts.hours[index].counts.entry(measure).or_default());
            if let Some(counter) = Counter::iter().find(|counter| counter.measure() == measure) {
                add(counts.days.entry(date).or_default().entry(counter).or_default());
            }
        }
        Ok(disk::replace_json(&data.join(FILE), &counts)?)
    }

    /// Every counter, also those that are zero.
    pub fn on(&self, day: Date) -> BTreeMap<Counter, u32> {
        let count = |counter| self.days.get(&day)?.get(&counter).copied();
        Counter::iter().map(|counter| (counter, count(counter).unwrap_or(0))).collect()
    }

    /// The file itself if it is damaged, and those that have been set aside.
    pub(super) fn damaged_files(&self, data: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files = disk::entries(data)?;
        files.retain(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with(SET_ASIDE_PREFIX) || (self.replaces_damaged && name == FILE)
        });
        files.sort();
        Ok(files)
    }
}
