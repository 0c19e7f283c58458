//! Chooses the one hint that would most improve the visitor's position in front of the camera.
//!
//! Every limit has hysteresis, and a new hint must hold for a moment before it is given. So hints
//! do not flicker at a boundary, at the cost of a short delay.

mod light;
mod observation;
#[cfg(test)]
mod tests;

use glam::Vec3;
use serde::Serialize;

pub use self::light::LightVerdict;
pub use self::observation::{Head, Observation};
use crate::capture::Calibration;

/// How far the head may be from the camera's axis, horizontally and vertically, as shares of its
/// distance.
const OFFSET_LIMIT: [f32; 2] = [0.13, 0.11];
/// How much nearer than the camera's best distance the head may be, as a share of that distance.
const NEARER_LIMIT: f32 = 0.12;
/// How much further it may be, in the same terms.
const FURTHER_LIMIT: f32 = (Calibration::FURTHEST_RATIO - 1.0) / RELAXATION;
const TURN_LIMIT_DEG: f32 = 10.0;
/// This is wider than the limit on turning, because the slope of a profile differs between people.
const NOD_LIMIT_DEG: f32 = 12.0;
const ROLL_LIMIT_DEG: f32 = 9.0;
const SPEED_LIMIT_M_S: f32 = 0.08;
/// The linear luminance that the highlights must reach, which is 70 of 255.
const MIN_HIGHLIGHT: f32 = 0.06;
/// The share of the face that may be overexposed.
const CLIPPED_LIMIT: f32 = 0.2;

/// The hysteresis: a hint stays until its error is within this share of the limit.
const HYSTERESIS: f32 = 0.8;
/// How long new advice must hold before it replaces the old.
const DWELL_S: f64 = 0.15;
/// Speed is measured over this long, as landmarks jitter from one frame to the next.
const SPEED_WINDOW_S: f32 = 0.1;
/// Someone who is still out of position after this long probably cannot reach it, so the limits are
/// relaxed.
const RELAX_AFTER_S: f64 = 10.0;
/// The factor by which the limits on position are then relaxed. Those on pitch and roll grow by its
/// square root.
const RELAXATION: f32 = 2.0;

/// How far to the side of the camera's axis, and above or below it, a head may be in the end, as shares of
/// its distance.
pub const WIDEST_OFFSET: [f32; 2] = [RELAXATION * OFFSET_LIMIT[0], RELAXATION * OFFSET_LIMIT[1]];

/// Advice, from the visitor's own point of view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hint {
    #[default]
    NoFace,
    MoveCloser,
    MoveBack,
    MoveLeft,
    MoveRight,
    MoveUp,
    MoveDown,
    TurnLeft,
    TurnRight,
    LookUp,
    LookDown,
    LevelHead,
    TooDark,
    TooBright,
    HoldStill,
    Ready,
}

/// Turns a sequence of observations into steady hints.
#[derive(Default)]
pub struct Guide {
    /// The hint that is being shown.
    given: Hint,
    /// When the best hint first differed from the one that is shown.
    outdated_s: Option<f64>,
    /// When this visitor arrived.
    arrived_s: Option<f64>,
    /// The time of the last observation, and a low-pass filtered position of the nose.
    smoothed_nose: Option<(f64, Vec3)>,
}

impl Guide {
    /// Takes the next observation, and returns the hint to show.
    pub fn advise(&mut self, seen: &Observation) -> Hint {
        let best = self.best_advice(seen);
        if best == self.given {
            self.outdated_s = None;
        } else if seen.time_s - *self.outdated_s.get_or_insert(seen.time_s) >= DWELL_S {
            (self.given, self.outdated_s) = (best, None);
        }
        if seen.head.is_none() && self.given == Hint::NoFace {
            (self.arrived_s, self.smoothed_nose) = (None, None);
        }
        self.given
    }

    fn best_advice(&mut self, seen: &Observation) -> Hint {
        use Hint::*;
        let darkness = (TooDark, MIN_HIGHLIGHT / seen.highlight);
        let Some(head) = &seen.head else { return self.worst(&[darkness]).unwrap_or(NoFace) };

        let waited_s = seen.time_s - *self.arrived_s.get_or_insert(seen.time_s);
        let relaxation = if waited_s > RELAX_AFTER_S { RELAXATION } else { 1.0 };
        let [across, down] = [0, 1].map(|axis| head.offset[axis] / OFFSET_LIMIT[axis] / relaxation);
        let further = head.distance_ratio - 1.0;
        let turn = head.angles.left_deg / TURN_LIMIT_DEG;
        let nod = head.angles.down_deg / NOD_LIMIT_DEG / relaxation.sqrt();
        let roll = head.angles.roll_deg.abs() / ROLL_LIMIT_DEG / relaxation.sqrt();
        let speed = self.speed_m_s(seen.time_s, head.nose_m) / SPEED_LIMIT_M_S;

        // Each error is a multiple of its limit. They are in the order in which to correct them.
        let stages: [&[(Hint, f32)]; 5] = [
            &[darkness, (TooBright, head.clipped / CLIPPED_LIMIT)],
            // The near limit is never relaxed, because the camera measures no depth any nearer.
            &[
                (MoveBack, -further / NEARER_LIMIT),
                (MoveCloser, further / FURTHER_LIMIT / relaxation),
            ],
            &[(MoveRight, across), (MoveLeft, -across), (MoveUp, down), (MoveDown, -down)],
            &[
                (TurnRight, turn),
                (TurnLeft, -turn),
                (LookUp, nod),
                (LookDown, -nod),
                (LevelHead, roll),
            ],
            &[(HoldStill, speed)],
        ];
        stages.into_iter().find_map(|errors| self.worst(errors)).unwrap_or(Ready)
    }

    /// The hint whose error is furthest over its limit, if any is over.
    fn worst(&self, errors: &[(Hint, f32)]) -> Option<Hint> {
        (errors.iter())
            .map(|&(hint, size)| (hint, if hint == self.given { size / HYSTERESIS } else { size }))
            .filter(|(_, size)| *size > 1.0)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(hint, _)| hint)
    }

    fn speed_m_s(&mut self, time_s: f64, nose_m: Vec3) -> f32 {
        let (then_s, smoothed_m) = self.smoothed_nose.unwrap_or((time_s, nose_m));
        let blend = 1.0 - (-(time_s - then_s).abs() as f32 / SPEED_WINDOW_S).exp();
        let smoothed_m = smoothed_m.lerp(nose_m, blend);
        self.smoothed_nose = Some((time_s, smoothed_m));
        smoothed_m.distance(nose_m) / SPEED_WINDOW_S
    }
}
