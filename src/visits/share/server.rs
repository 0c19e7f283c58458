//! What each request of a phone gets.
//!
//! A request's path is only ever compared, and never made into a file's.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use strum::IntoEnumIterator;

use super::assets::Assets;
use super::html::{self, Host};
use super::http::{HttpServer, Reply, Routes};
use super::pages::Page;
use super::{OpenPages, ShareFile};
use crate::branding::Branding;
use crate::export::PORTRAIT_FILE;
use crate::language::Language;
use crate::visits::VisitError;

/// It stops when it is dropped.
pub struct ShareServer(HttpServer);

struct Site {
    pages: Arc<OpenPages>,
    assets: Assets,
    /// For a link that is not open, and so names no language.
    language: Language,
}

impl ShareServer {
    pub fn start(
        address: SocketAddr,
        pages: Arc<OpenPages>,
        pack_folder: &Path,
        language: Language,
    ) -> Result<Self, VisitError> {
        let site = Arc::new(Site { pages, assets: Assets::new(pack_folder), language });
        let started = HttpServer::start(address, site);
        started.map(Self).map_err(|error| VisitError::Page(format!("{address}: {error}")))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.address
    }
}

impl Site {
    /// The page that a path is under, and the rest of the path.
    fn page_of<'a>(&self, path: &'a str) -> Option<(Page, &'a str)> {
        let (token, rest) = path.strip_prefix('/')?.split_once('/')?;
        let page = self.pages.find(token)?;
        // Another process may have deleted the visit since its link was opened.
        self.pages.store.folder_of(&page.code).exists().then_some((page, rest))
    }
}

impl Routes for Site {
    fn get(&self, path: &str, query: Option<&str>) -> Option<Reply> {
        let (page, name) = self.page_of(path)?;
        if name.is_empty() {
            self.pages.note_use(&page, None);
            return Some(Reply::Html(html::visit(&page, Host::Booth)));
        }
        let mut files = ShareFile::iter().map(ShareFile::name).chain([PORTRAIT_FILE]);
        let Some(file) = files.find(|file| *file == name) else {
            let mut assets = self.assets.of(&page.catalogue.branding).into_iter();
            return assets.find(|asset| asset.name == name).map(Reply::Asset);
        };
        let path = self.pages.store.folder_of(&page.code).join(file);
        if query == Some(html::SAVE_QUERY) && path.exists() {
            self.pages.note_use(&page, Some(file));
        }
        Some(Reply::File(path))
    }

    fn post(&self, path: &str) -> Option<Reply> {
        let (page, _) = self.page_of(path).filter(|(_, action)| *action == html::DELETE_ACTION)?;
        let notice = |key| html::notice(page.language(), &page.catalogue.branding, key);
        Some(match self.pages.store.delete(std::slice::from_ref(&page.code)) {
            Ok(()) => {
                self.pages.close(&page.link);
                Reply::Html(notice("page.deleted"))
            }
            Err(error) => {
                tracing::error!("the visit {} is not deleted: {error}", page.code);
                Reply::Failure(notice("page.not_deleted"))
            }
        })
    }

    fn not_found_html(&self) -> String {
        html::notice(&self.language, &Branding::default(), "page.gone")
    }
}
