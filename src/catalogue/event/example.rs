//! Writes the example that a new event begins as.

use std::io::{self, Write};
use std::path::Path;

use super::{EVENT_FILE, SHOWS_FOLDER, phrases};
use crate::catalogue::CatalogueError;
use crate::catalogue::files::Asset;

/// Makes the folder if it is not there. It overwrites nothing.
pub fn write_example(folder: &Path) -> Result<(), CatalogueError> {
    let text = |path| Asset::at(path).map(|file| file.text);
    let english = text("languages/en.toml")?.split_once("\n\n").unwrap_or_default().1;
    let files = [
        (folder.join(EVENT_FILE), text("event/event.toml")?.into()),
        (
            folder.join(phrases::FOLDER).join("en.toml"),
            [text("event/phrases.txt")?, english].join("\n"),
        ),
        (folder.join(SHOWS_FOLDER).join("step-and-clap.toml"), text("event/dance.toml")?.into()),
    ];
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(CatalogueError::File(
            path.clone(),
            "it is there already, and is left as it is".into(),
        ));
    }
    let write = |(path, text): &(std::path::PathBuf, String)| -> io::Result<()> {
        fs_err::create_dir_all(path.parent().unwrap_or(folder))?;
        fs_err::File::create_new(path)?.write_all(text.as_bytes())
    };
    Ok(files.iter().try_for_each(write)?)
}
