//! `facebooth doctor`.

use std::path::PathBuf;

use anyhow::ensure;

use super::output;
use crate::support;

/// Checks the camera, USB, udev, graphics, sound, the asset pack and the data folder, and says how to mend each.
#[derive(clap::Args)]
pub struct Args {
    /// Also writes a .zip for support, with these findings, the log and the settings, and no faces.
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let data = super::data_folder();
        let checks = support::examine(&data, None);
        checks.iter().map(support::line_of).try_for_each(output::print)?;
        if let Some(path) = self.bundle {
            super::make_parent(&path)?;
            fs_err::write(path, support::bundle(&data, &checks)?)?;
        }
        ensure!(checks.iter().all(Result::is_ok), "the booth needs attention");
        Ok(())
    }
}
