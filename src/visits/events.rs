//! The booth's own copies of events, in `events/`, and `event.json`, which names the one in use.
//!
//! A copy is named by its contents and never changes. It stays while a kept visit was made with it, so
//! that visit's files have its dance and its logo whatever event has come since.

use std::collections::HashMap;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::ImageFormat;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::disk::{self, Draft};
use super::{Problem, Visit, VisitError};
use crate::catalogue::{Catalogue, Event, EventFile, Finding};
use crate::mesh::json::{self, JsonError};

const FOLDER: &str = "events";
const FILE: &str = "event.json";
const FORMAT_VERSION: u32 = 1;
const ID_BYTES: usize = 8;
const LOAD_AGAIN: &str =
    "load the event again, on the panel's Event tab or with `facebooth event use`";

#[derive(Serialize, Deserialize)]
struct InUse {
    version: u32,
    event: Option<String>,
}

pub struct EventStore {
    data: PathBuf,
    /// By the id of the event, or None for the booth without one.
    catalogues: Mutex<HashMap<Option<String>, Arc<Catalogue>>>,
}

impl EventStore {
    /// Touches nothing.
    pub fn new(data: &Path) -> Self {
        Self { data: data.into(), catalogues: Mutex::default() }
    }

    /// The same, for a program that has loaded one catalogue already.
    pub fn knowing(data: &Path, catalogue: Arc<Catalogue>) -> Self {
        let known = [(catalogue.event_id().map(Into::into), catalogue)];
        Self { data: data.into(), catalogues: Mutex::new(known.into()) }
    }

    /// Reads an operator's folder, and changes nothing.
    pub fn try_out(&self, folder: &Path) -> (Catalogue, Vec<EventFile>) {
        let mut catalogue = self.load_without_event();
        let files = catalogue.add_event(folder, None);
        (catalogue, files)
    }

    /// The catalogue of the event in use. Whatever of it is damaged is left out.
    pub fn current(&self) -> Arc<Catalogue> {
        self.catalogue(self.in_use().unwrap_or_default().as_deref())
    }

    /// That of the event with this id.
    pub fn catalogue(&self, id: Option<&str>) -> Arc<Catalogue> {
        let id = id.filter(|id| is_id(id));
        let key = id.map(String::from);
        if let Some(known) = self.catalogues.lock().get(&key) {
            return known.clone();
        }
        let mut catalogue = self.load_without_event();
        if let Some(id) = id {
            catalogue.add_event(&self.data.join(FOLDER).join(id), Some(id));
        }
        self.catalogues.lock().entry(key).or_insert(catalogue.into()).clone()
    }

    /// Copies an event in, and makes it the one in use. One that has errors is refused, and nothing is
    /// changed. Returns its warnings.
    pub fn install(&self, folder: &Path) -> Result<Vec<Finding>, VisitError> {
        let (catalogue, files) = self.try_out(folder);
        let event = catalogue.event.unwrap_or(Event { id: None, findings: Vec::new() });
        if event.errors().next().is_some() {
            return Err(VisitError::Event(event.findings));
        }
        let copies = self.data.join(FOLDER);
        disk::make_private(&self.data)?;
        disk::make_private(&copies)?;
        let draft = Draft::hidden(&copies)?;
        let id = copy(folder, &files, draft.path())?;

        let _no_pruning = disk::lock_folder(&self.data)?;
        // A copy of this name that has been damaged since is replaced.
        if copies.join(&id).exists() && !has_same_files(&copies.join(&id), &files, &id) {
            disk::remove_when_unlocked(&disk::hide(&copies.join(&id))?)?;
            self.catalogues.lock().remove(&Some(id.clone()));
        }
        if !copies.join(&id).exists() {
            draft.publish([id.clone()])?;
        }
        self.set_in_use(Some(id))?;
        Ok(event.findings)
    }

    /// The booth goes back to its own look.
    pub fn use_none(&self) -> io::Result<()> {
        disk::make_private(&self.data)?;
        self.set_in_use(None)
    }

