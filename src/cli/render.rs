//! `facebooth render`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use glam::UVec2;

use crate::avatar::{Animator, Blending};
use crate::catalogue::Catalogue;
use crate::character::Blendshape;
use crate::export;
use crate::gpu::Gpu;
use crate::scene::{SceneRenderer, Shot};

/// Four times as many samples as this has pixels still fit in a small computer's memory.
const MAX_SIDE_PX: u32 = 4096;

/// Draws a still or a clip of an avatar's show, with no window.
#[derive(clap::Args)]
pub struct Args {
    /// A folder that `avatar` wrote.
    #[arg(value_name = "AVATAR_DIR")]
    avatar: PathBuf,
    /// A .png for a still, or a .gif or .mp4 for one loop of the show.
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    /// Seconds into the show, which loops.
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = super::seconds)]
    time: f64,
    #[arg(long, value_enum, default_value_t = View::Body)]
    view: View,
    /// Another stage than the avatar's own.
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
    /// Moves the camera around the avatar, toward its left side.
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true, value_parser = degrees)]
    yaw: f32,
    #[arg(long, value_name = "WxH", default_value = "960x1200", value_parser = size)]
    size: UVec2,
    /// Holds one of ARKit's expressions, such as jawOpen=0.5, instead of the show's. May be repeated.
    #[arg(long, value_name = "NAME=NUMBER", value_parser = expression)]
    expression: Vec<(Blendshape, f32)>,
    /// Blends the face in the shader, as the booth does under its sliders, instead of baking it.
    #[arg(long)]
    live: bool,
    /// Draws the swaying joints, their springs and the colliders.
    #[arg(long)]
    colliders: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    Face,
    Body,
    /// The show's own camera, which moves and cuts.
    Show,
}

impl Args {
    /// Gives the options their possible values, which come from the catalogue.
    pub fn with_choices(command: clap::Command, catalogue: &Catalogue) -> clap::Command {
        command.mut_arg("stage", |arg| {
            arg.value_parser(PossibleValuesParser::new(catalogue.stages.names()))
        })
    }

    pub fn run(self, catalogue: Arc<Catalogue>) -> anyhow::Result<()> {
        let kind = super::ending_among(&self.out, &["png", "gif", "mp4"])?;
        ensure!(kind == "png" || self.expression.is_empty(), "--expression is for a still");
        let (loaded, gpu) = rayon::join(|| export::load(&self.avatar), Gpu::headless);
        let ((scan, mut look), gpu) = (loaded?, gpu?);
        look.stage = self.stage.unwrap_or(look.stage);
        let limit_px = gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            self.size.max_element() <= limit_px,
            "this graphics device draws at most {limit_px} pixels a side"
        );

        let builder = super::open_avatar_builder(&gpu, catalogue)?;
        let blending = if self.live { Blending::Live } else { Blending::Baked };
        let avatar = Arc::new(builder.build(&builder.fit(&scan)?, &look, blending)?);
        let mut animator = Animator::at(avatar.clone(), self.time);
        if !self.expression.is_empty() {
            (animator.idle_weight, animator.show_face_weight) = (0.0, 0.0);
            animator.layer.expression = self.expression.iter().copied().collect();
            animator.seek(self.time);
        }
        let framing = match self.view {
            View::Face => Shot::FACE,
            View::Body => Shot::BODY,
            View::Show => Shot::SHOW,
        };
        let shot = Shot { yaw_deg: self.yaw, colliders: self.colliders, ..framing };
        let clip = export::VideoClip {
            avatar: &avatar,
            shot,
            size: self.size,
            motion: export::ClipMotion::Show { from_s: self.time },
            tier: export::ClipTier::Best,
        };
        let renderer = &mut SceneRenderer::new(&gpu);
        super::make_parent(&self.out)?;
        let never_cancel = &|_, _: &mut SceneRenderer| std::ops::ControlFlow::Continue(());
        Ok(match kind {
            "gif" => clip.save_gif(&self.out, renderer, never_cancel),
            "mp4" => clip.save_mp4(&self.out, renderer, never_cancel),
            _ => {
                let picture = renderer.render_image(&animator, shot, self.size)?;
                export::save_picture(&self.out, &export::stamp_for(&avatar, self.size)(picture))
            }
        }?)
    }
}

fn expression(text: &str) -> Result<(Blendshape, f32), String> {
    let (name, weight) = super::named_number(text)?;
    let blendshape = name.parse().ok().filter(|_| (0.0..=1.0).contains(&weight));
    blendshape.map(|blendshape| (blendshape, weight)).ok_or_else(|| {
        let names = Vec::from_iter(Blendshape::ALL.iter().map(|known| known.name()));
        format!("expected a number from 0 to 1, and one of: {}", names.join(", "))
    })
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|degrees: &f32| degrees.is_finite())
        .ok_or("expected a number of degrees")
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE_PX).contains(side));
    (text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?))))
    .ok_or_else(|| format!("expected a size such as 1280x720, at most {MAX_SIDE_PX} a side"))
}
