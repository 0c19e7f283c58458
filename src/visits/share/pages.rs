//! Which links are open, how far their files are, and which file is to be made next.
//!
//! It is all in memory, so neither a phone's request nor a look for work reads any visit.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use sha2::{Digest, Sha256};
use strum::IntoEnumIterator;

use super::{ShareFile, ShareJob, Urgency};
use crate::catalogue::Catalogue;
use crate::language::Language;
use crate::visits::record::Link;
use crate::visits::{EventStore, Measure, Problem, Visit, VisitStore};

/// The wait after each failure. After one more, a file is left until the booth starts again.
const RETRY_DELAYS: [Duration; 3] =
    [Duration::from_secs(5), Duration::from_secs(60), Duration::from_secs(300)];

pub struct OpenPages {
    pub(super) store: VisitStore,
    events: Arc<EventStore>,
    /// The key is the token's digest, so the time that a look-up takes says nothing about a token.
    pages: RwLock<HashMap<[u8; 32], Page>>,
    /// Where the booth serves them, if it does.
    address: RwLock<Option<SocketAddr>>,
    uses: Mutex<Uses>,
}

/// What phones have fetched. Each page, and each file that is saved from it, counts once.
#[derive(Default)]
struct Uses {
    /// A visit's code, and the name of its file or None for the page itself.
    seen: HashSet<(String, Option<&'static str>)>,
    uncounted: Vec<(Arc<Catalogue>, Measure)>,
}

#[derive(Clone)]
pub(super) struct Page {
    pub code: String,
    pub link: Link,
    /// Of its visit's event.
    pub catalogue: Arc<Catalogue>,
    pub files: BTreeMap<ShareFile, FileState>,
    /// Why it is not in the operator's public folder.
    publishing_error: Option<String>,
    saved: Timestamp,
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum FileState {
    Waiting,
    Ready { bytes: u64 },
    Retrying { failures: usize, due: Instant },
    Failed { reason: String },
}

impl OpenPages {
    /// No link is open until [`Self::set_open`] or [`Self::open`].
    pub fn new(store: VisitStore, events: Arc<EventStore>) -> Self {
        let (pages, address, uses) = Default::default();
        Self { store, events, pages, address, uses }
    }

    /// Opens the links of these visits, and closes every other.
    pub fn set_open(&self, visits: &[Visit]) {
        let mut pages = self.pages.write();
        let mut known = std::mem::take(&mut *pages);
        pages.extend(visits.iter().filter_map(|visit| {
            let key = digest(&visit.link.as_ref()?.token);
            Some((key, known.remove(&key).or_else(|| self.read_page(visit))?))
        }));
        let codes = HashSet::<&String>::from_iter(pages.values().map(|page| &page.code));
        self.uses.lock().seen.retain(|(code, _)| codes.contains(code));
    }

    /// Opens one more, and returns its URL. None if the visit has no link, or nothing leads to it.
    pub fn open(&self, visit: &Visit) -> Option<String> {
        let page = self.read_page(visit)?;
        let url = page.link.url(self.address());
        self.pages.write().insert(digest(&page.link.token), page);
        url
    }

    pub fn set_address(&self, address: Option<SocketAddr>) {
        *self.address.write() = address;
    }

    /// The first file that is due of the newest visit that has one.
    pub fn next_job(&self, urgency: Urgency, now: Instant) -> Option<ShareJob> {
        self.next_job_among(urgency, now, |_| true)
    }

    /// The same, among the files that may be made now.
    pub fn next_job_among(
        &self,
        urgency: Urgency,
        now: Instant,
        may_make: impl Fn(ShareFile) -> bool,
    ) -> Option<ShareJob> {
        let is_due = |(file, state): &(&ShareFile, &FileState)| {
            file.urgency() == urgency
                && may_make(**file)
                && match state {
                    FileState::Waiting => true,
                    FileState::Retrying { due, .. } => *due <= now,
                    FileState::Ready { .. } | FileState::Failed { .. } => false,
                }
        };
        let pages = self.pages.read();
        let due =
            pages.values().filter_map(|page| Some((page, *page.files.iter().find(is_due)?.0)));
        let (page, file) = due.max_by_key(|(page, _)| (page.saved, &page.code))?;
        Some(ShareJob {
            file,
            code: page.code.clone(),
            catalogue: page.catalogue.clone(),
            link: page.link.clone(),
            url: page.link.url(self.address()),
        })
    }

