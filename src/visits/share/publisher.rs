//! Keeps each page whose visitor has agreed to that as static files in the operator's public folder.
//!
//! A sync tool may read the folder at any moment, so each file appears whole, and before the page names it.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::assets::Assets;
use super::html::{self, Host};
use super::pages::{FileState, Page};
use super::{OpenPages, ShareFile, published};
use crate::visits::VisitError;

const INDEX_FILE: &str = "index.html";

pub struct Publisher {
    pages: Arc<OpenPages>,
    assets: Assets,
    /// By code, as it was when the page was last published.
    published: HashMap<String, PageState>,
}

/// All of a page that can change.
#[derive(PartialEq)]
struct PageState {
    files: BTreeMap<ShareFile, FileState>,
    booth_url: Option<String>,
}

impl Publisher {
    pub fn new(pages: Arc<OpenPages>, pack_folder: &Path) -> Self {
        Self { pages, assets: Assets::new(pack_folder), published: HashMap::new() }
    }

    /// Writes the pages that have changed. The store removes those whose links have closed.
    pub fn update(&mut self) {
        let mut before = std::mem::take(&mut self.published);
        for page in self.pages.all() {
            let Some(site) = page.link.public.clone() else { continue };
            let booth_url = self.pages.address().map(|address| page.link.booth_url(address));
            let is_there = site.folder.0.join(&page.link.token).join(INDEX_FILE).exists();
            let current = PageState { files: page.files.clone(), booth_url };
            if !is_there || before.remove(&page.code).as_ref() != Some(&current) {
                let error = match self.publish(&page, &site.folder.0, current.booth_url.as_deref())
                {
                    Err(VisitError::Deleted(_)) => continue,
                    outcome => outcome.err().map(|error| error.to_string()),
                };
                self.pages.set_publishing_error(&page.link, error.clone());
                if error.is_some() {
                    continue;
                }
            }
            self.published.insert(page.code.clone(), current);
        }
    }

    fn publish(&self, page: &Page, site: &Path, booth_url: Option<&str>) -> Result<(), VisitError> {
        let store = &self.pages.store;
        // A deletion waits for this, and then removes what has been published.
        let hold = store.hold(&page.code)?;
        let folder = published::add(store.data_folder(), &page.code, site, &page.link.token)?;
        // Without an index of its own, a web host may list every page's secret name.
        add_file(site, INDEX_FILE, || Ok(io::empty()))?;
        for asset in self.assets.of(&page.catalogue.branding) {
            add_file(&folder, asset.name, || Ok(&*asset.plain))?;
        }
        let made = page.files.keys().filter(|file| page.has(**file)).map(|file| file.name());
        for name in made.chain([page.portrait()]) {
            add_file(&folder, name, || fs_err::File::open(hold.folder().join(name)))?;
        }
        let index = html::visit(page, Host::Static { booth_url });
        Ok(replace_file(&folder, INDEX_FILE, index.as_bytes())?)
    }
}

/// Leaves a file that is there already, as none but the page itself ever changes.
fn add_file<R: io::Read>(
    folder: &Path,
    name: &str,
    open: impl FnOnce() -> io::Result<R>,
) -> io::Result<()> {
    if folder.join(name).exists() { Ok(()) } else { replace_file(folder, name, open()?) }
}

fn replace_file(folder: &Path, name: &str, mut contents: impl io::Read) -> io::Result<()> {
    let draft = folder.join(format!(".{name}.part"));
    let mut file = fs_err::File::create(&draft)?;
    io::copy(&mut contents, &mut file)?;
    file.sync_all()?;
    fs_err::rename(draft, folder.join(name))
}
