//! Mocap texturing as a tool for animators: takes a key-framed sketch and some mocap, and returns
//! the sketch with detail added.
//!
//! The files may have different skeletons and frame rates. The result is computed on the sketch's
//! own skeleton, so the keys that are kept do not pass through retargeting.

mod calm_pose;

use std::borrow::Cow;

use glam::Vec3;
use rayon::prelude::*;

use super::body::{self, BodyPart};
use super::bvh::MAX_JOINT_FRAMES;
use super::retarget::Retargeter;
use super::texturing::{
    Fallback, MatchingAngles, PathChoice, Texturing, TexturingTrace, Treatment,
};
use super::{
    Bvh, Clip, MotionError, Pose, Skeleton, calibration, cleaning, cycle, foot_lock, library,
};

/// The number of frequency bands taken from the mocap by default. Three bands are everything above
/// about 2 Hz, which a few keys a second cannot describe.
pub const DEFAULT_BANDS: u32 = 3;
/// A joint counts as keyed if it ever turns further than this from its first frame.
const MIN_KEYED_RAD: f32 = 1e-4;

/// The inputs of one run of `facebooth animate`.
pub struct Animation<'a> {
    /// The key-framed animation. It gives the result its skeleton, length and frame rate.
    pub sketch: &'a Bvh,
    /// The motion capture that supplies the detail.
    pub mocap: &'a [Bvh],
    /// The angles that are matched, each as `JOINT` or `JOINT.x`. If empty, the keyed hips and
    /// knees are used, or else every keyed joint.
    pub matching: &'a [String],
    /// The keyed joints that are textured. If empty, all of them are.
    pub textured: &'a [String],
    /// How many of the highest frequency bands a textured joint takes from the mocap.
    pub bands: u32,
    /// Which path through the matches to use. The best is 1.
    pub path: usize,
    /// The least share of the matched motion that synthesised joints keep where the match is poor.
    pub min_confidence: f32,
}

impl Animation<'_> {
    /// Returns the textured sketch, and a trace of how it was matched.
    pub fn run(&self) -> Result<(Bvh, TexturingTrace), MotionError> {
        let skeleton = &self.sketch.skeleton;
        // A skeleton that is not humanoid can still be textured from mocap of the same skeleton.
        let retargeter = Retargeter::of_take(self.sketch);
        // A pose that an animator holds is meant, so only a frame that the exporter added is skipped.
        let (added, sketch) = match &retargeter {
            Ok(found) if calibration::starts_with_added_frame(self.sketch, &found.joint_map) => {
                let Clip { frame_s, poses } = &self.sketch.clip;
                (poses.first(), Cow::Owned(Clip { frame_s: *frame_s, poses: poses[1..].to_vec() }))
            }
            _ => (None, Cow::Borrowed(&self.sketch.clip)),
        };
        let parts = |parts: &[BodyPart]| {
            Vec::from_iter(
                retargeter
                    .iter()
                    .flat_map(|retargeter| parts.iter().map(|&part| retargeter.joint_map[part])),
            )
        };
        let keyed: Vec<bool> =
            (0..skeleton.joints.len()).map(|joint| is_keyed(&sketch, joint)).collect();
        let roots = Vec::from_iter(skeleton.ancestry(parts(&[BodyPart::Hips]).pop().unwrap_or(0)));
        let hips_and_knees = parts(BodyPart::LEGS.map(|[hip, knee, _]| [hip, knee]).as_flattened());

        let textured = self.textured.iter().map(|name| find_keyed(skeleton, &keyed, name));
        let textured = textured.collect::<Result<Vec<usize>, _>>()?;
        let treatment = |joint: usize| match keyed[joint] {
            true if textured.is_empty() || textured.contains(&joint) => Treatment::Texture,
            false if !roots.contains(&joint) => Treatment::Synthesise,
            _ => Treatment::Keep,
        };
        let treatments = Vec::from_iter((0..keyed.len()).map(treatment));
        let watched =
            parts(&Vec::from_iter(BodyPart::ALL.into_iter().filter(|part| !part.is_extremity())));
        let stretches = self.retargeted_mocap(&sketch, retargeter.as_ref(), &watched)?;
        let calm =
            retargeter.as_ref().ok().map(|own| calm_pose::of(own, stretches.iter().flatten()));
        let (mut clip, trace) = Texturing {
            sketch: &sketch,
            mocap: &cleaning::long_enough(self.mocap, stretches)?,
            matching: &self.angles(&keyed, &hips_and_knees, &roots)?,
            treatments: &treatments,
            bands: self.bands,
            choice: PathChoice::Ranked(self.path),
        }
        .run_with(Fallback { pose: calm.as_ref(), min_confidence: self.min_confidence })?;

        let leg_treatments =
            Vec::from_iter(roots.iter().chain(&hips_and_knees).map(|&joint| treatments[joint]));
        if let Ok(retargeter) = &retargeter
            && hips_and_knees.iter().all(|&joint| keyed[joint])
            && leg_treatments.contains(&Treatment::Texture)
        {
            foot_lock::apply(retargeter, &sketch, &mut clip, true);
        }
        clip.poses.splice(..0, added.cloned());
        Ok((self.sketch.with_clip(clip), trace))
    }

    /// The angles to match: those that were named, or else the keyed `preferred` joints, or else
    /// all keyed joints. Only the first may include `roots`.
    fn angles(
        &self,
        keyed: &[bool],
        preferred: &[usize],
        roots: &[usize],
    ) -> Result<Vec<MatchingAngles>, MotionError> {
        let skeleton = &self.sketch.skeleton;
        let named = self.matching.iter().map(|text| {
            let axis =
                [".x", ".y", ".z"].iter().position(|axis| text.to_lowercase().ends_with(axis));
            Ok(match axis.filter(|_| skeleton.find(text).is_none()) {
                Some(axis) => MatchingAngles {
                    joint: find_keyed(skeleton, keyed, &text[..text.len() - 2])?,
                    axes: Vec3::AXES[axis],
                },
                None => MatchingAngles::all(find_keyed(skeleton, keyed, text)?),
            })
        });
        let usable = |joints: &[usize]| {
            Vec::from_iter(
                joints
                    .iter()
                    .copied()
                    .filter(|joint| keyed[*joint] && !roots.contains(joint))
                    .map(MatchingAngles::all),
            )
        };
        let choices = [
            named.collect::<Result<_, MotionError>>()?,
            usable(preferred),
            usable(&Vec::from_iter(0..keyed.len())),
        ];
        choices.into_iter().find(|angles| !angles.is_empty()).ok_or(MotionError::NothingToMatch)
    }

    /// Retargets each take to the sketch's skeleton and frame rate, and splits it wherever a
    /// `watched` joint jumps.
    fn retargeted_mocap(
        &self,
        sketch: &Clip,
        retargeter: Result<&Retargeter, &MotionError>,
        watched: &[usize],
    ) -> Result<Vec<Vec<Clip>>, MotionError> {
        let frames =
            self.mocap.iter().map(|take| take.clip.duration_s()).sum::<f32>() / sketch.frame_s;
        if frames * self.sketch.skeleton.joints.len() as f32 > MAX_JOINT_FRAMES as f32 {
            return Err(MotionError::TooLarge(
                "the mocap".into(),
                "30 million frames times joints, at the sketch's rate",
            ));
        }
        let converted = |take: &Bvh| -> Result<Clip, MotionError> {
            let is_compatible = are_compatible(&take.skeleton, &self.sketch.skeleton);
            let retargeter = match retargeter {
                Ok(retargeter) => retargeter,
                Err(_) if is_compatible => return Ok(cycle::repeated(take.clip.clone(), None)),
                Err(error) => {
                    return Err(MotionError::In(self.sketch.name.clone(), error.to_string()));
                }
            };
            if is_compatible {
                let frames = calibration::performed_frames(take, &retargeter.joint_map);
                let clip = Clip { poses: take.clip.poses[frames].to_vec(), ..take.clip };
                let mirrored = |pose: &Pose| {
                    retargeter.pose(&body::mirror_image(&retargeter.body_pose(pose)), pose)
                };
                return Ok(cycle::repeated(clip, Some(&mirrored)));
            }
            let mut clip = library::to_body_repeated(take)?.resampled(sketch.frame_s);
            clip.poses
                .par_iter_mut()
                .for_each(|pose| *pose = retargeter.pose(pose, &sketch.poses[0]));
            Ok(clip)
        };
        let clips = self.mocap.par_iter().map(|take| {
            let clip = converted(take)?.resampled(sketch.frame_s);
            Ok(cleaning::split_at_jumps(clip, watched, cleaning::FLIP_RAD_S2))
        });
        clips.collect()
    }
}

