//! Guides the visitor into place, one hint at a time.

use egui::Vec2;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::guide::Hint;
use crate::kiosk::flow::Action;
use crate::kiosk::paint::Sign;

pub fn card<'a>(view: &VisitorView, hint: Hint) -> Card<'a> {
    let (phrase, sign) = phrase_and_sign(hint);
    Card::new(Picture::Mirror(sign, 0.0), view.text(phrase))
        .symbol_line("👓", view.text("hint.glasses"))
        .buttons(&[CardButton::CANCEL, CardButton::new(Action::Start, "button.start").primary()])
}

fn phrase_and_sign(hint: Hint) -> (&'static str, Sign) {
    match hint {
        Hint::NoFace => ("hint.no_face", Sign::Symbol("👤")),
        Hint::MoveCloser => ("hint.move_closer", Sign::Outward),
        Hint::MoveBack => ("hint.move_back", Sign::Inward),
        Hint::MoveLeft => ("hint.move_left", Sign::Arrow(Vec2::LEFT)),
        Hint::MoveRight => ("hint.move_right", Sign::Arrow(Vec2::RIGHT)),
        Hint::MoveUp => ("hint.move_up", Sign::Arrow(Vec2::UP)),
        Hint::MoveDown => ("hint.move_down", Sign::Arrow(Vec2::DOWN)),
        Hint::TurnLeft => ("hint.turn_left", Sign::Arrow(Vec2::LEFT)),
        Hint::TurnRight => ("hint.turn_right", Sign::Arrow(Vec2::RIGHT)),
        Hint::LookUp => ("hint.look_up", Sign::Arrow(Vec2::UP)),
        Hint::LookDown => ("hint.look_down", Sign::Arrow(Vec2::DOWN)),
        Hint::LevelHead => ("hint.level_head", Sign::Symbol("↔")),
        Hint::TooDark => ("hint.too_dark", Sign::Symbol("💡")),
        Hint::TooBright => ("hint.too_bright", Sign::Symbol("☀")),
        Hint::HoldStill => ("hint.hold_still", Sign::Symbol("✋")),
        Hint::Ready => ("hint.ready", Sign::Tick),
    }
}
