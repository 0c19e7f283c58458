//! The pose that synthesised joints take where the mocap cannot predict them.
//!
//! It is the mocap's mean pose, with the wrists at their mean places. The mean rotations alone
//! would hold a dancer's arms stiffly out, further from the body than the hands ever are on average.

use glam::{Quat, Vec3};

use crate::mesh::shortest_arc;
use crate::motion::blend::mean_rotation;
use crate::motion::body::BodyPart;
use crate::motion::retarget::Retargeter;
use crate::motion::{Clip, Pose};

/// This many poses give the mean well enough, however long the mocap is.
const MAX_POSES: usize = 2000;
/// The most that an elbow is bent. More would no longer look relaxed.
const MAX_BEND_RAD: f32 = 2.0;
/// An arm that is bent by less than about this has no plane of its own, and bends about its hinge.
const STRAIGHT_RAD: f32 = 0.01;

/// The calm pose of `clips`, which have the retargeter's skeleton.
pub fn of<'a>(retargeter: &Retargeter, clips: impl Iterator<Item = &'a Clip>) -> Pose {
    let Retargeter { skeleton, joint_map, .. } = retargeter;
    let all = Vec::from_iter(clips.flat_map(|clip| &clip.poses));
    let poses = all.iter().step_by(all.len().div_ceil(MAX_POSES).max(1));
    let mean = |joint| mean_rotation(poses.clone().map(|pose| (pose.rotations[joint], 1.0)));
    let mut calm = Pose::from_rotations((0..skeleton.joints.len()).map(mean).collect());
    if let Some(first) = all.first() {
        calm.translations_m.clone_from(&first.translations_m);
    }

    let hips = |pose: &Pose| skeleton.model_transform(pose, joint_map[BodyPart::Hips]);
    for arm @ [.., wrist] in BodyPart::ARMS {
        let from_hips_m = |pose: &&Pose| {
            let (hips_m, orientation) = hips(pose);
            orientation.inverse() * (skeleton.model_transform(pose, joint_map[wrist]).0 - hips_m)
        };
        let mean_m = poses.clone().map(from_hips_m).sum::<Vec3>() / poses.len().max(1) as f32;
        let (hips_m, orientation) = hips(&calm);
        reach(retargeter, &mut calm, arm, hips_m + orientation * mean_m);
    }
    calm
}

/// Bends an elbow and swings its shoulder, so that the wrist comes as near to a place as it may.
fn reach(retargeter: &Retargeter, pose: &mut Pose, arm: [BodyPart; 3], target_m: Vec3) {
    let joints = arm.map(|part| retargeter.joint_map[part]);
    let [(shoulder_m, upper), (elbow_m, lower), (wrist_m, _)] =
        joints.map(|joint| retargeter.skeleton.model_transform(pose, joint));
    let (upper_m, lower_m, wanted_m) =
        (elbow_m - shoulder_m, wrist_m - elbow_m, target_m - shoulder_m);
    let lengths_m2 = upper_m.length() * lower_m.length();
    let excess_m2 = wanted_m.length_squared() - upper_m.length_squared() - lower_m.length_squared();
    let bend_rad = (excess_m2 / (2.0 * lengths_m2)).clamp(MAX_BEND_RAD.cos(), 1.0).acos();

    // An elbow bends the other way from a knee.
    let hinge = -retargeter.hinge(arm[0], upper);
    let plane = (upper_m.cross(lower_m) / lengths_m2 + STRAIGHT_RAD * hinge).normalize_or(hinge);
    let bend = Quat::from_axis_angle(plane, bend_rad - upper_m.angle_between(lower_m));
    let [from, to] = [upper_m + bend * lower_m, wanted_m].map(Vec3::normalize_or_zero);
    if bend.is_finite() {
        pose.turn(joints[0], upper.inverse() * shortest_arc(from, to) * upper);
        pose.turn(joints[1], lower.inverse() * bend * lower);
    }
}
