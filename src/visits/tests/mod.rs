mod clock;
mod damage;
mod events;
mod kills;
mod publishing;
mod report;
mod settings;
mod share;
mod store;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::catalogue;

const PIECES: usize = 4;
const KEEP_HOURS: u32 = 24;

/// A store in a folder of its own, on a computer whose clocks the test moves.
struct Fixture {
    data: tempfile::TempDir,
    store: VisitStore,
    now: Now,
    terms: Terms,
}

impl Fixture {
    fn new() -> Self {
        let data = tempfile::tempdir().unwrap();
        let store = VisitStore::new(data.path());
        store.create().unwrap();
        let now = Now {
            wall: Timestamp::now(),
            boot_id: "first".into(),
            uptime_s: 60,
            is_synchronised: false,
        };
        let terms = Terms {
            keep_hours: KEEP_HOURS,
            link_hours: Some(6),
            public: None,
            event: None,
            consent: ConsentText { language: "de".into(), ..ConsentText::default() },
        };
        Self { data, store, now, terms }
    }

    fn keep(&self) -> Visit {
        keep(&self.store, &self.terms, &self.now)
    }

    fn events(&self) -> Arc<EventStore> {
        EventStore::knowing(self.data.path(), catalogue::for_tests().clone()).into()
    }

    fn pages(&self) -> Arc<OpenPages> {
        let pages = OpenPages::new(self.store.clone(), self.events());
        pages.set_open(&self.expire().visits);
        pages.into()
    }

    /// Writes a visit as the first release did, and returns its folder.
    fn plant(&self, code: &str, saved: Timestamp) -> PathBuf {
        let record = serde_json::json!({
            "version": 1, "code": code, "saved": saved, "expires": saved + hours(24), "link": null
        });
        let folder = self.store.folder_of(code);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("visit.json"), record.to_string()).unwrap();
        folder
    }

    fn run_for(&mut self, span: SignedDuration) {
        self.now.wall += span;
        self.now.uptime_s += span.as_secs();
    }

    fn restart_after(&mut self, span: SignedDuration) {
        self.now.wall += span;
        self.now.boot_id += " and another";
        self.now.uptime_s = 60;
    }

    fn expire(&self) -> Inventory {
        self.store.expire(&self.now, KEEP_HOURS).unwrap()
    }

    /// What is left on the disk after expiry.
    fn remaining(&self) -> Vec<String> {
        self.expire();
        names_in(&self.data.path().join("visits"))
    }

    fn problems(&self) -> String {
        let problems = find_problems(self.data.path(), &self.expire());
        Vec::from_iter(problems.iter().map(Problem::to_string)).join("\n")
    }
}

fn default_terms() -> Terms {
    let catalogue = catalogue::for_tests();
    Terms::new(&Settings::default(), catalogue, catalogue.language(None))
}

fn keep(store: &VisitStore, terms: &Terms, now: &Now) -> Visit {
    let draft = store.draft().unwrap();
    fill(draft.path());
    store.keep(draft, terms, now).unwrap()
}

fn fill(folder: &Path) {
    fs::create_dir(folder.join("scan")).unwrap();
    fs::write(folder.join("portrait.png"), "a face").unwrap();
    for piece in 0..PIECES {
        fs::write(folder.join(format!("scan/{piece}")), [7; 50_000]).unwrap();
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names = Vec::from_iter(
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names
}

fn hours(count: i64) -> SignedDuration {
    SignedDuration::from_hours(count)
}
