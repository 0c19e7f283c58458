//! What goes into the state machine, and what comes out.

use super::state::KeptVisit;
use crate::guide::Hint;
use crate::scan::{Cue, Refusal};
use crate::visits::Counter;

/// Names one try at a scan, and all that follows from it. A retake gets a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VisitId(u64);

impl VisitId {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// What someone at the screen asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(strum::EnumIter))]
pub enum Action {
    Begin,
    Agree,
    Decline,
    Start,
    Cancel,
    Keep,
    Retake,
    Delete,
    /// Answers a question with yes.
    Confirm,
    /// Answers it with no.
    Back,
    MarkOtherAnswer,
    Done,
    OpenPanel,
    /// Begins a visit that is neither kept nor counted.
    Rehearse,
}

/// What a worker reports.
#[derive(Clone, Debug, PartialEq)]
pub enum FlowEvent {
    /// It is dropped unless that visit is the present one.
    Visit(VisitId, VisitEvent),
    CameraLost(String),
    CameraBack,
    OutOfOrder(String),
    /// Avatars can be made.
    InOrder,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VisitEvent {
    Hint(Hint),
    Presence(Presence),
    ScanProgress { cue: Cue, done: f32 },
    ScanEnded,
    Refused(Refusal),
    AvatarBuilt,
    Saved(Result<KeptVisit, String>),
    Deleted(Result<(), String>),
    Failed(String),
}

/// Whom the camera sees. Before the scan, any face counts as the visitor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Visitor,
    Stranger,
    Nobody,
}

/// What the workers must do.
#[derive(Clone, Debug, PartialEq)]
pub enum FlowCommand {
    Count(Counter),
    /// Answered by [`VisitEvent::Saved`].
    Keep(VisitId),
    /// Drops a scan that was not kept. Answered by [`VisitEvent::Deleted`].
    Discard(VisitId),
    /// Deletes the kept visit with this code. Answered by [`VisitEvent::Deleted`].
    Delete(VisitId, String),
}
