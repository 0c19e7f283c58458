use super::SoundCommand::{Say, Signal, StopSpeaking};
use super::*;
use crate::catalogue;
use crate::guide::Hint;
use crate::kiosk::flow::{Action, Flow, FlowEvent, State, VisitEvent};
use crate::scan::{Cue, Refusal};

/// A power of two, so that times add up exactly.
const FRAME_S: f64 = 1.0 / 16.0;

/// A flow and its director, on a clock of their own.
#[derive(Default)]
struct Listener {
    flow: Flow,
    director: SoundDirector,
    now_s: f64,
    is_morphing: bool,
}

impl Listener {
    fn at(state: State) -> Self {
        Self { flow: Flow::at(state), ..Self::default() }
    }

    fn hear_for(&mut self, seconds: f64) -> Vec<SoundCommand> {
        let mut heard = Vec::new();
        for _ in 0..(seconds / FRAME_S) as u32 {
            heard.extend(self.director.update(self.now_s, &self.flow, self.is_morphing));
            self.now_s += FRAME_S;
            self.flow.note_input();
            drop(self.flow.tick(self.now_s));
        }
        heard
    }

    fn after(&mut self, event: VisitEvent, seconds: f64) -> Vec<SoundCommand> {
        drop(self.flow.handle(FlowEvent::Visit(self.flow.visit(), event)));
        self.hear_for(seconds)
    }

    fn after_pressing(&mut self, action: Action, seconds: f64) -> Vec<SoundCommand> {
        drop(self.flow.act(action));
        self.hear_for(seconds)
    }
}

#[test]
fn visit_can_be_followed_by_ear() {
    let mut booth = Listener::default();
    assert_eq!(booth.hear_for(30.0), []);
    assert_eq!(booth.after_pressing(Action::Begin, 1.0), []);
    assert_eq!(booth.after_pressing(Action::Agree, 1.0), [Say("hint.glasses")]);
    let heard = booth.after(VisitEvent::Hint(Hint::MoveLeft), 2.0);
    assert_eq!(heard, [Signal(Earcon::Left, 0), Say("hint.move_left")]);
    assert_eq!(booth.after(VisitEvent::Hint(Hint::Ready), 2.0), [Signal(Earcon::Ready, 0)]);
    let tick = |semitones| Signal(Earcon::Tick, semitones);
    let heard = booth.after_pressing(Action::Start, 3.5);
    assert_eq!(
        heard,
        [tick(-4), Say("cue.countdown"), tick(-2), tick(0), Signal(Earcon::Ahead, 0)]
    );

    let mut scan = |cue, done| booth.after(VisitEvent::ScanProgress { cue, done }, 0.625);
    assert_eq!(scan(Cue::TurnLeft, 0.25), [Signal(Earcon::Left, 3), Say("cue.turn_left")]);
    assert_eq!(scan(Cue::TurnLeft, 0.33), [Signal(Earcon::Left, 4)]);
    assert_eq!(scan(Cue::TurnRight, 0.5), [Signal(Earcon::Right, 6), Say("cue.turn_right")]);
    assert_eq!(scan(Cue::LookUp, 0.75), [Signal(Earcon::Up, 9), Say("cue.look_up")]);
    assert_eq!(scan(Cue::LookDown, 0.9), [Signal(Earcon::Down, 11), Say("cue.look_down")]);
    assert_eq!(scan(Cue::Done, 1.0), [Signal(Earcon::Ready, 0), Say("cue.done")]);
    assert_eq!(booth.after(VisitEvent::ScanEnded, 15.0), []);

    assert_eq!(booth.after(VisitEvent::AvatarBuilt, 0.5), []);
    booth.is_morphing = true;
    assert_eq!(booth.hear_for(1.0), [Signal(Earcon::Reveal, 0), Say("visit.showing")]);
    booth.is_morphing = false;
    assert_eq!(booth.hear_for(1.0), []);
}

#[test]
fn portrait_has_a_countdown_and_a_shutter() {
    let mut booth = Listener::at(State::Showing(None));
    let tick = |semitones| Signal(Earcon::Tick, semitones);
    let heard = booth.after_pressing(Action::Keep, 3.0);
    assert_eq!(heard, [tick(-4), Say("visit.pose"), tick(-2), tick(0)]);
    booth.flow = Flow::at(State::Saving);
    assert_eq!(booth.hear_for(5.0), [Signal(Earcon::Shutter, 0)]);
}

#[test]
fn lasting_hint_is_said_twice_and_a_flickering_one_never() {
    let mut booth = Listener::at(State::Positioning(Hint::NoFace));
    booth.hear_for(0.25);
    for hint in [Hint::MoveUp, Hint::MoveDown].repeat(20) {
        assert_eq!(booth.after(VisitEvent::Hint(hint), 0.25), []);
    }
    let heard = booth.after(VisitEvent::Hint(Hint::MoveBack), 60.0);
    assert_eq!(heard.iter().filter(|it| matches!(it, Say(_))).count(), 2);
}

#[test]
fn refusal_is_said_once_and_the_voice_stops_when_the_visit_ends() {
    let mut booth = Listener::at(State::Refused(Refusal::LeftEarly));
    assert_eq!(booth.hear_for(14.0), [Signal(Earcon::Refusal, 0), Say("visit.left_early")]);
    assert_eq!(booth.after_pressing(Action::Cancel, 5.0), [StopSpeaking]);
}

#[test]
fn every_prompt_is_in_the_pack_in_english_only_and_ends_before_the_next_may_begin() {
    use Hint::*;
    let hints = [
        NoFace, MoveCloser, MoveBack, MoveLeft, MoveRight, MoveUp, MoveDown, TurnLeft, TurnRight,
        LookUp, LookDown, LevelHead, TooDark, TooBright, HoldStill,
    ];
    let cues =
        [Cue::TurnLeft, Cue::TurnRight, Cue::LookUp, Cue::LookDown, Cue::ComeBack, Cue::Done];
    let refusals = [Refusal::NoFace, Refusal::LeftEarly, Refusal::TooLittleSeen];
    let others = [Step::Countdown(3), Step::Reveal, Step::Posing(3)];
    let steps =
        [&hints.map(Step::Hint)[..], &cues.map(Step::Cue), &refusals.map(Step::Refused), &others]
            .concat();
    let pack = crate::pack::for_tests();
    for phrase in steps.iter().map(|step| step.prompt().unwrap()).chain([OPENING_PROMPT]) {
        assert!(catalogue::for_tests().language(Some("en")).keys().contains_key(phrase));
        assert!(pack.speech("de", phrase).unwrap().is_none());
        let speech = pack.speech("en", phrase).unwrap().expect("the pack needs its voice");
        let duration_s = speech.samples.len() as f64 / f64::from(speech.rate_hz);
        let longest_s = if phrase.starts_with("hint.") { PROMPT_GAP_S } else { 5.0 };
        assert!((0.4..longest_s).contains(&duration_s), "{phrase} takes {duration_s} s");
        assert!(speech.samples.iter().any(|sample| *sample > 2000), "{phrase} is silent");
    }
}
