//! One loop of a show, or a mirrored visitor, as a moving picture: a GIF, or an MP4 through `ffmpeg`.
//! An MP4 of a show has its music.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use color_quant::NeuQuant;
use glam::UVec2;
use image::RgbaImage;
use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::{ExportError, stamp_for};
use crate::audio::SAMPLE_RATE_HZ;
use crate::avatar::{Animator, Avatar, Mirroring};
use crate::mirror::FacePose;
use crate::scene::{SceneRenderer, Shot};

/// A GIF counts in hundredths of a second.
const GIF_FRAME_CS: u16 = 6;
/// Of a GIF that is made for a visit.
pub const SMALL_GIF_SIZE: UVec2 = UVec2::new(360, 480);
const MP4_RATE_HZ: u32 = 30;
const AAC_BIT_RATE: &str = "192k";
/// One palette, from this many frames, serves the whole GIF, so that its colours do not flicker.
const PALETTE_FRAMES: u32 = 4;
/// Colours are looked up by this many of the highest bits of each channel.
const LOOKUP_BITS: usize = 6;

/// Is told before each frame how much of a clip is done, from 0 to 1. Breaking cancels the clip, and
/// leaves the part of its file that has been written. Before a long wait, it may release the renderer.
type Progress<'a> = &'a dyn Fn(f32, &mut SceneRenderer) -> ControlFlow<()>;

pub struct VideoClip<'a> {
    pub avatar: &'a Arc<Avatar>,
    pub shot: Shot,
    pub size: UVec2,
    pub motion: ClipMotion<'a>,
    pub tier: ClipTier,
}

#[derive(Clone, Copy)]
pub enum ClipMotion<'a> {
    /// One loop, from this time of the show on.
    Show { from_s: f64 },
    /// The mirror image of a visitor's poses. Each has its time, and they are in order.
    Mirror { poses: &'a [(f64, FacePose)], duration_s: f64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClipTier {
    Best,
    /// For someone who is waiting. A software device draws the cheap tier and scales it down, which is
    /// several times as quick. A GPU draws the best.
    Quick,
}

