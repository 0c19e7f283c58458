//! Two-bone inverse kinematics (IK) for the legs: bends the knee and swings the thigh so that the
//! foot reaches a target.
//!
//! The solution is analytic. There is no pole vector: the knee keeps the direction that it had.

use glam::{Quat, Vec3};

use super::Pose;
use super::blend::{around, smoothed};
use super::body::BodyPart;
use super::retarget::Retargeter;
use crate::mesh::shortest_arc;

/// The most that a leg is extended, as a share of its length, unless it was already straighter. A
/// nearly straight knee pops at the smallest change of the target.
const MAX_EXTENSION: f32 = 0.995;

/// The position of an ankle and the orientation of its foot, in model space.
#[derive(Clone, Copy)]
pub struct FootTarget {
    pub position_m: Vec3,
    pub orientation: Quat,
}

impl FootTarget {
    /// The left and the right foot in a pose.
    pub fn both(retargeter: &Retargeter, pose: &Pose) -> [Self; 2] {
        BodyPart::LEGS
            .map(|[.., foot]| retargeter.skeleton.model_transform(pose, retargeter.joint_map[foot]))
            .map(|(position_m, orientation)| Self { position_m, orientation })
    }
}

/// How far the hips of an upright character must come down for both feet to reach their targets, with
/// the knees slightly more bent than [`solve`] requires.
pub fn too_high_m(retargeter: &Retargeter, pose: &Pose, feet: [FootTarget; 2]) -> f32 {
    let Retargeter { skeleton, joint_map, leg_length_m, .. } = retargeter;
    let reach_m = (MAX_EXTENSION - 0.001) * leg_length_m;
    let sides = BodyPart::LEGS.iter().zip(feet).map(|([hip, ..], foot)| {
        let leg_m = skeleton.model_transform(pose, joint_map[*hip]).0 - foot.position_m;
        leg_m.y - (reach_m.powi(2) - leg_m.with_y(0.0).length_squared()).max(0.0).sqrt()
    });
    sides.fold(0.0, f32::max)
}

/// A smooth descent of the hips that is at least each frame's [`too_high_m`]. It begins about `radius`
/// frames early.
pub fn dips_m(too_high_m: &[f32], radius: usize) -> Vec<Vec3> {
    let worst_m = (0..too_high_m.len()).map(|frame| {
        Vec3::Y * around(too_high_m, frame, radius).iter().copied().fold(0.0, f32::max)
    });
    smoothed(&Vec::from_iter(worst_m), radius)
}

/// Moves both feet to their targets. A foot that cannot reach its target gets as near as it can.
pub fn solve(retargeter: &Retargeter, pose: &mut Pose, feet: [FootTarget; 2]) {
    for (leg, foot) in BodyPart::LEGS.into_iter().zip(feet) {
        let [hip, knee, ankle] = leg.map(|part| retargeter.joint_map[part]);
        let [(hip_m, thigh), (knee_m, shin), (ankle_m, _)] =
            [hip, knee, ankle].map(|joint| retargeter.skeleton.model_transform(pose, joint));
        let thigh_m = knee_m - hip_m;
        let shin_m = ankle_m - knee_m;
        let a = thigh_m.length();
        let b = shin_m.length();
        let wanted_m = foot.position_m - hip_m;
        let span_m =
            wanted_m.length().min((thigh_m + shin_m).length().max(MAX_EXTENSION * (a + b)));
        let bend_rad = ((span_m * span_m - a * a - b * b) / (2.0 * a * b)).clamp(-1.0, 1.0).acos();

        // The leg stays in its own plane, unless it is too straight to have one.
        let hinge = retargeter.hinge(leg[0], thigh);
        let plane = (thigh_m.cross(shin_m) / (a * b) + 0.01 * hinge).normalize_or(hinge);
        let bend = Quat::from_axis_angle(plane, bend_rad - thigh_m.angle_between(shin_m));
        let [from, to] =
            [thigh_m + bend * shin_m, wanted_m].map(|line| line.normalize_or(-retargeter.up));
        let swing = shortest_arc(from, to);

        let turned = [swing * thigh, swing * bend * shin, foot.orientation];
        for (joint, orientation) in [hip, knee, ankle].into_iter().zip(turned) {
            // Twist joints may lie between the three, so each is turned from where it now is.
            let current = retargeter.skeleton.model_transform(pose, joint).1;
            pose.rotations[joint] =
                (pose.rotations[joint] * current.inverse() * orientation).normalize();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::skeleton;

    #[test]
    fn near_foot_is_reached_with_the_knee_forward_and_a_far_one_is_pointed_at() {
        let skeleton = skeleton::for_tests(1.7);
        let retargeter = Retargeter::new(&skeleton).unwrap();
        let mut pose =
            retargeter.pose(&Pose::rest(BodyPart::ALL.len()), &Pose::rest(skeleton.joints.len()));
        let mut feet = FootTarget::both(&retargeter, &pose);
        feet[0].position_m += Vec3::new(0.05, 0.2, 0.0);
        feet[1].position_m += Vec3::new(0.0, -5.0, 0.0);
        solve(&retargeter, &mut pose, feet);
        let [near, far] = FootTarget::both(&retargeter, &pose);
        assert!(near.position_m.distance(feet[0].position_m) < 1e-3 && far.position_m.is_finite());
        assert!(near.orientation.angle_between(feet[0].orientation) < 2e-3);
        assert!(
            skeleton.positions_m(&pose)[retargeter.joint_map[BodyPart::LeftLeg]].z
                > near.position_m.z + 0.15
        );
    }
}
