//! What is wrong in the data folder, and how to mend it. The log, the operator's panel and `doctor`
//! all say it in these words.

use std::fmt;
use std::path::Path;

use super::{Counts, Inventory, PinLock, RecordFault, VisitError};

const CONFIRM_CLOCK: &str = "check the clock, and confirm it under Health in the operator's panel \
                             or with `facebooth visits confirm-clock`";
const USE_LATER_RELEASE: &str = "use the release that wrote it, or make the file readable";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub finding: String,
    pub remedy: String,
}

impl Problem {
    pub fn new(finding: impl ToString, remedy: impl ToString) -> Self {
        Self { finding: finding.to_string(), remedy: remedy.to_string() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.finding, self.remedy)
    }
}

/// The words for a problem stay the same while it lasts, so a caller can tell which are new.
pub fn find_problems(data: &Path, inventory: &Inventory) -> Vec<Problem> {
    let mut problems = Vec::from_iter(clock_problem(inventory));
    problems.extend(inventory.erase_error.iter().map(|error| {
        Problem::new(
            format!("expired visits are not erased ({error})"),
            "make the data folder writable, and any public one",
        )
    }));
    problems.extend(pin_problem(data));
    problems.extend(counts_problems(data));
    problems.extend(visit_problems(inventory));
    problems
}

fn clock_problem(inventory: &Inventory) -> Option<Problem> {
    let jump_s = inventory.clock_jump_s?;
    let minutes = (jump_s.unsigned_abs() + 30) / 60;
    let span = match minutes {
        ..120 => format!("{minutes} minutes"),
        120..2880 => format!("{} hours", (minutes + 30) / 60),
        _ => format!("{} days", (minutes + 720) / 1440),
    };
    let finding = match jump_s {
        _ if minutes == 0 => "the clock has not been set".into(),
        ..0 => format!("the clock is {span} earlier than expected"),
        _ => format!("the clock is {span} later than expected"),
    };
    let effect = "links are closed, and a visit is erased only once its time has really run";
    Some(Problem::new(format!("{finding}, so {effect}"), CONFIRM_CLOCK))
}

fn pin_problem(data: &Path) -> Option<Problem> {
    Some(match PinLock::load(data).err()? {
        VisitError::DamagedPin(path) => Problem::new(
            "the PIN's file is damaged, so the operator's panel stays locked",
            format!("delete {}, and then choose a new PIN", path.display()),
        ),
        error => Problem::new(error, USE_LATER_RELEASE),
    })
}

fn counts_problems(data: &Path) -> Vec<Problem> {
    let damaged = Counts::load(data).and_then(|counts| Ok(counts.damaged_files(data)?));
    match damaged {
        Ok(files) => Vec::from_iter(files.iter().map(|file| {
            Problem::new(
                format!("the counts in {} are damaged, so counting begins again", file.display()),
                "copy out what you need of that file, and delete it",
            )
        })),
        Err(error) => {
            vec![Problem::new(format!("nothing is counted, as {error}"), USE_LATER_RELEASE)]
        }
    }
}

fn visit_problems(inventory: &Inventory) -> impl Iterator<Item = Problem> {
    inventory.visits.iter().filter_map(|visit| {
        let code = &visit.code;
        let hours = visit.term_s() / 3600;
        Some(match &visit.fault {
            Some(RecordFault::Damaged) => Problem::new(
                format!(
                    "the visit {code} has a damaged visit.json, so its link is closed and it is \
                     erased {hours} h after its folder last changed"
                ),
                "export it if it is wanted, and delete it",
            ),
            Some(RecordFault::Unreadable(reason)) => Problem::new(
                format!("the visit {code} will not expire, as {reason}"),
                format!("{USE_LATER_RELEASE}, or delete the visit"),
            ),
            None if visit.undated => Problem::new(
                format!(
                    "the visit {code} was saved under a wrong clock, so its link is closed and it \
                     is erased once its {hours} h have really passed"
                ),
                CONFIRM_CLOCK,
            ),
            None => return None,
        })
    })
}
