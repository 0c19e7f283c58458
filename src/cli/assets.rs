//! `facebooth assets`.

use std::path::PathBuf;

use crate::character::Character;
use crate::pack::Pack;
use crate::{export, facemap};

/// Manages the pack of third-party models, art and motion capture.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Downloads, verifies and bakes the pack, or mends a damaged one. Prints its path.
    Install {
        /// Takes the packages' archives from this folder instead of downloading them.
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Writes the head's four maps for an artist to paint over. It overwrites none.
    Maps {
        /// The folder to write into. By default it is the one that the booth reads.
        #[arg(short, long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let made = match self {
            Self::Install { from } => {
                Pack::install(&Pack::folder(), from.as_deref())?.path().into()
            }
            Self::Maps { out } => {
                write_maps(out.unwrap_or_else(|| super::data_folder().join("maps")))?
            }
        };
        Ok(super::output::print(made.display())?)
    }
}

fn write_maps(folder: PathBuf) -> anyhow::Result<PathBuf> {
    fs_err::create_dir_all(&folder)?;
    for (file, map) in facemap::built_in_maps(&Character::load(&super::open_pack()?)?) {
        match folder.join(file) {
            path if path.exists() => {
                tracing::warn!("{} is there already, and is kept", path.display())
            }
            path => export::save_picture(&path, &map)?,
        }
    }
    Ok(folder)
}
