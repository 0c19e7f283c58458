//! Poses the fingers.
//!
//! The mocap has no fingers, and characters are modelled with theirs straight and spread.

use glam::{FloatExt, Quat, Vec3};

use super::{Pose, Skeleton};

const FINGERS: [&str; 4] = ["Index", "Middle", "Ring", "Pinky"];
/// The bend at each knuckle of a fist.
const FIST_RAD: f32 = 1.5;
/// In a fist the thumb swings across the palm by this, and then bends by so much at each knuckle.
const THUMB_OPPOSITION_RAD: f32 = 0.75;
const THUMB_BEND_RAD: f32 = 0.7;
/// Each finger turns toward the middle finger by a share of the angle between them: the first in a
/// closed hand, and the second in a spread one.
const ADDUCTIONS: [f32; 2] = [0.6, -0.7];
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
    /// The axes about which the fingers curl, the thumb swings across the palm, and the thumb bends.
    hinge: Vec3,
    opposition: Vec3,
    thumb_hinge: Vec3,
}

struct Digit {
    knuckles: [usize; 3],
    /// The rotation vector that makes it point as the middle finger does.
    to_middle_rad: Vec3,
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
        let digit = |finger| {
            let to_middle = Quat::from_rotation_arc(pointing(finger)?, pointing("Middle")?);
            Some(Digit { knuckles: knuckles(finger)?, to_middle_rad: to_middle.to_scaled_axis() })
        };
        let [index, middle, ring, pinky] = FINGERS.map(digit);
        let across = direction(knuckles("Index")?[0], knuckles("Pinky")?[0])?;
        let hinge = handedness * across;
        let palm = hinge.cross(pointing("Middle")?);
        Some(Self {
            digits: [digit("Thumb")?, index?, middle?, ring?, pinky?],
            hinge,
            opposition: pointing("Thumb")?.cross(palm + across).try_normalize()?,
            thumb_hinge: pointing("Thumb")?.cross(across).try_normalize()?,
        })
    }

    fn shape(&self, HandShape([thumb_curl, curls @ .., spread]): HandShape, pose: &mut Pose) {
        let [thumb, fingers @ ..] = &self.digits;
        let gathered = |digit: &Digit, [closed, open]: [f32; 2], curl: f32| {
            Quat::from_scaled_axis(digit.to_middle_rad * closed.lerp(open, spread * (1.0 - curl)))
        };
        let mut set = |digit: &Digit, base: Quat, bend: Quat| {
            for (knuckle, rotation) in digit.knuckles.into_iter().zip([base, bend, bend]) {
                pose.rotations[knuckle] = rotation;
            }
        };
        let opposed = Quat::from_axis_angle(self.opposition, THUMB_OPPOSITION_RAD * thumb_curl);
        let bend = Quat::from_axis_angle(self.thumb_hinge, THUMB_BEND_RAD * thumb_curl);
        set(thumb, opposed * gathered(thumb, THUMB_ADDUCTIONS, thumb_curl), bend);
        for (finger, curl) in fingers.iter().zip(curls) {
            let bend = Quat::from_axis_angle(self.hinge, FIST_RAD * curl);
            set(finger, bend * gathered(finger, ADDUCTIONS, curl), bend);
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
