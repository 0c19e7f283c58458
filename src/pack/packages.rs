//! The pinned package list, `assets/packages.toml`.

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::PackError;

const LIST: &str = include_str!("../../assets/packages.toml");

/// Raise this when baking or a baked type changes, so that installed packs are baked again.
const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub name: String,
    #[serde(default)]
    pub version: String,
    pub client: Client,
    pub sha256: Option<String>,
    pub take: Vec<Take>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Pip,
    Npm,
    Apt,
}

/// Files of a package that are baked the same way.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Take {
    pub bake: Bake,
    folder: String,
    files: Vec<String>,
    /// One for each file, where the archive itself cannot be pinned.
    #[serde(default)]
    pub sha256: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bake {
    Network,
    Figure,
    Morph,
    Expression,
    Proxy,
    Texture,
    Mocap,
}

impl Take {
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|file| format!("{}/{file}", self.folder))
    }
}

impl Bake {
    pub fn entry(self, name: &str) -> String {
        format!("{self:?}/{name}").to_lowercase()
    }
}

pub fn pinned() -> Vec<Package> {
    #[derive(Deserialize)]
    struct List {
        package: Vec<Package>,
    }
    toml::from_str::<List>(LIST).expect("assets/packages.toml is checked by the tests").package
}

/// A file's name in the pack.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// Tells a pack of this release from any other.
pub fn stamp() -> String {
    format!("{FORMAT_VERSION} {}", sha256(LIST.as_bytes()))
}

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
            let each_file = package.take.iter().all(|take| take.sha256.len() == take.files.len());
            assert!(package.sha256.is_some() || each_file, "{}", package.name);
        }
    }
}
