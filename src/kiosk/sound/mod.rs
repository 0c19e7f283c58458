//! Decides what the booth signals and says. Like the flow, it knows no device, clock or disk.
//!
//! Everything that is heard is on the screen too. A visitor who turns their head cannot read it there.

mod step;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use self::step::Step;
use super::flow::{Flow, State, VisitId};
use crate::audio::Earcon;
use crate::scan::Cue;

/// A prompt that can wait does not begin until this long after the last began. Each that it may follow is
/// shorter.
const PROMPT_GAP_S: f64 = 2.4;
/// One prompt is said at most so many times in a visit, and this far apart. Tones go on guiding after that.
const MAX_SAYINGS: u32 = 2;
const SAY_AGAIN_AFTER_S: f64 = 10.0;
/// It is said once, as a visitor begins to get into place.
const OPENING_PROMPT: &str = "hint.glasses";
/// The guiding tones rise by this much from the start of a scan to its end.
const SCAN_RISE_SEMITONES: f32 = 12.0;
/// Each tick of a countdown is this much higher than the last.
const TICK_RISE_SEMITONES: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundCommand {
    /// The earcon is raised by so many semitones.
    Signal(Earcon, i32),
    /// Says the phrase with this key, in the place of anything that is being said.
    Say(&'static str),
    StopSpeaking,
}

#[derive(Default)]
pub struct SoundDirector {
    visit: VisitId,
    step: Step,
    entered_s: f64,
    /// When this step's earcon was last played.
    signalled_s: Option<f64>,
    /// By the phrase's key.
    sayings: HashMap<&'static str, Sayings>,
}

struct Sayings {
    count: u32,
    last_s: f64,
}

impl SoundDirector {
    /// To be called in every frame. The visitor's character `is_morphing` while it is revealed.
    pub fn update(&mut self, now_s: f64, flow: &Flow, is_morphing: bool) -> Vec<SoundCommand> {
        let step = Step::of(flow, is_morphing);
        let visit = flow.visit();
        let mut commands = Vec::new();
        if visit != self.visit || step == Step::NoVisitor {
            commands.extend((!self.sayings.is_empty()).then_some(SoundCommand::StopSpeaking));
            *self = Self { visit, ..Self::default() };
        }
        if step != self.step {
            (self.step, self.entered_s, self.signalled_s) = (step, now_s, None);
        }
        if matches!(step, Step::Hint(_)) && self.sayings.is_empty() {
            commands.push(self.say(OPENING_PROMPT, now_s));
        }
        if now_s - self.entered_s < step.settle_s() {
            return commands;
        }
        if let Some(earcon) = step.earcon()
            && self.signalled_s.is_none_or(|last_s| now_s - last_s >= step.repeat_s())
        {
            self.signalled_s = Some(now_s);
            commands.push(SoundCommand::Signal(earcon, transpose(flow)));
        }
        if let Some(phrase) = step.prompt().filter(|phrase| self.may_say(phrase, now_s)) {
            commands.push(self.say(phrase, now_s));
        }
        commands
    }

    fn may_say(&self, phrase: &str, now_s: f64) -> bool {
        let is_speaking = self.sayings.values().any(|said| now_s - said.last_s < PROMPT_GAP_S);
        let is_due = self.sayings.get(phrase).is_none_or(|said| {
            // A prompt is only said again in its own step if that step asks for something.
            let is_asked = self.step.repeat_s().is_finite() || said.last_s < self.entered_s;
            is_asked && said.count < MAX_SAYINGS && now_s - said.last_s >= SAY_AGAIN_AFTER_S
        });
        is_due && (self.step.interrupts() || !is_speaking)
    }

    fn say(&mut self, phrase: &'static str, now_s: f64) -> SoundCommand {
        let count = self.sayings.get(phrase).map_or(0, |said| said.count) + 1;
        self.sayings.insert(phrase, Sayings { count, last_s: now_s });
        SoundCommand::Say(phrase)
    }
}

/// The semitones by which an earcon is raised, to tell how far the visitor has come.
fn transpose(flow: &Flow) -> i32 {
    match *flow.state() {
        State::Scanning { cue: Cue::ComeBack | Cue::Done, .. } => 0,
        State::Scanning { done, .. } => (done * SCAN_RISE_SEMITONES).round() as i32,
        State::Countdown | State::Posing => TICK_RISE_SEMITONES * (1 - flow.countdown() as i32),
        _ => 0,
    }
}
