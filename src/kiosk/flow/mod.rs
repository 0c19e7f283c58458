//! The steps of a visit, and what leads from one to the next. It knows no screen, clock or disk.

#[cfg(test)]
mod tests;

use crate::guide::Hint;
use crate::scan::{Cue, Refusal};
use crate::visits::{Tally, Visit};

pub const COUNTDOWN_S: f64 = 3.0;
/// Someone who stays in place for this long is ready.
const STEADY_S: f64 = 1.5;
/// A face that has been gone for this long is taken off the screen.
const VEIL_S: f64 = 1.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Step {
    #[default]
    Attract,
    Consent,
    Positioning(Hint),
    Countdown,
    Scanning {
        cue: Cue,
        done: f32,
    },
    Building,
    Refused(Refusal),
    /// With why the last try to keep it failed.
    Showing(Option<String>),
    Saving,
    Kept(Visit),
    Deleted,
    NoCamera(String),
    Failed(String),
    Operator,
}

/// What someone at the screen can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Begin,
    Agree,
    Decline,
    Start,
    Cancel,
    Keep,
    Retake,
    Delete,
    Done,
    Operate,
}

/// What the workers report.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Advised(Hint),
    Scanned {
        cue: Cue,
        done: f32,
    },
    ScanEnded,
    Refused(Refusal),
    Built,
    /// Whether anyone is in front of the camera.
    Seen(bool),
    Saved(Result<Visit, String>),
    Erased,
    CameraLost(String),
    CameraBack,
    Failed(String),
}

/// What must be done on the disk.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Count(Tally),
    Keep,
    Erase(String),
}

/// What the camera's frames are used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Watch {
    #[default]
    Nothing,
    Position {
        is_steady: bool,
    },
    Scan,
    /// None for the moment in which an avatar is built, which needs every core.
    Rest,
    Presence,
}

#[derive(Default)]
pub struct Flow {
    pub step: Step,
    /// Counts the tries at a scan. News of an earlier one is dropped.
    pub take: u64,
    pub starts_by_itself: bool,
    pub orders: Vec<Order>,
    now_s: f64,
    /// When the step began, or its hint; when the screen was last touched; and since when nobody is there.
    began_s: f64,
    touched_s: f64,
    gone_s: Option<f64>,
}

impl Step {
    pub fn watch(&self) -> Watch {
        match self {
            Self::Positioning(_) | Self::Countdown => {
                Watch::Position { is_steady: *self == Self::Countdown }
            }
            Self::Scanning { .. } => Watch::Scan,
            Self::Building => Watch::Rest,
            Self::Refused(_) | Self::Showing(_) | Self::Saving | Self::Kept(_) => Watch::Presence,
            _ => Watch::Nothing,
        }
    }

    /// Whether a visitor's scan or avatar may be in memory.
    pub fn holds_a_face(&self) -> bool {
        matches!(self, Self::Building | Self::Showing(_) | Self::Saving | Self::Kept(_))
    }

    /// How long it lasts with nobody there, and with no touch.
    fn patience_s(&self) -> [f64; 2] {
        const NEVER: f64 = f64::INFINITY;
        match self {
            Self::Attract | Self::NoCamera(_) | Self::Saving => [NEVER; 2],
            Self::Consent => [NEVER, 40.0],
            Self::Positioning(_) | Self::Countdown | Self::Scanning { .. } => [8.0, 90.0],
            Self::Building | Self::Showing(_) => [4.0, 90.0],
            Self::Refused(_) => [8.0, 30.0],
            // A phone that is held up to the code hides the face.
            Self::Kept(_) => [12.0, 60.0],
            Self::Deleted => [NEVER, 4.0],
            Self::Failed(_) => [NEVER, 10.0],
            Self::Operator => [NEVER, 120.0],
        }
    }
}

impl Flow {
    pub fn elapsed_s(&self) -> f64 {
        self.now_s - self.began_s
    }

    pub fn is_veiled(&self) -> bool {
        self.step.holds_a_face() && self.gone_s.is_some_and(|gone_s| self.now_s - gone_s > VEIL_S)
    }

    pub fn touch(&mut self) {
        (self.touched_s, self.gone_s) = (self.now_s, None);
    }

    pub fn tick(&mut self, now_s: f64) {
        self.now_s = now_s;
        let [alone_s, untouched_s] = self.step.patience_s();
        if self.gone_s.is_some_and(|gone_s| now_s - gone_s > alone_s)
            || now_s - self.touched_s > untouched_s
        {
            let has_left =
                self.step.watch() != Watch::Nothing && !matches!(self.step, Step::Kept(_));
            self.orders.extend(has_left.then_some(Order::Count(Tally::Left)));
            self.enter(Step::Attract);
        } else if self.step == Step::Countdown && self.elapsed_s() >= COUNTDOWN_S {
            self.enter(Step::Scanning { cue: Cue::default(), done: 0.0 });
        } else if self.starts_by_itself && self.elapsed_s() >= STEADY_S {
            self.press(Action::Start);
        }
    }

