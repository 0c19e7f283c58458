//! The countdown, and the scan with its cues to turn the head.

use egui::Vec2;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::paint::Sign;
use crate::kiosk::phrases;
use crate::scan::Cue;

pub fn countdown_card<'a>(view: &VisitorView) -> Card<'a> {
    Card::banner(
        Picture::Camera(Sign::Number(view.flow.countdown()), 0.0),
        view.text("cue.countdown"),
    )
    .corner_button(CardButton::CANCEL)
}

pub fn card<'a>(view: &VisitorView, cue: Cue, done: f32) -> Card<'a> {
    Card::banner(Picture::Camera(sign(cue), done), view.text(phrases::of_cue(cue)))
        .line(view.language.format("cue.progress", (100.0 * done).round()))
        .corner_button(CardButton::CANCEL)
}

fn sign(cue: Cue) -> Sign {
    match cue {
        Cue::LookAhead => Sign::LookAhead,
        Cue::TurnLeft => Sign::Turn(Vec2::LEFT),
        Cue::TurnRight => Sign::Turn(Vec2::RIGHT),
        Cue::LookUp => Sign::Turn(Vec2::UP),
        Cue::LookDown => Sign::Turn(Vec2::DOWN),
        Cue::ComeBack => Sign::StepIn,
        Cue::Done => Sign::Ready,
    }
}
