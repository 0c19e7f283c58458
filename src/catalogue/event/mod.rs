//! Adds an event's folder to the catalogue. `docs/events.md` describes it.
//!
//! Reading never fails. Whatever is wrong becomes a [`Finding`] and is left out, and the rest is used.

mod brand;
mod example;
mod findings;
mod folder;
mod hairstyles;
mod offer;
mod phrases;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

pub use self::example::write_example;
pub use self::findings::{Finding, Severity};
use self::findings::{Findings, Place};
pub use self::folder::EventFile;
use self::folder::Folder;
pub use self::phrases::missing_letters;
use self::table::Table;
use super::files::operator_files;
use super::{Catalogue, CatalogueError, shows};
use crate::audio::FILE_ENDINGS;

pub const EVENT_FILE: &str = "event.toml";
const FORMAT_VERSION: u32 = 1;
const SHOWS_FOLDER: &str = "shows";

/// What is known of the event that a catalogue was loaded with.
pub struct Event {
    /// Names the booth's copy of it. None if it was read from the operator's own folder.
    pub id: Option<String>,
    /// In order of file and line.
    pub findings: Vec<Finding>,
}

impl Event {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }
}

impl Catalogue {
    /// Returns the files that the event is made of. What is wrong with it is then in [`Self::event`].
    pub fn add_event(&mut self, path: &Path, id: Option<&str>) -> Vec<EventFile> {
        let findings = Findings::default();
        let mut folder = Folder::new(path, &findings);
        if let Some(source) = folder.top_file() {
            let mut top = source.parse();
            if is_of_this_version(&mut top) {
                self.add_parts(&mut top, &mut folder);
                top.finish();
            }
        }
        let files = folder.into_files();
        self.event = Some(Event { id: id.map(Into::into), findings: findings.into_sorted() });
        files
    }

    /// Items come before the lists that name them.
    fn add_parts(&mut self, top: &mut Table, folder: &mut Folder) {
        if let Err(error) = self.add_shows(folder) {
            folder.place(SHOWS_FOLDER).error(error);
        }
        phrases::add_languages(&mut self.languages, folder);
        hairstyles::add(top.tables("hair"), &mut self.wardrobe.hair);
        let mut consent = top.table("consent");
        self.branding = Arc::new(brand::read(top, &mut consent, folder));
        let own = brand::add_pictures(self, top, folder);
        offer::apply(self, top.table("offer"), top.table("defaults"), own);
        phrases::add_words(&mut self.languages, top.table("welcome"), &mut consent);
        consent.finish();
        folder.warn_of_unused();
    }

    fn add_shows(&mut self, folder: &mut Folder) -> Result<(), CatalogueError> {
        let Some(path) = folder.subfolder(SHOWS_FOLDER) else { return Ok(()) };
        let unusable = shows::add_from(&path, &mut self.shows)?;
        let unplayed = self.music.add_from(&path, &self.shows)?;
        for fault in unusable.into_iter().map(|(_, reason)| reason).chain(unplayed) {
            folder.report_in(SHOWS_FOLDER, &path, &fault);
        }
        for ending in ["toml", "bvh"].into_iter().chain(FILE_ENDINGS) {
            for file in operator_files(&path, ending)? {
                folder.take_as_it_is(file);
            }
        }
        Ok(())
    }
}

fn is_of_this_version(top: &mut Table) -> bool {
    let Some((version, place)) = top.take::<u32>("version") else { return true };
    if version != FORMAT_VERSION {
        place.error(format!(
            "its version is {version}, and this release reads version {FORMAT_VERSION}"
        ));
    }
    version == FORMAT_VERSION
}

/// What an operator has typed, if it is neither empty nor too long. Line breaks are kept.
fn checked_text(text: &str, place: Place, max_letters: usize) -> Option<String> {
    let lines = text.trim().lines().map(|line| line.replace(char::is_control, " "));
    let text = Vec::from_iter(lines).join("\n");
    let letters = text.chars().count();
    if letters > max_letters {
        place.error(format!("it has {letters} letters, and the limit is {max_letters}"));
    }
    (1..=max_letters).contains(&letters).then_some(text)
}