    /// Records how a job ended: with the size of its file, or with the reason why there is none.
    pub fn finish(&self, job: &ShareJob, outcome: Result<u64, String>, now: Instant) {
        let mut pages = self.pages.write();
        let Some(page) = pages.get_mut(&digest(&job.link.token)) else { return };
        let failures = match page.files[&job.file] {
            FileState::Retrying { failures, .. } => failures,
            _ => 0,
        };
        let state = match (outcome, RETRY_DELAYS.get(failures)) {
            (Ok(bytes), _) => FileState::Ready { bytes },
            (Err(_), Some(delay)) => {
                FileState::Retrying { failures: failures + 1, due: now + *delay }
            }
            (Err(reason), None) => FileState::Failed { reason },
        };
        page.files.insert(job.file, state);
    }

    /// For each kind of failure, that of the newest visit.
    pub fn problems(&self) -> Vec<Problem> {
        let mut pages = self.all();
        pages.sort_by_key(|page| std::cmp::Reverse(page.saved));
        let not_made = ShareFile::iter().filter_map(|file| {
            pages.iter().find_map(|Page { code, files, .. }| match &files[&file] {
                FileState::Failed { reason } => Some(Problem::new(
                    format!("the page of {code} has no {} ({reason})", file.name()),
                    "mend that, and start the booth again",
                )),
                _ => None,
            })
        });
        let not_published = pages.iter().find_map(|page| {
            Some(Problem::new(
                format!("the page of {} is not published ({})", page.code, page.publishing_error.as_ref()?),
                "check that the folder of share.public is there, and that the booth may write in it",
            ))
        });
        not_made.chain(not_published).collect()
    }

    /// What there is to count since the last call, each with the catalogue of its event.
    pub fn take_uses(&self) -> Vec<(Arc<Catalogue>, Measure)> {
        std::mem::take(&mut self.uses.lock().uncounted)
    }

    /// A phone has opened the page, or saved one `file` of it.
    pub(super) fn note_use(&self, page: &Page, file: Option<&'static str>) {
        let mut uses = self.uses.lock();
        if uses.seen.insert((page.code.clone(), file)) {
            let measure = if file.is_some() { Measure::Downloads } else { Measure::PagesOpened };
            uses.uncounted.push((page.catalogue.clone(), measure));
        }
    }

    pub(super) fn set_publishing_error(&self, link: &Link, error: Option<String>) {
        if let Some(page) = self.pages.write().get_mut(&digest(&link.token)) {
            page.publishing_error = error;
        }
    }

    pub(super) fn close(&self, link: &Link) {
        self.pages.write().remove(&digest(&link.token));
    }

    pub(super) fn address(&self) -> Option<SocketAddr> {
        *self.address.read()
    }

    pub(super) fn find(&self, token: &str) -> Option<Page> {
        let page = self.pages.read().get(&digest(token)).cloned();
        page.filter(|page| page.link.expires > Timestamp::now())
    }

    pub(super) fn all(&self) -> Vec<Page> {
        let now = Timestamp::now();
        self.pages.read().values().filter(|page| page.link.expires > now).cloned().collect()
    }

    fn read_page(&self, visit: &Visit) -> Option<Page> {
        let link = visit.link.clone()?;
        let folder = self.store.folder_of(&visit.code);
        let state = |file: ShareFile| match folder.join(file.name()).metadata() {
            Ok(found) => FileState::Ready { bytes: found.len() },
            Err(_) => FileState::Waiting,
        };
        Some(Page {
            code: visit.code.clone(),
            catalogue: self.events.catalogue(visit.event.as_deref()),
            link,
            files: ShareFile::iter().map(|file| (file, state(file))).collect(),
            publishing_error: None,
            saved: visit.saved,
        })
    }
}

impl Page {
    pub fn language(&self) -> &Language {
        self.catalogue.language(Some(&self.link.language))
    }

    pub fn has(&self, file: ShareFile) -> bool {
        matches!(self.files[&file], FileState::Ready { .. })
    }

    /// The smallest file of the portrait that there is so far.
    pub fn portrait(&self) -> &'static str {
        if self.has(ShareFile::Photo) {
            ShareFile::Photo.name()
        } else {
            crate::export::PORTRAIT_FILE
        }
    }
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}
