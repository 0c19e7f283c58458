//! Shows: short key-framed sketches that mocap fills in, a little differently every time.
//!
//! Every show leaves from one stance and returns to it at rest, so it loops without a pop and its
//! first frame is fit for a portrait. The price is a moment's stillness there.

mod gait;
mod script;
mod spline;

use glam::{EulerRot, Quat, Vec3};
use rayon::prelude::*;

use self::script::Script;
use super::blend::{ease, mean_rotation};
use super::body::BodyPart;
use super::library::{FRAME_S, Library};
use super::retarget::Rig;
use super::texturing::{Angles, Choice, Texturing, Treatment};
use super::{Clip, DEFAULT_BANDS, MotionError, Pose, Skeleton, footing, hands};

/// How long the mocap takes to fade in from the stance, and out to it.
const FADE_S: f32 = 0.8;
/// Far more than anyone would watch.
const MAX_PLAYLIST_SHOWS: usize = 20;

/// Shows one after another, as a character plays them who rests facing +Z with their soles at y = 0.
/// The same seed gives the same clip.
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

pub struct Show {
    script: Script,
}

impl Show {
    /// `name` is only for messages.
    pub fn parse(name: &str, text: &str) -> Result<Self, MotionError> {
        let script = Script::parse(text).map_err(|reason| MotionError::In(name.into(), reason))?;
        Ok(Self { script })
    }

    pub fn perform(
        &self,
        skeleton: &Skeleton,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let (rig, idle) = (Rig::new(skeleton)?, hands::relaxed(skeleton));
        let mut keyed = self.keyed(&rig, &idle);
        gait::walk(&rig, &self.script, &mut keyed);
        let sketch = Clip {
            frame_s: FRAME_S,
            poses: keyed.poses.iter().map(|pose| rig.body_pose(pose)).collect(),
        };
        let (mut clip, _) = Texturing {
            sketch: &sketch,
            mocap: &library.clips,
            matching: &Vec::from_iter(
                self.script.matching.iter().map(|&part| Angles::all(part as usize)),
            ),
            treatments: &BodyPart::ALL.map(|part| self.treatment(part)),
            bands: DEFAULT_BANDS,
            choice: Choice::Seeded(seed),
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
            *pose = rig.pose(&sketched.blend(pose, ease(from_ends_s / FADE_S)), &idle);
        }
        footing::keep(&rig, &keyed, &mut clip, false);
        Ok(clip)
    }

    /// The character at the keyed angles, with its legs still in the stance.
    fn keyed(&self, rig: &Rig, idle: &Pose) -> Clip {
        let splines = BodyPart::ALL.map(|part| self.script.spline(self.script.keys.get(&part)));
        Clip::sampled(self.script.duration_s, FRAME_S, |time_s| {
            let rotations = BodyPart::ALL
                .map(|part| rotation(stance_deg(part) + splines[part as usize].at(time_s)));
            rig.pose(&Pose::unshifted(rotations.into()), idle)
        })
    }

    fn treatment(&self, part: BodyPart) -> Treatment {
        if part == BodyPart::Hips || part.is_of_a_foot() {
            Treatment::Keep
        } else if part.is_of_a_leg() || self.script.keys.contains_key(&part) {
            Treatment::Texture
        } else {
            Treatment::Synthesise
        }
    }
}

/// Keeps a synthesised part's movement but not its mean, which in the trunk is the performer's
/// stoop or the fit of their markers. Not for limbs: it would bend an elbow backward.
fn centre_on_stance(clip: &mut Clip, part: BodyPart) {
    let mean = mean_rotation(clip.curve(part as usize).into_iter().map(|rotation| (rotation, 1.0)));
    let stance_from_mean = rotation(stance_deg(part)) * mean.inverse();
    for pose in &mut clip.poses {
        pose.rotations[part as usize] = stance_from_mean * pose.rotations[part as usize];
    }
}

/// Y comes first, so that for a hanging limb it is the twist whatever the other two are.
fn rotation(angles_deg: Vec3) -> Quat {
    let [x, y, z] = angles_deg.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::ZXY, z, x, y)
}

/// Standing at ease: soft knees and elbows, the feet a little apart, the arms clear of clothes.
fn stance_deg(part: BodyPart) -> Vec3 {
    let mirrored = |part| stance_deg(part) * Vec3::new(1.0, -1.0, -1.0);
    match part {
        BodyPart::LeftShoulder => Vec3::new(0.0, 0.0, -9.0),
        BodyPart::LeftArm => Vec3::new(2.0, -10.0, 12.0),
        BodyPart::LeftForeArm => Vec3::new(-18.0, 0.0, 0.0),
        BodyPart::LeftUpLeg => Vec3::new(0.0, 0.0, 1.0),
        BodyPart::LeftLeg => Vec3::new(6.0, 0.0, 0.0),
        BodyPart::LeftFoot => Vec3::new(0.0, 6.0, 0.0),
        BodyPart::RightShoulder => mirrored(BodyPart::LeftShoulder),
        BodyPart::RightArm => mirrored(BodyPart::LeftArm),
        BodyPart::RightForeArm => mirrored(BodyPart::LeftForeArm),
        BodyPart::RightUpLeg => mirrored(BodyPart::LeftUpLeg),
        BodyPart::RightLeg => mirrored(BodyPart::LeftLeg),
        BodyPart::RightFoot => mirrored(BodyPart::LeftFoot),
        _ => Vec3::ZERO,
    }
}

#[cfg(test)]
mod tests;
