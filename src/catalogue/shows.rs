//! The shows, and the styles of motion capture that texture them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::{Asset, folded, item_name, operator_files};
use super::{CatalogueError, Choices};
use crate::motion::{Bvh, Library, MotionError, Show, Vocabulary};
use crate::pack::Pack;

/// The style that is made of the pack's clips.
pub const DEFAULT_STYLE: &str = "natural";
const PACK_CLIPS: [&str; 2] = ["01_01", "01_03"];
const MAX_SHOW_BYTES: u64 = 1 << 20;

pub(super) fn built_in() -> Result<Choices<Show>, CatalogueError> {
    let vocabulary = vocabulary()?;
    let shows = Asset::all_in("shows").map(|Asset { path, text }| {
        Ok((item_name(path), Show::parse(&path.display().to_string(), text, None, &vocabulary)?))
    });
    Choices::new("show", shows.collect::<Result<Vec<_>, MotionError>>()?)
}

/// Adds a show for each name that a TOML file or a BVH file in the `folder` has, or both. Returns the
/// name of each that cannot be used, with the reason.
pub(super) fn add_from(
    folder: &Path,
    shows: &mut Choices<Show>,
) -> Result<Vec<(String, String)>, CatalogueError> {
    let vocabulary = vocabulary()?;
    let scripts = operator_files(folder, "toml")?;
    let script_names: HashMap<String, String> = scripts
        .iter()
        .rev()
        .map(|path| item_name(path))
        .map(|name| (folded(&name), name))
        .collect();
    let mut files: BTreeMap<String, [Option<PathBuf>; 2]> =
        scripts.into_iter().map(|path| (item_name(&path), [Some(path), None])).collect();
    for path in operator_files(folder, "bvh")? {
        let own = item_name(&path);
        let script = script_names.get(&folded(&own)).filter(|name| files[*name][1].is_none());
        let name = if files.contains_key(&own) { own } else { script.cloned().unwrap_or(own) };
        files.entry(name).or_default()[1] = Some(path);
    }
    let mut unusable = Vec::new();
    for (name, [script, take]) in files {
        let show = read(script.as_deref(), take.as_deref(), &vocabulary);
        let show = show.map_err(|error| error.to_string());
        unusable.extend(show.as_ref().err().map(|reason| (name.clone(), reason.clone())));
        // A file that is broken does not take away the show that it was to replace.
        if show.is_ok() || shows.get(&name).is_err() {
            shows.insert(name, show);
        }
    }
    Ok(unusable)
}

fn vocabulary() -> Result<Vocabulary, CatalogueError> {
    Asset::at("vocabulary.toml")?.parse()
}

fn read(
    script: Option<&Path>,
    take: Option<&Path>,
    vocabulary: &Vocabulary,
) -> Result<Show, MotionError> {
    let name = script.or(take).map(|path| path.display().to_string()).unwrap_or_default();
    let text = match script {
        Some(path) if fs_err::metadata(path)?.len() > MAX_SHOW_BYTES => {
            return Err(MotionError::TooLarge(name, "1 MiB"));
        }
        Some(path) => encoding_rs::UTF_8.decode(&fs_err::read(path)?).0.into_owned(),
        None => "version = 2".into(),
    };
    Show::parse(&name, &text, take, vocabulary)
}

/// The pack's style, and each BVH file in `styles` in the operator's `data` folder.
///
/// They are loaded apart from the [`Catalogue`](super::Catalogue), which must open without the pack.
pub fn load_styles(pack: &Pack, data: &Path) -> Result<Choices<Library>, CatalogueError> {
    let takes = PACK_CLIPS.par_iter().map(|name| Bvh::parse(name, &pack.mocap(name)?));
    let natural = Library::of(&takes.collect::<Result<Vec<_>, _>>()?)?;
    let mut styles = Choices::new("style", [(DEFAULT_STYLE.into(), natural)])?;
    for path in operator_files(&data.join("styles"), "bvh")? {
        let library = Bvh::read(&path).and_then(|take| Library::of(&[take]));
        let name = item_name(&path);
        if let Err(reason) = &library {
            tracing::warn!("`{name}` is left out: {reason}");
        }
        styles.insert(name, library.map_err(|error| error.to_string()));
    }
    Ok(styles)
}
