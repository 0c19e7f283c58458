//! `facebooth kiosk`.

use super::source::{SOURCES, SourceName, demo_feed};
use crate::capture::{Frame, Source};
use crate::catalogue::Catalogue;
use crate::demo::{self, Visitor};
use crate::kiosk::{KioskConfig, window};
use crate::pack::Pack;
use crate::support::LogFile;
use crate::visits::{MAX_KEEP_HOURS, Now, Settings, VisitStore};

/// The demo visitor pulls their faces this often, which takes about two minutes. The booth then times out.
const DEMO_REPEATS: usize = 8;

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
        super::log::also_to(LogFile::new(&data));
        let settings = Settings::load(&data, &Catalogue::built_in()?);

        // Visits must expire even if the booth fails to start, time after time.
        let keep_hours = settings.as_ref().map_or(MAX_KEEP_HOURS, |settings| settings.keep_hours.0);
        if let Err(error) = store.expire(&Now::read(), keep_hours) {
            tracing::warn!("expired visits are not erased: {error}");
        }

        let (settings, catalogue) = (settings?, super::open_catalogue());
        let source = self.source.unwrap_or_else(|| SourceName::default_for(&settings));
        let source_phrase = match &source {
            SourceName::Camera(_) => None,
            SourceName::Demo(_) => Some("visit.demo"),
            SourceName::Recording(_) => Some("visit.recording"),
        };
        let feed = match source {
            SourceName::Demo(name) => demo_feed(name.as_deref(), &catalogue, demo_visit)?,
            _ => source.open(&settings, &catalogue)?,
        };
        let pack_folder = Pack::folder();
        let sound_device = Some(settings.sound_device.clone());
        let config = KioskConfig {
            feed,
            source_phrase,
            catalogue,
            pack_folder,
            store,
            settings,
            sound_device,
        };
        Ok(window::open(config, !self.windowed)?)
    }
}

/// The demo visitor is scanned, with no frame left out, and then plays with the mirror.
fn demo_visit(visitor: Visitor) -> impl Source {
    let scan = demo::visit();
    let scan_s = scan.len() as f64 / f64::from(demo::FRAMES_PER_SECOND);
    let faces = demo::film_in_real_time(visitor.clone(), demo::faces().repeat(DEMO_REPEATS));
    let later = move |frame: Frame| Frame { time_s: scan_s + frame.time_s, ..frame };
    demo::film(visitor, scan).chain(faces.map(move |frame| frame.map(later)))
}
