//! The asset pack: third-party models, art and mocap, baked once from pinned packages.
//!
//! The pack is a single ZIP file that is renamed into place when it is whole, so there is never
//! half of one, and each entry's checksum is verified as it is read.

mod archive;
mod bake;
mod baked;
mod install;
pub mod network;
mod packages;

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use fs_err::File;
use image::RgbaImage;
use serde::de::DeserializeOwned;
use zip::ZipArchive;

pub use self::baked::{Bone, Figure, Morph, Proxy, Quad, Speech};
use self::network::NetworkGraph;
use self::packages::AssetKind;

const FILE_NAME: &str = "facebooth.pack";
const STAMP_ENTRY: &str = "stamp";

/// Why the pack could not be installed or read.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("`{command}` failed: {reason}")]
    Client { command: String, reason: String },
    #[error("{} holds no archive of {package} ({pattern})", folder.display())]
    NoArchive { folder: PathBuf, package: String, pattern: String },
    #[error("{0} is not the pinned file: its SHA-256 differs")]
    Checksum(String),
    #[error("cannot bake {file}: {reason}")]
    Bake { file: String, reason: String },
    #[error("the pack {} is damaged ({entry}: {reason}); run `facebooth assets install`", path.display())]
    Damaged { path: PathBuf, entry: String, reason: String },
}

/// An installed pack.
#[derive(Clone, Debug)]
pub struct Pack {
    path: PathBuf,
}

impl Pack {
    /// The typeface of the screens, the page and the card.
    pub const TEXT_FONT: &str = "Fredoka_600SemiBold";
    /// For the letters that the text font lacks: Japanese, Cyrillic and Greek in the first, and Chinese in the second.
    pub const OTHER_FONTS: [&str; 2] = ["MPLUSRounded1c_700Bold", "NotoSansSC_600SemiBold"];

    /// The folder that holds the pack: `FACEBOOTH_PACK`, or `facebooth/pack` in the user's data
    /// folder.
    pub fn folder() -> PathBuf {
        let chosen = std::env::var_os("FACEBOOTH_PACK").filter(|folder| !folder.is_empty());
        chosen
            .map_or_else(|| dirs::data_dir().unwrap_or_default().join("facebooth/pack"), Into::into)
    }

    /// Opens the pack in `folder`, downloading it first if it is absent or of another release.
    pub fn open(folder: &Path) -> Result<Self, PackError> {
        Self::installed(folder).map_or_else(|| Self::install(folder, None), Ok)
    }

    /// The pack in `folder`, if it is there and of this release. It downloads nothing.
    pub fn installed(folder: &Path) -> Option<Self> {
        Some(Self { path: folder.join(FILE_NAME) }).filter(Self::is_current)
    }

    /// Makes sure that `folder` holds an intact, current pack. If it does not, one is baked from
    /// the package archives in `archives`, or else from downloads.
    pub fn install(folder: &Path, archives: Option<&Path>) -> Result<Self, PackError> {
        let pack = Self { path: folder.join(FILE_NAME) };
        let _lock = install::lock(folder)?;
        if !Self::is_sound_in(folder) {
            install::run(&pack.path, archives)?;
        }
        Ok(pack)
    }

    /// Whether `folder` holds a pack of this release in which every checksum is correct.
    pub fn is_sound_in(folder: &Path) -> bool {
        let pack = Self { path: folder.join(FILE_NAME) };
        pack.is_current() && pack.is_intact()
    }

    /// The pack's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A neural network.
    pub fn network(&self, name: &str) -> Result<NetworkGraph, PackError> {
        self.decode(&AssetKind::Network.entry(name))
    }

    /// The character's base mesh, skeleton and skinning weights.
    pub fn figure(&self) -> Result<Figure, PackError> {
        self.decode(&AssetKind::Figure.entry("base"))
    }

    /// A morph target that changes the shape of the body or face.
    pub fn morph(&self, name: &str) -> Result<Morph, PackError> {
        self.decode(&AssetKind::Morph.entry(name))
    }

    /// One of ARKit's 52 facial blendshapes, by Apple's name for it.
    pub fn expression(&self, name: &str) -> Result<Morph, PackError> {
        self.decode(&AssetKind::Expression.entry(name))
    }

    /// A mesh that is bound to the figure, such as a garment or the teeth.
    pub fn proxy(&self, name: &str) -> Result<Proxy, PackError> {
        self.decode(&AssetKind::Proxy.entry(name))
    }

