//! The countdown, and the scan with its cues to turn the head.

use egui::Vec2;

use super::screen_desc::{ButtonDesc, Picture, ScreenDesc, VisitorView};
use crate::kiosk::paint::Sign;
use crate::kiosk::phrases;
use crate::scan::Cue;

pub fn describe_countdown<'a>(view: &VisitorView) -> ScreenDesc<'a> {
    ScreenDesc::banner(
        Picture::Camera(Sign::Number(view.flow.countdown()), 0.0),
        view.text("cue.countdown"),
    )
    .corner_button(ButtonDesc::CANCEL)
}

pub fn describe<'a>(view: &VisitorView, cue: Cue, done: f32) -> ScreenDesc<'a> {
    ScreenDesc::banner(Picture::Camera(sign(cue), done), view.text(phrases::of_cue(cue)))
        .line(view.language.format("cue.progress", (100.0 * done).round()))
        .corner_button(ButtonDesc::CANCEL)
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
