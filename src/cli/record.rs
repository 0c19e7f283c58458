//! `facebooth record`.

use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::ensure;

use super::source::SourceName;
use crate::capture::{self, bag};

/// Saves what a source sees as a .bag file that librealsense can play.
#[derive(clap::Args)]
pub struct Args {
    /// The .bag file to write. It must not exist yet.
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, value_name = "demo[:NAME]|FILE", default_value = "demo")]
    source: SourceName,
    /// Stops after this long, if the source has not ended by then.
    #[arg(long, value_name = "S", value_parser = super::seconds)]
    seconds: Option<f64>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let limit_s = self.seconds.unwrap_or(f64::INFINITY);
        ensure!(limit_s > 0.0, "--seconds must be more than zero");
        let frames = capture::read_ahead(self.source.opener()?()?);
        super::make_parent(&self.out)?;
        // A recording of a person cannot be made again, so none is ever overwritten.
        let mut writer = bag::Writer::new(BufWriter::new(fs_err::File::create_new(&self.out)?))?;
        for frame in super::counted(frames, "recording") {
            let frame = frame?;
            if frame.time_s >= limit_s {
                break;
            }
            writer.write(&frame)?;
        }
        writer.finish()?.into_inner().map_err(std::io::IntoInnerError::into_error)?;
        Ok(())
    }
}
