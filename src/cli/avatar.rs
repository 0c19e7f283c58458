//! `facebooth avatar`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;

use crate::avatar::{Look, Studio};
use crate::character::wardrobe::{Style, WARDROBE};
use crate::export;
use crate::gpu::Gpu;
use crate::motion::Show;
use crate::scan::FaceScan;
use crate::stage::Stage;

/// Makes a character with a scanned face: head.obj, avatar.obj, portrait.png and avatar.json.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag file, or a folder that `scan` wrote.
    #[arg(value_name = "REC|SCAN_DIR")]
    input: PathBuf,
    /// The folder to write into.
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_name = "NAME", default_value_t = Look::default().hair, value_parser = names(&WARDROBE.hair))]
    hair: String,
    #[arg(long, value_name = "NAME", default_value_t = Look::default().outfit, value_parser = names(&WARDROBE.outfit))]
    outfit: String,
    #[arg(long, value_name = "NAME", default_value_t = Look::default().show, value_parser = PossibleValuesParser::new(Show::names()))]
    show: String,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let look =
            Look { hair: self.hair, outfit: self.outfit, show: self.show, ..Look::default() };
        let scan = if self.input.is_dir() {
            FaceScan::load(&self.input)?
        } else {
            super::scan::scan(&self.input, &self.out)?
        };
        let (gpu, pack) = (Gpu::headless()?, super::open_pack()?);
        let avatar = Arc::new(Studio::open(&gpu, &pack)?.build(&scan, &look)?);
        Ok(export::save(&self.out, &scan, &look, &avatar, &mut Stage::new(&gpu))?)
    }
}

fn names(styles: &'static [Style]) -> PossibleValuesParser {
    PossibleValuesParser::new(styles.iter().map(|style| style.name.as_str()))
}
