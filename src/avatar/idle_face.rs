//! What an avatar's face does by itself: it blinks, glances about, and smiles now and then.
//!
//! It is a function of the time alone, so any moment can be drawn without those before it. At time
//! zero the face is the one that was scanned.

use glam::{Vec2, Vec3};

use crate::character::Blendshape::*;
use crate::character::Expression;
use crate::mesh::smoothstep;

/// Each blink, glance and smile falls somewhere in a slot of time this long.
const BLINK_SLOT_S: f64 = 3.2;
const GLANCE_SLOT_S: f64 = 1.3;
const SMILE_SLOT_S: f64 = 7.0;
/// Lids fall faster than they rise.
const SHUTTING_S: f32 = 0.08;
const OPENING_S: f32 = 0.17;
const SACCADE_S: f32 = 0.06;
/// The largest glance, across and up, as a share of the furthest that the eyes turn.
const GLANCE: Vec2 = Vec2::new(0.16, 0.08);
/// The sine of that furthest angle.
const MAX_GAZE_SINE: f32 = 0.5;
/// How far the eyes turn to keep looking at the audience when the head does not.
const EYE_CONTACT: f32 = 0.7;
/// A smile reaches the cheeks and the eyes, or it looks false.
const SMILE_LIPS: f32 = 0.72;
const SMILE_CHEEKS: f32 = 0.55;
const SMILE_EYES: f32 = 0.22;
/// It also relaxes the upper lids. People stare a little while they are scanned.
const SMILE_LIDS: f32 = 0.1;
const PORTRAIT_SMILE: f32 = 0.9;

/// `to_audience` is a direction in the face's frame. `smiling` is 0 while a show does the smiling.
pub fn at(time_s: f64, seed: u64, to_audience: Vec3, smiling: f32) -> Expression {
    let chance = |kind: u64, slot: u64| fastrand::Rng::with_seed(seed ^ kind << 56 ^ slot << 32);
    let slot = |length_s: f64| ((time_s / length_s) as u64, (time_s % length_s) as f32);

    let (blinks, within_s) = slot(BLINK_SLOT_S);
    let shut_s = 0.9 + 2.0 * chance(1, blinks).f32();
    let blink = smoothstep(shut_s - SHUTTING_S, shut_s, within_s)
        * smoothstep(shut_s + OPENING_S, shut_s, within_s);

    let (glances, within_s) = slot(GLANCE_SLOT_S);
    let aim = |glance: u64| {
        let mut rng = chance(2, glance);
        let away = glance > 1 && rng.bool();
        (2.0 * Vec2::new(rng.f32(), rng.f32()) - 1.0) * GLANCE * f32::from(away)
    };
    let glance =
        aim(glances.saturating_sub(1)).lerp(aim(glances), smoothstep(0.0, SACCADE_S, within_s));
    let contact =
        to_audience.truncate() * EYE_CONTACT / MAX_GAZE_SINE * smoothstep(0.0, 0.5, time_s as f32);
    let gaze = (glance + contact).clamp_length_max(0.8);

    let (smiles, within_s) = slot(SMILE_SLOT_S);
    let smile = (0.6 + 0.4 * chance(3, smiles).f32())
        * smoothstep(0.5, 1.4, within_s)
        * smoothstep(6.8, 4.5, within_s);

    expression(gaze, smile * smiling, blink)
}

/// The face for a portrait: a small smile, and the eyes right on the audience.
pub fn posing(to_audience: Vec3) -> Expression {
    expression(to_audience.truncate() / MAX_GAZE_SINE, PORTRAIT_SMILE, 0.0)
}

/// `gaze` is a share of the furthest that the eyes turn, to the face's left and up.
fn expression(gaze: Vec2, smile: f32, blink: f32) -> Expression {
    // Whatever else moves the lids gives way to a blink, or they would cross.
    let open = |weight: f32| weight.max(0.0) * (1.0 - blink);
    let both_sides = [
        ([EyeBlinkLeft, EyeBlinkRight], blink + open(SMILE_LIDS * smile)),
        ([EyeLookOutLeft, EyeLookInRight], open(gaze.x)),
        ([EyeLookInLeft, EyeLookOutRight], open(-gaze.x)),
        ([EyeLookUpLeft, EyeLookUpRight], open(gaze.y)),
        ([EyeLookDownLeft, EyeLookDownRight], open(-gaze.y)),
        ([EyeSquintLeft, EyeSquintRight], open(SMILE_EYES * smile)),
        ([CheekSquintLeft, CheekSquintRight], SMILE_CHEEKS * smile),
        ([MouthSmileLeft, MouthSmileRight], SMILE_LIPS * smile),
    ];
    both_sides.into_iter().flat_map(|(pair, weight)| pair.map(|one| (one, weight))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::character::Blendshape;

    #[test]
    fn face_starts_as_scanned_then_blinks_glances_and_smiles() {
        for seed in 0..3 {
            assert_eq!(at(0.0, seed, Vec3::Y, 1.0), Expression::NEUTRAL);
            let faces: Vec<_> =
                (0..1800).map(|frame| at(frame as f64 / 60.0, seed, Vec3::Z, 1.0)).collect();
            let times = |name: Blendshape, strength: f32| {
                faces
                    .windows(2)
                    .filter(|pair| pair[0][name] < strength && pair[1][name] >= strength)
                    .count()
            };
            assert!((8..=11).contains(&times(EyeBlinkLeft, 0.9)));
            assert!((4..=5).contains(&times(MouthSmileRight, 0.3)));
            assert!(times(EyeLookInLeft, 0.02) + times(EyeLookOutLeft, 0.02) > 1);
        }
    }

    #[test]
    fn both_eyes_turn_to_an_audience_on_the_left() {
        let face = at(0.6, 0, Vec3::new(0.3, 0.0, 0.95), 1.0);
        assert!(face[EyeLookOutLeft] > 0.3 && face[EyeLookInRight] == face[EyeLookOutLeft]);
    }
}
