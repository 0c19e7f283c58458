//! The pinned package list, `assets/packages.toml`.
//!
//! The list is compiled into the program, so a release always bakes the same pack.

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::PackError;

const LIST: &str = include_str!("../../assets/packages.toml");
/// What the voice is to say.
pub const PROMPTS: &str = include_str!("../../assets/prompts.toml");

/// Raise this when baking or a baked type changes, so that installed packs are baked again.
const FORMAT_VERSION: u32 = 2;

/// A third-party package, and the files that are taken from it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub name: String,
    #[serde(default)]
    pub version: String,
    pub client: PackageManager,
    /// Whether the pack is installed without it if it cannot be had.
    #[serde(default)]
    pub optional: bool,
    /// The checksum of the whole archive, if it can be pinned.
    pub sha256: Option<String>,
    #[serde(rename = "take")]
    pub file_groups: Vec<FileGroup>,
}

/// The package manager that downloads a package.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PackageManager {
    Pip,
    Npm,
    Apt,
    /// Its repositories are not archives, so each file is fetched by itself.
    HuggingFace,
}

/// Files of a package that are baked the same way.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileGroup {
    pub bake: AssetKind,
    folder: String,
    files: Vec<String>,
    /// One for each file, where the archive itself cannot be pinned.
    #[serde(default)]
    pub sha256: Vec<String>,
}

/// The kind of asset that a file is baked into.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AssetKind {
    Network,
    Figure,
    Morph,
    Expression,
    Proxy,
    Texture,
    Mocap,
    Font,
    Script,
    Speech,
}

impl FileGroup {
    /// The files' paths inside the package.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|file| format!("{}/{file}", self.folder))
    }
}

impl AssetKind {
    /// The name of the pack entry for an asset of this kind.
    pub fn entry(self, name: &str) -> String {
        format!("{self:?}/{name}").to_lowercase()
    }
}

/// Every package in the list.
pub fn pinned() -> Vec<Package> {
    #[derive(Deserialize)]
    struct List {
        package: Vec<Package>,
    }
    toml::from_str::<List>(LIST).expect("assets/packages.toml is checked by the tests").package
}

/// A file's name without its folder or extensions, which is its name in the pack.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// A string that identifies this release's pack. It changes with the format, the package list or
/// the prompts.
pub fn stamp() -> String {
    format!("{FORMAT_VERSION} {}", sha256([LIST, PROMPTS].concat().as_bytes()))
}

/// Checks that `bytes` have the `pinned` SHA-256. `name` is for the error message.
pub fn verify(name: &str, bytes: &[u8], pinned: &str) -> Result<(), PackError> {
    if sha256(bytes) == pinned { Ok(()) } else { Err(PackError::Checksum(name.into())) }
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_file_is_pinned() {
        for package in super::pinned() {
            let each_file =
                package.file_groups.iter().all(|group| group.sha256.len() == group.files.len());
            assert!(package.sha256.is_some() || each_file, "{}", package.name);
        }
    }
}
