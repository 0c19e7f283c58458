//! The standard body on which mocap and shows meet, and how its parts are found in a skeleton.
//!
//! A pose of it has one rotation a [`BodyPart`], and the hips' travel in leg lengths. Unrotated, it
//! stands upright facing +Z, its left at +X, with straight limbs hanging and palms to the thighs.

use serde::Deserialize;

use super::{MotionError, Skeleton};

/// Trunk, arms, then legs, each from the hips outward.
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
    #[rustfmt::skip]
    pub const ALL: [Self; 22] = [
        Hips, Spine, Spine1, Spine2, Neck, Head,
        LeftShoulder, LeftArm, LeftForeArm, LeftHand,
        RightShoulder, RightArm, RightForeArm, RightHand,
        LeftUpLeg, LeftLeg, LeftFoot, LeftToeBase,
        RightUpLeg, RightLeg, RightFoot, RightToeBase,
    ];
    pub const TRUNK: [Self; 6] = [Spine, Spine1, Spine2, Neck, LeftShoulder, RightShoulder];
    pub const ARMS: [[Self; 3]; 2] =
        [[LeftArm, LeftForeArm, LeftHand], [RightArm, RightForeArm, RightHand]];
    pub const LEGS: [[Self; 3]; 2] =
        [[LeftUpLeg, LeftLeg, LeftFoot], [RightUpLeg, RightLeg, RightFoot]];

    pub fn is_of_a_leg(self) -> bool {
        self >= LeftUpLeg
    }

    /// Their markers are the ones that are most often lost, and their jumps show the least.
    pub fn is_extremity(self) -> bool {
        self.is_of_a_foot() || matches!(self, LeftHand | RightHand)
    }

    pub fn is_of_a_foot(self) -> bool {
        matches!(self, LeftFoot | LeftToeBase | RightFoot | RightToeBase)
    }

    /// The part that this one's rotation is measured from.
    ///
    /// As in an animator's rig, head, arms and feet skip the joints between them and the hips. So
    /// a synthesised spine cannot spoil a keyed gaze or swing a hanging arm into the thigh, and a
    /// foot stays flat when its knee bends.
    pub fn follows(self) -> Option<Self> {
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

/// The joint of a skeleton that plays each part. A joint may play several, as in a short spine.
#[derive(Clone)]
pub struct Casting([usize; BodyPart::ALL.len()]);

impl std::ops::Index<BodyPart> for Casting {
    type Output = usize;

    fn index(&self, part: BodyPart) -> &usize {
        &self.0[part as usize]
    }
}

impl Casting {
    /// Finds only head, hands and feet by name, and the rest from the tree: rigs disagree on what
    /// `Shoulder`, `Hip`, `Leg` and `Spine1` mean.
    pub fn of(skeleton: &Skeleton) -> Result<Self, MotionError> {
        let [neck, head] = chain(skeleton, "head", &["head".into()])?;
        let arm =
            |side| chain::<4>(skeleton, &format!("{side} arm"), &sided(side, ["hand", "wrist"]));
        let leg = |side| {
            let names = sided(side, ["foot", "ankle"]);
            let [thigh, shin, foot] = chain(skeleton, &format!("{side} leg"), &names)?;
            Ok::<_, MotionError>([thigh, shin, foot, furthest_child(skeleton, foot)])
        };
        let (arms, legs) = ([arm("left")?, arm("right")?], [leg("left")?, leg("right")?]);

        let is_above = |joint, other| skeleton.lineage(other).any(|above| above == joint);
        let fork = |name: &str, [left, right]: [[usize; 4]; 2]| {
            let fork = skeleton.lineage(left[0]).find(|&joint| is_above(joint, right[0]));
            fork.ok_or_else(|| MotionError::NotHumanoid(name.into()))
        };
        let (pelvis, chest) = (fork("hips", legs)?, fork("chest", arms)?);
        // Some rigs hang the legs from a pelvis, and the spine from the joint above it.
        let hips = fork("spine", [[pelvis; 4], [chest; 4]])?;
        let spine: Vec<_> = skeleton.lineage(chest).take_while(|&j| !is_above(j, hips)).collect();
        let spine_at = |index: usize| spine.get(index).copied().unwrap_or(hips);
        let (low, middle) = (spine_at(2 * spine.len() / 3), spine_at(spine.len() / 3));

        let trunk = [hips, low, middle, chest, neck, head];
        let joints = [&trunk, arms.as_flattened(), legs.as_flattened()].concat();
        Ok(Self(std::array::from_fn(|part| joints[part])))
    }
}

/// A foot's toes, and not a helper at the ankle. A foot with no child stands in for them.
fn furthest_child(skeleton: &Skeleton, foot: usize) -> usize {
    let distance_m =
        |child: &usize| skeleton.joints[*child].rest_m.distance(skeleton.joints[foot].rest_m);
    skeleton.children(foot).max_by(|a, b| distance_m(a).total_cmp(&distance_m(b))).unwrap_or(foot)
}

/// The ways to write, say, a left hand: `LeftHand`, `lHand`, `hand_l`.
fn sided(side: &str, nouns: [&str; 2]) -> Vec<String> {
    let both_orders = |side| nouns.map(|noun| [format!("{side}{noun}"), format!("{noun}{side}")]);
    [side, &side[..1]].map(both_orders).concat().concat()
}

/// The `N` joints that lead down to the first whose letters end as one of `endings` does.
fn chain<const N: usize>(
    skeleton: &Skeleton,
    what: &str,
    endings: &[String],
) -> Result<[usize; N], MotionError> {
    let tip = skeleton.joints.iter().position(|joint| {
        let letters = joint.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        endings.iter().any(|ending| letters.ends_with(ending))
    });
    let mut chain = Vec::from_iter(tip.into_iter().flat_map(|tip| skeleton.lineage(tip)).take(N));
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
            assert!(part.follows() < Some(part));
        }
    }

    #[test]
    fn other_naming_schemes_get_the_same_casting() {
        let original = skeleton::for_tests(1.7);
        for (left, right) in
            [("Left", "Right"), ("mixamorig:Left", "mixamorig:Right"), ("L_", "R_")]
        {
            let mut renamed = original.clone();
            for joint in &mut renamed.joints {
                joint.name = joint.name.replace("Left", left).replace("Right", right);
            }
            let casting = Casting::of(&renamed).unwrap();
            for part in BodyPart::ALL {
                assert_eq!(original.joints[casting[part]].name, format!("{part:?}"));
            }
        }
    }

    #[test]
    fn missing_limb_is_named() {
        let mut skeleton = skeleton::for_tests(1.7);
        let foot = skeleton.find("RightFoot").unwrap();
        skeleton.joints[foot].name = "Peg".into();
        let error = Casting::of(&skeleton).err().unwrap();
        assert!(error.to_string().ends_with("no right leg"), "{error}");
    }
}
