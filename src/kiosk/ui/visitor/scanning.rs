//! The countdown, and the scan with its cues to turn the head.

use egui::Vec2;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::paint::Sign;
use crate::scan::Cue;

pub fn countdown_card<'a>(view: &VisitorView) -> Card<'a> {
    Card::banner(Picture::Camera(Sign::Number(view.countdown()), 0.0), view.text("cue.countdown"))
        .corner_button(CardButton::CANCEL)
}

pub fn card<'a>(view: &VisitorView, cue: Cue, done: f32) -> Card<'a> {
    let (phrase, sign) = phrase_and_sign(cue);
    Card::banner(Picture::Camera(sign, done), view.text(phrase))
        .line(view.language.format("cue.progress", (100.0 * done).round()))
        .corner_button(CardButton::CANCEL)
}

fn phrase_and_sign(cue: Cue) -> (&'static str, Sign) {
    match cue {
        Cue::LookAhead => ("cue.look_ahead", Sign::LookAhead),
        Cue::TurnLeft => ("cue.turn_left", Sign::Turn(Vec2::LEFT)),
        Cue::TurnRight => ("cue.turn_right", Sign::Turn(Vec2::RIGHT)),
        Cue::LookUp => ("cue.look_up", Sign::Turn(Vec2::UP)),
        Cue::LookDown => ("cue.look_down", Sign::Turn(Vec2::DOWN)),
        Cue::ComeBack => ("cue.come_back", Sign::StepIn),
        Cue::Done => ("cue.done", Sign::Ready),
    }
}
