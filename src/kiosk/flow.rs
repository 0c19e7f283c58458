//! The steps of a visit, and what leads from one to the next. It knows no screen, clock or disk.

use std::path::PathBuf;

use crate::guide::Hint;
use crate::scan::Cue;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Step {
    #[default]
    Opening,
    Positioning(Hint),
    Scanning {
        cue: Cue,
        done: f32,
    },
    Building,
    Showing(Export),
    /// With what to do better.
    Refused(Vec<&'static str>),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Export {
    NotAsked,
    Saving,
    Saved(PathBuf),
    Failed(String),
}

/// What someone at the screen can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Start,
    Export,
    StartOver,
}

/// What the worker reports.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Advised(Hint),
    Scanned { cue: Cue, done: f32 },
    ScanEnded,
    Built,
    Refused(Vec<&'static str>),
    Exported(Result<PathBuf, String>),
    Failed(String),
}

impl Step {
    pub fn allows(&self, action: Action) -> bool {
        match (self, action) {
            (Self::Positioning(hint), Action::Start) => *hint == Hint::Ready,
            (Self::Showing(export), Action::Export) => {
                matches!(export, Export::NotAsked | Export::Failed(_))
            }
            (Self::Showing(export), Action::StartOver) => *export != Export::Saving,
            (Self::Scanning { .. } | Self::Refused(_) | Self::Failed(_), Action::StartOver) => true,
            _ => false,
        }
    }

    pub fn take(&mut self, action: Action) {
        *self = match action {
            Action::Start => Self::Scanning { cue: Cue::default(), done: 0.0 },
            Action::Export => Self::Showing(Export::Saving),
            Action::StartOver => Self::Opening,
        };
    }

    /// A changed avatar has not been exported yet.
    pub fn restyle(&mut self) {
        if let Self::Showing(export @ Export::Saved(_)) = self {
            *export = Export::NotAsked;
        }
    }

    /// An event that was on its way when the step changed is dropped.
    pub fn hear(&mut self, event: Event) {
        *self = match (&*self, event) {
            (_, Event::Failed(reason)) => Self::Failed(reason),
            (Self::Opening | Self::Positioning(_), Event::Advised(hint)) => Self::Positioning(hint),
            (Self::Scanning { .. }, Event::Scanned { cue, done }) => Self::Scanning { cue, done },
            (Self::Scanning { .. }, Event::ScanEnded) => Self::Building,
            (Self::Building, Event::Built) => Self::Showing(Export::NotAsked),
            (Self::Building, Event::Refused(advice)) => Self::Refused(advice),
            (Self::Showing(_), Event::Exported(saved)) => {
                Self::Showing(saved.map_or_else(Export::Failed, Export::Saved))
            }
            _ => return,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn start_needs_the_head_in_place() {
        assert!(Step::Positioning(Hint::Ready).allows(Action::Start));
        assert!(!Step::Positioning(Hint::HoldStill).allows(Action::Start));
        assert!(!Step::Opening.allows(Action::Start));
    }

    #[test]
    fn cancelled_scan_never_shows_its_avatar() {
        let mut step = Step::Scanning { cue: Cue::LookDown, done: 0.9 };
        step.take(Action::StartOver);
        [Event::ScanEnded, Event::Built].into_iter().for_each(|event| step.hear(event));
        assert_eq!(step, Step::Opening);
    }

    #[test]
    fn failed_export_keeps_the_avatar_and_can_be_tried_again() {
        let mut step = Step::Showing(Export::Saving);
        assert!(!step.allows(Action::StartOver));
        step.hear(Event::Exported(Err("the disk is full".into())));
        assert!(step.allows(Action::Export));
    }
}
