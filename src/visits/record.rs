//! `visit.json`: when a visit was saved, when it expires, its link, and what its visitor agreed to.

use std::io;
use std::net::SocketAddr;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clock::later_by;
use super::share_settings::PublicSite;
use super::{ConsentText, Terms, disk};
use crate::mesh::json::{self, JsonError};

const FILE: &str = "visit.json";
const FORMAT_VERSION: u32 = 1;
const HOUR_S: i64 = 3600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    version: u32,
    pub code: String,
    pub saved: Timestamp,
    /// As the visitor was told, whatever the settings have become since.
    pub expires: Timestamp,
    pub link: Option<Link>,
    /// It was saved under a wrong or doubtful clock, so only the span between its dates is sure.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undated: bool,
    /// The id of the event that it was made with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consent: Option<ConsentText>,
    /// When an operator last exported it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exported: Option<Timestamp>,
    /// If the file cannot be used, the dates are estimates from the folder.
    #[serde(skip)]
    pub fault: Option<RecordFault>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// 128 random bits.
    pub token: String,
    pub expires: Timestamp,
    pub language: String,
    /// Where its visitor agreed to have the page published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public: Option<PublicSite>,
}

impl Link {
    /// What the visitor is given: the public one if there is one, as that works from home too.
    pub fn url(&self, booth: Option<SocketAddr>) -> Option<String> {
        match &self.public {
            Some(site) => Some(format!("{}/{}/", site.url.0, self.token)),
            None => booth.map(|address| self.booth_url(address)),
        }
    }

    pub fn booth_url(&self, booth: SocketAddr) -> String {
        format!("http://{booth}/{}/", self.token)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordFault {
    /// The file is missing, cut off or not a visit's. The visit still expires.
    Damaged,
    /// The file may be sound: it is from a later release, or the disk refused to read it. The visit
    /// does not expire while that lasts.
    Unreadable(String),
}

impl Visit {
    /// Under a clock that is not trusted, it gets no link.
    pub(super) fn new(
        code: String,
        terms: &Terms,
        saved: Timestamp,
        is_clock_trusted: bool,
    ) -> io::Result<Self> {
        let after = |hours: u32| later_by(saved, i64::from(hours) * HOUR_S);
        let link = match terms.link_hours {
            Some(hours) if is_clock_trusted => Some(Link {
                token: random_token()?,
                expires: after(hours.min(terms.keep_hours)),
                language: terms.consent.language.clone(),
                public: terms.public.clone(),
            }),
            _ => None,
        };
        Ok(Self {
            version: FORMAT_VERSION,
            code,
            saved,
            expires: after(terms.keep_hours),
            link,
            undated: !is_clock_trusted,
            event: terms.event.clone(),
            consent: Some(terms.consent.clone()),
            exported: None,
            fault: None,
        })
    }

    pub(super) fn read(folder: &Path) -> Result<Self, RecordFault> {
        json::read(&folder.join(FILE), FORMAT_VERSION).map_err(|error: JsonError| {
            if disk::is_damage(&error) {
                RecordFault::Damaged
            } else {
                RecordFault::Unreadable(error.to_string())
            }
        })
    }

    /// Stands in for a record that cannot be read.
    pub(super) fn estimate(
        code: String,
        fault: RecordFault,
        folder_time: Timestamp,
        keep_hours: u32,
    ) -> Self {
        Self {
            version: FORMAT_VERSION,
            code,
            saved: folder_time,
            expires: later_by(folder_time, i64::from(keep_hours) * HOUR_S),
            link: None,
            undated: false,
            event: None,
            consent: None,
            exported: None,
            fault: Some(fault),
        }
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        disk::replace_json(&folder.join(FILE), self)
    }

    /// The code of the language that its visitor read.
    pub fn language(&self) -> Option<&str> {
        let of_link = self.link.as_ref().map(|link| &*link.language);
        of_link.or(self.consent.as_ref().map(|consent| &*consent.language))
    }

    /// How long its visitor was told that it is kept.
    pub fn term_s(&self) -> i64 {
        self.expires.duration_since(self.saved).as_secs()
    }

    /// One word for what is wrong with its record, if anything is.
    pub fn problem(&self) -> Option<&'static str> {
        match self.fault {
            Some(RecordFault::Damaged) => Some("damaged"),
            Some(RecordFault::Unreadable(_)) => Some("unreadable"),
            None => self.undated.then_some("undated"),
        }
    }

    pub fn can_expire(&self) -> bool {
        !matches!(self.fault, Some(RecordFault::Unreadable(_)))
    }
}

fn random_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