    pub fn allows(&self, action: Action) -> bool {
        self.outcome(action).is_some()
    }

    pub fn press(&mut self, action: Action) {
        if let Some((step, order)) = self.outcome(action) {
            self.orders.extend(order);
            self.take += u64::from(matches!(step, Step::Positioning(_)));
            self.touch();
            self.enter(step);
        }
    }

    fn outcome(&self, action: Action) -> Option<(Step, Option<Order>)> {
        let (again, count) = (Step::Positioning(Hint::NoFace), |tally| Some(Order::Count(tally)));
        Some(match (&self.step, action) {
            (Step::Attract, Action::Begin) => (Step::Consent, None),
            (Step::Attract | Step::NoCamera(_) | Step::Failed(_), Action::Operate) => {
                (Step::Operator, None)
            }
            (Step::Consent, Action::Agree) => (again, count(Tally::Agreed)),
            (Step::Consent, Action::Decline) => (Step::Attract, count(Tally::Declined)),
            (Step::Positioning(Hint::Ready), Action::Start) => (Step::Countdown, None),
            (
                Step::Positioning(_) | Step::Countdown | Step::Scanning { .. } | Step::Refused(_),
                Action::Cancel,
            ) => (Step::Attract, count(Tally::Left)),
            (Step::Refused(_) | Step::Showing(_), Action::Retake) => (again, None),
            (Step::Showing(_), Action::Keep) => (Step::Saving, Some(Order::Keep)),
            (Step::Showing(_), Action::Delete) => (Step::Deleted, count(Tally::Deleted)),
            // Nobody is told that it is deleted until it is.
            (Step::Kept(visit), Action::Delete) => {
                (Step::Saving, Some(Order::Erase(visit.code.clone())))
            }
            (Step::Kept(_) | Step::Deleted | Step::Operator, Action::Done) => (Step::Attract, None),
            _ => return None,
        })
    }

    /// An event that was on its way when the step changed is dropped.
    pub fn hear(&mut self, event: Event) {
        let (step, tally) = match (&self.step, event) {
            (_, Event::Seen(false)) => return self.gone_s = self.gone_s.or(Some(self.now_s)),
            (_, Event::Seen(true)) => return self.gone_s = None,
            (Step::Operator | Step::Failed(_), _) => return,
            (_, Event::Failed(reason)) => (Step::Failed(reason), None),
            (
                Step::Building | Step::Showing(_) | Step::Saving | Step::Kept(_) | Step::Deleted,
                Event::CameraLost(_),
            ) => return self.gone_s = None,
            (_, Event::CameraLost(reason)) => (Step::NoCamera(reason), None),
            // Whoever is there now may not be who agreed.
            (Step::NoCamera(_), Event::CameraBack) => (Step::Attract, None),
            (Step::Countdown, Event::Advised(Hint::Ready | Hint::HoldStill)) => return,
            (Step::Positioning(_) | Step::Countdown, Event::Advised(hint)) => {
                (Step::Positioning(hint), None)
            }
            (Step::Scanning { .. }, Event::Scanned { cue, done }) => {
                (Step::Scanning { cue, done }, None)
            }
            (Step::Scanning { .. }, Event::ScanEnded) => (Step::Building, None),
            (Step::Building, Event::Refused(refusal)) => {
                (Step::Refused(refusal), Some(Tally::Refused))
            }
            (Step::Building, Event::Built) => (Step::Showing(None), Some(Tally::Scanned)),
            (Step::Saving, Event::Saved(Ok(visit))) => (Step::Kept(visit), Some(Tally::Kept)),
            (Step::Saving, Event::Saved(Err(reason))) => (Step::Showing(Some(reason)), None),
            (Step::Saving, Event::Erased) => (Step::Deleted, Some(Tally::Deleted)),
            _ => return,
        };
        self.orders.extend(tally.map(Order::Count));
        self.enter(step);
    }

    fn enter(&mut self, step: Step) {
        // A hint that comes and goes is no touch, or a poster of a face could hold the booth for ever.
        if step != self.step && !matches!(step.watch(), Watch::Position { .. }) {
            self.touched_s = self.now_s;
        }
        if step != self.step {
            (self.step, self.began_s) = (step, self.now_s);
        }
    }
}
