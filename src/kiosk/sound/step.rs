//! The steps of a visit as they are heard: each one's earcon, prompt and timing.

use crate::audio::Earcon;
use crate::guide::Hint;
use crate::kiosk::flow::{Flow, State};
use crate::kiosk::phrases;
use crate::scan::{Cue, Refusal};

/// A hint, or a lost head, must last this long to be heard. Many pass while a visitor sits down.
const SETTLE_S: f64 = 0.4;
/// How often a guiding tone comes while the visitor gets into place, and while they turn their head.
const HINT_REPEAT_S: f64 = 1.6;
const CUE_REPEAT_S: f64 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Step {
    #[default]
    NoVisitor,
    Hint(Hint),
    /// With the number on the screen.
    Countdown(u32),
    Cue(Cue),
    Refused(Refusal),
    /// The visitor's face has landed on the character.
    Reveal,
    Posing(u32),
    Portrait,
    /// The rest of a visit, which has only music.
    Watching,
}

impl Step {
    pub fn of(flow: &Flow, is_morphing: bool) -> Self {
        match *flow.state() {
            State::Positioning(hint) => Self::Hint(hint),
            State::Countdown => Self::Countdown(flow.countdown()),
            State::Scanning { cue, .. } => Self::Cue(cue),
            State::Building => Self::Cue(Cue::Done),
            State::Refused(refusal) => Self::Refused(refusal),
            State::Showing(_) if is_morphing => Self::Reveal,
            State::Posing => Self::Posing(flow.countdown()),
            State::Saving => Self::Portrait,
            ref state if state.holds_face() => Self::Watching,
            _ => Self::NoVisitor,
        }
    }

    pub fn earcon(self) -> Option<Earcon> {
        use Hint::*;
        Some(match self {
            Self::NoVisitor | Self::Watching | Self::Hint(NoFace | HoldStill) => return None,
            Self::Hint(MoveLeft | TurnLeft) | Self::Cue(Cue::TurnLeft) => Earcon::Left,
            Self::Hint(MoveRight | TurnRight) | Self::Cue(Cue::TurnRight) => Earcon::Right,
            Self::Hint(MoveUp | LookUp) | Self::Cue(Cue::LookUp) => Earcon::Up,
            Self::Hint(MoveDown | LookDown) | Self::Cue(Cue::LookDown) => Earcon::Down,
            Self::Hint(MoveCloser | MoveBack | LevelHead | TooDark | TooBright)
            | Self::Cue(Cue::ComeBack) => Earcon::Attention,
            Self::Hint(Ready) | Self::Cue(Cue::Done) => Earcon::Ready,
            Self::Cue(Cue::LookAhead) => Earcon::Ahead,
            Self::Countdown(_) | Self::Posing(_) => Earcon::Tick,
            Self::Refused(_) => Earcon::Refusal,
            Self::Reveal => Earcon::Reveal,
            Self::Portrait => Earcon::Shutter,
        })
    }

    /// The key of its phrase.
    pub fn prompt(self) -> Option<&'static str> {
        Some(match self {
            Self::NoVisitor | Self::Watching | Self::Portrait => return None,
            // These two are over before they could be said. The countdown's prompt stands for both.
            Self::Hint(Hint::Ready) | Self::Cue(Cue::LookAhead) => return None,
            Self::Hint(hint) => phrases::of_hint(hint),
            Self::Cue(cue) => phrases::of_cue(cue),
            Self::Refused(refusal) => phrases::of_refusal(refusal),
            Self::Countdown(_) => "cue.countdown",
            Self::Reveal => "visit.showing",
            Self::Posing(_) => "visit.pose",
        })
    }

    /// Whether its prompt cuts off the last one, which has become wrong.
    pub fn interrupts(self) -> bool {
        matches!(self, Self::Cue(_) | Self::Refused(_) | Self::Reveal | Self::Posing(_))
    }

    pub fn settle_s(self) -> f64 {
        if matches!(self, Self::Hint(_) | Self::Cue(Cue::ComeBack)) { SETTLE_S } else { 0.0 }
    }

    /// How often its earcon comes. It is infinite unless the step waits for the visitor to do something.
    pub fn repeat_s(self) -> f64 {
        match self {
            Self::Hint(Hint::Ready) | Self::Cue(Cue::LookAhead | Cue::Done) => f64::INFINITY,
            Self::Hint(_) | Self::Cue(Cue::ComeBack) => HINT_REPEAT_S,
            Self::Cue(_) => CUE_REPEAT_S,
            _ => f64::INFINITY,
        }
    }
}