    /// Removes each copy that is not in use, that none of the `visits` was made with, and that nothing in
    /// this process holds. So only the booth itself, which may have a visitor, can know when to.
    pub fn prune(&self, visits: &[Visit]) -> io::Result<()> {
        let copies = self.data.join(FOLDER);
        // A record that cannot be read may name any of them.
        if !copies.exists() || visits.iter().any(|visit| visit.fault.is_some()) {
            return Ok(());
        }
        let _no_installing = disk::lock_folder(&self.data)?;
        let Ok(in_use) = self.in_use() else { return Ok(()) };
        let mut catalogues = self.catalogues.lock();
        catalogues.retain(|id, catalogue| *id == in_use || Arc::strong_count(catalogue) > 1);
        for path in disk::entries(&copies)? {
            let id = path
                .file_name()
                .and_then(|name| name.to_str())
                .filter(|name| is_id(name))
                .map(String::from);
            let is_needed = id == in_use
                || catalogues.contains_key(&id)
                || visits.iter().any(|visit| visit.event == id);
            if id.is_some() && !is_needed {
                disk::hide(&path)?;
            }
        }
        disk::sweep(&copies)
    }

    /// What is wrong with the copy that is in use.
    pub fn problems(&self) -> Vec<Problem> {
        if let Err(error) = self.in_use() {
            return vec![Problem::new(format!("no event is shown, as {error}"), LOAD_AGAIN)];
        }
        let catalogue = self.current();
        let errors = catalogue.event.iter().flat_map(Event::errors);
        errors
            .map(|error| {
                Problem::new(format!("a part of the event is left out ({error})"), LOAD_AGAIN)
            })
            .collect()
    }

    /// Where the copy that is in use is.
    pub fn current_folder(&self) -> Option<PathBuf> {
        Some(self.data.join(FOLDER).join(self.in_use().ok()?.filter(|id| is_id(id))?))
    }

    fn in_use(&self) -> Result<Option<String>, JsonError> {
        let path = self.data.join(FILE);
        if path.exists() { Ok(json::read::<InUse>(&path, FORMAT_VERSION)?.event) } else { Ok(None) }
    }

    fn set_in_use(&self, event: Option<String>) -> io::Result<()> {
        disk::replace_json(&self.data.join(FILE), &InUse { version: FORMAT_VERSION, event })
    }

    fn load_without_event(&self) -> Catalogue {
        let loaded = Catalogue::load(&self.data).or_else(|error| {
            tracing::warn!("the operator's own items are left out: {error}");
            Catalogue::built_in()
        });
        loaded.expect("the built-in catalogue is checked by the tests")
    }
}

/// Returns the copy's id.
fn copy(from: &Path, files: &[EventFile], to: &Path) -> io::Result<String> {
    for EventFile { name, picture } in files {
        let path = to.join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(to))?;
        let mut file = BufWriter::new(fs_err::File::create(path)?);
        match picture {
            Some(picture) => {
                picture.write_to(&mut file, ImageFormat::Png).map_err(io::Error::other)?
            }
            None => drop(io::copy(&mut fs_err::File::open(from.join(name))?, &mut file)?),
        }
        file.into_inner()?;
    }
    id_of(to, files)
}

fn has_same_files(folder: &Path, files: &[EventFile], id: &str) -> bool {
    id_of(folder, files).is_ok_and(|found| found == id)
}

fn id_of(folder: &Path, files: &[EventFile]) -> io::Result<String> {
    let mut digest = Sha256::new();
    for file in files {
        digest.update(Sha256::digest(file.name.as_os_str().as_encoded_bytes()));
        digest.update(Sha256::digest(fs_err::read(folder.join(&file.name))?));
    }
    Ok(digest.finalize()[..ID_BYTES].iter().map(|byte| format!("{byte:02x}")).collect())
}

fn is_id(name: &str) -> bool {
    name.len() == 2 * ID_BYTES && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}
