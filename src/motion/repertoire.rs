//! The shows and the styles of mocap that the booth has: its own, and the operator's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::library::Library;
use super::show::Show;
use super::{Bvh, Clip, MotionError, Skeleton};
use crate::pack::Pack;

pub const DEFAULT_SHOW: &str = "greeting";
pub const DEFAULT_STYLE: &str = "natural";

const SHOWS: [(&str, &str); 4] = [
    ("entrance", include_str!("../../assets/shows/entrance.toml")),
    ("finale", include_str!("../../assets/shows/finale.toml")),
    ("greeting", include_str!("../../assets/shows/greeting.toml")),
    ("idle", include_str!("../../assets/shows/idle.toml")),
];
const PACK_CLIPS: [&str; 2] = ["01_01", "01_03"];
/// Far more than anyone would watch.
const MAX_IN_A_ROW: usize = 20;
const MAX_SHOW_BYTES: u64 = 1 << 20;

/// By name. A file that cannot be used is kept as the reason, so that it spoils nothing else.
struct Shelf<T>(BTreeMap<String, Result<T, MotionError>>);

pub struct Repertoire {
    shows: Shelf<Show>,
    styles: Shelf<Library>,
}

impl Repertoire {
    /// `data` is the operator's folder, which may hold `shows` and `styles`.
    pub fn load(pack: &Pack, data: &Path) -> Result<Self, MotionError> {
        let mut shows =
            Shelf(SHOWS.map(|(name, text)| (name.into(), Show::parse(name, text))).into());
        shows.add(files_in(&data.join("shows"), "toml")?, |path| {
            let name = path.display().to_string();
            match fs_err::metadata(path)?.len() {
                ..=MAX_SHOW_BYTES => Show::parse(&name, &fs_err::read_to_string(path)?),
                _ => Err(MotionError::TooLarge(name, "1 MiB")),
            }
        });
        let takes = PACK_CLIPS.par_iter().map(|name| Bvh::parse(name, &pack.mocap(name)?));
        let natural = Library::of(&takes.collect::<Result<Vec<_>, _>>()?)?;
        let mut styles = Shelf([(DEFAULT_STYLE.into(), Ok(natural))].into());
        styles.add(files_in(&data.join("styles"), "bvh")?, |path| Library::of(&[Bvh::read(path)?]));
        Ok(Self { shows, styles })
    }

    pub fn shows(&self) -> Vec<String> {
        self.shows.usable()
    }

    pub fn styles(&self) -> Vec<String> {
        self.styles.usable()
    }

    /// One show, or several parted by commas, as a character plays them who rests facing +Z with their
    /// soles at y = 0. The same seed gives the same clip.
    pub fn perform(
        &self,
        shows: &str,
        style: &str,
        skeleton: &Skeleton,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let (names, library) = (Vec::from_iter(shows.split(',')), self.styles.get("style", style)?);
        if names.len() > MAX_IN_A_ROW {
            return Err(MotionError::TooLarge("the list of shows".into(), "20"));
        }
        let clips = names.par_iter().enumerate().map(|(turn, name)| {
            self.shows.get("show", name)?.perform(skeleton, library, seed.wrapping_add(turn as u64))
        });
        let mut clips = clips.collect::<Result<Vec<Clip>, _>>()?;
        // Each begins with the pose on which the last ended.
        let mut whole = clips.remove(0);
        clips.into_iter().for_each(|clip| whole.poses.extend(clip.poses.into_iter().skip(1)));
        Ok(whole)
    }
}

impl<T> Shelf<T> {
    fn add(&mut self, files: Vec<PathBuf>, load: impl Fn(&Path) -> Result<T, MotionError>) {
        for path in files {
            // A comma would part the name in two.
            let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(',', " ");
            let loaded =
                load(&path).inspect_err(|error| tracing::warn!("`{name}` is left out: {error}"));
            self.0.insert(name, loaded);
        }
    }

    fn usable(&self) -> Vec<String> {
        self.0.iter().filter(|(_, item)| item.is_ok()).map(|(name, _)| name.clone()).collect()
    }

    fn get(&self, kind: &'static str, name: &str) -> Result<&T, MotionError> {
        let unknown = || MotionError::Unknown { kind, name: name.into(), choices: self.usable() };
        let item = self.0.get(name).ok_or_else(unknown)?.as_ref();
        item.map_err(|error| {
            MotionError::In(format!("the {kind} `{name}` cannot be used"), error.to_string())
        })
    }
}

/// None if there is no such folder. Hidden files are left out: macOS puts one beside each that it copies.
fn files_in(folder: &Path, extension: &str) -> std::io::Result<Vec<PathBuf>> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut paths = fs_err::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
            && !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    Ok(paths)
}
