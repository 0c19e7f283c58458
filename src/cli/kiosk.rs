//! `facebooth kiosk`.

use std::sync::Arc;

use super::source::{SOURCES, SourceName};
use crate::catalogue::Catalogue;
use crate::kiosk::{KioskConfig, window};
use crate::pack::Pack;
use crate::visits::{MAX_KEEP_HOURS, Now, Settings, VisitStore};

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
        let store = VisitStore::new(&data);
        let catalogue = Arc::new(Catalogue::load(&data).or_else(|error| {
            tracing::warn!("the operator's own items are left out: {error}");
            Catalogue::built_in()
        })?);
        let settings = Settings::load(&data, &catalogue);

        // Visits must expire even if the booth fails to start, time after time.
        let keep_hours = settings.as_ref().map_or(MAX_KEEP_HOURS, |settings| settings.keep_hours.0);
        if let Err(error) = store.expire(&Now::read(), keep_hours) {
            tracing::warn!("expired visits are not erased: {error}");
        }

        let settings = settings?;
        let source = self.source.unwrap_or_else(|| SourceName::default_for(&settings));
        let source_phrase = match &source {
            SourceName::Camera(_) => None,
            SourceName::Demo(_) => Some("visit.demo"),
            SourceName::Recording(_) => Some("visit.recording"),
        };
        let feed = source.open(&settings, &catalogue)?;
        let pack_folder = Pack::folder();
        let config = KioskConfig { feed, source_phrase, catalogue, pack_folder, store, settings };
        Ok(window::open(config, !self.windowed)?)
    }
}
