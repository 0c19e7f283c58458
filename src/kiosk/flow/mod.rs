//! The booth's state machine. It knows no egui, clock or disk.
//!
//! [`Flow`] is told the time, the visitor's [`Action`]s and the workers' [`FlowEvent`]s. Each may
//! change its [`State`] and return a [`FlowCommand`].

mod attendance;
mod messages;
mod state;
mod tally;
#[cfg(test)]
mod tests;

use self::attendance::Attendance;
pub use self::messages::{Action, FlowCommand, FlowEvent, Presence, VisitEvent, VisitId};
pub use self::state::{AWAY_S, CaptureMode, KeptVisit, Question, State};
pub use self::tally::Tally;
use crate::guide::Hint;
use crate::scan::{Cue, Refusal};
use crate::visits::Counter;

pub const COUNTDOWN_S: f64 = 3.0;
/// Someone who stays in place for this long is ready.
const STEADY_S: f64 = 1.5;
/// A face that the camera has not seen for this long is taken off the screen.
const HIDE_FACE_S: f64 = 1.0;
/// The code stays a little longer, for a visitor who leans out of view to reach their phone.
const HIDE_CODE_S: f64 = 3.0;
/// After this long without its visitor, the next one may end the visit.
const MAKE_WAY_S: f64 = 4.0;
/// The screen warns for this long before a time-out.
pub const WARNING_S: f64 = 12.0;

/// A time-out that is near.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeoutWarning {
    pub left_s: f64,
    pub cause: TimeoutCause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeoutCause {
    /// The visitor must come back to put it off.
    Absence,
    /// A touch puts it off.
    Idleness,
    /// The visit is over, and its last notice has been shown for long enough.
    End,
}

/// The next state, and what must be done on the way there.
type Transition = (State, Option<FlowCommand>);

#[derive(Default)]
pub struct Flow {
    /// Whether holding still in place starts the countdown.
    pub starts_by_itself: bool,
    state: State,
    visit: VisitId,
    /// Why the booth is out of order.
    outage: Option<String>,
    now_s: f64,
    /// When the state last changed, even if only in its hint.
    entered_s: f64,
    last_input_s: f64,
    attendance: Attendance,
    is_rehearsal: bool,
}

