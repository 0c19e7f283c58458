//! The running booth's view of its data folder, and the upkeep that it does every few seconds.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::ZonedDateTime;

use super::events::{EventSender, WorkerEvent, with_causes};
use super::jobs::AvatarResources;
use crate::catalogue::Catalogue;
use crate::visits::{
    self, Counts, EventStore, Inventory, Measure, Now, OpenPages, Problem, Settings, ShareServer,
    VisitError, VisitStore,
};

pub struct DataFolder {
    pub store: VisitStore,
    pub pages: Arc<OpenPages>,
    pub event_store: Arc<EventStore>,
    /// As of the last [`Self::maintain`], like the two fields after it.
    pub inventory: Inventory,
    pub problems: Vec<Problem>,
    pub export_places: Vec<PathBuf>,
    /// The one that the screen was last told of.
    catalogue: Arc<Catalogue>,
    events: EventSender,
    pack_folder: PathBuf,
    settings: Settings,
    is_created: bool,
    /// None while the take-home page is switched off.
    server: Option<Result<ShareServer, String>>,
}

impl DataFolder {
    /// Nothing is done until [`Self::maintain`].
    pub fn new(
        resources: &AvatarResources,
        catalogue: Arc<Catalogue>,
        settings: Settings,
        events: EventSender,
    ) -> Self {
        Self {
            store: resources.store.clone(),
            pages: resources.pages.clone(),
            inventory: Inventory::default(),
            problems: Vec::new(),
            export_places: Vec::new(),
            event_store: resources.event_store.clone(),
            catalogue,
            events,
            pack_folder: resources.pack_folder.clone(),
            settings,
            is_created: false,
            server: None,
        }
    }

    /// Erases what has expired, follows a change of event, opens and closes links, and logs each problem that is new.
    pub fn maintain(&mut self) {
        let mut problems = Vec::new();
        let unusable = |error| Problem::new(error, "check the disk, and who owns the data folder");
        if !self.is_created {
            self.is_created = self.store.create().map_err(|e| problems.push(unusable(e))).is_ok();
        } else if let Err(error) = visits::check_writable(self.store.data_folder()) {
            problems.push(unusable(error));
        }
        self.inventory = match self.store.expire(&Now::read(), self.settings.keep_hours.0) {
            Ok(inventory) => {
                if let Err(error) = self.event_store.prune(&inventory.visits) {
                    tracing::debug!("the copies of earlier events stay: {error}");
                }
                inventory
            }
            Err(error) => {
                problems.push(unusable(error));
                Inventory::default()
            }
        };
        problems.extend(visits::find_problems(self.store.data_folder(), &self.inventory));
        self.follow_event(&mut problems);
        self.serve_links(&mut problems);
        for (catalogue, measure) in self.pages.take_uses() {
            self.count(&catalogue, &[(measure, 1)]);
        }
        for problem in problems.iter().filter(|problem| !self.problems.contains(problem)) {
            tracing::warn!("{problem}");
        }
        self.problems = problems;
        self.sweep_new_export_places();
    }

    /// Adds to this hour's counts for the catalogue's event.
    pub fn count(&self, catalogue: &Catalogue, amounts: &[(Measure, u32)]) {
        let (now, event) = (ZonedDateTime::now().datetime(), catalogue.branding.name.as_deref());
        if let Err(error) = Counts::add(self.store.data_folder(), now, event, amounts) {
            tracing::warn!("a visit is not counted: {error}");
        }
    }

    pub fn save_settings(&mut self, settings: &Settings) -> Result<(), VisitError> {
        settings.save(self.store.data_folder())?;
        self.settings.clone_from(settings);
        Ok(())
    }

    pub fn confirm_clock(&self) -> Result<(), VisitError> {
        self.store.confirm_clock(&Now::read(), self.settings.keep_hours.0)
    }

    pub fn share_address(&self) -> Option<Result<SocketAddr, String>> {
        Some(self.server.as_ref()?.as_ref().map(ShareServer::address).map_err(String::clone))
    }

    /// Another process may have changed it too.
    fn follow_event(&mut self, problems: &mut Vec<Problem>) {
        let current = self.event_store.current();
        if !Arc::ptr_eq(&current, &self.catalogue) {
            self.catalogue = current.clone();
            self.events.send(WorkerEvent::Catalogue(current));
        }
        problems.extend(self.event_store.problems());
    }

    fn serve_links(&mut self, problems: &mut Vec<Problem>) {
        if self.settings.share.enabled {
            self.pages.set_open(&self.inventory.visits);
            self.follow_address();
        } else {
            self.pages.set_open(&[]);
            self.server = None;
            if let Err(error) = self.store.unpublish_all() {
                problems.push(Problem::new(error, "make the public folder writable"));
            }
        }
        self.pages.set_address(self.share_address().and_then(Result::ok));
        problems.extend(self.pages.problems());
    }

    /// Starts the server, again if it could not start before or the booth's address has changed.
    fn follow_address(&mut self) {
        let current = self.share_address().and_then(Result::ok).map(|address| address.ip());
        let wanted = self.settings.share.socket_address(current);
        if wanted.as_ref().is_ok_and(|wanted| Some(wanted.ip()) == current) {
            return;
        }
        let had_failed = matches!(self.server.take(), Some(Err(_)));
        let language = self.catalogue.first_language(self.settings.language.as_deref()).clone();
        let started = wanted.and_then(|address| {
            ShareServer::start(address, self.pages.clone(), &self.pack_folder, language)
        });
        if let (Err(error), false) = (&started, had_failed) {
            tracing::warn!("{error}");
        }
        self.server = Some(started.map_err(|error| with_causes(&error)));
    }

    /// An export that was killed has left an unfinished folder there.
    fn sweep_new_export_places(&mut self) {
        let places = visits::export_places();
        let new = places.iter().filter(|place| !self.export_places.contains(place));
        for place in new.filter(|place| place.is_dir()) {
            if let Err(error) = visits::sweep(place) {
                tracing::warn!("unfinished exports may be left in {}: {error}", place.display());
            }
        }
        self.export_places = places;
    }
}
