//! Guides the visitor into place, one hint at a time.

use egui::Vec2;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::guide::Hint;
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Sign;

pub fn card<'a>(view: &VisitorView, hint: Hint) -> Card<'a> {
    let (phrase, sign) = phrase_and_sign(hint);
    Card::banner(Picture::Camera(sign, 0.0), view.text(phrase))
        .icon_line(Icon::NoGlasses, view.text("hint.glasses"))
        .button(CardButton::new(Action::Start, Icon::Forward, "button.start").primary())
        .corner_button(CardButton::CANCEL)
}

fn phrase_and_sign(hint: Hint) -> (&'static str, Sign) {
    match hint {
        Hint::NoFace => ("hint.no_face", Sign::StepIn),
        Hint::MoveCloser => ("hint.move_closer", Sign::Closer),
        Hint::MoveBack => ("hint.move_back", Sign::Further),
        Hint::MoveLeft => ("hint.move_left", Sign::Move(Vec2::LEFT)),
        Hint::MoveRight => ("hint.move_right", Sign::Move(Vec2::RIGHT)),
        Hint::MoveUp => ("hint.move_up", Sign::Move(Vec2::UP)),
        Hint::MoveDown => ("hint.move_down", Sign::Move(Vec2::DOWN)),
        Hint::TurnLeft => ("hint.turn_left", Sign::Turn(Vec2::LEFT)),
        Hint::TurnRight => ("hint.turn_right", Sign::Turn(Vec2::RIGHT)),
        Hint::LookUp => ("hint.look_up", Sign::Turn(Vec2::UP)),
        Hint::LookDown => ("hint.look_down", Sign::Turn(Vec2::DOWN)),
        Hint::LevelHead => ("hint.level_head", Sign::Level),
        Hint::TooDark => ("hint.too_dark", Sign::Icon(Icon::Bulb)),
        Hint::TooBright => ("hint.too_bright", Sign::Icon(Icon::Sun)),
        Hint::HoldStill => ("hint.hold_still", Sign::LookAhead),
        Hint::Ready => ("hint.ready", Sign::Ready),
    }
}
