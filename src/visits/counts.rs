//! How many visits there were each day, and how they ended. It holds nothing about anyone.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{VisitError, disk};
use crate::mesh::json;

const FILE: &str = "counts.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tally {
    Agreed,
    Declined,
    Scanned,
    Refused,
    Kept,
    Deleted,
    Left,
}

impl Tally {
    pub const ALL: [Self; 7] = [
        Self::Agreed,
        Self::Declined,
        Self::Scanned,
        Self::Refused,
        Self::Kept,
        Self::Deleted,
        Self::Left,
    ];
}

#[derive(Serialize, Deserialize)]
pub struct Counts {
    version: u32,
    days: BTreeMap<Date, BTreeMap<Tally, u32>>,
}

impl Counts {
    pub fn load(data: &Path) -> Result<Self, VisitError> {
        match data.join(FILE) {
            path if path.exists() => Ok(json::read(&path, FORMAT_VERSION)?),
            _ => Ok(Self { version: FORMAT_VERSION, days: BTreeMap::new() }),
        }
    }

    pub fn add(data: &Path, day: Date, tally: Tally) -> Result<(), VisitError> {
        let mut counts = Self::load(data)?;
        let count = counts.days.entry(day).or_default().entry(tally).or_default();
        *count = count.saturating_add(1);
        Ok(disk::replace(
            &data.join(FILE),
            &serde_json::to_string_pretty(&counts).map_err(std::io::Error::from)?,
        )?)
    }

    pub fn on(&self, day: Date) -> BTreeMap<Tally, u32> {
        let count =
            |tally| self.days.get(&day).and_then(|counts| counts.get(&tally)).copied().unwrap_or(0);
        Tally::ALL.map(|tally| (tally, count(tally))).into()
    }
}
