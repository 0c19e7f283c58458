//! Tells the visitor the one thing that would most improve their place in front of the camera.
//!
//! Every limit is wider for leaving a good state than for reaching it, and new advice must hold for
//! a moment before it is given, so nothing flickers at a boundary.

mod observation;
#[cfg(test)]
mod tests;

use glam::Vec3;
use serde::Serialize;

pub use self::observation::{Head, Observation};

/// How far from the ideal place the nose may be: across, up and down, as shares of the distance.
const OFFSET_LIMIT: [f32; 2] = [0.13, 0.11];
/// How much nearer and further than the camera's best distance it may be.
const NEARER_LIMIT: f32 = 0.12;
const FURTHER_LIMIT: f32 = 0.25;
const TURN_LIMIT_DEG: f32 = 10.0;
/// Wider, as the slope of a profile differs between people.
const NOD_LIMIT_DEG: f32 = 12.0;
const ROLL_LIMIT_DEG: f32 = 9.0;
const SPEED_LIMIT_M_S: f32 = 0.08;
/// Linear luminance that the highlights must reach: 70 of 255.
const LEAST_HIGHLIGHT: f32 = 0.06;
/// The share of the face that may be burnt out.
const CLIPPED_LIMIT: f32 = 0.2;

/// A fault that is being corrected counts until it is within this share of its limit.
const RELEASE: f32 = 0.8;
/// How long new advice must hold before it replaces the old.
const DWELL_S: f64 = 0.15;
/// Speed is measured over this long, as landmarks jitter from one frame to the next.
const SPEED_WINDOW_S: f32 = 0.1;
/// After this long, someone who is still out of place probably cannot reach it.
const PATIENCE_S: f64 = 10.0;
const LOOSENING: f32 = 2.0;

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

#[derive(Default)]
pub struct Guide {
    given: Hint,
    /// When the best advice first differed from that given.
    outdated_s: Option<f64>,
    /// When this visitor arrived.
    arrived_s: Option<f64>,
    /// The last time, and the nose's place a little before it.
    trail: Option<(f64, Vec3)>,
}

impl Guide {
    pub fn advise(&mut self, seen: &Observation) -> Hint {
        let best = self.best_advice(seen);
        if best == self.given {
            self.outdated_s = None;
        } else if seen.time_s - *self.outdated_s.get_or_insert(seen.time_s) >= DWELL_S {
            (self.given, self.outdated_s) = (best, None);
        }
        if seen.head.is_none() && self.given == Hint::NoFace {
            (self.arrived_s, self.trail) = (None, None);
        }
        self.given
    }

    fn best_advice(&mut self, seen: &Observation) -> Hint {
        use Hint::*;
        let darkness = (TooDark, LEAST_HIGHLIGHT / seen.highlight);
        let Some(head) = &seen.head else { return self.worst(&[darkness]).unwrap_or(NoFace) };

        let waited_s = seen.time_s - *self.arrived_s.get_or_insert(seen.time_s);
        let slack = if waited_s > PATIENCE_S { LOOSENING } else { 1.0 };
        let [across, down] = [0, 1].map(|axis| head.offset[axis] / OFFSET_LIMIT[axis] / slack);
        let further = head.distance_ratio - 1.0;
        let turn = head.angles.left_deg / TURN_LIMIT_DEG;
        let nod = head.angles.down_deg / NOD_LIMIT_DEG / slack.sqrt();
        let roll = head.angles.roll_deg.abs() / ROLL_LIMIT_DEG / slack.sqrt();
        let speed = self.speed_m_s(seen.time_s, head.nose_m) / SPEED_LIMIT_M_S;

        // Each fault as a multiple of its limit, in the order in which they are best put right.
        let stages: [&[(Hint, f32)]; 5] = [
            &[darkness, (TooBright, head.clipped / CLIPPED_LIMIT)],
            // Never looser on the near side, where the camera goes blind.
            &[(MoveBack, -further / NEARER_LIMIT), (MoveCloser, further / FURTHER_LIMIT / slack)],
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
        stages.into_iter().find_map(|faults| self.worst(faults)).unwrap_or(Ready)
    }

    /// The fault that is furthest over its limit, if any is.
    fn worst(&self, faults: &[(Hint, f32)]) -> Option<Hint> {
        (faults.iter())
            .map(|&(hint, size)| (hint, if hint == self.given { size / RELEASE } else { size }))
            .filter(|(_, size)| *size > 1.0)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(hint, _)| hint)
    }

    fn speed_m_s(&mut self, time_s: f64, nose_m: Vec3) -> f32 {
        let (then_s, trail_m) = self.trail.unwrap_or((time_s, nose_m));
        let caught_up = 1.0 - (-(time_s - then_s).abs() as f32 / SPEED_WINDOW_S).exp();
        let trail_m = trail_m.lerp(nose_m, caught_up);
        self.trail = Some((time_s, trail_m));
        trail_m.distance(nose_m) / SPEED_WINDOW_S
    }
}
