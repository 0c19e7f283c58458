//! The running booth's view of its data folder, and the upkeep that it does every few seconds.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use super::events::with_causes;
use crate::catalogue::Catalogue;
use crate::visits::{
    self, Inventory, Now, Problem, Settings, ShareServer, Visit, VisitError, VisitStore,
};

pub struct DataFolder {
    pub store: VisitStore,
    /// As of the last [`Self::maintain`], like the two fields after it.
    pub inventory: Inventory,
    pub problems: Vec<Problem>,
    pub export_places: Vec<PathBuf>,
    catalogue: Arc<Catalogue>,
    settings: Settings,
    is_created: bool,
    /// None while the take-home page is switched off.
    server: Option<Result<ShareServer, String>>,
}

impl DataFolder {
    /// Nothing is done until [`Self::maintain`].
    pub fn new(store: VisitStore, catalogue: Arc<Catalogue>, settings: Settings) -> Self {
        Self {
            store,
            inventory: Inventory::default(),
            problems: Vec::new(),
            export_places: Vec::new(),
            catalogue,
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
        for problem in problems.iter().filter(|problem| !self.problems.contains(problem)) {
            tracing::warn!("{problem}");
        }
        self.problems = problems;
        self.serve_links();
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

    /// Returns its URL, if it has a link and the page is being served.
    pub fn open_link(&self, visit: &Visit) -> Option<String> {
        self.server.as_ref()?.as_ref().ok()?.open_link(visit)
    }

    pub fn share_address(&self) -> Option<Result<SocketAddr, String>> {
        Some(self.server.as_ref()?.as_ref().map(ShareServer::address).map_err(String::clone))
    }

    /// A server that could not start is tried again, as its network may have come since.
    fn serve_links(&mut self) {
        if !self.settings.share.enabled {
            self.server = None;
        } else if !matches!(self.server, Some(Ok(_))) {
            let started =
                ShareServer::start(self.store.clone(), self.catalogue.clone(), &self.settings);
            if let (Err(error), None) = (&started, &self.server) {
                tracing::warn!("{error}");
            }
            self.server = Some(started.map_err(|error| with_causes(&error)));
        }
        if let Some(Ok(server)) = &self.server {
            server.set_open_links(&self.inventory.visits);
        }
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
