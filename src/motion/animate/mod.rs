//! Mocap texturing for an animator: a sketch and some mocap in, each of any skeleton, and a sketch out.

use glam::Vec3;
use rayon::prelude::*;

use super::body::BodyPart;
use super::bvh::MAX_JOINT_FRAMES;
use super::retarget::{self, Rig};
use super::texturing::{Angles, Choice, Texturing, TexturingTrace, Treatment};
use super::{Bvh, Clip, MotionError, Skeleton, cleaning, footing};

/// What is faster than about 2 Hz comes from the mocap: more than a few keys a second can hold.
pub const DEFAULT_BANDS: u32 = 3;
/// A joint that never turns further than this from its first frame is not keyed.
const LEAST_KEYED_RAD: f32 = 1e-4;

pub struct Animation<'a> {
    pub sketch: &'a Bvh,
    pub mocap: &'a [Bvh],
    /// `JOINT` or `JOINT.x`. None means the keyed hips and knees, or else every keyed joint.
    pub matching: &'a [String],
    /// None means every keyed joint.
    pub textured: &'a [String],
    pub bands: u32,
    /// Counting from 1, the best.
    pub path: usize,
}

impl Animation<'_> {
    pub fn run(&self) -> Result<(Bvh, TexturingTrace), MotionError> {
        let (skeleton, sketch) = (&self.sketch.skeleton, retarget::without_t_pose(self.sketch));
        // A creature that is no person can still be textured from mocap of its own skeleton.
        let rig = Rig::of_take(self.sketch);
        let parts = |parts: &[BodyPart]| {
            Vec::from_iter(rig.iter().flat_map(|rig| parts.iter().map(|&part| rig.casting[part])))
        };
        let keyed: Vec<bool> =
            (0..skeleton.joints.len()).map(|joint| is_keyed(&sketch, joint)).collect();
        let roots = Vec::from_iter(skeleton.lineage(parts(&[BodyPart::Hips]).pop().unwrap_or(0)));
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
        let (mut clip, trace) = Texturing {
            sketch: &sketch,
            mocap: &self.mocap_on_sketch(&sketch, rig.as_ref(), &watched)?,
            matching: &self.angles(&keyed, &hips_and_knees, &roots)?,
            treatments: &treatments,
            bands: self.bands,
            choice: Choice::Ranked(self.path),
        }
        .run()?;

        let bears_weight =
            Vec::from_iter(roots.iter().chain(&hips_and_knees).map(|&joint| treatments[joint]));
        if let Ok(rig) = &rig
            && hips_and_knees.iter().all(|&joint| keyed[joint])
            && bears_weight.contains(&Treatment::Texture)
        {
            footing::keep(rig, &sketch, &mut clip, true);
        }
        let mut result = self.sketch.clone();
        let t_pose = result.clip.poses.len() - clip.poses.len();
        result.clip.poses.splice(t_pose.., clip.poses);
        Ok((result, trace))
    }

    fn angles(
        &self,
        keyed: &[bool],
        preferred: &[usize],
        roots: &[usize],
    ) -> Result<Vec<Angles>, MotionError> {
        let skeleton = &self.sketch.skeleton;
        let named = self.matching.iter().map(|text| {
            let axis =
                [".x", ".y", ".z"].iter().position(|axis| text.to_lowercase().ends_with(axis));
            Ok(match axis.filter(|_| skeleton.find(text).is_none()) {
                Some(axis) => Angles {
                    joint: find_keyed(skeleton, keyed, &text[..text.len() - 2])?,
                    axes: Vec3::AXES[axis],
                },
                None => Angles::all(find_keyed(skeleton, keyed, text)?),
            })
        });
        let usable = |joints: &[usize]| {
            Vec::from_iter(
                joints
                    .iter()
                    .copied()
                    .filter(|joint| keyed[*joint] && !roots.contains(joint))
                    .map(Angles::all),
            )
        };
        let choices = [
            named.collect::<Result<_, MotionError>>()?,
            usable(preferred),
            usable(&Vec::from_iter(0..keyed.len())),
        ];
        choices.into_iter().find(|angles| !angles.is_empty()).ok_or(MotionError::NothingToMatch)
    }

    /// The mocap on the sketch's skeleton and at its rate, cut wherever a `watched` joint jumps.
    fn mocap_on_sketch(
        &self,
        sketch: &Clip,
        rig: Result<&Rig, &MotionError>,
        watched: &[usize],
    ) -> Result<Vec<Clip>, MotionError> {
        let frames =
            self.mocap.iter().map(|take| take.clip.duration_s()).sum::<f32>() / sketch.frame_s;
        if frames * self.sketch.skeleton.joints.len() as f32 > MAX_JOINT_FRAMES as f32 {
            return Err(MotionError::TooLarge(
                "the mocap".into(),
                "30 million frames times joints, at the sketch's rate",
            ));
        }
        let converted = |take: &Bvh| -> Result<Clip, MotionError> {
            if is_alike(&take.skeleton, &self.sketch.skeleton) {
                return Ok(retarget::without_t_pose(take).resampled(sketch.frame_s));
            }
            let rig =
                rig.map_err(|error| MotionError::In(self.sketch.name.clone(), error.to_string()))?;
            let mut clip = retarget::to_body(take, sketch.frame_s)?;
            clip.poses.par_iter_mut().for_each(|pose| *pose = rig.pose(pose, &sketch.poses[0]));
            Ok(clip)
        };
        let takes = self.mocap.par_iter().map(|take| {
            Ok(cleaning::between_jumps(converted(take)?, watched, cleaning::FLIP_RAD_S2))
        });
        Ok(takes.collect::<Result<Vec<_>, MotionError>>()?.into_iter().flatten().collect())
    }
}

fn is_keyed(sketch: &Clip, joint: usize) -> bool {
    let from_first = sketch.poses[0].rotations[joint].inverse();
    sketch
        .poses
        .iter()
        .any(|pose| 2.0 * (from_first * pose.rotations[joint]).xyz().length() > LEAST_KEYED_RAD)
}

/// A name may differ in case, and may lack a prefix such as `mixamorig:`.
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

/// Whether a rotation means the same on both: the same joints, with bones that rest much the same way.
fn is_alike(one: &Skeleton, other: &Skeleton) -> bool {
    const LEAST_COSINE: f32 = 0.95;
    let same = |(a, b): (&super::Joint, &super::Joint)| {
        let bones = |parent: usize| {
            [a.rest_m - one.joints[parent].rest_m, b.rest_m - other.joints[parent].rest_m]
        };
        a.name == b.name
            && a.parent == b.parent
            && a.parent
                .map(bones)
                .is_none_or(|[a, b]| a.dot(b) >= LEAST_COSINE * a.length() * b.length())
    };
    one.joints.len() == other.joints.len() && one.joints.iter().zip(&other.joints).all(same)
}

#[cfg(test)]
mod tests;
