//! Guides the visitor into place, one hint at a time.

use egui::Vec2;

use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::guide::Hint;
use crate::kiosk::flow::Action;
use crate::kiosk::icon::Icon;
use crate::kiosk::paint::Sign;
use crate::kiosk::phrases;

pub fn describe<'a>(view: &VisitorView, hint: Hint) -> ScreenDesc<'a> {
    let (icon, advice) = match sign(hint) {
        Sign::CallStaff(_) => (Icon::Information, "hint.ask_staff"),
        _ => (Icon::NoGlasses, "hint.glasses"),
    };
    ScreenDesc::banner(Picture::Camera(sign(hint), 0.0), view.text(phrases::of_hint(hint)))
        .icon_line(icon, view.text(advice))
        .button(ButtonDesc::new(Action::Start, Icon::Forward, "button.start").primary())
        .corner_button(ButtonDesc::CANCEL)
}

fn sign(hint: Hint) -> Sign {
    match hint {
        Hint::NoFace => Sign::StepIn,
        Hint::MoveCloser => Sign::Closer,
        Hint::MoveBack => Sign::Further,
        Hint::MoveLeft => Sign::Move(Vec2::LEFT),
        Hint::MoveRight => Sign::Move(Vec2::RIGHT),
        Hint::MoveUp => Sign::Move(Vec2::UP),
        Hint::MoveDown => Sign::Move(Vec2::DOWN),
        Hint::TurnLeft => Sign::TurnToFront(Vec2::LEFT),
        Hint::TurnRight => Sign::TurnToFront(Vec2::RIGHT),
        Hint::LookUp => Sign::TurnToFront(Vec2::UP),
        Hint::LookDown => Sign::TurnToFront(Vec2::DOWN),
        Hint::LevelHead => Sign::Level,
        Hint::TooDark => Sign::CallStaff(Icon::NoLight),
        Hint::TooBright => Sign::CallStaff(Icon::Sun),
        Hint::HoldStill => Sign::HoldStill,
        Hint::Ready => Sign::Ready,
    }
}
