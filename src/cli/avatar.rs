//! `facebooth avatar`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;

use crate::avatar::{Blending, Look};
use crate::catalogue::{Catalogue, Choices, DEFAULT_STYLE};
use crate::character::adjustments::Control;
use crate::export;
use crate::gpu::Gpu;
use crate::scan::FaceScan;
use crate::scene::SceneRenderer;

/// Makes a character with a scanned face: head.obj, avatar.obj, avatar.glb, portrait.png and avatar.json.
#[derive(clap::Args)]
pub struct Args {
    /// A RealSense .bag or .db3 file, or a folder that `scan` wrote.
    #[arg(value_name = "REC|SCAN_DIR")]
    input: PathBuf,
    /// The folder to write into.
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Hair, a hat or a headscarf. `own` is made to look like the visitor's.
    #[arg(long, value_name = "NAME", required = false)]
    hair: String,
    /// `own` is the visitor's, as the scan saw it.
    #[arg(long, value_name = "NAME", required = false)]
    hair_colour: String,
    /// `own` is a pair like the visitor's, if they wore one.
    #[arg(long, value_name = "NAME", required = false)]
    glasses: String,
    #[arg(long, value_name = "NAME", required = false)]
    accessory: String,
    #[arg(long, value_name = "NAME", required = false)]
    outfit: String,
    /// `original` leaves the outfit in its own colours.
    #[arg(long, value_name = "NAME", required = false)]
    outfit_colour: String,
    /// The build of the body. It is never guessed.
    #[arg(long, value_name = "NAME", required = false)]
    body: String,
    #[arg(long, value_name = "NAME", required = false)]
    stage: String,
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    show: Vec<String>,
    /// The mocap that textures the show: natural, or one of the operator's.
    #[arg(long, value_name = "NAME", default_value = DEFAULT_STYLE)]
    style: String,
    /// The unit of length in the OBJ files.
    #[arg(long, value_enum, default_value_t)]
    units: export::Unit,
    /// Moves one of the booth's sliders, such as jaw=0.5. May be repeated.
    #[arg(long, value_name = "NAME=NUMBER", value_parser = setting)]
    set: Vec<(&'static Control, f32)>,
}

impl Args {
    /// Gives the options their defaults and their possible values, which come from the catalogue.
    pub fn with_choices(command: clap::Command, catalogue: &Catalogue) -> clap::Command {
        let (wardrobe, shows) = (&catalogue.wardrobe, &catalogue.shows);
        let show_help = format!(
            "{}, or one of the operator's. Several may be given, with commas between them",
            shows.names().join(", ")
        );
        command
            .mut_arg("hair", |arg| one_of(arg, &wardrobe.hair))
            .mut_arg("hair_colour", |arg| one_of(arg, &wardrobe.hair_colours))
            .mut_arg("glasses", |arg| one_of(arg, &wardrobe.glasses))
            .mut_arg("accessory", |arg| one_of(arg, &wardrobe.accessories))
            .mut_arg("outfit", |arg| one_of(arg, &wardrobe.outfits))
            .mut_arg("outfit_colour", |arg| one_of(arg, &wardrobe.outfit_colours))
            .mut_arg("body", |arg| one_of(arg, &wardrobe.bodies))
            .mut_arg("stage", |arg| one_of(arg, &catalogue.stages))
            .mut_arg("show", |arg| {
                arg.default_value(shows.default_name().to_owned()).help(show_help)
            })
    }

    pub fn run(self, catalogue: Arc<Catalogue>) -> anyhow::Result<()> {
        let scan = if self.input.is_dir() {
            FaceScan::load(&self.input)?
        } else {
            super::scan::scan(&self.input, &self.out)?
        };
        let gpu = Gpu::headless()?;
        let builder = super::open_avatar_builder(&gpu, catalogue)?;
        let mut look = Look {
            hair: self.hair,
            hair_colour: self.hair_colour,
            glasses: self.glasses,
            accessory: self.accessory,
            outfit: self.outfit,
            outfit_colour: self.outfit_colour,
            body: self.body,
            stage: self.stage,
            playlist: self.show,
            style: self.style,
            ..Look::default_in(&builder.catalogue)
        };
        for (control, value) in self.set {
            look.adjustments.set(control, value);
        }
        let avatar = Arc::new(builder.build(&builder.fit(&scan)?, &look, Blending::Baked)?);
        let (renderer, order) = (&mut SceneRenderer::new(&gpu), export::MeshOrder::WithPortrait);
        Ok(export::save(&self.out, &scan, &avatar, renderer, self.units, order)?)
    }
}

fn one_of<T>(arg: clap::Arg, choices: &Choices<T>) -> clap::Arg {
    let names = PossibleValuesParser::new(choices.names());
    arg.default_value(choices.default_name().to_owned()).value_parser(names)
}

fn setting(text: &str) -> Result<(&'static Control, f32), String> {
    let (name, value) = super::named_number(text)?;
    Ok((Control::taking(name, value).map_err(|error| error.to_string())?, value))
}
