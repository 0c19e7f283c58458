//! VRM's preset expressions as mixes of ARKit's blendshapes, and each of those as a custom expression.

use serde_json::{Map, Value, json};

use crate::character::Blendshape::{self, *};
use crate::export::glb::model::Model;

/// Blendshapes that have one weight, which are mostly the two sides of a movement.
type Mix = &'static [(&'static [Blendshape], f32)];

const BLINK: &[Blendshape] = &[EyeBlinkLeft, EyeBlinkRight];
const BROW_DOWN: &[Blendshape] = &[BrowDownLeft, BrowDownRight];
const BROW_OUTER_UP: &[Blendshape] = &[BrowOuterUpLeft, BrowOuterUpRight];
const CHEEK_SQUINT: &[Blendshape] = &[CheekSquintLeft, CheekSquintRight];
const EYE_SQUINT: &[Blendshape] = &[EyeSquintLeft, EyeSquintRight];
const EYE_WIDE: &[Blendshape] = &[EyeWideLeft, EyeWideRight];
const FROWN: &[Blendshape] = &[MouthFrownLeft, MouthFrownRight];
const LOWER_LIP_DOWN: &[Blendshape] = &[MouthLowerDownLeft, MouthLowerDownRight];
const PRESS: &[Blendshape] = &[MouthPressLeft, MouthPressRight];
const SMILE: &[Blendshape] = &[MouthSmileLeft, MouthSmileRight];
const SNEER: &[Blendshape] = &[NoseSneerLeft, NoseSneerRight];
const STRETCH: &[Blendshape] = &[MouthStretchLeft, MouthStretchRight];
const UPPER_LIP_UP: &[Blendshape] = &[MouthUpperUpLeft, MouthUpperUpRight];

/// None of the emotions moves the lids much, so a program may add blinks and speech to any of them.
#[rustfmt::skip]
const PRESETS: [(&str, Mix); 18] = [
    ("neutral", &[]),
    ("happy", &[(SMILE, 0.9), (CHEEK_SQUINT, 0.6), (EYE_SQUINT, 0.25), (UPPER_LIP_UP, 0.15), (&[JawOpen], 0.08)]),
    ("relaxed", &[(SMILE, 0.45), (CHEEK_SQUINT, 0.3), (EYE_SQUINT, 0.2)]),
    ("angry", &[(BROW_DOWN, 1.0), (SNEER, 0.5), (EYE_SQUINT, 0.25), (FROWN, 0.5), (PRESS, 0.4)]),
    ("sad", &[(&[BrowInnerUp], 1.0), (BROW_DOWN, 0.3), (FROWN, 0.9), (&[MouthShrugLower], 0.4)]),
    ("surprised", &[(&[BrowInnerUp], 0.8), (BROW_OUTER_UP, 0.8), (EYE_WIDE, 0.4), (&[JawOpen], 0.35), (&[MouthFunnel], 0.2)]),
    ("aa", &[(&[JawOpen], 0.55), (LOWER_LIP_DOWN, 0.2), (UPPER_LIP_UP, 0.15)]),
    ("ih", &[(&[JawOpen], 0.1), (STRETCH, 0.35), (SMILE, 0.3), (LOWER_LIP_DOWN, 0.4), (UPPER_LIP_UP, 0.25)]),
    ("ou", &[(&[JawOpen], 0.1), (&[MouthPucker], 0.8), (&[MouthFunnel], 0.35)]),
    ("ee", &[(&[JawOpen], 0.28), (STRETCH, 0.35), (SMILE, 0.2), (LOWER_LIP_DOWN, 0.3), (UPPER_LIP_UP, 0.2)]),
    ("oh", &[(&[JawOpen], 0.38), (&[MouthFunnel], 0.55), (&[MouthPucker], 0.35)]),
    ("blink", &[(BLINK, 1.0)]),
    ("blinkLeft", &[(&[EyeBlinkLeft], 1.0)]),
    ("blinkRight", &[(&[EyeBlinkRight], 1.0)]),
    ("lookUp", &[(&[EyeLookUpLeft, EyeLookUpRight], 1.0)]),
    ("lookDown", &[(&[EyeLookDownLeft, EyeLookDownRight], 1.0)]),
    ("lookLeft", &[(&[EyeLookOutLeft, EyeLookInRight], 1.0)]),
    ("lookRight", &[(&[EyeLookInLeft, EyeLookOutRight], 1.0)]),
];

/// The model must have every blendshape.
pub fn json(model: &Model) -> Value {
    let expression = |mix: &[(&[Blendshape], f32)]| {
        let mut binds = Vec::new();
        for &(blendshapes, weight) in mix {
            for index in blendshapes.iter().map(|one| *one as usize) {
                let moved =
                    model.morphed().filter(|(_, part)| !part.morph_targets[index].is_empty());
                let bind = |(node, _)| json!({"node": node, "index": index, "weight": weight});
                binds.extend(moved.map(bind));
            }
        }
        // The schema allows no empty list.
        if binds.is_empty() { json!({}) } else { json!({"morphTargetBinds": binds}) }
    };
    let preset = PRESETS.map(|(name, mix)| (name.into(), expression(mix)));
    let custom =
        Blendshape::ALL.iter().map(|one| (one.name().into(), expression(&[(&[*one], 1.0)])));
    json!({"preset": Map::from_iter(preset), "custom": Map::from_iter(custom)})
}
