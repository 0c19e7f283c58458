//! The standard humanoid through which all retargeting goes, and its mapping onto a real skeleton.
//!
//! Its pose has one rotation for each [`BodyPart`], and the hips' translation in leg lengths. It
//! has no fingers or twist joints. With no rotation it stands upright and faces +Z, with its left
//! at +X, its limbs hanging straight and its palms toward the thighs.

use serde::Deserialize;

use super::{MotionError, Skeleton};

/// The joints of the standard body, with Mixamo's names. The order is trunk, arms, then legs, each
/// from the hips outward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum BodyPart {
    Hips,
    Spine,
    Spine1,
    Spine2,
    Neck,
    Head,
    LeftShoulder,
    LeftArm,
    LeftForeArm,
    LeftHand,
    RightShoulder,
    RightArm,
    RightForeArm,
    RightHand,
    LeftUpLeg,
    LeftLeg,
    LeftFoot,
    LeftToeBase,
    RightUpLeg,
    RightLeg,
    RightFoot,
    RightToeBase,
}

use BodyPart::*;

impl BodyPart {
    /// Every part, in order.
    #[rustfmt::skip]
    pub const ALL: [Self; 22] = [
        Hips, Spine, Spine1, Spine2, Neck, Head,
        LeftShoulder, LeftArm, LeftForeArm, LeftHand,
        RightShoulder, RightArm, RightForeArm, RightHand,
        LeftUpLeg, LeftLeg, LeftFoot, LeftToeBase,
        RightUpLeg, RightLeg, RightFoot, RightToeBase,
    ];
    /// The parts between the hips and the head or arms.
    pub const TRUNK: [Self; 6] = [Spine, Spine1, Spine2, Neck, LeftShoulder, RightShoulder];
    /// The shoulder, elbow and wrist joints of the left arm, then of the right.
    pub const ARMS: [[Self; 3]; 2] =
        [[LeftArm, LeftForeArm, LeftHand], [RightArm, RightForeArm, RightHand]];
    /// The hip, knee and ankle joints of the left leg, then of the right.
    pub const LEGS: [[Self; 3]; 2] =
        [[LeftUpLeg, LeftLeg, LeftFoot], [RightUpLeg, RightLeg, RightFoot]];

    pub fn is_leg(self) -> bool {
        self >= LeftUpLeg
    }

    /// Whether this is a hand or part of a foot. Their markers are lost most often, and their jumps
    /// are the least visible.
    pub fn is_extremity(self) -> bool {
        self.is_foot() || matches!(self, LeftHand | RightHand)
    }

    pub fn is_foot(self) -> bool {
        matches!(self, LeftFoot | LeftToeBase | RightFoot | RightToeBase)
    }

    /// The part that this one's rotation is measured from.
    ///
    /// As in an animator's rig, the head, arms and feet are measured from the hips, not from their
    /// parents. So a synthesised spine cannot change a keyed gaze or swing a hanging arm into the
    /// thigh, and a foot stays flat when its knee bends.
    pub fn reference_part(self) -> Option<Self> {
        Some(match self {
            Hips => return None,
            Spine | Head | LeftArm | RightArm => Hips,
            LeftUpLeg | RightUpLeg | LeftFoot | RightFoot => Hips,
            Spine1 => Spine,
            Spine2 => Spine1,
            Neck | LeftShoulder | RightShoulder => Spine2,
            LeftForeArm => LeftArm,
            RightForeArm => RightArm,
            LeftHand => LeftForeArm,
            RightHand => RightForeArm,
            LeftLeg => LeftUpLeg,
            RightLeg => RightUpLeg,
            LeftToeBase => LeftFoot,
            RightToeBase => RightFoot,
        })
    }
}

/// Maps each part of the standard body to a joint of a skeleton. Several parts may map to one
/// joint, as in a short spine.
#[derive(Clone)]
pub struct JointMap([usize; BodyPart::ALL.len()]);

impl std::ops::Index<BodyPart> for JointMap {
    type Output = usize;

    fn index(&self, part: BodyPart) -> &usize {
        &self.0[part as usize]
    }
}

