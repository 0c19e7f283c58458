//! `facebooth export`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;

use crate::avatar::Blending;
use crate::export::{self, Bust, BustHeight, Card};
use crate::gpu::Gpu;
use crate::scene::SceneRenderer;

/// Writes an avatar as one file for another program or a printer.
#[derive(clap::Args)]
pub struct Args {
    /// A folder that `avatar` wrote.
    #[arg(value_name = "AVATAR_DIR")]
    avatar: PathBuf,
    /// A .glb with the show, a .vrm for programs that animate it themselves, a bust as .stl or as .3mf
    /// in colour, or a card of 4×6 inches as .jpg.
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Makes a .glb of under 4 MB, for a phone's browser.
    #[arg(long)]
    small: bool,
    /// The height of a bust with its base, from 60 to 300 millimetres. The default is 120.
    #[arg(long, value_name = "MM")]
    height: Option<BustHeight>,
    /// What a card's QR code leads to. Without it, the card has none.
    #[arg(long, value_name = "URL")]
    link: Option<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let kind = super::ending_among(&self.out, &["glb", "vrm", "stl", "3mf", "jpg"])?;
        ensure!(kind == "glb" || !self.small, "--small is for a .glb");
        ensure!(
            matches!(kind, "stl" | "3mf") || self.height.is_none(),
            "--height is for a .stl or a .3mf"
        );
        ensure!(kind == "jpg" || self.link.is_none(), "--link is for a .jpg");
        let (scan, look) = export::load(&self.avatar)?;
        let gpu = Gpu::headless()?;
        let builder = super::open_avatar_builder(&gpu, super::open_catalogue())?;
        let avatar = Arc::new(builder.build(&builder.fit(&scan)?, &look, Blending::Baked)?);
        super::make_parent(&self.out)?;
        let bust = || Bust::of(&avatar, self.height.unwrap_or_default());
        match kind {
            "glb" if self.small => export::save_web_glb(&self.out, &avatar)?,
            "glb" => export::save_glb(&self.out, &avatar)?,
            "vrm" => export::save_vrm(&self.out, &avatar)?,
            "stl" => bust().save_stl(&self.out)?,
            "3mf" => bust().save_3mf(&self.out)?,
            _ => {
                let language = builder.catalogue.language(None);
                let lines =
                    Vec::from_iter(self.link.iter().map(|_| language.text("card.scan").into()));
                let card = Card { language, lines: &lines, url: self.link.as_deref() };
                card.save(&self.out, &avatar, &builder, &mut SceneRenderer::new(&gpu))?;
            }
        }
        Ok(())
    }
}