impl VideoClip<'_> {
    pub fn save_gif(
        &self,
        path: &Path,
        renderer: &mut SceneRenderer,
        progress: Progress,
    ) -> Result<(), ExportError> {
        let before_start = |_, renderer: &mut SceneRenderer| progress(0.0, renderer);
        let sample_s = self.duration_s() / f64::from(PALETTE_FRAMES);
        let samples = self.frames(renderer, sample_s, &before_start);
        let samples =
            samples.map(|frame| frame.map(RgbaImage::into_raw)).collect::<Result<Vec<_>, _>>()?;
        let palette = NeuQuant::new(10, 256, &samples.concat());
        let middle = |cell: usize, channel: usize| {
            ((cell >> (LOOKUP_BITS * channel)) << (8 - LOOKUP_BITS)) as u8 + 2
        };
        let nearest = |cell| {
            palette.index_of(&[middle(cell, 0), middle(cell, 1), middle(cell, 2), 255]) as u8
        };
        let lookup: Vec<u8> = (0..1 << (3 * LOOKUP_BITS)).into_par_iter().map(nearest).collect();

        let [width, height] = self.size.to_array().map(|side| side as u16);
        let file = BufWriter::new(fs_err::File::create(path)?);
        let mut gif = gif::Encoder::new(file, width, height, &palette.color_map_rgb())?;
        gif.set_repeat(gif::Repeat::Infinite)?;
        for picture in self.frames(renderer, f64::from(GIF_FRAME_CS) / 100.0, progress) {
            let index = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
                // An ordered dither hides the bands, and stays still from frame to frame.
                let dither = [[-3, 1], [3, -1]][y as usize % 2][x as usize % 2];
                let cell = |channel: usize| {
                    usize::from(pixel[channel].saturating_add_signed(dither) >> (8 - LOOKUP_BITS))
                        << (LOOKUP_BITS * channel)
                };
                lookup[cell(0) | cell(1) | cell(2)]
            };
            let buffer = picture?.enumerate_pixels().map(index).collect();
            gif.write_frame(&gif::Frame {
                width,
                height,
                buffer,
                delay: GIF_FRAME_CS,
                ..Default::default()
            })?;
        }
        Ok(gif.into_inner()?.flush()?)
    }

    pub fn save_mp4(
        &self,
        path: &Path,
        renderer: &mut SceneRenderer,
        progress: Progress,
    ) -> Result<(), ExportError> {
        let UVec2 { x, y } = self.size;
        let frame_s = f64::from(MP4_RATE_HZ).recip();
        let mut ffmpeg = Command::new("ffmpeg");
        let pictures =
            format!("-v error -y -f rawvideo -pix_fmt rgba -s {x}x{y} -r {MP4_RATE_HZ} -i -");
        ffmpeg.args(pictures.split(' '));
        let music = self.music_file(f64::from(self.frame_count(frame_s)) * frame_s)?;
        if let Some(music) = &music {
            let samples = format!("-f f32le -ar {SAMPLE_RATE_HZ} -ac 2 -i");
            ffmpeg.args(samples.split(' ')).arg(music.path()).args([
                "-c:a",
                "aac",
                "-b:a",
                AAC_BIT_RATE,
            ]);
        }
        // What phones can play has an even width and height.
        let options = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
             -colorspace bt709 -preset veryfast -crf 20 -movflags +faststart -f mp4";
        // An absolute path cannot be taken for an option or a protocol.
        ffmpeg.args(options.split(' ')).arg(std::path::absolute(path)?);
        let mut ffmpeg = ffmpeg
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(ExportError::NoFfmpeg)?;
        let mut input = ffmpeg.stdin.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        let mut frames = self.frames(renderer, frame_s, progress);
        let fed = frames.try_for_each(|picture| Ok(input.write_all(&picture?)?));
        drop(input);
        match ffmpeg.wait_with_output()? {
            done if done.status.success() || matches!(fed, Err(ExportError::Cancelled)) => fed,
            done => Err(failure(&done)),
        }
    }

    /// The clip's music as raw samples, if it has any. ffmpeg's standard input is taken by the pictures.
    fn music_file(&self, duration_s: f64) -> io::Result<Option<NamedTempFile>> {
        let soundtrack = &self.avatar.soundtrack;
        match self.motion {
            ClipMotion::Show { from_s } if !soundtrack.is_silent() => {
                let mut file = NamedTempFile::new()?;
                file.write_all(bytemuck::cast_slice(
                    &soundtrack.excerpt(from_s, duration_s).frames,
                ))?;
                Ok(Some(file))
            }
            _ => Ok(None),
        }
    }

    fn frame_count(&self, frame_s: f64) -> u32 {
        ((self.duration_s() / frame_s).round() as u32).max(1)
    }

    fn duration_s(&self) -> f64 {
        match self.motion {
            ClipMotion::Show { .. } => self.avatar.duration_s(),
            ClipMotion::Mirror { duration_s, .. } => duration_s,
        }
    }

    fn frames(
        &self,
        renderer: &mut SceneRenderer,
        frame_s: f64,
        progress: Progress,
    ) -> impl Iterator<Item = Result<RgbaImage, ExportError>> {
        let (from_s, mut mirror) = match self.motion {
            ClipMotion::Show { from_s } => (from_s, None),
            ClipMotion::Mirror { poses, .. } => {
                (0.0, Some((Mirroring::new(Default::default()), poses.iter().peekable())))
            }
        };
        let mut animator = Animator::at(self.avatar.clone(), from_s);
        let count = self.frame_count(frame_s);
        let stamp = stamp_for(self.avatar, self.size);
        (0..count).map(move |frame| {
            if progress(frame as f32 / count as f32, renderer).is_break() {
                return Err(ExportError::Cancelled);
            }
            let time_s = from_s + f64::from(frame) * frame_s;
            if let Some((mirroring, poses)) = &mut mirror {
                while let Some((_, pose)) = poses.next_if(|(seen_s, _)| *seen_s <= time_s) {
                    mirroring.see(*pose);
                }
                mirroring.drive(&mut animator, frame_s as f32, false);
            }
            animator.seek(time_s);
            Ok(stamp(match self.tier == ClipTier::Quick && renderer.is_software() {
                true => renderer.render_quickly(&animator, self.shot, self.size)?,
                false => renderer.render_frame(&animator, self.shot, self.size)?,
            }))
        })
    }
}

/// Writes a GIF of [`SMALL_GIF_SIZE`], with a third of the MP4's frames.
pub fn save_gif_of_mp4(path: &Path, mp4: &Path) -> Result<(), ExportError> {
    let UVec2 { x, y } = SMALL_GIF_SIZE;
    let filters = format!(
        "fps={},scale={x}:{y},split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=5",
        MP4_RATE_HZ / 3
    );
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-y", "-i"]).arg(std::path::absolute(mp4)?);
    ffmpeg.args(["-filter_complex", &filters, "-f", "gif"]).arg(std::path::absolute(path)?);
    let done = ffmpeg.output().map_err(ExportError::NoFfmpeg)?;
    if done.status.success() { Ok(()) } else { Err(failure(&done)) }
}

fn failure(ffmpeg: &Output) -> ExportError {
    let message = String::from_utf8_lossy(&ffmpeg.stderr);
    ExportError::Ffmpeg(message.lines().next().map_or(ffmpeg.status.to_string(), Into::into))
}
