//! Poses the fingers.
//!
//! The mocap has no fingers, and characters are modelled with theirs straight and spread.

use glam::{FloatExt, Quat, Vec3};

use super::{Pose, Skeleton};

const FINGERS: [&str; 4] = ["Index", "Middle", "Ring", "Pinky"];
/// The bend at each knuckle of a fist, from the palm on.
const FIST_RAD: [f32; 3] = [1.55, 1.75, 1.2];
/// In a fist the thumb swings across the palm by this, and then bends by so much at each knuckle.
const THUMB_OPPOSITION_RAD: f32 = 0.75;
const THUMB_BEND_RAD: f32 = 0.7;
/// Each finger turns toward the middle finger by a share of the angle between them: the first in a
/// closed hand, and the second in a spread one.
const ADDUCTIONS: [f32; 2] = [0.7, -0.45];
/// A spread thumb stays as it was modelled.
const THUMB_ADDUCTIONS: [f32; 2] = [0.6, 0.0];

/// From 0 to 1: the curl of the thumb and of each finger, and then how far they are spread.
#[derive(Clone, Copy)]
pub struct HandShape(pub [f32; 6]);

impl HandShape {
    /// It curls more toward the little finger.
    pub const RELAXED: Self = Self([0.0, 0.107, 0.153, 0.193, 0.233, 0.0]);
}

/// The finger joints of a skeleton. A hand that lacks Mixamo's is left as it is.
pub struct Hands {
    joint_count: usize,
    hands: [Option<Hand>; 2],
}

struct Hand {
    /// The thumb, and then the fingers.
    digits: [Digit; 5],
    /// The axis about which the thumb swings across the palm.
    opposition: Vec3,
}

struct Digit {
    knuckles: [usize; 3],
    /// The rotation vector that makes it point as the middle finger does.
    to_middle_rad: Vec3,
    /// The axis about which it curls.
    hinge: Vec3,
}

impl Hands {
    pub fn of(skeleton: &Skeleton) -> Self {
        // A mirror image turns the other way about the mirrored axis.
        let hands = [("Left", 1.0), ("Right", -1.0)]
            .map(|(side, handedness)| Hand::of(skeleton, side, handedness));
        Self { joint_count: skeleton.joints.len(), hands }
    }

    /// The rest pose, with the left hand and the right in these shapes.
    pub fn at_rest(&self, shapes: [HandShape; 2]) -> Pose {
        let mut pose = Pose::rest(self.joint_count);
        for (hand, shape) in self.hands.iter().zip(shapes) {
            if let Some(hand) = hand {
                hand.shape(shape, &mut pose);
            }
        }
        pose
    }
}

impl Hand {
    fn of(skeleton: &Skeleton, side: &str, handedness: f32) -> Option<Self> {
        let knuckles = |finger: &str| {
            let [a, b, c] = [1, 2, 3].map(|n| skeleton.find(&format!("{side}Hand{finger}{n}")));
            Some([a?, b?, c?])
        };
        let direction = |from: usize, to: usize| {
            (skeleton.joints[to].rest_m - skeleton.joints[from].rest_m).try_normalize()
        };
        let pointing = |finger| knuckles(finger).and_then(|[from, to, _]| direction(from, to));
        let across = direction(knuckles("Index")?[0], knuckles("Pinky")?[0])?;
        let palm = handedness * across.cross(pointing("Middle")?);
        let digit = |finger, curls_toward: Vec3| {
            let to_middle = Quat::from_rotation_arc(pointing(finger)?, pointing("Middle")?);
            Some(Digit {
                knuckles: knuckles(finger)?,
                to_middle_rad: to_middle.to_scaled_axis(),
                hinge: pointing(finger)?.cross(curls_toward).try_normalize()?,
            })
        };
        let [index, middle, ring, pinky] = FINGERS.map(|finger| digit(finger, palm));
        Some(Self {
            digits: [digit("Thumb", across)?, index?, middle?, ring?, pinky?],
            opposition: pointing("Thumb")?.cross(palm + across).try_normalize()?,
        })
    }

    fn shape(&self, HandShape([thumb_curl, curls @ .., spread]): HandShape, pose: &mut Pose) {
        let [thumb, fingers @ ..] = &self.digits;
        let opposed = Quat::from_axis_angle(self.opposition, THUMB_OPPOSITION_RAD * thumb_curl);
        let adduction = THUMB_ADDUCTIONS[0].lerp(THUMB_ADDUCTIONS[1], spread * (1.0 - thumb_curl));
        let bend_rad = THUMB_BEND_RAD * thumb_curl;
        thumb.pose(adduction, [0.0, bend_rad, bend_rad], pose);
        pose.rotations[thumb.knuckles[0]] = opposed * pose.rotations[thumb.knuckles[0]];
        for (finger, curl) in fingers.iter().zip(curls) {
            // The fingers of a fist lie side by side.
            let adduction = ADDUCTIONS[0].lerp(ADDUCTIONS[1], spread).lerp(1.0, curl);
            finger.pose(adduction, FIST_RAD.map(|fist_rad| fist_rad * curl), pose);
        }
    }
}

impl Digit {
    fn pose(&self, adduction: f32, bends_rad: [f32; 3], pose: &mut Pose) {
        let gathered = Quat::from_scaled_axis(self.to_middle_rad * adduction);
        let swings = [gathered, Quat::IDENTITY, Quat::IDENTITY];
        for ((knuckle, swing), bend_rad) in self.knuckles.into_iter().zip(swings).zip(bends_rad) {
            pose.rotations[knuckle] = swing * Quat::from_axis_angle(self.hinge, bend_rad);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::skeleton;

    #[test]
    fn fingers_of_both_hands_close_up_and_curl_inward() {
        let skeleton = skeleton::for_tests(1.7);
        let rest = Pose::rest(skeleton.joints.len());
        let relaxed = Hands::of(&skeleton).at_rest([HandShape::RELAXED; 2]);
        for (side, inward) in [("Left", Vec3::NEG_X), ("Right", Vec3::X)] {
            let tip_m = |pose, finger| {
                skeleton.positions_m(pose)[skeleton.find(&format!("{side}Hand{finger}3")).unwrap()]
            };
            let spread_m = |pose| tip_m(pose, "Index").distance(tip_m(pose, "Pinky"));
            assert!(spread_m(&relaxed) < spread_m(&rest) - 0.005);
            assert!((tip_m(&relaxed, "Middle") - tip_m(&rest, "Middle")).dot(inward) > 0.002);
        }
    }

    #[test]
    fn pointing_hand_folds_all_but_its_index_finger() {
        let skeleton = skeleton::for_tests(1.7);
        let pose = Hands::of(&skeleton).at_rest([HandShape([1.0, 0.0, 1.0, 1.0, 1.0, 0.0]); 2]);
        for side in ["Left", "Right"] {
            let at_m = |name: &str| {
                skeleton.positions_m(&pose)[skeleton.find(&format!("{side}Hand{name}")).unwrap()]
            };
            let reach_m = |finger| at_m(finger).distance(at_m(""));
            assert!(reach_m("Middle3") < 0.65 * reach_m("Index3"));
            assert!(at_m("Thumb3").distance(at_m("Middle3")) < 0.045);
        }
    }
}
