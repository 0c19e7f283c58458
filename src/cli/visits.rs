//! `facebooth visits`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use jiff::{Timestamp, ZonedDateTime};
use serde_json::json;

use crate::export::Unit;
use crate::gpu::Gpu;
use crate::scene::SceneRenderer;
use crate::visits::{ClipKind, Counts, Handout, Options, Visits};

/// Lists, exports and deletes the visits that the booth has kept.
#[derive(clap::Subcommand)]
pub enum Args {
    /// Prints one JSON object a visit, the newest first.
    List,
    /// Makes a new folder for each visit, and prints its path. It overwrites nothing.
    Export {
        #[command(flatten)]
        which: Which,
        /// The folder or USB stick to export to.
        #[arg(short, long, value_name = "DIR")]
        out: PathBuf,
        /// The unit of length in the OBJ files.
        #[arg(long, value_enum, default_value_t)]
        units: Unit,
        /// Adds a clip of the show.
        #[arg(long, value_enum)]
        clip: Option<ClipKind>,
    },
    /// Removes every file of each visit, for good.
    Delete(Which),
    /// Prints today's counts as JSON.
    Counts,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Which {
    #[arg(value_name = "CODE")]
    codes: Vec<String>,
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let data = super::data_folder();
        let visits = Visits::open(&data)?;
        let kept = visits.list(Timestamp::now())?;
        match self {
            Self::List => {
                for visit in kept {
                    writeln!(
                        io::stdout(),
                        "{}",
                        json!({"code": visit.code, "saved": visit.saved, "expires": visit.expires})
                    )?;
                }
            }
            Self::Export { which, out, units, clip } => {
                let (codes, gpu) = (which.codes(&visits)?, Gpu::headless()?);
                let mut handout = Handout {
                    visits: &visits,
                    builder: &super::open_avatar_builder(&gpu)?,
                    renderer: &mut SceneRenderer::new(&gpu),
                };
                fs_err::create_dir_all(&out)?;
                let mut failed = 0;
                for code in &codes {
                    match handout
                        .export(code, &out, Options { unit: units, clip })
                        .with_context(|| format!("{code} is not exported"))
                    {
                        Ok(folder) => writeln!(io::stdout(), "{}", folder.display())?,
                        Err(error) if codes.len() == 1 => return Err(error),
                        Err(error) => {
                            tracing::warn!("{error:#}");
                            failed += 1;
                        }
                    }
                }
                ensure!(failed == 0, "{failed} of {} visits were not exported", codes.len());
            }
            Self::Delete(which) => {
                which.codes(&visits)?.iter().try_for_each(|code| visits.delete(code))?
            }
            Self::Counts => writeln!(
                io::stdout(),
                "{}",
                json!(Counts::load(&data)?.on(ZonedDateTime::now().date()))
            )?,
        }
        Ok(())
    }
}

impl Which {
    fn codes(&self, visits: &Visits) -> anyhow::Result<Vec<String>> {
        let mut codes = if self.all {
            visits.codes()?
        } else {
            self.codes.iter().map(|code| visits.find(code)).collect::<Result<_, _>>()?
        };
        codes.sort();
        codes.dedup();
        Ok(codes)
    }
}
