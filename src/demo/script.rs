//! What the demo visitor does, as keyframes of position, head pose, expression and lighting.

use glam::Vec3;

use super::FRAMES_PER_SECOND;
use crate::character::Blendshape::{self, *};
use crate::character::Expression;
use crate::landmarks::HeadAngles;
use crate::mesh::smoothstep;

/// The state of the demo scene in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// Where the nose would be in the camera's space if the head were not turned.
    pub place_m: Vec3,
    /// How the head is turned.
    pub angles: HeadAngles,
    /// The room's brightness, as a multiple of good light.
    pub light: f32,
    /// The weight of each blendshape. Those of the gaze also turn the eyeballs.
    pub expression: Expression,
    /// The position of a raised hand, if there is one.
    pub hand_m: Option<Vec3>,
    /// The position of another person's nose, if there is one.
    pub bystander_m: Option<Vec3>,
}

impl Moment {
    /// The visitor is in the ideal position, in good light, and faces the camera.
    pub const IN_PLACE: Self = Self {
        place_m: Vec3::new(-0.01, 0.015, 0.43),
        angles: HeadAngles { left_deg: 0.0, down_deg: 0.0, roll_deg: 0.0 },
        light: 1.0,
        expression: Expression::NEUTRAL,
        hand_m: None,
        bystander_m: None,
    };

    /// The visitor is in the ideal position, with the head turned.
    pub fn turned(left_deg: f32, down_deg: f32) -> Self {
        Self { angles: HeadAngles { left_deg, down_deg, roll_deg: 0.0 }, ..Self::IN_PLACE }
    }

    /// The visitor faces forward, with the nose at this position.
    pub fn at(place_m: Vec3) -> Self {
        Self { place_m, ..Self::IN_PLACE }
    }

    /// The same moment, with these blendshapes at these weights and the others at rest.
    pub fn showing(self, weights: &[(Blendshape, f32)]) -> Self {
        Self { expression: weights.iter().copied().collect(), ..self }
    }

    /// The same moment, with both eyes shut at least this far.
    pub fn blinking(mut self, weight: f32) -> Self {
        for blink in [EyeBlinkLeft, EyeBlinkRight] {
            self.expression[blink] = self.expression[blink].max(weight);
        }
        self
    }

    /// Interpolates keyframes, and returns one moment for each frame. Each key has the seconds that
    /// it takes to reach it. Nobody is ever quite still, so a slight sway and regular blinks are
    /// added.
    pub fn through(keys: &[(f32, Self)]) -> Vec<Self> {
        const SWAY_M: f32 = 0.002;
        const SWAY_RAD_S: Vec3 = Vec3::new(1.1, 1.7, 0.8);
        const BLINK_EVERY_FRAMES: usize = 100;
        const BLINK: [f32; 6] = [0.4, 0.9, 1.0, 0.8, 0.45, 0.15];
        let mut moments: Vec<Self> = Vec::new();
        for (&(_, from), &(seconds, to)) in keys.iter().take(1).chain(keys).zip(keys) {
            let frames = (seconds * FRAMES_PER_SECOND as f32).round();
            moments.extend(
                (1..=frames as u32)
                    .map(|frame| from.toward(to, smoothstep(0.0, frames, frame as f32))),
            );
        }
        for (frame, moment) in moments.iter_mut().enumerate() {
            moment.place_m +=
                (SWAY_RAD_S * frame as f32 / FRAMES_PER_SECOND as f32).map(f32::sin) * SWAY_M;
            *moment = moment.blinking(*BLINK.get((frame + 6) % BLINK_EVERY_FRAMES).unwrap_or(&0.0));
        }
        moments
    }

