//! The files that every page has: its script and style, the 3D viewer, the typeface and any logo.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use flate2::write::GzEncoder;
use hyper::body::Bytes;
use image::ImageFormat;
use parking_lot::Mutex;

use crate::branding::Branding;
use crate::pack::{Pack, PackError};

const SCRIPT: &str = include_str!("../../../assets/page/page.js");
const STYLE: &str = include_str!("../../../assets/page/page.css");
pub const LOGO: &str = "logo.png";
const FONT: &str = "font.ttf";
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

#[derive(Clone)]
pub struct Asset {
    pub name: &'static str,
    pub media_type: &'static str,
    pub plain: Bytes,
    pub gzipped: Bytes,
}

/// Each is loaded when it is first asked for. A page works without those of the pack, which may be missing.
pub struct Assets {
    pack_folder: PathBuf,
    own: OnceLock<[Asset; 2]>,
    of_pack: OnceLock<[Asset; 2]>,
    of_events: Mutex<Vec<(Weak<Branding>, Vec<Asset>)>>,
}

impl Assets {
    pub fn new(pack_folder: &Path) -> Self {
        let (own, of_pack, of_events) = Default::default();
        Self { pack_folder: pack_folder.into(), own, of_pack, of_events }
    }

    /// Those of a page with this branding. An event's font takes the place of the pack's.
    pub fn of(&self, branding: &Arc<Branding>) -> Vec<Asset> {
        let mut of_events = self.of_events.lock();
        of_events.retain(|(known, _)| known.strong_count() > 0);
        let known = of_events.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(branding));
        let index = known.unwrap_or_else(|| {
            of_events.push((Arc::downgrade(branding), from_event(branding)));
            of_events.len() - 1
        });
        let own = &of_events[index].1;
        let shared = self.shared().filter(|asset| own.iter().all(|it| it.name != asset.name));
        shared.chain(own).cloned().collect()
    }

    fn shared(&self) -> impl Iterator<Item = &Asset> {
        let own = self.own.get_or_init(|| {
            [
                Asset::new("page.js", JAVASCRIPT, SCRIPT.into()),
                Asset::new("page.css", "text/css; charset=utf-8", STYLE.into()),
            ]
        });
        if self.of_pack.get().is_none()
            && let Some(pack) = Pack::installed(&self.pack_folder)
        {
            match from_pack(&pack) {
                Ok(assets) => drop(self.of_pack.set(assets)),
                Err(error) => tracing::warn!("take-home pages have no 3D view: {error}"),
            }
        }
        own.iter().chain(self.of_pack.get().into_iter().flatten())
    }
}

fn from_pack(pack: &Pack) -> Result<[Asset; 2], PackError> {
    Ok([
        Asset::new("viewer.js", JAVASCRIPT, pack.script("model-viewer")?),
        Asset::new(FONT, "font/ttf", pack.font(Pack::TEXT_FONT)?),
    ])
}

fn from_event(branding: &Branding) -> Vec<Asset> {
    let logo = branding.logo.as_ref().map(|logo| {
        let mut file = io::Cursor::new(Vec::new());
        logo.write_to(&mut file, ImageFormat::Png).expect("writing to memory cannot fail");
        Asset::new(LOGO, "image/png", file.into_inner())
    });
    let font = branding.font.as_ref().map(|font| Asset::new(FONT, "font/ttf", font.to_vec()));
    logo.into_iter().chain(font).collect()
}

impl Asset {
    fn new(name: &'static str, media_type: &'static str, plain: Vec<u8>) -> Self {
        let gzipped = gzip(&plain).expect("writing to memory cannot fail");
        Self { name, media_type, plain: plain.into(), gzipped: gzipped.into() }
    }
}

fn gzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
