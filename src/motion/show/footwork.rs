//! What a show asks of the feet and the hips, for a character of any size.
//!
//! Lengths are centimetres on a leg of [`REFERENCE_LEG_CM`]. Of each pair, the left comes first.

use std::f32::consts::{PI, TAU};

use serde::Deserialize;

use super::spline::Spline;
use crate::mesh::smoothstep;

/// A show's lengths are written for a leg of this length, from hip to ankle, and scale with the leg.
pub const REFERENCE_LEG_CM: f32 = 85.0;
/// The limit on an angle in degrees, or on a length in centimetres.
pub const MAX_MAGNITUDE: f32 = 720.0;
const GRAVITY_CM_S2: f32 = 981.0;
/// The knees take this long to launch a jump, and to absorb its landing.
const CROUCH_S: f32 = 0.3;
/// The hips leave with the knees still bent by this much. The feet then gather speed while the legs
/// straighten, and are not jerked off the floor.
const JUMP_SLACK_CM: f32 = 6.0;
/// A bounce is lowest this share of a beat after the beat, when the foot has taken the weight.
const BOUNCE_LAG_BEATS: f32 = 0.12;
/// The heels rise by at least this much for a turn, and take this long to.
const PIVOT_HEEL_DEG: f32 = 20.0;
const PIVOT_HEEL_S: f32 = 0.16;

#[derive(Default)]
pub struct Footwork {
    pub steps: [Vec<Footstep>; 2],
    /// In order, and never two at once.
    pub turns: Vec<Turn>,
    /// The offset of the hips from their place over the feet, in the axes that the body faces.
    pub travel: Spline,
    /// Holds a foot up: how far it is outward, up and forward from its place beside the standing foot,
    /// and then a number that is 1 while it is held.
    pub raised: [Spline; 2],
    /// Degrees by which a heel is lifted, or the toes of a raised foot are pointed.
    pub heels: [Spline; 2],
    /// Degrees by which a leg is turned outward.
    pub turnouts: [Spline; 2],
    /// Without it, the hips move only as `travel` says.
    pub weight: Option<Weight>,
}

/// Makes the hips bounce on the beat, lean over the standing foot, and fly in a jump.
pub struct Weight {
    pub beat_s: f32,
    pub bounce_cm: Spline,
}

/// One footstep. A file gives it as a list of these fields, in this order. The foot lands where it
/// would be if the body stood in its stance at `x_cm`, `z_cm`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Footstep {
    pub lift_s: f32,
    pub land_s: f32,
    pub x_cm: f32,
    pub z_cm: f32,
    pub height_cm: f32,
}

/// A turn of the whole body, toward its left.
#[derive(Clone, Copy)]
pub struct Turn {
    pub from_s: f32,
    pub to_s: f32,
    /// The heading before it, and after.
    pub headings_rad: [f32; 2],
}

impl Footstep {
    /// How much of it is done, from 0 to 1.
    pub fn share(&self, time_s: f32) -> f32 {
        ((time_s - self.lift_s) / (self.land_s - self.lift_s)).clamp(0.0, 1.0)
    }
}

impl Footwork {
    /// The steps of one foot that have begun.
    pub fn steps_begun(&self, side: usize, time_s: f32) -> &[Footstep] {
        let steps = &self.steps[side];
        &steps[..steps.partition_point(|step| step.lift_s <= time_s)]
    }

    /// A step's height, from 0 on the floor to 1. With weight it comes down briskly, so that its
    /// landing on the beat can be seen.
    pub fn arc(&self, step: &Footstep, time_s: f32) -> f32 {
        let exponent = if self.weight.is_some() { 1.5 } else { 2.0 };
        (PI * step.share(time_s)).sin().max(0.0).powf(exponent)
    }

    /// Where the body faces, as an angle from the audience toward its left.
    pub fn heading_rad(&self, time_s: f32) -> f32 {
        let begun = &self.turns[..self.turns.partition_point(|turn| turn.from_s <= time_s)];
        begun.last().map_or(0.0, |&Turn { from_s, to_s, headings_rad: [from, to] }| {
            from + (to - from) * smoothstep(from_s, to_s, time_s)
        })
    }

    /// A foot that is on the floor can turn only on its ball, so its heel rises for a turn.
    pub fn heel_deg(&self, side: usize, time_s: f32) -> f32 {
        let next = self.turns.partition_point(|turn| turn.to_s + PIVOT_HEEL_S < time_s);
        let pivots = self.turns[next..].iter().take(2).map(|turn| {
            smoothstep(turn.from_s - PIVOT_HEEL_S, turn.from_s, time_s)
                * smoothstep(turn.to_s + PIVOT_HEEL_S, turn.to_s, time_s)
        });
        let keyed_deg = self.heels[side].number_at(time_s);
        keyed_deg + (PIVOT_HEEL_DEG - keyed_deg).max(0.0) * pivots.sum::<f32>().min(1.0)
    }

