//! Shows: short key-framed sketches that mocap fills in, a little differently every time.
//!
//! Every show leaves from one stance and returns to it at rest, so it loops without a pop and its
//! first frame is fit for a portrait. The price is a moment's stillness there.

mod script;
mod spline;

use glam::{EulerRot, Quat, Vec3};

use self::script::Script;
use super::blend::{ease, mean_rotation};
use super::body::Part;
use super::library::FRAME_S;
use super::retarget::Rig;
use super::texturing::{Texturing, Treatment};
use super::{Clip, Library, MotionError, Pose, Skeleton, footing, hands};

const BUILT_IN: [(&str, &str); 1] =
    [("greeting", include_str!("../../../assets/shows/greeting.toml"))];

/// Textured joints take what is faster than about 2 Hz from the mocap, and keep their gestures.
const TEXTURED_BANDS: u32 = 3;
/// How long the mocap takes to fade in from the stance, and out to it.
const FADE_S: f32 = 0.8;

#[derive(Debug)]
pub struct Show {
    script: Script,
}

impl Show {
    /// The first is the default.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.into_iter().map(|(name, _)| name)
    }

    pub fn named(name: &str) -> Result<Self, MotionError> {
        let Some((_, text)) = BUILT_IN.into_iter().find(|(known, _)| *known == name) else {
            return Err(MotionError::UnknownShow {
                name: name.into(),
                choices: Self::names().collect(),
            });
        };
        let script = Script::parse(text)
            .map_err(|reason| MotionError::Show { name: name.into(), reason })?;
        Ok(Self { script })
    }

    /// The show as one character plays it, who rests facing +Z with their soles at y = 0. The same
    /// seed gives the same clip.
    pub fn perform(
        &self,
        skeleton: &Skeleton,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let (rig, idle) = (Rig::new(skeleton)?, hands::relaxed(skeleton));
        let sketch = self.sketch();
        let mut clip = Texturing {
            sketch: &sketch,
            mocap: &library.clips,
            matching: &Vec::from_iter(self.script.matching.iter().map(|&part| part as usize)),
            treatments: &Part::ALL.map(|part| self.treatment(part)),
            bands: TEXTURED_BANDS,
            seed: Some(seed),
        }
        .run()?;
        for part in Part::TRUNK.into_iter().filter(|&p| self.treatment(p) == Treatment::Synthesise)
        {
            centre_on_stance(&mut clip, part);
        }

        let last = sketch.poses.len() - 1;
        for (frame, (pose, keyed)) in clip.poses.iter_mut().zip(&sketch.poses).enumerate() {
            let from_ends_s = frame.min(last - frame) as f32 * FRAME_S;
            *pose = rig.pose(&keyed.blend(pose, ease(from_ends_s / FADE_S)), &idle);
            footing::stand(skeleton, &rig.casting, pose);
        }
        Ok(clip)
    }

    fn sketch(&self) -> Clip {
        let splines = Part::ALL.map(|part| self.script.spline(part));
        Clip::sampled(self.script.duration_s, FRAME_S, |time_s| {
            let rotations = Part::ALL
                .map(|part| rotation(stance_deg(part) + splines[part as usize].at(time_s)));
            Pose::unshifted(rotations.into())
        })
    }

    fn treatment(&self, part: Part) -> Treatment {
        // A leg that bears weight must do as it is keyed, or its foot slides.
        if part == Part::Hips || part.is_of_a_leg() {
            Treatment::Keep
        } else if self.script.keys.contains_key(&part) {
            Treatment::Texture
        } else {
            Treatment::Synthesise
        }
    }
}

/// Keeps a synthesised part's movement but not its mean, which in the trunk is the performer's
/// stoop or the fit of their markers. Not for limbs: it would bend an elbow backward.
fn centre_on_stance(clip: &mut Clip, part: Part) {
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
fn stance_deg(part: Part) -> Vec3 {
    let mirrored = |part| stance_deg(part) * Vec3::new(1.0, -1.0, -1.0);
    match part {
        Part::LeftShoulder => Vec3::new(0.0, 0.0, -9.0),
        Part::LeftArm => Vec3::new(2.0, -10.0, 12.0),
        Part::LeftForeArm => Vec3::new(-18.0, 0.0, 0.0),
        Part::LeftUpLeg => Vec3::new(0.0, 0.0, 1.0),
        Part::LeftLeg => Vec3::new(6.0, 0.0, 0.0),
        Part::LeftFoot => Vec3::new(0.0, 6.0, 0.0),
        Part::RightShoulder => mirrored(Part::LeftShoulder),
        Part::RightArm => mirrored(Part::LeftArm),
        Part::RightForeArm => mirrored(Part::LeftForeArm),
        Part::RightUpLeg => mirrored(Part::LeftUpLeg),
        Part::RightLeg => mirrored(Part::LeftLeg),
        Part::RightFoot => mirrored(Part::LeftFoot),
        _ => Vec3::ZERO,
    }
}

#[cfg(test)]
mod tests;
