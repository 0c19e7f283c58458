//! The countdown, and the scan with its cues to turn the head.

use egui::Vec2;

use super::card::{Card, CardButton, Picture, VisitorView};
use crate::kiosk::flow::COUNTDOWN_S;
use crate::kiosk::paint::Sign;
use crate::scan::Cue;

pub fn countdown_card<'a>(view: &VisitorView) -> Card<'a> {
    let seconds_left = (COUNTDOWN_S - view.flow.elapsed_s()).ceil().max(1.0) as u32;
    Card::new(Picture::Mirror(Sign::Number(seconds_left), 0.0), view.text("cue.countdown"))
        .buttons(&[CardButton::CANCEL])
}

pub fn card<'a>(view: &VisitorView, cue: Cue, done: f32) -> Card<'a> {
    let (phrase, sign) = phrase_and_sign(cue);
    Card::new(Picture::Mirror(sign, done), view.text(phrase))
        .line(view.language.format("cue.progress", (100.0 * done).round()))
        .buttons(&[CardButton::CANCEL])
}

fn phrase_and_sign(cue: Cue) -> (&'static str, Sign) {
    match cue {
        Cue::LookAhead => ("cue.look_ahead", Sign::Symbol("👤")),
        Cue::TurnLeft => ("cue.turn_left", Sign::Arrow(Vec2::LEFT)),
        Cue::TurnRight => ("cue.turn_right", Sign::Arrow(Vec2::RIGHT)),
        Cue::LookUp => ("cue.look_up", Sign::Arrow(Vec2::UP)),
        Cue::LookDown => ("cue.look_down", Sign::Arrow(Vec2::DOWN)),
        Cue::ComeBack => ("cue.come_back", Sign::Symbol("👤")),
        Cue::Done => ("cue.done", Sign::Tick),
    }
}