    /// How far the hips dip with the beat, a share of a beat later.
    pub fn bounce_cm(&self, time_s: f32, lag_beats: f32) -> f32 {
        self.weight.as_ref().map_or(0.0, |Weight { beat_s, bounce_cm }| {
            let phase_rad = TAU * (time_s / beat_s - BOUNCE_LAG_BEATS - lag_beats);
            bounce_cm.number_at(time_s) * (0.5 + 0.5 * phase_rad.cos())
        })
    }

    /// The times at which both feet leave the floor, and at which one is back on it.
    pub fn jumps(&self) -> Vec<[f32; 2]> {
        let overlaps = self.steps[0].iter().flat_map(|left| {
            let begun = self.steps_begun(1, left.land_s).iter().rev();
            let airborne = begun.take_while(|right| right.land_s > left.lift_s);
            airborne.map(|right| [left.lift_s.max(right.lift_s), left.land_s.min(right.land_s)])
        });
        let mut jumps = Vec::from_iter(overlaps.filter(|[lift_s, land_s]| lift_s < land_s));
        jumps.sort_by(|a, b| a[0].total_cmp(&b[0]));
        jumps
    }

    /// Fails unless the steps are in order, within the show, and lead back to where they began.
    pub fn check_steps(&self, duration_s: f32) -> Result<(), String> {
        for (side, steps) in ["left", "right"].into_iter().zip(&self.steps) {
            let times_s = steps.iter().flat_map(|step| [step.lift_s, step.land_s]);
            let times_s = Vec::from_iter([0.0].into_iter().chain(times_s).chain([duration_s]));
            if let Some(pair) = times_s.windows(2).find(|pair| !pair.is_sorted_by(|a, b| a < b)) {
                return Err(format!(
                    "the times of the {side} steps must rise, between the start and the end of the \
                     show, but {:.2} s is followed by {:.2} s",
                    pair[0], pair[1]
                ));
            }
            let is_valid = |step: &Footstep| {
                step.x_cm.hypot(step.z_cm) <= MAX_MAGNITUDE
                    && (0.0..=MAX_MAGNITUDE).contains(&step.height_cm)
            };
            if !steps.iter().all(is_valid) {
                return Err(format!(
                    "a {side} step is under the floor, or beyond {MAX_MAGNITUDE} cm"
                ));
            }
            if steps.last().is_some_and(|last| [last.x_cm, last.z_cm] != [0.0; 2]) {
                return Err(format!(
                    "the last {side} step must end at 0, 0, so that the show loops"
                ));
            }
        }
        Ok(())
    }
}

/// The heights that [`Footwork::jumps`] give the hips and the feet. The hips fly on a parabola. Before
/// and after it they are below zero, where the knees carry its speed on.
pub fn jump_heights_cm(jumps: &[[f32; 2]], time_s: f32) -> (f32, f32) {
    let first = jumps.partition_point(|[_, land_s]| land_s + CROUCH_S < time_s);
    let near = jumps[first..].iter().take_while(|[lift_s, _]| lift_s - CROUCH_S < time_s);
    near.fold((0.0, 0.0), |(hips_cm, feet_cm), &[lift_s, land_s]| {
        let on_floor_s = (lift_s - time_s).max(time_s - land_s);
        let hips_cm = hips_cm - JUMP_SLACK_CM * smoothstep(CROUCH_S, 0.0, on_floor_s);
        if on_floor_s < 0.0 {
            let flight_cm = 0.5 * GRAVITY_CM_S2 * (time_s - lift_s) * (land_s - time_s);
            return (hips_cm + flight_cm, flight_cm.powi(2) / (flight_cm + JUMP_SLACK_CM));
        }
        let speed_cm_s = 0.5 * GRAVITY_CM_S2 * (land_s - lift_s);
        (hips_cm - speed_cm_s * on_floor_s * (1.0 - on_floor_s / CROUCH_S).powi(2), feet_cm)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jump_falls_by_gravity_and_keeps_its_speed_as_it_lands() {
        let height_cm = |time_s| jump_heights_cm(&[[1.0, 1.4]], time_s).0;
        assert!((height_cm(1.2) - height_cm(1.0) - 19.62).abs() < 0.01);
        let [before, after] =
            [height_cm(1.399) - height_cm(1.4), height_cm(1.4) - height_cm(1.401)];
        assert!((before / after - 1.0).abs() < 0.02, "{before} {after}");
        assert!(height_cm(0.9) < -5.0 && height_cm(1.5) < -5.0);
        assert_eq!([height_cm(0.6), height_cm(1.8)], [0.0; 2]);
    }
}
