//! Retargets motion between any humanoid skeleton and the standard body.
//!
//! Orientations are copied in model space, so rest poses and joint counts need not agree. Limbs
//! keep their directions but not their end positions, so a hand that touched a knee may no longer
//! touch it.

use glam::{Mat3, Quat, Vec3};

use super::body::{BodyPart, JointMap};
use super::{Bvh, Clip, MotionError, Pose, Skeleton};

/// An elbow bent by less says too little about which way it hinges.
const MIN_ELBOW_BEND_RAD: f32 = 0.25;
/// How far from straight out an arm may point in a T-pose.
const T_POSE_TOLERANCE_RAD: f32 = 0.25;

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
    /// The length from hip to ankle, in the skeleton's own unit.
    pub leg_length_m: f32,
    /// The up direction, in the skeleton's own axes.
    pub up: Vec3,
}

/// Retargets a take to the standard body. It may have any humanoid skeleton, unit and up axis.
pub fn to_body(take: &Bvh, frame_s: f32) -> Result<Clip, MotionError> {
    let retargeter = Retargeter::of_take(take)
        .map_err(|error| MotionError::In(take.name.clone(), error.to_string()))?;
    let mut clip = without_t_pose(take).resampled(frame_s);
    for pose in &mut clip.poses {
        *pose = retargeter.body_pose(pose);
    }
    Ok(clip)
}

/// A take's clip without its leading T-pose, if it has one. Exporters add that frame when the
/// skeleton's rest pose is not one that a person can hold.
pub fn without_t_pose(Bvh { skeleton, clip, .. }: &Bvh) -> Clip {
    let is_t = |joint_map: &JointMap, frame: usize| {
        clip.poses.get(frame).map(|pose| is_t_pose(joint_map, &skeleton.positions_m(pose)))
    };
    let leads = JointMap::of(skeleton).is_ok_and(|joint_map| {
        is_t(&joint_map, 0) == Some(true) && is_t(&joint_map, 1) == Some(false)
    });
    Clip { frame_s: clip.frame_s, poses: clip.poses[leads.into()..].to_vec() }
}

impl<'a> Retargeter<'a> {
    /// For a skeleton that rests upright on flat feet, its arms anywhere from hanging to level.
    pub fn new(skeleton: &'a Skeleton) -> Result<Self, MotionError> {
        Self::from_reference(skeleton, JointMap::of(skeleton)?, &Pose::rest(skeleton.joints.len()))
    }

    /// For the skeleton of a take. The reference pose is the first frame if that is a T-pose;
    /// otherwise the rest pose if that is standing; otherwise the first frame that is standing.
    pub fn of_take(Bvh { skeleton, clip, .. }: &'a Bvh) -> Result<Self, MotionError> {
        let joint_map = JointMap::of(skeleton)?;
        let rest = Pose::rest(skeleton.joints.len());
        let stature_m = |pose: &Pose| {
            let [left, right, head] = [BodyPart::LeftFoot, BodyPart::RightFoot, BodyPart::Head]
                .map(|part| skeleton.model_transform(pose, joint_map[part]).0);
            head.distance(left.midpoint(right))
        };
        let straight_m = STANDING_SHARE * clip.poses.iter().map(stature_m).fold(0.0, f32::max);
        let t_pose =
            clip.poses.first().filter(|first| is_t_pose(&joint_map, &skeleton.positions_m(first)));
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
        let [hip, knee, ankle] = BodyPart::LEGS[0];
        let leg_length_m = bone_m(hip, knee).length() + bone_m(knee, ankle).length();
        Ok(Self { skeleton, joint_map, standing_from_rest, leg_length_m, up })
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
            orientations[self.joint_map[part]] * self.standing_from_rest[part as usize].inverse()
        };
        let rotations = BodyPart::ALL.map(|part| {
            let reference =
                part.reference_part().map(|reference| posed_from_standing(reference).inverse());
            reference.unwrap_or(upright_from_file) * posed_from_standing(part)
        });
        let mut body = Pose::from_rotations(rotations.into());
        let hips_m =
            upright_from_file * self.skeleton.positions_m(pose)[self.joint_map[BodyPart::Hips]];
        body.translations_m[BodyPart::Hips as usize] = hips_m / self.leg_length_m;
        body
    }
}