impl JointMap {
    /// Finds the head, hands and feet by name, and the other parts from the hierarchy. Their names
    /// cannot be trusted: rigs disagree on what `Shoulder`, `Hip`, `Leg` and `Spine1` mean.
    pub fn of(skeleton: &Skeleton) -> Result<Self, MotionError> {
        let [neck, head] = chain(skeleton, "head", &["head".into()])?;
        let arm = |side| {
            chain::<4>(skeleton, &format!("{side} arm"), &side_spellings(side, ["hand", "wrist"]))
        };
        let leg = |side| {
            let names = side_spellings(side, ["foot", "ankle"]);
            let [thigh, shin, foot] = chain(skeleton, &format!("{side} leg"), &names)?;
            Ok::<_, MotionError>([thigh, shin, foot, furthest_child(skeleton, foot)])
        };
        let (arms, legs) = ([arm("left")?, arm("right")?], [leg("left")?, leg("right")?]);

        let is_above = |joint, other| skeleton.ancestry(other).any(|above| above == joint);
        let common_ancestor = |name: &str, [left, right]: [[usize; 4]; 2]| {
            let common_ancestor =
                skeleton.ancestry(left[0]).find(|&joint| is_above(joint, right[0]));
            common_ancestor.ok_or_else(|| MotionError::NotHumanoid(name.into()))
        };
        let (pelvis, chest) = (common_ancestor("hips", legs)?, common_ancestor("chest", arms)?);
        // Some rigs hang the legs from a pelvis, and the spine from the joint above it.
        let hips = common_ancestor("spine", [[pelvis; 4], [chest; 4]])?;
        let spine: Vec<_> = skeleton.ancestry(chest).take_while(|&j| !is_above(j, hips)).collect();
        let spine_at = |index: usize| spine.get(index).copied().unwrap_or(hips);
        let (low, middle) = (spine_at(2 * spine.len() / 3), spine_at(spine.len() / 3));

        let trunk = [hips, low, middle, chest, neck, head];
        let joints = [&trunk, arms.as_flattened(), legs.as_flattened()].concat();
        Ok(Self(std::array::from_fn(|part| joints[part])))
    }
}

/// Finds a foot's toe joint, and ignores helper joints at the ankle. Returns the foot itself if it
/// has no child.
fn furthest_child(skeleton: &Skeleton, foot: usize) -> usize {
    let distance_m =
        |child: &usize| skeleton.joints[*child].rest_m.distance(skeleton.joints[foot].rest_m);
    skeleton.children(foot).max_by(|a, b| distance_m(a).total_cmp(&distance_m(b))).unwrap_or(foot)
}

/// The lower-case spellings of a joint on one side, which match `LeftHand`, `lHand` or `hand_l`.
fn side_spellings(side: &str, nouns: [&str; 2]) -> Vec<String> {
    let both_orders = |side| nouns.map(|noun| [format!("{side}{noun}"), format!("{noun}{side}")]);
    [side, &side[..1]].map(both_orders).concat().concat()
}

/// Finds the first joint whose name has one of the `endings`, ignoring case and punctuation.
/// Returns the chain of `N` joints that ends there, with the highest first.
fn chain<const N: usize>(
    skeleton: &Skeleton,
    what: &str,
    endings: &[String],
) -> Result<[usize; N], MotionError> {
    let tip = skeleton.joints.iter().position(|joint| {
        let letters = joint.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        endings.iter().any(|ending| letters.ends_with(ending))
    });
    let mut chain = Vec::from_iter(tip.into_iter().flat_map(|tip| skeleton.ancestry(tip)).take(N));
    chain.reverse();
    chain.try_into().map_err(|_| MotionError::NotHumanoid(what.into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::motion::skeleton;

    #[test]
    fn parts_are_listed_in_order_and_after_what_they_follow() {
        for (index, part) in BodyPart::ALL.into_iter().enumerate() {
            assert_eq!(part as usize, index);
            assert!(part.reference_part() < Some(part));
        }
    }

    #[test]
    fn other_naming_schemes_get_the_same_joint_map() {
        let original = skeleton::for_tests(1.7);
        for (left, right) in
            [("Left", "Right"), ("mixamorig:Left", "mixamorig:Right"), ("L_", "R_")]
        {
            let mut renamed = original.clone();
            for joint in &mut renamed.joints {
                joint.name = joint.name.replace("Left", left).replace("Right", right);
            }
            let joint_map = JointMap::of(&renamed).unwrap();
            for part in BodyPart::ALL {
                assert_eq!(original.joints[joint_map[part]].name, format!("{part:?}"));
            }
        }
    }

    #[test]
    fn missing_limb_is_named() {
        let mut skeleton = skeleton::for_tests(1.7);
        let foot = skeleton.find("RightFoot").unwrap();
        skeleton.joints[foot].name = "Peg".into();
        let error = JointMap::of(&skeleton).err().unwrap();
        assert!(error.to_string().ends_with("no right leg"), "{error}");
    }
}
