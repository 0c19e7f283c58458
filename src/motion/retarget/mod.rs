//! Retargets motion between any humanoid skeleton and the standard body.
//!
//! Orientations are copied in model space, so rest poses and joint counts need not agree. Limbs
//! keep their directions but not their end positions, so a hand that touched a knee may no longer
//! touch it.

use glam::{Mat3, Quat, Vec3};
use rayon::prelude::*;

use super::body::{BodyPart, JointMap};
use super::body_search::SAME_PLACE_SHARE;
use super::{Bvh, Clip, MotionError, Pose, Skeleton, calibration};

/// An elbow bent by less says too little about which way it hinges.
const MIN_ELBOW_BEND_RAD: f32 = 0.25;
/// A pose counts as standing if the distance from the feet to the head is at least this share of
/// its maximum in the take.
const STANDING_SHARE: f32 = 0.98;

/// Converts poses between one skeleton and the standard body.
pub struct Retargeter<'a> {
    pub skeleton: &'a Skeleton,
    pub joint_map: JointMap,
    /// For each part, the model-space orientation that puts its joint in the standard body's rest
    /// pose.
    standing_from_rest: [Quat; BodyPart::ALL.len()],
    /// For each part, the joint that its orientation is read from, and the same orientation for
    /// that joint. It is the part's own, unless a twist joint lies between it and a knee or elbow.
    sources: [(usize, Quat); BodyPart::ALL.len()],
    /// The length from hip to ankle, in the skeleton's own unit.
    pub leg_length_m: f32,
    /// The up direction, in the skeleton's own axes.
    pub up: Vec3,
}

/// Retargets a take to the standard body, without the calibration poses at its ends. It may have
/// any humanoid skeleton, unit and up axis.
pub fn to_body(take: &Bvh, frame_s: f32) -> Result<Clip, MotionError> {
    Ok(to_body_with_start(take, frame_s)?.0)
}

/// Like [`to_body`], and also returns the time in the take at which the clip starts, in seconds.
pub fn to_body_with_start(take: &Bvh, frame_s: f32) -> Result<(Clip, f32), MotionError> {
    let retargeter = Retargeter::of_take(take)
        .map_err(|error| MotionError::In(take.name.clone(), error.to_string()))?;
    let frames = calibration::performed_frames(take, &retargeter.joint_map);
    let start_s = frames.start as f32 * take.clip.frame_s;
    let poses = take.clip.poses[frames].par_iter().map(|pose| retargeter.body_pose(pose));
    Ok((Clip { frame_s: take.clip.frame_s, poses: poses.collect() }.resampled(frame_s), start_s))
}

impl<'a> Retargeter<'a> {
    /// For a skeleton that rests upright on flat feet, its arms anywhere from hanging to level.
    pub fn new(skeleton: &'a Skeleton) -> Result<Self, MotionError> {
        Self::from_reference(skeleton, JointMap::of(skeleton)?, &Pose::rest(skeleton.joints.len()))
    }

    /// For the skeleton of a take. The reference pose is the first frame if that is a T-pose;
    /// otherwise the rest pose if that is standing; otherwise the first frame that is standing.
    pub fn of_take(take: &'a Bvh) -> Result<Self, MotionError> {
        let Bvh { skeleton, clip, .. } = take;
        let joint_map = JointMap::of_take(take)?;
        let rest = Pose::rest(skeleton.joints.len());
        let stature_m = |pose: &Pose| {
            let [left, right, head] = [BodyPart::LeftFoot, BodyPart::RightFoot, BodyPart::Head]
                .map(|part| skeleton.model_transform(pose, joint_map[part]).0);
            head.distance(left.midpoint(right))
        };
        let straight_m = STANDING_SHARE * clip.poses.iter().map(stature_m).fold(0.0, f32::max);
        let t_pose =
            clip.poses.first().filter(|first| calibration::is_t_pose(take, &joint_map, first));
        let standing = [&rest].into_iter().filter(|rest| stature_m(rest) > 0.9 * straight_m);
        let straight = clip.poses.iter().filter(|pose| stature_m(pose) >= straight_m);
        let reference = t_pose.into_iter().chain(standing).chain(straight).next().unwrap_or(&rest);

        let mut retargeter = Self::from_reference(skeleton, joint_map.clone(), reference)?;
        let rest_up = retargeter.standing_from_rest[BodyPart::Hips as usize].inverse() * Vec3::Y;
        let hips_up = |pose| skeleton.model_transform(pose, joint_map[BodyPart::Hips]).1 * rest_up;
        retargeter.up = nearest_axis(clip.poses.iter().map(hips_up).sum());
        Ok(retargeter)
    }

    /// The model-space axis about which a part bends, when its joint has this orientation.
    pub fn hinge(&self, part: BodyPart, orientation: Quat) -> Vec3 {
        orientation * self.standing_from_rest[part as usize].inverse() * Vec3::X
    }