    /// A decoded texture.
    pub fn texture(&self, name: &str) -> Result<RgbaImage, PackError> {
        let entry = AssetKind::Texture.entry(name);
        let picture = image::load_from_memory(&self.read(&entry)?);
        Ok(picture.map_err(|error| self.damaged(&entry, error))?.into_rgba8())
    }

    /// A motion capture clip, as BVH text.
    pub fn mocap(&self, name: &str) -> Result<String, PackError> {
        let entry = AssetKind::Mocap.entry(name);
        String::from_utf8(self.read(&entry)?).map_err(|error| self.damaged(&entry, error))
    }

    /// A TrueType font.
    pub fn font(&self, name: &str) -> Result<Vec<u8>, PackError> {
        self.read(&AssetKind::Font.entry(name))
    }

    /// A JavaScript module for the take-home page.
    pub fn script(&self, name: &str) -> Result<Vec<u8>, PackError> {
        self.read(&AssetKind::Script.entry(name))
    }

    /// The spoken prompt for the phrase with this key. It is None if that language has no voice, or if
    /// the voice could not be had when the pack was installed.
    pub fn speech(&self, language: &str, phrase: &str) -> Result<Option<Speech>, PackError> {
        let entry = AssetKind::Speech.entry(&format!("{language}/{phrase}"));
        self.has_entry_under(&entry).then(|| self.decode(&entry)).transpose()
    }

    /// Whether it has spoken prompts in any language.
    pub fn has_speech(&self) -> bool {
        self.has_entry_under(&AssetKind::Speech.entry(""))
    }

    fn has_entry_under(&self, prefix: &str) -> bool {
        let zip = self.archive();
        zip.is_ok_and(|zip| zip.file_names().flatten().any(|name| name.starts_with(prefix)))
    }

    fn archive(&self) -> io::Result<ZipArchive<BufReader<File>>> {
        Ok(ZipArchive::new(BufReader::new(File::open(&self.path)?))?)
    }

    fn is_current(&self) -> bool {
        self.read(STAMP_ENTRY).is_ok_and(|stamp| stamp == packages::stamp().as_bytes())
    }

    fn is_intact(&self) -> bool {
        let check = || -> io::Result<()> {
            let mut zip = self.archive()?;
            (0..zip.len())
                .try_for_each(|i| io::copy(&mut zip.by_index(i)?, &mut io::sink()).map(drop))
        };
        check().is_ok()
    }

    fn decode<T: DeserializeOwned>(&self, entry: &str) -> Result<T, PackError> {
        postcard::from_bytes(&self.read(entry)?).map_err(|error| self.damaged(entry, error))
    }

    fn read(&self, entry: &str) -> Result<Vec<u8>, PackError> {
        let read = || -> io::Result<Vec<u8>> {
            let mut bytes = Vec::new();
            self.archive()?.by_name(entry)?.read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        read().map_err(|error| self.damaged(entry, error))
    }

    fn damaged(&self, entry: &str, reason: impl ToString) -> PackError {
        let path = self.path.clone();
        let reason = reason.to_string();
        PackError::Damaged { path, entry: entry.into(), reason }
    }
}

/// The pack in the default folder, which is installed first if necessary.
#[cfg(test)]
pub fn for_tests() -> Pack {
    Pack::open(&Pack::folder()).expect("the tests need the asset pack")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flipped_byte_is_named_as_damage() {
        let folder = tempfile::tempdir().unwrap();
        let mut bytes = std::fs::read(for_tests().path()).unwrap();
        bytes[5000] ^= 1;
        std::fs::write(folder.path().join(FILE_NAME), bytes).unwrap();
        let pack = Pack::open(folder.path()).unwrap();
        assert!(!pack.is_intact());
        let error = pack.network("face_detection_short_range").unwrap_err();
        assert!(matches!(error, PackError::Damaged { .. }), "{error}");
    }

    #[test]
    fn archive_with_another_checksum_leaves_no_pack() {
        let (folder, archives) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::fs::write(archives.path().join("mediapipe-0.10.21-py3-none-any.whl"), "other")
            .unwrap();
        let error = Pack::install(folder.path(), Some(archives.path())).unwrap_err();
        assert!(matches!(error, PackError::Checksum(_)), "{error}");
        let left: Vec<_> =
            folder.path().read_dir().unwrap().map(|e| e.unwrap().file_name()).collect();
        assert_eq!(left, ["facebooth.lock"]);
    }
}
