//! `facebooth kiosk`.

use super::source::{SOURCES, SourceName};
use crate::kiosk::{Setup, window};
use crate::visits::Settings;

/// Opens the booth. This is what runs when no command is given.
#[derive(clap::Args)]
pub struct Args {
    /// [default: a camera if there is one, and else the demo visitor]
    #[arg(long, value_name = SOURCES)]
    source: Option<SourceName>,
    /// Opens a window instead of filling the screen.
    #[arg(long)]
    windowed: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let data = super::data_folder();
        let settings = Settings::load(&data)?;
        let source = self.source.unwrap_or_else(|| SourceName::usual(&settings));
        let caption = match &source {
            SourceName::Camera(_) => None,
            SourceName::Demo(_) => Some("visit.demo"),
            SourceName::Recording(_) => Some("visit.recording"),
        };
        let feed = source.open(&settings)?;
        let setup = Setup { feed, caption, pack: super::open_pack()?, data, settings };
        Ok(window::open(setup, !self.windowed)?)
    }
}
