//! What each step of a visit shows: one picture, a few words, and the buttons that apply.

use egui::Vec2;

use super::Kiosk;
use super::flow::{Action, COUNTDOWN_S, Step};
use super::mirror::Sign;
use crate::guide::Hint;
use crate::scan::{Cue, Refusal};

pub enum Picture {
    /// The host, on the whole stage or close up; or the visitor's avatar.
    Host {
        is_close: bool,
    },
    HostStill,
    Avatar,
    /// With how far round its ring is filled.
    Mirror(Sign, f32),
    Symbol(&'static str),
}

pub struct Card {
    pub picture: Picture,
    pub headline: String,
    /// Each with a symbol, which may be empty.
    pub lines: Vec<(&'static str, String)>,
    /// For the staff, and so in English.
    pub small_print: Option<String>,
    /// With the keys of their words. The first is the way onward, unless it is Cancel.
    pub buttons: &'static [(Action, &'static str)],
}

const CANCEL: (Action, &str) = (Action::Cancel, "button.cancel");
const DELETE: (Action, &str) = (Action::Delete, "button.delete");
const RETAKE: (Action, &str) = (Action::Retake, "button.retake");
const DONE: (Action, &str) = (Action::Done, "button.done");

pub fn of(kiosk: &Kiosk) -> Card {
    let Kiosk { flow, language, settings, .. } = kiosk;
    let line = |symbol, key: &str| (symbol, language.say(key).to_owned());
    let card = |picture, key: &str, lines, buttons| Card {
        picture,
        headline: language.say(key).into(),
        lines,
        small_print: None,
        buttons,
    };
    let paused = |symbol, key, reason: &String| Card {
        small_print: Some(reason.clone()),
        ..card(Picture::Symbol(symbol), "visit.paused", vec![line("", key)], &[])
    };
    let mut card = match &flow.step {
        Step::Attract | Step::Operator => card(
            Picture::Host { is_close: false },
            "attract.headline",
            vec![line("", "attract.detail")],
            &[(Action::Begin, "button.begin")],
        ),
        Step::Consent => {
            let video = line(
                "🎥",
                if settings.keep_recordings { "consent.video" } else { "consent.no_video" },
            );
            let lines = vec![
                line("📷", "consent.scan"),
                ("🔒", language.fill("consent.keep", settings.keep_hours.0)),
                video,
            ];
            card(
                Picture::Host { is_close: true },
                "consent.headline",
                lines,
                &[(Action::Agree, "button.agree"), (Action::Decline, "button.decline")],
            )
        }
        Step::Positioning(hint) => {
            let (key, sign) = for_hint(*hint);
            card(
                Picture::Mirror(sign, 0.0),
                key,
                vec![line("👓", "hint.glasses")],
                &[(Action::Start, "button.start"), CANCEL],
            )
        }
        Step::Countdown => {
            let number = Sign::Number((COUNTDOWN_S - flow.elapsed_s()).ceil().max(1.0) as u32);
            card(Picture::Mirror(number, 0.0), "cue.countdown", vec![], &[CANCEL])
        }
        Step::Scanning { cue, done } => {
            let ((key, sign), progress) =
                (for_cue(*cue), language.fill("cue.progress", (100.0 * done).round()));
            card(Picture::Mirror(sign, *done), key, vec![("", progress)], &[CANCEL])
        }
        Step::Building => card(Picture::HostStill, "visit.building", vec![], &[]),
        Step::Refused(refusal) => {
            let advice = match refusal {
                Refusal::NoFace => "visit.no_face",
                Refusal::LeftEarly => "visit.left_early",
                Refusal::TooLittleSeen => "visit.too_little",
            };
            card(Picture::Symbol("🔄"), "visit.refused", vec![line("", advice)], &[RETAKE, CANCEL])
        }
        Step::Showing(failure) => {
            let lines = Vec::from_iter(failure.iter().map(|_| line("⚠", "visit.not_saved")));
            Card {
                small_print: failure.clone(),
                ..card(
                    Picture::Avatar,
                    "visit.showing",
                    lines,
                    &[(Action::Keep, "button.keep"), RETAKE, DELETE],
                )
            }
        }
        Step::Saving => card(Picture::Avatar, "visit.saving", vec![], &[]),
        Step::Kept(visit) => {
            let how = if kiosk.link.is_some() {
                line("📱", "visit.phone")
            } else {
                ("", language.fill("visit.ask", settings.keep_hours.0))
            };
            Card {
                headline: language.fill("visit.kept", &visit.code),
                ..card(Picture::Avatar, "visit.kept", vec![how], &[DONE, DELETE])
            }
        }
        Step::Deleted => card(
            Picture::Symbol("🗑"),
            "visit.deleted",
            vec![line("", "visit.nothing_kept")],
            &[DONE],
        ),
        Step::NoCamera(reason) => paused("📷", "visit.no_camera", reason),
        Step::Failed(reason) => paused("🔧", "visit.failed", reason),
    };
    if flow.is_veiled() {
        card.picture = Picture::Symbol("❓");
        if !matches!(flow.step, Step::Kept(_)) {
            card.headline = language.say("visit.away").into();
        }
    }
    card
}

fn for_hint(hint: Hint) -> (&'static str, Sign) {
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

fn for_cue(cue: Cue) -> (&'static str, Sign) {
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
