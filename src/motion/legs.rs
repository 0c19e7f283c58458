//! Inverse kinematics: bends a knee and swings a thigh so that the foot is where it is wanted.

use glam::{Quat, Vec3};

use super::Pose;
use super::body::BodyPart;
use super::retarget::Rig;
use crate::mesh::shortest_arc;

/// A knee that is nearly straight snaps at the least change, so none is stretched beyond this share
/// of the leg unless it already was.
pub const LONGEST: f32 = 0.995;

/// Where an ankle is, and how its foot is turned, in model space.
#[derive(Clone, Copy)]
pub struct Foot {
    pub place_m: Vec3,
    pub orientation: Quat,
}

impl Foot {
    /// The left and the right.
    pub fn both(rig: &Rig, pose: &Pose) -> [Self; 2] {
        BodyPart::LEGS
            .map(|[.., foot]| rig.skeleton.placed(pose, rig.casting[foot]))
            .map(|(place_m, orientation)| Self { place_m, orientation })
    }
}

/// A foot that is out of reach gets as near as it can.
pub fn reach(rig: &Rig, pose: &mut Pose, feet: [Foot; 2]) {
    for (leg, foot) in BodyPart::LEGS.into_iter().zip(feet) {
        let [hip, knee, ankle] = leg.map(|part| rig.casting[part]);
        let [(hip_m, thigh), (knee_m, shin), (ankle_m, _)] =
            [hip, knee, ankle].map(|joint| rig.skeleton.placed(pose, joint));
        let (thigh_m, shin_m) = (knee_m - hip_m, ankle_m - knee_m);
        let (a, b, wanted_m) = (thigh_m.length(), shin_m.length(), foot.place_m - hip_m);
        let span_m = wanted_m.length().min((thigh_m + shin_m).length().max(LONGEST * (a + b)));
        let bend_rad = ((span_m * span_m - a * a - b * b) / (2.0 * a * b)).clamp(-1.0, 1.0).acos();

        // The leg stays in its own plane, unless it is too straight to have one.
        let hinge = rig.hinge(leg[0], thigh);
        let plane = (thigh_m.cross(shin_m) / (a * b) + 0.01 * hinge).normalize_or(hinge);
        let bend = Quat::from_axis_angle(plane, bend_rad - thigh_m.angle_between(shin_m));
        let [from, to] = [thigh_m + bend * shin_m, wanted_m].map(|line| line.normalize_or(-rig.up));
        let swing = shortest_arc(from, to);

        let turned = [swing * thigh, swing * bend * shin, foot.orientation];
        let above_hip = thigh * pose.rotations[hip].inverse();
        for (joint, (above, own)) in [hip, knee, ankle]
            .into_iter()
            .zip([above_hip, turned[0], turned[1]].into_iter().zip(turned))
        {
            pose.rotations[joint] = (above.inverse() * own).normalize();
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
        let rig = Rig::new(&skeleton).unwrap();
        let mut pose =
            rig.pose(&Pose::rest(BodyPart::ALL.len()), &Pose::rest(skeleton.joints.len()));
        let mut feet = Foot::both(&rig, &pose);
        feet[0].place_m += Vec3::new(0.05, 0.2, 0.0);
        feet[1].place_m += Vec3::new(0.0, -5.0, 0.0);
        reach(&rig, &mut pose, feet);
        let [near, far] = Foot::both(&rig, &pose);
        assert!(near.place_m.distance(feet[0].place_m) < 1e-3 && far.place_m.is_finite());
        assert!(near.orientation.angle_between(feet[0].orientation) < 2e-3);
        assert!(skeleton.places_m(&pose)[rig.casting[BodyPart::LeftLeg]].z > near.place_m.z + 0.15);
    }
}
