//! How many visits there were each day, and how they ended. It holds nothing about anyone.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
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

#[derive(Serialize, Deserialize)]
pub struct Counts {
    version: u32,
    days: BTreeMap<Date, BTreeMap<Counter, u32>>,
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
                replaces_damaged: path.exists(),
            }),
            read => Ok(read?),
        }
    }

    /// A damaged file is first set aside under a new name, so that it can be mended by hand.
    pub fn add(data: &Path, day: Date, counter: Counter) -> Result<(), VisitError> {
        let mut counts = Self::load(data)?;
        if counts.replaces_damaged {
            let mut names = (1..).map(|copy| data.join(format!("{SET_ASIDE_PREFIX}{copy}.json")));
            let aside = names.find(|path| !path.exists()).unwrap_or_default();
            fs_err::rename(data.join(FILE), aside)?;
        }
        let count = counts.days.entry(day).or_default().entry(counter).or_default();
        *count = count.saturating_add(1);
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
