//! What the booth says to the visitor, and the sign that goes with it.

use egui::Vec2;

use crate::guide::Hint;
use crate::scan::Cue;

/// Drawn on the mirror, so that nobody has to read or to work out their own left.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    None,
    /// A direction on the screen.
    Arrow(Vec2),
    Outward,
    Inward,
    Tick,
}

pub fn for_hint(hint: Hint) -> (&'static str, Sign) {
    match hint {
        Hint::NoFace => ("Step up and look at the screen", Sign::None),
        Hint::MoveCloser => ("Come closer", Sign::Outward),
        Hint::MoveBack => ("Move back a little", Sign::Inward),
        Hint::MoveLeft => ("Move to your left", Sign::Arrow(Vec2::LEFT)),
        Hint::MoveRight => ("Move to your right", Sign::Arrow(Vec2::RIGHT)),
        Hint::MoveUp => ("Move up", Sign::Arrow(Vec2::UP)),
        Hint::MoveDown => ("Move down", Sign::Arrow(Vec2::DOWN)),
        Hint::TurnLeft => ("Turn your head to the left", Sign::Arrow(Vec2::LEFT)),
        Hint::TurnRight => ("Turn your head to the right", Sign::Arrow(Vec2::RIGHT)),
        Hint::LookUp => ("Lift your chin", Sign::Arrow(Vec2::UP)),
        Hint::LookDown => ("Lower your chin", Sign::Arrow(Vec2::DOWN)),
        Hint::LevelHead => ("Hold your head level", Sign::None),
        Hint::TooDark => ("It is too dark to see you", Sign::None),
        Hint::TooBright => ("The light on your face is too bright", Sign::None),
        Hint::HoldStill => ("Hold still", Sign::None),
        Hint::Ready => ("That is just right", Sign::Tick),
    }
}

pub fn for_cue(cue: Cue) -> (&'static str, Sign) {
    match cue {
        Cue::LookAhead => ("Look straight ahead", Sign::None),
        Cue::TurnLeft => ("Slowly turn your head to the left", Sign::Arrow(Vec2::LEFT)),
        Cue::TurnRight => ("Slowly turn your head to the right", Sign::Arrow(Vec2::RIGHT)),
        Cue::LookUp => ("Face the screen and lift your chin", Sign::Arrow(Vec2::UP)),
        Cue::LookDown => ("Now lower your chin", Sign::Arrow(Vec2::DOWN)),
        Cue::ComeBack => ("Please face the screen again", Sign::None),
        Cue::Done => ("All done", Sign::Tick),
    }
}
