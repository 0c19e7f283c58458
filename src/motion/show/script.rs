//! A show's file, which `docs/motion.md` describes.

use std::collections::BTreeMap;
use std::iter::once;

use glam::Vec3;
use serde::Deserialize;

use super::spline::Spline;
use crate::motion::body::BodyPart;

const VERSION: u32 = 1;
const DURATIONS_S: std::ops::RangeInclusive<f32> = 1.0..=120.0;
/// Of an angle in degrees, or a length in centimetres.
const LARGEST: f32 = 720.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    version: u32,
    pub duration_s: f32,
    #[serde(rename = "match")]
    pub matching: Vec<BodyPart>,
    /// Degrees from the stance.
    #[serde(default)]
    pub keys: BTreeMap<BodyPart, Keys>,
    /// Centimetres from where the feet would carry the hips.
    #[serde(default)]
    pub travel: Keys,
    #[serde(default)]
    pub steps: Steps,
}

/// A time in seconds, then X, Y and Z.
pub type Keys = Vec<[f32; 4]>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Steps {
    pub left: Vec<Step>,
    pub right: Vec<Step>,
}

/// Written as a list, in this order. The place is from the foot's own in the stance.
#[derive(Debug, Deserialize)]
pub struct Step {
    pub lift_s: f32,
    pub land_s: f32,
    pub x_cm: f32,
    pub z_cm: f32,
    pub height_cm: f32,
}

impl Script {
    pub fn parse(text: &str) -> Result<Self, String> {
        let script: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.split('\n').count(), error.message())
        })?;
        script.check()?;
        Ok(script)
    }

    /// A departure from the stance, which is none at either end.
    pub fn spline(&self, keys: Option<&Keys>) -> Spline {
        Spline::through(self.closed(keys))
    }

    fn closed(&self, keys: Option<&Keys>) -> Vec<(f32, Vec3)> {
        let keys =
            keys.into_iter().flatten().map(|&[time_s, x, y, z]| (time_s, Vec3::new(x, y, z)));
        once((0.0, Vec3::ZERO)).chain(keys).chain(once((self.duration_s, Vec3::ZERO))).collect()
    }

    fn check(&self) -> Result<(), String> {
        if self.version != VERSION {
            return Err(format!("its version is {}, and only {VERSION} is known", self.version));
        }
        if !DURATIONS_S.contains(&self.duration_s) {
            let (least, most) = DURATIONS_S.into_inner();
            return Err(format!("`duration_s` must be from {least} to {most}"));
        }
        if self.matching.is_empty()
            || !self.matching.iter().all(|part| part.is_of_a_leg() || self.keys.contains_key(part))
        {
            return Err("`match` must name one or more joints, each keyed or of a leg".into());
        }
        if let Some(part) = self.keys.keys().find(|part| part.is_of_a_leg()) {
            return Err(format!("{part:?} cannot be keyed: legs follow `steps` and `travel`"));
        }
        let named = self.keys.iter().map(|(part, keys)| (format!("{part:?}"), keys));
        for (name, keys) in named.chain([("`travel`".into(), &self.travel)]) {
            let keys = self.closed(Some(keys));
            if !keys.is_sorted_by(|earlier, later| earlier.0 < later.0) {
                return Err(format!("the times of {name} must rise, between 0 and `duration_s`"));
            }
            if !keys.iter().all(|(_, values)| values.abs().cmple(Vec3::splat(LARGEST)).all()) {
                return Err(format!("a value of {name} is beyond ±{LARGEST}"));
            }
        }
        for (side, steps) in [("left", &self.steps.left), ("right", &self.steps.right)] {
            let times_s = steps.iter().flat_map(|step| [step.lift_s, step.land_s]);
            if !once(0.0).chain(times_s).chain([self.duration_s]).is_sorted_by(|a, b| a < b) {
                return Err(format!(
                    "the times of the {side} steps must rise, between 0 and `duration_s`"
                ));
            }
            let is_sound = |step: &Step| {
                step.x_cm.hypot(step.z_cm) <= LARGEST && (0.0..=LARGEST).contains(&step.height_cm)
            };
            if !steps.iter().all(is_sound) {
                return Err(format!("a {side} step is under the floor, or beyond {LARGEST} cm"));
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

#[cfg(test)]
mod tests {
    use super::*;

    const NOD: &str = "version = 1\nduration_s = 2\nmatch = ['Head']\nkeys.Head = [[1, 20, 0, 0]]";

    #[test]
    fn keys_leave_from_the_stance_and_return_to_it() {
        let nod = Script::parse(NOD).unwrap();
        let nod = nod.spline(nod.keys.get(&BodyPart::Head));
        assert_eq!([0.0, 1.0, 2.0].map(|time_s| nod.at(time_s).x), [0.0, 20.0, 0.0]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (good, bad, message) in [
            ("version = 1", "version = 2", "its version is 2"),
            ("duration_s", "length_s", "line 2: unknown field `length_s`"),
            ("= 2", "= nan", "`duration_s` must be"),
            ("['Head']", "['Neck']", "`match` must name"),
            ("['Head']", "[]", "`match` must name"),
            ("keys.Head", "keys.Tail", "line 4: unknown variant `Tail`"),
            ("[[1,", "[[2,", "the times of Head must rise"),
            ("20, 0, 0", "20, 0", "line 4: invalid length 3"),
            ("20", "inf", "a value of Head"),
            ("keys.Head", "keys.LeftLeg = []\nkeys.Head", "LeftLeg cannot be keyed"),
            ("keys", "steps.left = [[1, 0.5, 0, 0, 5]]\nkeys", "the times of the left steps"),
            ("keys", "steps.right = [[0.5, 1, 0, 30, 5]]\nkeys", "the last right step must end"),
        ] {
            let error = Script::parse(&NOD.replace(good, bad)).unwrap_err();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
