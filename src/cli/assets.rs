//! `facebooth assets`.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::pack::Pack;

/// Manages the pack of third-party models, art and motion capture.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Downloads, verifies and bakes the pack, or mends a damaged one. Prints its path.
    Install {
        /// Takes the packages' archives from this folder instead of downloading them.
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Self::Install { from } = self;
        let pack = Pack::install(&Pack::folder(), from.as_deref())?;
        Ok(writeln!(io::stdout(), "{}", pack.path().display())?)
    }
}