fn is_keyed(sketch: &Clip, joint: usize) -> bool {
    let from_first = sketch.poses[0].rotations[joint].inverse();
    sketch
        .poses
        .iter()
        .any(|pose| 2.0 * (from_first * pose.rotations[joint]).xyz().length() > MIN_KEYED_RAD)
}

/// Finds a keyed joint. The name may differ in case, and may lack a prefix such as `mixamorig:`.
fn find_keyed(skeleton: &Skeleton, keyed: &[bool], name: &str) -> Result<usize, MotionError> {
    let names = || skeleton.joints.iter().map(|joint| &joint.name);
    let loosely = || {
        names().position(|own| {
            own.rsplit(':').next().is_some_and(|own| own.eq_ignore_ascii_case(name))
        })
    };
    match skeleton.find(name).or_else(loosely) {
        Some(joint) if keyed[joint] => Ok(joint),
        Some(_) => Err(MotionError::NotKeyed(name.into())),
        None => {
            let choices =
                names().zip(keyed).filter(|(_, keyed)| **keyed).map(|(name, _)| name.clone());
            Err(MotionError::Unknown {
                kind: "joint",
                name: name.into(),
                choices: choices.collect(),
            })
        }
    }
}

/// Whether rotations can be copied without retargeting: both skeletons have the same joints, and
/// their bones rest in nearly the same directions.
fn are_compatible(one: &Skeleton, other: &Skeleton) -> bool {
    const MIN_COSINE: f32 = 0.95;
    let same = |(a, b): (&super::Joint, &super::Joint)| {
        let bones = |parent: usize| {
            [a.rest_m - one.joints[parent].rest_m, b.rest_m - other.joints[parent].rest_m]
        };
        a.name == b.name
            && a.parent == b.parent
            && a.parent
                .map(bones)
                .is_none_or(|[a, b]| a.dot(b) >= MIN_COSINE * a.length() * b.length())
    };
    one.joints.len() == other.joints.len() && one.joints.iter().zip(&other.joints).all(same)
}

#[cfg(test)]
mod tests;
