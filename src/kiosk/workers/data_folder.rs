//! The running booth's view of its data folder, and the upkeep that it does every few seconds.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use super::events::with_causes;
use super::jobs::AvatarResources;
use crate::catalogue::Catalogue;
use crate::visits::{
    self, Inventory, Now, OpenPages, Problem, Settings, ShareServer, VisitError, VisitStore,
};

pub struct DataFolder {
    pub store: VisitStore,
    pub pages: Arc<OpenPages>,
    /// As of the last [`Self::maintain`], like the two fields after it.
    pub inventory: Inventory,
    pub problems: Vec<Problem>,
    pub export_places: Vec<PathBuf>,
    catalogue: Arc<Catalogue>,
    pack_folder: PathBuf,
    settings: Settings,
    is_created: bool,
    /// None while the take-home page is switched off.
    server: Option<Result<ShareServer, String>>,
}

impl DataFolder {
    /// Nothing is done until [`Self::maintain`].
    pub fn new(resources: &AvatarResources, settings: Settings) -> Self {
        Self {
            store: resources.store.clone(),
            pages: resources.pages.clone(),
            inventory: Inventory::default(),
            problems: Vec::new(),
            export_places: Vec::new(),
            catalogue: resources.catalogue.clone(),
            pack_folder: resources.pack_folder.clone(),
            settings,
            is_created: false,
            server: None,
        }
    }

    /// Erases what has expired, opens and closes links, and logs each problem that is new.
    pub fn maintain(&mut self) {
        let mut problems = Vec::new();
        let unusable = |error| Problem::new(error, "check the disk, and who owns the data folder");
        if !self.is_created {
            self.is_created = self.store.create().map_err(|e| problems.push(unusable(e))).is_ok();
        }
        self.inventory = match self.store.expire(&Now::read(), self.settings.keep_hours.0) {
            Ok(inventory) => inventory,
            Err(error) => {
                problems.push(unusable(error));
                Inventory::default()
            }
        };
        problems.extend(visits::find_problems(self.store.data_folder(), &self.inventory));
        self.serve_links(&mut problems);
        for problem in problems.iter().filter(|problem| !self.problems.contains(problem)) {
            tracing::warn!("{problem}");
        }
        self.problems = problems;
        self.sweep_new_export_places();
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
        let language = self.catalogue.language(self.settings.language.as_deref()).clone();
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
