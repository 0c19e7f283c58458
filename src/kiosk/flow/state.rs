//! The states of the booth, and what each of them needs and allows.

use crate::guide::Hint;
use crate::scan::{Cue, Refusal};

/// A character waits this long for its visitor to come back.
pub const AWAY_S: f64 = 20.0;

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(test, derive(strum::EnumCount))]
pub enum State {
    #[default]
    Attract,
    Consent,
    Positioning(Hint),
    Countdown,
    Scanning {
        cue: Cue,
        done: f32,
    },
    Building,
    Refused(Refusal),
    /// With why the last try to keep the avatar failed.
    Showing(Option<String>),
    /// The countdown to the portrait, after which the avatar is kept.
    Posing,
    /// The second step before a scan is lost. The single key chooses the marked answer.
    Confirming {
        question: Question,
        is_yes_marked: bool,
    },
    Saving,
    Kept(KeptVisit),
    /// Lasts until nothing of the visitor is left.
    Deleting,
    Deleted,
    NoCamera(String),
    /// One visit went wrong. The next may work.
    Failed(String),
    /// No avatar can be made, so no visit can begin. The operator's panel still opens.
    OutOfOrder(String),
    Operator,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// Whether to drop a scan that has not been kept.
    Discard,
    /// Whether to drop it and scan again.
    Retake,
    /// Whether to delete a visit from the disk.
    Delete(KeptVisit),
}

/// What a visitor needs to get their files.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptVisit {
    pub code: String,
    /// The URL of its take-home page.
    pub link: Option<String>,
}

/// What the camera's frames are used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CaptureMode {
    /// Nobody has agreed, so no pixel is looked at.
    #[default]
    Off,
    Position {
        holds_exposure: bool,
    },
    Scan,
    /// Frames are not read while an avatar is built, which needs every core.
    Paused,
    /// Only to see whether anyone is there.
    Presence,
    /// To know the visitor, and to copy their pose.
    Mirror {
        /// Whether a visitor who hides their face counts as gone.
        needs_face: bool,
    },
    /// The operator has asked to measure a white sheet. No state has this mode by itself.
    WhiteSheet,
    /// Shows the operator what the camera sees. No state has this mode by itself.
    SetUp,
}

/// How long a state lasts before the booth returns to its first screen.
pub(super) struct Timeouts {
    /// Without its visitor in front of the camera.
    pub absent_s: f64,
    /// With no touch or key, and no sight of a visitor whose face is known.
    pub idle_s: f64,
}

impl State {
    pub fn capture_mode(&self) -> CaptureMode {
        match self {
            Self::Positioning(_) => CaptureMode::Position { holds_exposure: false },
            Self::Countdown => CaptureMode::Position { holds_exposure: true },
            Self::Scanning { .. } => CaptureMode::Scan,
            Self::Building => CaptureMode::Paused,
            Self::Refused(_) => CaptureMode::Presence,
            Self::Showing(_) | Self::Saving | Self::Kept(_) => {
                CaptureMode::Mirror { needs_face: false }
            }
            // What cannot be undone is only for someone who is known by their face.
            Self::Posing | Self::Confirming { .. } => CaptureMode::Mirror { needs_face: true },
            Self::Attract
            | Self::Consent
            | Self::Deleting
            | Self::Deleted
            | Self::NoCamera(_)
            | Self::Failed(_)
            | Self::OutOfOrder(_)
            | Self::Operator => CaptureMode::Off,
        }
    }

    /// Whether a visitor's scan or avatar may be in memory. Entering any other state discards them.
    pub fn holds_face(&self) -> bool {
        match self.capture_mode() {
            CaptureMode::Paused | CaptureMode::Mirror { .. } => true,
            CaptureMode::Off
            | CaptureMode::Position { .. }
            | CaptureMode::Scan
            | CaptureMode::Presence
            | CaptureMode::WhiteSheet
            | CaptureMode::SetUp => false,
        }
    }

    /// Whether no visitor has begun, so that the booth can change its event.
    pub fn is_between_visits(&self) -> bool {
        matches!(self, Self::Attract | Self::Operator | Self::NoCamera(_) | Self::OutOfOrder(_))
    }

    /// Whether a visitor would notice a background job, by a worse scan or a longer wait.
    pub fn pauses_jobs(&self) -> bool {
        matches!(
            self,
            Self::Countdown | Self::Scanning { .. } | Self::Building | Self::Posing | Self::Saving
        )
    }

    /// Whether the visit is on the disk.
    pub fn is_kept(&self) -> bool {
        matches!(self, Self::Kept(_) | Self::Confirming { question: Question::Delete(_), .. })
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        const NEVER: f64 = f64::INFINITY;
        let (absent_s, idle_s) = match self {
            Self::Attract | Self::NoCamera(_) | Self::OutOfOrder(_) => (NEVER, NEVER),
            Self::Saving | Self::Deleting => (NEVER, NEVER),
            Self::Consent => (NEVER, 40.0),
            Self::Positioning(_) | Self::Countdown | Self::Scanning { .. } => (15.0, 90.0),
            Self::Building
            | Self::Showing(_)
            | Self::Posing
            | Self::Confirming { .. }
            | Self::Kept(_) => (AWAY_S, 90.0),
            Self::Refused(_) => (15.0, 30.0),
            Self::Deleted => (NEVER, 4.0),
            Self::Failed(_) => (NEVER, 10.0),
            Self::Operator => (NEVER, 120.0),
        };
        Timeouts { absent_s, idle_s }
    }
}
