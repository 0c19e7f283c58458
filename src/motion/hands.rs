//! A fixed, relaxed pose for the fingers.
//!
//! The mocap has no fingers, and characters are modelled with theirs straight and spread.

use glam::{Quat, Vec3};

use super::{Pose, Skeleton};

const FINGERS: [&str; 4] = ["Index", "Middle", "Ring", "Pinky"];
/// The bend at each knuckle, for each finger. A relaxed hand curls more toward the little finger.
/// These angles are small enough for the same hand to wave.
const CURLS_RAD: [f32; 4] = [0.16, 0.23, 0.29, 0.35];
/// Each finger turns toward the middle finger by this share of the angle between them.
const ADDUCTION: f32 = 0.6;

/// The rest pose with relaxed hands. A hand that lacks Mixamo's finger joints is left as it is.
pub fn relaxed(skeleton: &Skeleton) -> Pose {
    let mut pose = Pose::rest(skeleton.joints.len());
    // A mirror image turns the other way about the mirrored axis.
    for (side, handedness) in [("Left", 1.0), ("Right", -1.0)] {
        for (joint, rotation) in relax(skeleton, side, handedness).into_iter().flatten() {
            pose.rotations[joint] = rotation;
        }
    }
    pose
}

fn relax(skeleton: &Skeleton, side: &str, handedness: f32) -> Option<Vec<(usize, Quat)>> {
    let knuckle = |finger, number: u8| skeleton.find(&format!("{side}Hand{finger}{number}"));
    let direction = |from: usize, to: usize| -> Option<Vec3> {
        (skeleton.joints[to].rest_m - skeleton.joints[from].rest_m).try_normalize()
    };
    let pointing = |finger| direction(knuckle(finger, 1)?, knuckle(finger, 2)?);
    let gathered = |finger| {
        let together = Quat::from_rotation_arc(pointing(finger)?, pointing("Middle")?);
        Some(Quat::IDENTITY.slerp(together, ADDUCTION))
    };
    let hinge = handedness * direction(knuckle("Index", 1)?, knuckle("Pinky", 1)?)?;

    let mut rotations = vec![(knuckle("Thumb", 1)?, gathered("Thumb")?)];
    for (finger, curl_rad) in FINGERS.into_iter().zip(CURLS_RAD) {
        let curl = Quat::from_axis_angle(hinge, curl_rad);
        rotations.push((knuckle(finger, 1)?, curl * gathered(finger)?));
        rotations.extend([(knuckle(finger, 2)?, curl), (knuckle(finger, 3)?, curl)]);
    }
    Some(rotations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::skeleton;

    #[test]
    fn fingers_of_both_hands_close_up_and_curl_inward() {
        let skeleton = skeleton::for_tests(1.7);
        let rest = Pose::rest(skeleton.joints.len());
        let relaxed = relaxed(&skeleton);
        for (side, inward) in [("Left", Vec3::NEG_X), ("Right", Vec3::X)] {
            let tip_m = |pose, finger| {
                skeleton.positions_m(pose)[skeleton.find(&format!("{side}Hand{finger}3")).unwrap()]
            };
            let spread_m = |pose| tip_m(pose, "Index").distance(tip_m(pose, "Pinky"));
            assert!(spread_m(&relaxed) < spread_m(&rest) - 0.005);
            assert!((tip_m(&relaxed, "Middle") - tip_m(&rest, "Middle")).dot(inward) > 0.002);
        }
    }
}
