//! The files that every page has: its script and style, the 3D viewer and the typeface.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use flate2::write::GzEncoder;
use hyper::body::Bytes;

use crate::pack::{Pack, PackError};

const SCRIPT: &str = include_str!("../../../assets/page/page.js");
const STYLE: &str = include_str!("../../../assets/page/page.css");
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
}

impl Assets {
    pub fn new(pack_folder: &Path) -> Self {
        Self { pack_folder: pack_folder.into(), own: OnceLock::new(), of_pack: OnceLock::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Asset> {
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
        Asset::new("font.ttf", "font/ttf", pack.font(Pack::TEXT_FONT)?),
    ])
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