fn is_t_pose(joint_map: &JointMap, positions_m: &[Vec3]) -> bool {
    let line =
        |from: BodyPart, to: BodyPart| positions_m[joint_map[to]] - positions_m[joint_map[from]];
    let left = nearest_axis(line(BodyPart::RightUpLeg, BodyPart::LeftUpLeg));
    (BodyPart::ARMS.into_iter().zip([left, -left])).all(|([shoulder, _, wrist], outward)| {
        line(shoulder, wrist).angle_between(outward) < T_POSE_TOLERANCE_RAD
    })
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    if direction[axis] < 0.0 { -Vec3::AXES[axis] } else { Vec3::AXES[axis] }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::skeleton;

    /// A few frames of a real take, after its T-pose.
    fn take() -> Bvh {
        let mut take = Bvh::parse("", &crate::pack::for_tests().mocap("01_01").unwrap()).unwrap();
        take.clip.poses = take.clip.poses.into_iter().step_by(100).collect();
        take
    }

    fn body(take: &Bvh) -> Clip {
        to_body(take, take.clip.frame_s).unwrap()
    }

    #[test]
    fn a_posed_character_points_its_limbs_as_the_t_posed_performer_does() {
        let take = take();
        let character = skeleton::for_tests(1.4);
        let performer = JointMap::of(&take.skeleton).unwrap();
        let retargeter = Retargeter::new(&character).unwrap();
        let body = body(&take);
        let idle = Pose::rest(character.joints.len());
        assert_eq!(body.poses.len(), take.clip.poses.len() - 1, "the T-pose is dropped");
        for (recorded, body) in take.clip.poses[1..].iter().zip(&body.poses) {
            let theirs = take.skeleton.positions_m(recorded);
            let ours = character.positions_m(&retargeter.pose(body, &idle));
            for bone in
                BodyPart::ARMS.iter().chain(&BodyPart::LEGS).flat_map(|limb| limb.windows(2))
            {
                let wanted = theirs[performer[bone[1]]] - theirs[performer[bone[0]]];
                let found =
                    ours[retargeter.joint_map[bone[1]]] - ours[retargeter.joint_map[bone[0]]];
                assert!(found.angle_between(wanted) < 0.01, "{bone:?}");
            }
        }
    }

    #[test]
    fn z_up_file_in_another_unit_gives_the_same_motion() {
        let (take, mut other) = (take(), take());
        let turn = Quat::from_rotation_arc(Vec3::Y, Vec3::Z);
        for joint in &mut other.skeleton.joints {
            joint.rest_m = turn * joint.rest_m * 2.54;
        }
        for pose in &mut other.clip.poses {
            for own in &mut pose.rotations {
                *own = turn * *own * turn.inverse();
            }
            for shift in &mut pose.translations_m {
                *shift = turn * *shift * 2.54;
            }
        }
        for (wanted, found) in body(&take).poses.iter().zip(&body(&other).poses) {
            assert!(wanted.translations_m[0].abs_diff_eq(found.translations_m[0], 1e-3));
            assert!(
                wanted
                    .rotations
                    .iter()
                    .zip(&found.rotations)
                    .all(|(a, b)| a.dot(*b).abs() > 0.9999)
            );
        }
    }

    #[test]
    fn skeleton_whose_bones_all_rest_along_one_axis_gives_the_same_limbs() {
        let mut take = take();
        let character = skeleton::for_tests(1.7);
        take.clip.poses.remove(0);
        // Each joint rests turned so that its first child lies along X, and every frame turns it back.
        let joints = &take.skeleton.joints;
        let mut other = take.clone();
        let to_child = |joint: usize| {
            take.skeleton
                .children(joint)
                .next()
                .and_then(|child| (joints[child].rest_m - joints[joint].rest_m).try_normalize())
        };
        let turns: Vec<Quat> = (0..joints.len())
            .map(|j| {
                to_child(j).map_or(Quat::IDENTITY, |bone| Quat::from_rotation_arc(bone, Vec3::X))
            })
            .collect();
        for (index, joint) in joints.iter().enumerate() {
            let above = joint.parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
            if let Some(parent) = joint.parent {
                other.skeleton.joints[index].rest_m = other.skeleton.joints[parent].rest_m
                    + above * (joint.rest_m - joints[parent].rest_m);
            }
            for pose in &mut other.clip.poses {
                pose.rotations[index] = above * pose.rotations[index] * turns[index].inverse()
            }
        }
        let retargeter = Retargeter::new(&character).unwrap();
        let idle = Pose::rest(character.joints.len());
        for (wanted, found) in body(&take).poses.iter().zip(&body(&other).poses) {
            let [wanted, found] =
                [wanted, found].map(|pose| character.positions_m(&retargeter.pose(pose, &idle)));
            assert!(BodyPart::ALL.iter().all(|&part| {
                wanted[retargeter.joint_map[part]].distance(found[retargeter.joint_map[part]])
                    < 0.15
            }));
        }
    }

    #[test]
    fn zero_length_bone_is_refused() {
        let mut skeleton = skeleton::for_tests(1.7);
        let [elbow, wrist] = ["LeftForeArm", "LeftHand"].map(|name| skeleton.find(name).unwrap());
        skeleton.joints[wrist].rest_m = skeleton.joints[elbow].rest_m;
        assert!(matches!(Retargeter::new(&skeleton), Err(MotionError::NotHumanoid(_))));
    }
}
