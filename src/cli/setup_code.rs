//! `facebooth setup-code`.

use super::output;
use crate::visits::{PinLock, VisitStore};

/// Prints the code that the operator's panel asks for before its first PIN can be chosen.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let data = super::data_folder();
        VisitStore::new(&data).create()?;
        Ok(output::print(PinLock::load(&data)?.setup_code()?)?)
    }
}
