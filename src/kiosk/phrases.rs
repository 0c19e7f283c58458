//! The keys of the phrases that are both shown and spoken.

use crate::guide::Hint;
use crate::scan::{Cue, Refusal};

pub fn of_hint(hint: Hint) -> &'static str {
    match hint {
        Hint::NoFace => "hint.no_face",
        Hint::MoveCloser => "hint.move_closer",
        Hint::MoveBack => "hint.move_back",
        Hint::MoveLeft => "hint.move_left",
        Hint::MoveRight => "hint.move_right",
        Hint::MoveUp => "hint.move_up",
        Hint::MoveDown => "hint.move_down",
        Hint::TurnLeft => "hint.turn_left",
        Hint::TurnRight => "hint.turn_right",
        Hint::LookUp => "hint.look_up",
        Hint::LookDown => "hint.look_down",
        Hint::LevelHead => "hint.level_head",
        Hint::TooDark => "hint.too_dark",
        Hint::TooBright => "hint.too_bright",
        Hint::HoldStill => "hint.hold_still",
        Hint::Ready => "hint.ready",
    }
}

pub fn of_cue(cue: Cue) -> &'static str {
    match cue {
        Cue::LookAhead => "cue.look_ahead",
        Cue::TurnLeft => "cue.turn_left",
        Cue::TurnRight => "cue.turn_right",
        Cue::LookUp => "cue.look_up",
        Cue::LookDown => "cue.look_down",
        Cue::ComeBack => "cue.come_back",
        Cue::Done => "cue.done",
    }
}

/// The advice for the next try.
pub fn of_refusal(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::NoFace => "visit.no_face",
        Refusal::LeftEarly => "visit.left_early",
        Refusal::TooLittleSeen => "visit.too_little",
    }
}