impl Flow {
    #[cfg(test)]
    pub fn at(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn visit(&self) -> VisitId {
        self.visit
    }

    /// Why no visit can begin, also while the operator's panel is open.
    pub fn outage(&self) -> Option<&str> {
        self.outage.as_deref()
    }

    /// Whether this visit is the operator's, and is neither kept nor counted.
    pub fn is_rehearsal(&self) -> bool {
        self.is_rehearsal
    }

    /// In the present state.
    pub fn elapsed_s(&self) -> f64 {
        self.now_s - self.entered_s
    }

    /// The number that a countdown has reached, from 3 to 1.
    pub fn countdown(&self) -> u32 {
        (COUNTDOWN_S - self.elapsed_s()).ceil().max(1.0) as u32
    }

    /// Whether the avatar is off the screen because its visitor is not seen.
    pub fn is_face_hidden(&self) -> bool {
        self.state.holds_face()
            && (self.attendance.has_seen_stranger || self.is_absent_for(HIDE_FACE_S))
    }

    /// Whether a kept visit's code and link are hidden. They are not shown until a face has been seen.
    pub fn is_code_hidden(&self) -> bool {
        let left_before =
            self.attendance.absent_since_s.is_some_and(|since_s| since_s <= self.entered_s);
        left_before || self.attendance.has_seen_stranger || self.is_absent_for(HIDE_CODE_S)
    }

    pub fn timeout_warning(&self) -> Option<TimeoutWarning> {
        Some(self.next_timeout()).filter(|timeout| timeout.left_s <= WARNING_S)
    }

    pub fn next_timeout(&self) -> TimeoutWarning {
        let timeouts = self.state.timeouts();
        let absent_s = self
            .attendance
            .absent_since_s
            .map_or(f64::INFINITY, |since_s| since_s + timeouts.absent_s);
        let idle_s = self.last_input_s + timeouts.idle_s;
        let cause = match self.state {
            State::Deleted | State::Failed(_) => TimeoutCause::End,
            _ if absent_s < idle_s => TimeoutCause::Absence,
            _ => TimeoutCause::Idleness,
        };
        TimeoutWarning { left_s: absent_s.min(idle_s) - self.now_s, cause }
    }

    /// Someone has touched the screen or pressed a key. That only puts off the idle timeout.
    pub fn note_input(&mut self) {
        self.last_input_s = self.now_s;
    }

    #[must_use]
    pub fn tick(&mut self, now_s: f64) -> Option<FlowCommand> {
        self.now_s = now_s;
        let has_counted_down = self.elapsed_s() >= COUNTDOWN_S;
        if self.next_timeout().left_s < 0.0 {
            self.apply(self.abandoned())
        } else if self.state == State::Countdown && has_counted_down {
            self.apply((State::Scanning { cue: Cue::default(), done: 0.0 }, None))
        } else if self.state == State::Posing && self.is_face_hidden() {
            self.apply((State::Showing(None), None))
        } else if self.state == State::Posing
            && has_counted_down
            && self.attendance.absent_since_s.is_none()
        {
            self.apply(match self.is_rehearsal {
                true => (State::Deleting, Some(FlowCommand::Discard(self.visit))),
                false => (State::Saving, Some(FlowCommand::Keep(self.visit))),
            })
        } else if self.starts_by_itself && self.elapsed_s() >= STEADY_S {
            self.act(Action::Start)
        } else {
            None
        }
    }

    pub fn allows(&self, action: Action) -> bool {
        self.after_action(action).is_some()
    }

    /// An action that is not allowed does nothing.
    #[must_use]
    pub fn act(&mut self, action: Action) -> Option<FlowCommand> {
        let transition = self.after_action(action)?;
        if matches!(transition.0, State::Positioning(_)) {
            self.next_visit();
        }
        self.is_rehearsal |= action == Action::Rehearse;
        self.note_input();
        self.apply(transition)
    }

    /// An event that was on its way when the state changed is dropped.
    #[must_use]
    pub fn handle(&mut self, event: FlowEvent) -> Option<FlowCommand> {
        let transition = match event {
            FlowEvent::Visit(visit, _) if visit != self.visit => return None,
            FlowEvent::Visit(_, VisitEvent::Presence(presence)) => self.after_presence(presence)?,
            FlowEvent::Visit(_, event) => {
                self.attendance.has_consent_lapsed |=
                    matches!(event, VisitEvent::Refused(Refusal::LeftEarly | Refusal::NoFace));
                self.after_visit_event(event)?
            }
            // Once the scan is done, its visitor can finish without the camera.
            FlowEvent::CameraLost(reason) => match self.state {
                State::Attract
                | State::Consent
                | State::Positioning(_)
                | State::Countdown
                | State::Scanning { .. }
                | State::Refused(_)
                | State::NoCamera(_) => (State::NoCamera(reason), None),
                _ => return None,
            },
            // Whoever is there now may not be the one who agreed.
            FlowEvent::CameraBack => {
                matches!(self.state, State::NoCamera(_)).then(|| (self.home(), None))?
            }
            FlowEvent::OutOfOrder(reason) => {
                self.outage = Some(reason);
                (self.state != State::Operator).then(|| (self.home(), None))?
            }
            FlowEvent::InOrder => {
                self.outage = None;
                matches!(self.state, State::OutOfOrder(_)).then(|| (self.home(), None))?
            }
        };
        self.apply(transition)
    }

    fn after_presence(&mut self, presence: Presence) -> Option<Transition> {
        self.attendance.note(presence, self.now_s);
        match (&self.state, presence) {
            (State::Positioning(_) | State::Countdown, Presence::Visitor) => {
                self.attendance.has_consent_lapsed.then_some((State::Consent, None))
            }
            (state, Presence::Visitor) if state.holds_face() => {
                self.note_input();
                None
            }
            _ => None,
        }
    }

    fn after_action(&self, action: Action) -> Option<Transition> {
        // Whoever presses while the visitor is not seen may be someone else.
        if self.is_face_hidden() && action != Action::Done {
            return None;
        }
        let count = |counter| Some(FlowCommand::Count(counter));
        let ask = |question| (State::Confirming { question, is_yes_marked: false }, None);
        let positioning = State::Positioning(Hint::NoFace);
        Some(match (&self.state, action) {
            (State::Attract, Action::Begin) => (State::Consent, None),
            (
                State::Attract | State::NoCamera(_) | State::Failed(_) | State::OutOfOrder(_),
                Action::OpenPanel,
            ) => (State::Operator, None),
            (State::Operator, Action::Rehearse) if self.outage.is_none() => (State::Consent, None),
            (State::Consent, Action::Agree) => (positioning, count(Counter::Agreed)),
            (State::Consent, Action::Decline) => (self.home(), count(Counter::Declined)),
            (State::Positioning(Hint::Ready), Action::Start) => (State::Countdown, None),
            (
                State::Positioning(_)
                | State::Countdown
                | State::Scanning { .. }
                | State::Refused(_),
                Action::Cancel,
            ) => (self.home(), count(Counter::Left)),
            (State::Refused(_), Action::Retake) if self.attendance.has_consent_lapsed => {
                (State::Consent, None)
            }
            (State::Refused(_), Action::Retake) => (positioning, None),
            (State::Showing(_), Action::Keep) => (State::Posing, None),
            (State::Posing, Action::Cancel) => (State::Showing(None), None),
            (State::Showing(_), Action::Retake) => ask(Question::Retake),
            (State::Showing(_), Action::Delete) => ask(Question::Discard),
            (State::Kept(kept), Action::Delete) => ask(Question::Delete(kept.clone())),
            (State::Confirming { question, is_yes_marked }, Action::MarkOtherAnswer) => {
                let question = question.clone();
                (State::Confirming { question, is_yes_marked: !is_yes_marked }, None)
            }
            (State::Confirming { question, .. }, Action::Back) => match question {
                Question::Discard | Question::Retake => (State::Showing(None), None),
                Question::Delete(kept) => (State::Kept(kept.clone()), None),
            },
            (State::Confirming { question, .. }, Action::Confirm) => match question {
                Question::Retake => (positioning, None),
                Question::Discard => (State::Deleting, Some(FlowCommand::Discard(self.visit))),
                Question::Delete(kept) => {
                    (State::Deleting, Some(FlowCommand::Delete(self.visit, kept.code.clone())))
                }
            },
            (State::Kept(_) | State::Deleted | State::Operator, Action::Done) => {
                (self.home(), None)
            }
            (State::Showing(_) | State::Confirming { .. }, Action::Done)
                if self.is_absent_for(MAKE_WAY_S) =>
            {
                self.abandoned()
            }
            _ => return None,
        })
    }

    fn after_visit_event(&self, event: VisitEvent) -> Option<Transition> {
        let count = |counter| Some(FlowCommand::Count(counter));
        Some(match (&self.state, event) {
            (State::Countdown, VisitEvent::Hint(Hint::Ready | Hint::HoldStill)) => return None,
            (State::Positioning(_) | State::Countdown, VisitEvent::Hint(hint)) => {
                (State::Positioning(hint), None)
            }
            (State::Scanning { .. }, VisitEvent::ScanProgress { cue, done }) => {
                (State::Scanning { cue, done }, None)
            }
            (State::Scanning { .. }, VisitEvent::ScanEnded) => (State::Building, None),
            (State::Building, VisitEvent::Refused(refusal)) => {
                (State::Refused(refusal), count(Counter::Refused))
            }
            (State::Building, VisitEvent::AvatarBuilt) => {
                (State::Showing(None), count(Counter::Scanned))
            }
            (State::Saving, VisitEvent::Saved(Ok(kept))) => {
                (State::Kept(kept), count(Counter::Kept))
            }
            (State::Saving, VisitEvent::Saved(Err(reason))) => (State::Showing(Some(reason)), None),
            (State::Deleting, VisitEvent::Deleted(Ok(()))) => {
                (State::Deleted, count(Counter::Deleted))
            }
            (State::Deleting, VisitEvent::Deleted(Err(reason))) => (State::Failed(reason), None),
            // The visitor must hear how a save or a deletion has ended.
            (State::Saving | State::Deleting, VisitEvent::Failed(_)) => return None,
            (State::Operator | State::Failed(_) | State::OutOfOrder(_), _) => return None,
            (_, VisitEvent::Failed(reason)) => (State::Failed(reason), None),
            _ => return None,
        })
    }

    fn apply(&mut self, (state, command): Transition) -> Option<FlowCommand> {
        if state != self.state {
            // A hint that comes and goes is no input, or a poster of a face could hold the booth.
            if !matches!(state.capture_mode(), CaptureMode::Position { .. }) {
                self.note_input();
            }
            if state == self.home() || state == State::Consent {
                self.next_visit();
            }
            self.state = state;
            self.entered_s = self.now_s;
        }
        let command =
            command.filter(|it| !(self.is_rehearsal && matches!(it, FlowCommand::Count(_))));
        self.is_rehearsal &= !self.state.is_between_visits();
        command
    }

    /// The end of a visit that its visitor did not finish.
    fn abandoned(&self) -> Transition {
        let has_left = self.state.capture_mode() != CaptureMode::Off && !self.state.is_kept();
        (self.home(), has_left.then_some(FlowCommand::Count(Counter::Left)))
    }

    /// Where the booth waits between visits.
    fn home(&self) -> State {
        self.outage.clone().map_or(State::Attract, State::OutOfOrder)
    }

    fn next_visit(&mut self) {
        self.visit = self.visit.next();
        self.attendance = Attendance::default();
    }

    fn is_absent_for(&self, seconds: f64) -> bool {
        self.attendance.is_absent_for(seconds, self.now_s)
    }
}
