//! The shows, and the styles of motion capture that texture them.

use std::path::Path;

use rayon::prelude::*;

use super::files::{Asset, item_name, operator_files};
use super::{CatalogueError, Choices};
use crate::motion::{Bvh, Library, MotionError, Show};
use crate::pack::Pack;

/// The style that is made of the pack's clips.
pub const DEFAULT_STYLE: &str = "natural";
const PACK_CLIPS: [&str; 2] = ["01_01", "01_03"];
const MAX_SHOW_BYTES: u64 = 1 << 20;

pub(super) fn built_in() -> Result<Choices<Show>, CatalogueError> {
    let shows = Asset::all_in("shows").map(|Asset { path, text }| {
        Ok((item_name(path), Show::parse(&path.display().to_string(), text)?))
    });
    Choices::new("show", shows.collect::<Result<Vec<_>, MotionError>>()?)
}

pub(super) fn add_from(folder: &Path, shows: &mut Choices<Show>) -> Result<(), CatalogueError> {
    let read = |path: &Path| {
        let name = path.display().to_string();
        match fs_err::metadata(path)?.len() {
            ..=MAX_SHOW_BYTES => Show::parse(&name, &fs_err::read_to_string(path)?),
            _ => Err(MotionError::TooLarge(name, "1 MiB")),
        }
    };
    for path in operator_files(folder, "toml")? {
        shows.insert(item_name(&path), read(&path).map_err(|error| error.to_string()));
    }
    Ok(())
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
        styles.insert(item_name(&path), library.map_err(|error| error.to_string()));
    }
    Ok(styles)
}