    /// Builds the mapping from a `reference` pose. Its limbs are straightened and pointed down. Its
    /// trunk, head and feet are used as they are, because each rig places those joints differently
    /// inside the body.
    fn from_reference(
        skeleton: &'a Skeleton,
        joint_map: JointMap,
        reference: &Pose,
    ) -> Result<Self, MotionError> {
        let positions_m = skeleton.positions_m(reference);
        let bone_m = |from: BodyPart, to: BodyPart| {
            positions_m[joint_map[to]] - positions_m[joint_map[from]]
        };
        let up = nearest_axis(
            bone_m(BodyPart::LeftFoot, BodyPart::Head)
                + bone_m(BodyPart::RightFoot, BodyPart::Head),
        );
        let left = bone_m(BodyPart::RightUpLeg, BodyPart::LeftUpLeg)
            .reject_from_normalized(up)
            .try_normalize();
        let left = left.ok_or_else(|| MotionError::NotHumanoid("legs side by side".into()))?;
        let facing = Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).inverse();
        let direction = |from: BodyPart, to: BodyPart| {
            let direction = bone_m(from, to).try_normalize();
            direction.ok_or_else(|| MotionError::NotHumanoid(format!("length to its {from:?}")))
        };
        let hang =
            |turn: Quat, bone: Vec3| Quat::from_rotation_arc(turn * bone, Vec3::NEG_Y) * turn;

        let mut turns = [facing; BodyPart::ALL.len()];
        for [hip, knee, ankle] in BodyPart::LEGS {
            turns[hip as usize] = hang(facing, direction(hip, knee)?);
            turns[knee as usize] = hang(facing, direction(knee, ankle)?);
        }
        for [shoulder, elbow, wrist] in BodyPart::ARMS {
            let (upper, lower) = (direction(shoulder, elbow)?, direction(elbow, wrist)?);
            let mut turn = hang(facing, upper);
            if upper.angle_between(lower) > MIN_ELBOW_BEND_RAD {
                let bend = turn * lower;
                turn = Quat::from_rotation_y(-bend.x.atan2(bend.z)) * turn;
            }
            turns[shoulder as usize] = turn;
            turns[elbow as usize] = hang(turn, lower);
            turns[wrist as usize] = turns[elbow as usize];
        }

        let orientations = skeleton.orientations(reference);
        let standing_from_rest =
            BodyPart::ALL.map(|p| turns[p as usize] * orientations[joint_map[p]]);
        let mut sources = BodyPart::ALL.map(|part| joint_map[part]);
        for [start, middle, _] in BodyPart::ARMS.into_iter().chain(BodyPart::LEGS) {
            let least_m = SAME_PLACE_SHARE * bone_m(start, middle).length();
            let middle = joint_map[middle];
            let is_apart = |&j: &usize| positions_m[j].distance(positions_m[middle]) > least_m;
            sources[start as usize] =
                skeleton.ancestry(middle).find(is_apart).unwrap_or(joint_map[start]);
        }
        let sources =
            std::array::from_fn(|part| (sources[part], turns[part] * orientations[sources[part]]));
        let [hip, knee, ankle] = BodyPart::LEGS[0];
        let leg_length_m = bone_m(hip, knee).length() + bone_m(knee, ankle).length();
        Ok(Self { skeleton, joint_map, standing_from_rest, sources, leg_length_m, up })
    }

    /// Retargets a pose of the standard body to the skeleton. Unmapped joints are copied from
    /// `idle`.
    pub fn pose(&self, body: &Pose, idle: &Pose) -> Pose {
        let mut posed_from_standing = [Quat::IDENTITY; BodyPart::ALL.len()];
        let mut wanted = vec![None; self.skeleton.joints.len()];
        for (index, part) in BodyPart::ALL.into_iter().enumerate() {
            let reference =
                part.reference_part().map_or(Quat::IDENTITY, |p| posed_from_standing[p as usize]);
            posed_from_standing[index] = reference * body.rotations[index];
            wanted[self.joint_map[part]]
                .get_or_insert(posed_from_standing[index] * self.standing_from_rest[index]);
        }

        let mut pose = idle.clone();
        let mut orientations = Vec::<Quat>::with_capacity(wanted.len());
        for (index, joint) in self.skeleton.joints.iter().enumerate() {
            let parent = joint.parent.map_or(Quat::IDENTITY, |parent| orientations[parent]);
            if let Some(orientation) = wanted[index] {
                pose.rotations[index] = parent.inverse() * orientation;
            }
            orientations.push(parent * pose.rotations[index]);
        }
        let hips = self.joint_map[BodyPart::Hips];
        let hips_m = body.translations_m[BodyPart::Hips as usize] * self.leg_length_m;
        pose.translations_m[hips] = hips_m - self.skeleton.joints[hips].rest_m;
        pose
    }

    /// Retargets a pose of the skeleton to the standard body.
    pub fn body_pose(&self, pose: &Pose) -> Pose {
        let upright_from_file = Quat::from_rotation_arc(self.up, Vec3::Y);
        let orientations = self.skeleton.orientations(pose);
        let posed_from_standing = |part: BodyPart| {
            let (joint, standing_from_rest) = self.sources[part as usize];
            orientations[joint] * standing_from_rest.inverse()
        };
        let rotations = BodyPart::ALL.map(|part| {
            let reference =
                part.reference_part().map(|reference| posed_from_standing(reference).inverse());
            reference.unwrap_or(upright_from_file) * posed_from_standing(part)
        });
        let mut body = Pose::from_rotations(rotations.into());
        let hips_m = upright_from_file
            * self.skeleton.model_transform(pose, self.joint_map[BodyPart::Hips]).0;
        body.translations_m[BodyPart::Hips as usize] = hips_m / self.leg_length_m;
        body
    }
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    if direction[axis] < 0.0 { -Vec3::AXES[axis] } else { Vec3::AXES[axis] }
}

#[cfg(test)]
mod tests;
