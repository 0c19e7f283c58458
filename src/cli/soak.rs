//! `facebooth soak`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::json;

use super::vitals::Vitals;
use crate::catalogue::Catalogue;
use crate::character::Character;
use crate::demo::{Visitor, VisitorSpec};
use crate::gpu::Gpu;
use crate::kiosk::{Scenario, Soak};
use crate::mesh::quantile;
use crate::pack::Pack;
use crate::visits;

/// Caches and the heap fill during these visits. As many after them are compared with as many at the end.
const SETTLING_VISITS: usize = 20;
/// The heap's use varies by this much from one visit to the next.
const MEMORY_SLACK: f32 = 1.1;
/// A disk with more room than this is surely in use for something else.
const MAX_SCRATCH_BYTES: u64 = 1 << 30;

/// Runs visits back to back with faults mixed in, and fails if one is lost or anything leaks.
#[derive(clap::Args)]
pub struct Args {
    /// It takes 60 to judge leaks.
    #[arg(long, value_name = "N", default_value_t = 200)]
    visits: usize,
    /// A scratch disk of up to 1 GiB, such as a tmpfs, which is really filled. Without one, saves are
    /// made to fail by taking their folder away.
    #[arg(long, value_name = "DIR")]
    disk: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let place = self.disk.clone().unwrap_or_else(std::env::temp_dir);
        ensure!(
            self.disk.is_none() || visits::free_bytes(&place)? <= MAX_SCRATCH_BYTES,
            "{} has over 1 GiB free, so it is not filled; give a small scratch disk",
            place.display()
        );
        let data = tempfile::tempdir_in(place)?;
        let gpu = Gpu::headless()?;
        let catalogue = Catalogue::built_in()?;
        let character = Character::load(&super::open_pack()?)?;
        let [visitor, stranger] = [0, 1]
            .map(|index| Visitor::new(&character, &catalogue.wardrobe, &VisitorSpec::all()[index]));
        let people = [visitor?, stranger?];
        drop(character);
        let may_fill = self.disk.is_some();
        let mut soak =
            Soak::open(&gpu, catalogue.into(), Pack::folder(), people, data.path(), may_fill)?;
        let mut history = Vec::new();
        for (visit, scenario) in (1..=self.visits).zip(Scenario::CYCLE.into_iter().cycle()) {
            soak.visit(scenario).with_context(|| format!("visit {visit} went wrong"))?;
            let vitals = Vitals::now(&gpu)?;
            super::output::print(json!({"visit": visit, "fate": scenario, "after": vitals}))?;
            history.push(vitals);
        }
        check_level(&history)
    }
}

fn check_level(history: &[Vitals]) -> anyhow::Result<()> {
    if history.len() < 3 * SETTLING_VISITS {
        tracing::warn!("too few visits to judge leaks");
        return Ok(());
    }
    let spans = [SETTLING_VISITS, history.len() - SETTLING_VISITS]
        .map(|from| &history[from..][..SETTLING_VISITS]);
    let check = |what: &str, slack: f32, count: fn(&Vitals) -> usize| {
        let [early, late] = spans.map(|span| {
            quantile(span.iter().map(|vitals| count(vitals) as f32), 0.5).unwrap_or(0.0)
        });
        ensure!(late <= early * slack, "{what} grew from {early} to {late}");
        Ok(())
    };
    check("memory, in MB,", MEMORY_SLACK, |vitals| vitals.memory_mb)?;
    check("the number of threads", 1.0, |vitals| vitals.threads)?;
    check("the number of open files", 1.0, |vitals| vitals.open_files)?;
    check("the number of GPU objects", 1.0, |vitals| vitals.gpu_objects)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leak_is_named_but_settling_and_a_blip_are_none() {
        let run = |open_files: fn(usize) -> usize| {
            let vitals = |visit: usize| Vitals {
                memory_mb: 300 + 10 * visit.min(15),
                peak_memory_mb: 0,
                threads: 9 + usize::from(visit == 90),
                open_files: open_files(visit),
                gpu_objects: 80,
            };
            check_level(&Vec::from_iter((0..100).map(vitals))).map_err(|error| error.to_string())
        };
        assert_eq!(run(|_| 5), Ok(()));
        assert_eq!(
            run(|visit| 5 + visit / 50).unwrap_err(),
            "the number of open files grew from 5 to 6"
        );
    }
}
