//! Parses and checks a show's TOML file, which `docs/motion.md` describes.
//!
//! Operators write these files, so an unknown key is refused rather than ignored.

use std::collections::BTreeMap;
use std::iter::once;

use glam::Vec3;
use serde::Deserialize;

use super::spline::Spline;
use crate::motion::body::BodyPart;

const VERSION: u32 = 1;
const DURATIONS_S: std::ops::RangeInclusive<f32> = 1.0..=120.0;
/// The limit on an angle in degrees, or on a length in centimetres.
const MAX_MAGNITUDE: f32 = 720.0;

/// The contents of a show's file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShowScript {
    version: u32,
    pub duration_s: f32,
    /// The parts whose angles are matched against the mocap.
    #[serde(rename = "match")]
    pub matching: Vec<BodyPart>,
    /// Each keyed part's rotation, in degrees from the stance.
    #[serde(default)]
    pub keys: BTreeMap<BodyPart, Keyframes>,
    /// The offset of the hips from their position between the feet, in centimetres.
    #[serde(default)]
    pub travel: Keyframes,
    #[serde(default)]
    pub steps: Footsteps,
}

/// Keyframes. Each is a time in seconds, then X, Y and Z.
pub type Keyframes = Vec<[f32; 4]>;

/// The footsteps of each foot, in order.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Footsteps {
    pub left: Vec<Footstep>,
    pub right: Vec<Footstep>,
}

/// One footstep. The file gives it as a list of these fields, in this order. The landing position
/// is measured from where the same foot is in the stance.
#[derive(Debug, Deserialize)]
pub struct Footstep {
    pub lift_s: f32,
    pub land_s: f32,
    pub x_cm: f32,
    pub z_cm: f32,
    pub height_cm: f32,
}

impl ShowScript {
    /// Parses and checks a file. An error is a message for the person who wrote it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let script: Self = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.split('\n').count(), error.message())
        })?;
        script.check()?;
        Ok(script)
    }

    /// The curve through some keyframes. It is an offset from the stance, and is zero at both ends
    /// of the show.
    pub fn spline(&self, keys: Option<&Keyframes>) -> Spline {
        Spline::through(self.with_end_keys(keys))
    }

    fn with_end_keys(&self, keys: Option<&Keyframes>) -> Vec<(f32, Vec3)> {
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
            || !self.matching.iter().all(|part| part.is_leg() || self.keys.contains_key(part))
        {
            return Err("`match` must name one or more joints, each keyed or of a leg".into());
        }
        if let Some(part) = self.keys.keys().find(|part| part.is_leg()) {
            return Err(format!("{part:?} cannot be keyed: legs follow `steps` and `travel`"));
        }
        let named = self.keys.iter().map(|(part, keys)| (format!("{part:?}"), keys));
        for (name, keys) in named.chain([("`travel`".into(), &self.travel)]) {
            let keys = self.with_end_keys(Some(keys));
            if !keys.is_sorted_by(|earlier, later| earlier.0 < later.0) {
                return Err(format!("the times of {name} must rise, between 0 and `duration_s`"));
            }
            if !keys.iter().all(|(_, values)| values.abs().cmple(Vec3::splat(MAX_MAGNITUDE)).all())
            {
                return Err(format!("a value of {name} is beyond ±{MAX_MAGNITUDE}"));
            }
        }
        for (side, steps) in [("left", &self.steps.left), ("right", &self.steps.right)] {
            let times_s = steps.iter().flat_map(|step| [step.lift_s, step.land_s]);
            if !once(0.0).chain(times_s).chain([self.duration_s]).is_sorted_by(|a, b| a < b) {
                return Err(format!(
                    "the times of the {side} steps must rise, between 0 and `duration_s`"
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

#[cfg(test)]
mod tests {
    use super::*;

    const NOD: &str = "version = 1\nduration_s = 2\nmatch = ['Head']\nkeys.Head = [[1, 20, 0, 0]]";

    #[test]
    fn keys_leave_from_the_stance_and_return_to_it() {
        let nod = ShowScript::parse(NOD).unwrap();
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
            let error = ShowScript::parse(&NOD.replace(good, bad)).unwrap_err();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
