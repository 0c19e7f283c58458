//! `facebooth animate`.

use std::io::BufWriter;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use rayon::prelude::*;

use crate::export;
use crate::motion::{Animation, Bvh, DEFAULT_BANDS};

/// Fills in a key-framed sketch from motion capture.
///
/// A joint whose rotation never changes is synthesised, and the others are textured. The result has
/// the sketch's skeleton, frame time and length.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SKETCH.bvh")]
    sketch: PathBuf,
    /// The mocap to draw on, of any skeleton and frame rate.
    #[arg(long, value_name = "BVH", required = true, num_args = 1..)]
    mocap: Vec<PathBuf>,
    #[arg(short, long, value_name = "OUT.bvh")]
    out: PathBuf,
    /// The keyed angles that choose the mocap [default: the hips and knees].
    #[arg(long = "match", value_name = "JOINT[.x]", value_delimiter = ',')]
    matching: Vec<String>,
    /// The keyed joints to texture [default: all].
    #[arg(long, value_name = "JOINT", value_delimiter = ',')]
    texture: Vec<String>,
    /// How many of the highest bands come from the mocap: 1 is from about 9 Hz up, and each adds an octave.
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BANDS, value_parser = clap::value_parser!(u32).range(0..=8))]
    bands: u32,
    /// Which of the best paths through the matches to take.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    path: usize,
    /// The least share of the matched motion that unkeyed joints keep where the match is poor, from 0 to 1.
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    min_confidence: f32,
    /// Draws the bands, the fragments, the chosen path and the confidence in it.
    #[arg(long, value_name = "PNG")]
    plot: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let sketch = Bvh::read(&self.sketch)?;
        let mocap =
            self.mocap.par_iter().map(|path| Bvh::read(path)).collect::<Result<Vec<_>, _>>()?;
        let (result, trace) = Animation {
            sketch: &sketch,
            mocap: &mocap,
            matching: &self.matching,
            textured: &self.texture,
            bands: self.bands,
            path: self.path,
            min_confidence: self.min_confidence,
        }
        .run()?;

        super::make_parent(&self.out)?;
        result.write(BufWriter::new(fs_err::File::create(&self.out)?))?;
        if let Some(path) = &self.plot {
            let plot = export::plot(&trace, &sketch.skeleton)?;
            super::make_parent(path)?;
            export::save_picture(path, &plot)?;
        }
        Ok(())
    }
}

fn share(text: &str) -> Result<f32, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("it must be a number from 0 to 1")
}
