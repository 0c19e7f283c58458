//! The take-home page: which links are open, and what each request gets.
//!
//! A request's path is only ever compared, and never made into a file's.

mod page;
mod server;

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::RwLock;
use sha2::{Digest, Sha256};

use self::server::{HttpServer, Reply};
use super::record::Link;
use super::visit_export::{ARCHIVE_FILE, GIF_FILE};
use super::{Settings, Visit, VisitError, VisitStore};
use crate::catalogue::Catalogue;
use crate::export::PORTRAIT_FILE;
use crate::language::Language;

const FILES: [&str; 3] = [PORTRAIT_FILE, GIF_FILE, ARCHIVE_FILE];

/// It stops when it is dropped.
pub struct ShareServer {
    http: HttpServer,
    site: Arc<Site>,
}

struct Site {
    store: VisitStore,
    catalogue: Arc<Catalogue>,
    /// For a link that is not open, and so names no language.
    language: Language,
    /// Each open link with its visit's code. The key is the token's digest, so the time that a
    /// look-up takes says nothing about a token.
    links: RwLock<HashMap<[u8; 32], (String, Link)>>,
}

impl ShareServer {
    /// No link is open until [`Self::set_open_links`] or [`Self::open_link`].
    pub fn start(
        store: VisitStore,
        catalogue: Arc<Catalogue>,
        settings: &Settings,
    ) -> Result<Self, VisitError> {
        let address = settings.share.address.or_else(private_address).ok_or_else(|| {
            VisitError::Page("the booth is on no private network; set share.address".into())
        })?;
        let address = SocketAddr::new(address, settings.share.port);
        let language = catalogue.language(settings.language.as_deref()).clone();
        let site = Arc::new(Site { store, catalogue, language, links: RwLock::default() });
        let http = HttpServer::start(address, site.clone())
            .map_err(|error| VisitError::Page(format!("{address}: {error}")))?;
        Ok(Self { http, site })
    }

    pub fn address(&self) -> SocketAddr {
        self.http.address
    }

    /// Opens the links of these visits, and closes every other.
    pub fn set_open_links(&self, visits: &[Visit]) {
        *self.site.links.write() = visits.iter().filter_map(link_entry).collect();
    }

    /// Opens one more, and returns its URL. None if the visit has no link.
    pub fn open_link(&self, visit: &Visit) -> Option<String> {
        self.site.links.write().extend(link_entry(visit));
        Some(format!("http://{}/{}/", self.address(), visit.link.as_ref()?.token))
    }
}

impl server::Routes for Site {
    fn find(&self, path: &str) -> Option<Reply> {
        let (token, file) = path.strip_prefix('/')?.split_once('/')?;
        let (code, link) = self.links.read().get(&digest(token)).cloned()?;
        let folder = self.store.folder_of(&code);
        // Another process may have deleted the visit since its link was opened.
        if link.expires <= Timestamp::now() || !folder.exists() {
            return None;
        }
        if file.is_empty() {
            let language = self.catalogue.language(Some(&link.language));
            let has_files = folder.join(ARCHIVE_FILE).exists();
            return Some(Reply::Html(page::visit(language, &code, link.expires, has_files)));
        }
        FILES.into_iter().find(|name| *name == file).map(|name| Reply::File(folder.join(name)))
    }

    fn not_found_html(&self) -> String {
        page::gone(&self.language)
    }
}

fn link_entry(visit: &Visit) -> Option<([u8; 32], (String, Link))> {
    let link = visit.link.clone()?;
    Some((digest(&link.token), (visit.code.clone(), link)))
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

fn private_address() -> Option<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter();
    let mut addresses = interfaces.filter(if_addrs::Interface::is_oper_up).map(|up| up.ip());
    addresses.find(|address| matches!(address, IpAddr::V4(address) if address.is_private()))
}
