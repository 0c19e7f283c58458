//! `facebooth avatar`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;

use crate::avatar::{Blending, Look};
use crate::character::adjustments::Control;
use crate::character::wardrobe::WARDROBE;
use crate::export;
use crate::gpu::Gpu;
use crate::scan::FaceScan;
use crate::stage::Stage;

/// Makes a character with a scanned face: head.obj, avatar.obj, avatar.glb, portrait.png and avatar.json.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file, or a folder that `scan` wrote.
    #[arg(value_name = "REC|SCAN_DIR")]
    input: PathBuf,
    /// The folder to write into.
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, value_name = "NAME", default_value_t = Look::default().hair, value_parser = PossibleValuesParser::new(WARDROBE.hair.names()))]
    hair: String,
    /// `own` is the visitor's, as the scan saw it.
    #[arg(long, value_name = "NAME", default_value_t = Look::default().hair_colour, value_parser = PossibleValuesParser::new(WARDROBE.hair_colour.names()))]
    hair_colour: String,
    #[arg(long, value_name = "NAME", default_value_t = Look::default().accessory, value_parser = PossibleValuesParser::new(WARDROBE.accessory.names()))]
    accessory: String,
    #[arg(long, value_name = "NAME", default_value_t = Look::default().outfit, value_parser = PossibleValuesParser::new(WARDROBE.outfit.names()))]
    outfit: String,
    /// greeting, entrance, finale, idle, or one of the operator's. Several may be parted by commas.
    #[arg(long, value_name = "NAME", default_value_t = Look::default().show)]
    show: String,
    /// The mocap that textures the show: natural, or one of the operator's.
    #[arg(long, value_name = "NAME", default_value_t = Look::default().style)]
    style: String,
    /// The unit of length in the OBJ files.
    #[arg(long, value_enum, default_value_t)]
    units: export::Unit,
    /// Moves one of the booth's sliders, such as jaw=0.5. May be repeated.
    #[arg(long, value_name = "NAME=NUMBER", value_parser = setting)]
    set: Vec<(&'static Control, f32)>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let mut look = Look {
            hair: self.hair,
            hair_colour: self.hair_colour,
            accessory: self.accessory,
            outfit: self.outfit,
            show: self.show,
            style: self.style,
            ..Look::default()
        };
        self.set.iter().for_each(|(control, value)| look.adjustments.set(control, *value));
        let scan = if self.input.is_dir() {
            FaceScan::load(&self.input)?
        } else {
            super::scan::scan(&self.input, &self.out)?
        };
        let gpu = Gpu::headless()?;
        let studio = super::open_studio(&gpu)?;
        let avatar = Arc::new(studio.build(&studio.fit(&scan)?, &look, Blending::Baked)?);
        Ok(export::save(&self.out, &scan, &avatar, &mut Stage::new(&gpu), self.units)?)
    }
}

fn setting(text: &str) -> Result<(&'static Control, f32), String> {
    let (name, value) = super::named_number(text)?;
    Ok((Control::taking(name, value).map_err(|error| error.to_string())?, value))
}