    fn toward(self, other: Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        let (from, to) = (self.angles, other.angles);
        Self {
            place_m: self.place_m.lerp(other.place_m, share),
            angles: HeadAngles {
                left_deg: mix(from.left_deg, to.left_deg),
                down_deg: mix(from.down_deg, to.down_deg),
                roll_deg: mix(from.roll_deg, to.roll_deg),
            },
            light: mix(self.light, other.light),
            expression: Expression(std::array::from_fn(|shape| {
                mix(self.expression.0[shape], other.expression.0[shape])
            })),
            ..other
        }
    }
}

/// A whole visit: the visitor walks up, settles into position, and turns each way as a scan asks.
pub fn visit() -> Vec<Moment> {
    Moment::through(&[
        (0.2, Moment::at(Vec3::new(0.75, 0.0, 0.9))),
        (1.0, Moment::at(Vec3::new(0.12, 0.02, 0.7))),
        (0.8, Moment::at(Vec3::new(0.08, 0.02, 0.46))),
        (0.7, Moment::IN_PLACE),
        (1.4, Moment::IN_PLACE),
        (1.0, Moment::turned(36.0, 1.0)),
        (1.6, Moment::turned(-36.0, -1.0)),
        (1.0, Moment::turned(0.0, -14.0)),
        (0.9, Moment::turned(0.0, 12.0)),
        (0.5, Moment::IN_PLACE),
    ])
}

/// The visitor plays with the live mirror. It begins and ends in place and at rest, so it can follow
/// [`visit`], and itself.
pub fn faces() -> Vec<Moment> {
    let rest = Moment::IN_PLACE;
    let tilted = |left_deg, roll_deg| Moment {
        angles: HeadAngles { left_deg, down_deg: 0.0, roll_deg },
        ..Moment::IN_PLACE
    };
    let smile = |weight| [(MouthSmileLeft, weight), (MouthSmileRight, weight)];
    let wink = rest.showing(&[(EyeBlinkLeft, 1.0), (MouthSmileLeft, 0.6), (MouthSmileRight, 0.2)]);
    let brows_up = [(BrowInnerUp, 0.9), (BrowOuterUpLeft, 0.9), (BrowOuterUpRight, 0.9)];
    let gasp = [&brows_up[..], &[(JawOpen, 0.7)]].concat();
    let frown = rest.showing(&[(BrowDownLeft, 0.8), (BrowDownRight, 0.8)]);
    // The seconds that it takes to reach each key, and for which it is then held.
    let keys = [
        (0.2, 0.4, rest),
        (0.4, 0.8, rest.showing(&smile(0.9))),
        (0.3, 0.0, Moment::turned(24.0, 0.0).showing(&smile(0.5))),
        (0.4, 0.0, Moment::turned(-24.0, 0.0).showing(&smile(0.5))),
        (0.4, 0.0, Moment::turned(24.0, 0.0).showing(&smile(0.5))),
        (0.4, 0.0, Moment::turned(-20.0, 0.0).showing(&smile(0.3))),
        (0.4, 0.2, rest),
        (0.2, 0.6, wink),
        (0.2, 0.2, rest),
        (0.3, 0.6, rest.showing(&brows_up)),
        (0.3, 0.6, Moment::turned(0.0, -5.0).showing(&gasp)),
        (0.4, 0.2, rest),
        (0.3, 0.7, rest.showing(&[(MouthPucker, 0.9)])),
        (0.3, 0.1, rest),
        (0.1, 0.5, rest.showing(&[(EyeLookOutLeft, 0.7), (EyeLookInRight, 0.7)])),
        (0.1, 0.5, rest.showing(&[(EyeLookInLeft, 0.7), (EyeLookOutRight, 0.7)])),
        (0.1, 0.4, rest.showing(&[(EyeLookUpLeft, 0.6), (EyeLookUpRight, 0.6)])),
        (0.3, 0.5, frown),
        (0.5, 0.7, tilted(8.0, 16.0).showing(&smile(0.8))),
        (0.5, 0.4, rest),
    ];
    let keys = keys.map(|(reach_s, hold_s, moment)| [(reach_s, moment), (hold_s, moment)]);
    Moment::through(keys.as_flattened())
}
