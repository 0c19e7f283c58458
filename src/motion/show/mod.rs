//! Shows: short key-framed sketches that mocap fills in, a little differently every time.
//!
//! Every show starts and ends at rest in the same stance, so it loops without a pop and its first
//! frame suits a portrait. The cost is a moment of stillness between two shows.

mod gait;
mod script;
mod spline;

use glam::{EulerRot, Quat, Vec3};
use rayon::prelude::*;

use self::script::ShowScript;
use super::blend::{mean_rotation, smootherstep};
use super::body::BodyPart;
use super::library::{FRAME_S, Library};
use super::retarget::Retargeter;
use super::texturing::{MatchingAngles, PathChoice, Texturing, Treatment};
use super::{Clip, DEFAULT_BANDS, MotionError, Pose, Skeleton, foot_lock, hands};

/// How long the mocap takes to fade in from the stance, and out to it.
const FADE_S: f32 = 0.8;
/// The limit on a playlist's length, which is far more than anyone would watch.
const MAX_PLAYLIST_SHOWS: usize = 20;

/// Performs the shows one after another, as one clip. In its rest pose, the `skeleton` must face +Z
/// with its soles at y = 0. The same seed gives the same clip.
pub fn perform_playlist(
    shows: &[&Show],
    skeleton: &Skeleton,
    library: &Library,
    seed: u64,
) -> Result<Clip, MotionError> {
    if !(1..=MAX_PLAYLIST_SHOWS).contains(&shows.len()) {
        return Err(MotionError::PlaylistLength(MAX_PLAYLIST_SHOWS));
    }
    let perform = |(index, show): (usize, &&Show)| {
        show.perform(skeleton, library, seed.wrapping_add(index as u64))
    };
    let mut clips = shows.par_iter().enumerate().map(perform).collect::<Result<Vec<_>, _>>()?;
    let mut whole = clips.remove(0);
    for clip in clips {
        // Each begins with the pose on which the last ended.
        whole.poses.extend(clip.poses.into_iter().skip(1));
    }
    Ok(whole)
}

/// A show whose file has been parsed and checked.
pub struct Show {
    script: ShowScript,
}

impl Show {
    /// Parses a show's TOML. `name` is used in messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, MotionError> {
        let script =
            ShowScript::parse(text).map_err(|reason| MotionError::In(name.into(), reason))?;
        Ok(Self { script })
    }

    /// Textures the show from the `library`, and retargets it to the `skeleton`. The seed chooses
    /// among the nearly best matches.
    pub fn perform(
        &self,
        skeleton: &Skeleton,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let retargeter = Retargeter::new(skeleton)?;
        let idle = hands::relaxed(skeleton);
        let mut keyed = self.keyed(&retargeter, &idle);
        gait::walk(&retargeter, &self.script, &mut keyed);
        let sketch = Clip {
            frame_s: FRAME_S,
            poses: keyed.poses.iter().map(|pose| retargeter.body_pose(pose)).collect(),
        };
        let (mut clip, _) = Texturing {
            sketch: &sketch,
            mocap: &library.clips,
            matching: &Vec::from_iter(
                self.script.matching.iter().map(|&part| MatchingAngles::all(part as usize)),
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

        let last = sketch.poses.len() - 1;
        for (frame, (pose, sketched)) in clip.poses.iter_mut().zip(&sketch.poses).enumerate() {
            let from_ends_s = frame.min(last - frame) as f32 * FRAME_S;
            *pose =
                retargeter.pose(&sketched.blend(pose, smootherstep(from_ends_s / FADE_S)), &idle);
        }
        foot_lock::apply(&retargeter, &keyed, &mut clip, false);
        Ok(clip)
    }

    /// The clip that the keyframes alone give, with the legs still in the stance.
    fn keyed(&self, retargeter: &Retargeter, idle: &Pose) -> Clip {
        let splines = BodyPart::ALL.map(|part| self.script.spline(self.script.keys.get(&part)));
        Clip::sampled(self.script.duration_s, FRAME_S, |time_s| {
            let rotations = BodyPart::ALL
                .map(|part| rotation(stance_deg(part) + splines[part as usize].at(time_s)));
            retargeter.pose(&Pose::from_rotations(rotations.into()), idle)
        })
    }

    fn treatment(&self, part: BodyPart) -> Treatment {
        if part == BodyPart::Hips || part.is_foot() {
            Treatment::Keep
        } else if part.is_leg() || self.script.keys.contains_key(&part) {
            Treatment::Texture
        } else {
            Treatment::Synthesise
        }
    }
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

/// Converts a show's Euler angles. Y is applied first, so for a hanging limb it is always the
/// twist.
fn rotation(angles_deg: Vec3) -> Quat {
    let [x, y, z] = angles_deg.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZXY, z, x, y)
}

/// The stance is a relaxed standing pose. The weight is on the left leg, so the hips tilt one way and the
/// chest the other, and the right foot is a little forward. The shoulders are down, the elbows are
/// slightly bent, and the arms are clear of the clothes. The angles of the head, arms and feet are from the hips.
fn stance_deg(part: BodyPart) -> Vec3 {
    let mirrored = |part| stance_deg(part) * Vec3::new(1.0, -1.0, -1.0);
    match part {
        BodyPart::Hips => Vec3::new(0.0, 0.0, 3.0),
        BodyPart::Spine => Vec3::new(0.0, 0.0, -1.0),
        BodyPart::Spine1 | BodyPart::Spine2 => Vec3::new(0.0, 0.0, -1.5),
        BodyPart::Neck => Vec3::new(0.0, 0.0, 1.0),
        BodyPart::Head => Vec3::new(0.0, 0.0, -3.0),
        BodyPart::LeftShoulder => Vec3::new(0.0, 0.0, -10.0),
        BodyPart::LeftArm => Vec3::new(3.0, -10.0, 14.5),
        BodyPart::LeftForeArm => Vec3::new(-16.0, 0.0, 0.0),
        BodyPart::LeftUpLeg => Vec3::new(0.0, 0.0, -4.0),
        BodyPart::LeftLeg => Vec3::new(5.0, 0.0, 0.0),
        BodyPart::LeftFoot => Vec3::new(0.0, 6.0, -3.0),
        BodyPart::RightShoulder => mirrored(BodyPart::LeftShoulder),
        BodyPart::RightArm => Vec3::new(3.0, 10.0, -17.0),
        BodyPart::RightForeArm => Vec3::new(-20.0, 0.0, 0.0),
        BodyPart::RightUpLeg => Vec3::new(-8.0, 0.0, -7.0),
        BodyPart::RightLeg => Vec3::new(12.0, 0.0, 0.0),
        BodyPart::RightFoot => Vec3::new(0.0, -14.0, -3.0),
        _ => Vec3::ZERO,
    }
}

#[cfg(test)]
mod tests;
