//! A show of version 1: angles of single joints, keyed in seconds. `docs/shows.md` describes it.
//!
//! The mocap replaces the quickest part of each keyed curve, and supplies the joints that have none.

use std::collections::BTreeMap;
use std::iter::once;

use glam::Vec3;
use serde::Deserialize;

use super::footwork::{Footstep, Footwork, MAX_MAGNITUDE};
use super::spline::Spline;
use super::stance::{rotation, stance_deg};
use super::{file, gait, texture};
use crate::motion::blend::mean_rotation;
use crate::motion::body::BodyPart;
use crate::motion::hands::{HandShape, Hands};
use crate::motion::library::{FRAME_S, Library};
use crate::motion::retarget::Retargeter;
use crate::motion::texturing::{MatchingAngles, PathChoice, Texturing, Treatment};
use crate::motion::{Clip, DEFAULT_BANDS, MotionError, Pose, foot_lock};

const DURATIONS_S: std::ops::RangeInclusive<f32> = 1.0..=120.0;

pub struct JointKeys {
    pub duration_s: f32,
    /// The parts whose angles are matched against the mocap.
    matching: Vec<BodyPart>,
    /// Each keyed part's rotation, in degrees from the stance.
    angles: BTreeMap<BodyPart, Spline>,
    footwork: Footwork,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    duration_s: f32,
    #[serde(rename = "match")]
    matching: Vec<BodyPart>,
    #[serde(default)]
    keys: BTreeMap<BodyPart, Keyframes>,
    #[serde(default)]
    travel: Keyframes,
    #[serde(default)]
    steps: Footsteps,
}

/// Each is a time in seconds, then X, Y and Z.
type Keyframes = Vec<[f32; 4]>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Footsteps {
    left: Vec<Footstep>,
    right: Vec<Footstep>,
}

impl JointKeys {
    /// Parses and checks a file. An error is a message for the person who wrote it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let File { duration_s, matching, keys, travel, steps, .. } = file::parse_toml(text)?;
        file::within("`duration_s`", duration_s, DURATIONS_S)?;
        if matching.is_empty()
            || !matching.iter().all(|part| part.is_leg() || keys.contains_key(part))
        {
            return Err("`match` must name one or more joints, each keyed or of a leg".into());
        }
        if let Some(part) = keys.keys().find(|part| part.is_leg()) {
            return Err(format!("{part:?} cannot be keyed: legs follow `steps` and `travel`"));
        }
        let angles = keys
            .iter()
            .map(|(&part, keys)| Ok((part, spline(&format!("{part:?}"), keys, duration_s)?)));
        let angles = angles.collect::<Result<_, String>>()?;
        let footwork = Footwork {
            steps: [steps.left, steps.right],
            travel: spline("`travel`", &travel, duration_s)?,
            ..Footwork::default()
        };
        footwork.check_steps(duration_s)?;
        Ok(Self { duration_s, matching, angles, footwork })
    }

    pub fn perform(
        &self,
        retargeter: &Retargeter,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let idle = Hands::of(retargeter.skeleton).at_rest([HandShape::RELAXED; 2]);
        let mut keyed = Clip::sampled(self.duration_s, FRAME_S, |time_s| {
            retargeter.pose(&self.body_pose(time_s), &idle)
        });
        gait::walk(retargeter, &self.footwork, &mut keyed);
        let sketch = Clip {
            frame_s: FRAME_S,
            poses: keyed.poses.iter().map(|pose| retargeter.body_pose(pose)).collect(),
        };
        let (mut clip, _) = Texturing {
            sketch: &sketch,
            mocap: &library.clips,
            matching: &Vec::from_iter(
                self.matching.iter().map(|&part| MatchingAngles::all(part as usize)),
            ),
            treatments: &BodyPart::ALL.map(|part| self.treatment(part)),
            bands: DEFAULT_BANDS,
            choice: PathChoice::Seeded(seed),
        }
        .run()?;
        for part in
            BodyPart::TRUNK.into_iter().filter(|&p| self.treatment(p) == Treatment::Synthesise)
        {
            centre_on_stance(&mut clip, part);
        }
        texture::fade(&sketch, &mut clip, 1.0);
        for pose in &mut clip.poses {
            *pose = retargeter.pose(pose, &idle);
        }
        foot_lock::apply(retargeter, &keyed, &mut clip, false);
        Ok(clip)
    }

    /// What the keyframes alone give, with the legs still in the stance.
    fn body_pose(&self, time_s: f32) -> Pose {
        let keyed_deg = |part| self.angles.get(&part).map_or(Vec3::ZERO, |s| s.vector_at(time_s));
        let rotations = BodyPart::ALL.map(|part| rotation(stance_deg(part) + keyed_deg(part)));
        Pose::from_rotations(rotations.into())
    }

    fn treatment(&self, part: BodyPart) -> Treatment {
        if part == BodyPart::Hips || part.is_foot() {
            Treatment::Keep
        } else if part.is_leg() || self.angles.contains_key(&part) {
            Treatment::Texture
        } else {
            Treatment::Synthesise
        }
    }
}

/// The curve through some keyframes, which is zero at both ends of the show.
fn spline(name: &str, keys: &Keyframes, duration_s: f32) -> Result<Spline, String> {
    let keys = keys.iter().map(|[time_s, values @ ..]| (*time_s, values.to_vec()));
    let at_rest = |time_s: f32| once((time_s, vec![0.0; 3]));
    let keys = Vec::from_iter(at_rest(0.0).chain(keys).chain(at_rest(duration_s)));
    if !keys.is_sorted_by(|earlier, later| earlier.0 < later.0) {
        return Err(format!("the times of {name} must rise, between 0 and `duration_s`"));
    }
    if !keys.iter().flat_map(|(_, values)| values).all(|value| value.abs() <= MAX_MAGNITUDE) {
        return Err(format!("a value of {name} is beyond ±{MAX_MAGNITUDE}"));
    }
    Ok(Spline::through(keys))
}

/// Keeps a synthesised part's movement, but moves its mean to the stance. In the trunk, the mean
/// only reflects the performer's posture or the placing of their markers. This must not be used on
/// limbs, where it could bend an elbow backward.
fn centre_on_stance(clip: &mut Clip, part: BodyPart) {
    let mean = mean_rotation(clip.curve(part as usize).into_iter().map(|rotation| (rotation, 1.0)));
    let stance_from_mean = rotation(stance_deg(part)) * mean.inverse();
    for pose in &mut clip.poses {
        pose.rotations[part as usize] = stance_from_mean * pose.rotations[part as usize];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOD: &str = "version = 1\nduration_s = 2\nmatch = ['Head']\nkeys.Head = [[1, 20, 0, 0]]";

    #[test]
    fn keys_leave_from_the_stance_and_return_to_it() {
        let nod = JointKeys::parse(NOD).unwrap();
        let nod = &nod.angles[&BodyPart::Head];
        assert_eq!([0.0, 1.0, 2.0].map(|time_s| nod.number_at(time_s)), [0.0, 20.0, 0.0]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (good, bad, message) in [
            ("duration_s", "length_s", "line 2: unknown field `length_s`"),
            ("= 2", "= nan", "`duration_s` is NaN, and must be from"),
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
            let error = JointKeys::parse(&NOD.replace(good, bad)).err().unwrap();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
