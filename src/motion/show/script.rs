//! A show's file, which `docs/motion.md` describes.

use std::collections::BTreeMap;
use std::iter::once;

use glam::Vec3;
use serde::Deserialize;

use super::spline::Spline;
use crate::motion::body::Part;

const VERSION: u32 = 1;
const DURATIONS_S: std::ops::RangeInclusive<f32> = 1.0..=120.0;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    version: u32,
    pub duration_s: f32,
    #[serde(rename = "match")]
    pub matching: Vec<Part>,
    /// A time in seconds, then degrees from the stance about X, Y and Z.
    pub keys: BTreeMap<Part, Vec<[f32; 4]>>,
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

    /// The part's departure from the stance in degrees, which is none at either end.
    pub fn spline(&self, part: Part) -> Spline {
        Spline::through(self.closed_keys(part))
    }

    fn closed_keys(&self, part: Part) -> Vec<(f32, Vec3)> {
        let keys = self.keys.get(&part).into_iter().flatten();
        let keys = keys.map(|&[time_s, x, y, z]| (time_s, Vec3::new(x, y, z)));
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
            || !self.matching.iter().all(|part| self.keys.contains_key(part))
        {
            return Err("`match` must name one or more joints, all of them keyed".into());
        }
        for &part in self.keys.keys() {
            let keys = self.closed_keys(part);
            if !keys.is_sorted_by(|earlier, later| earlier.0 < later.0) {
                return Err(format!("the times of {part:?} must rise, between 0 and `duration_s`"));
            }
            if !keys.iter().all(|(_, angles_deg)| angles_deg.is_finite()) {
                return Err(format!("an angle of {part:?} is not finite"));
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
        let nod = Script::parse(NOD).unwrap().spline(Part::Head);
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
            ("20", "inf", "an angle of Head"),
        ] {
            let error = Script::parse(&NOD.replace(good, bad)).unwrap_err();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
