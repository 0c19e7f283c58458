//! What the demo visitor does, as keyframes of position, head pose and lighting.

use glam::Vec3;

use super::FRAMES_PER_SECOND;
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
    /// How far the mouth is open, from 0 to 1.
    pub jaw: f32,
    /// How far the eyes are shut, from 0 to 1.
    pub blink: f32,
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
        jaw: 0.0,
        blink: 0.0,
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
            moment.blink = *BLINK.get((frame + 6) % BLINK_EVERY_FRAMES).unwrap_or(&0.0);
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
