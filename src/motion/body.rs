//! The standard humanoid through which all retargeting goes, and its mapping onto a real skeleton.
//!
//! Its pose has one rotation for each [`BodyPart`], and the hips' translation in leg lengths. It
//! has no fingers or twist joints. With no rotation it stands upright and faces +Z, with its left
//! at +X, its limbs hanging straight and its palms toward the thighs.

use glam::Quat;
use serde::Deserialize;

use super::{Bvh, MotionError, Pose, Skeleton, body_search};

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
    pub const TOES: [Self; 2] = [LeftToeBase, RightToeBase];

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

    /// The same part on the other side. A part of the spine is its own opposite.
    pub fn opposite(self) -> Self {
        /// Each arm and each leg has this many parts.
        const LIMB_PARTS: usize = 4;
        match self {
            Hips | Spine | Spine1 | Spine2 | Neck | Head => self,
            LeftShoulder | LeftArm | LeftForeArm | LeftHand | LeftUpLeg | LeftLeg | LeftFoot
            | LeftToeBase => Self::ALL[self as usize + LIMB_PARTS],
            _ => Self::ALL[self as usize - LIMB_PARTS],
        }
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
    /// Finds the body in a skeleton that has no motion, from its rest pose.
    pub fn of(skeleton: &Skeleton) -> Result<Self, MotionError> {
        body_search::find(skeleton, &[]).map(Self)
    }

    /// Finds the body in a take's skeleton, whatever its rest pose is.
    pub fn of_take(take: &Bvh) -> Result<Self, MotionError> {
        body_search::find(&take.skeleton, &take.clip.poses).map(Self)
    }
}

/// The same rotation on the other side of the body.
pub fn mirrored(rotation: Quat) -> Quat {
    Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w)
}

/// The rotations of a pose of the standard body, with left and right exchanged.
pub fn mirror_image(pose: &Pose) -> Pose {
    let rotations = BodyPart::ALL.map(|part| mirrored(pose.rotations[part.opposite() as usize]));
    Pose::from_rotations(rotations.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_listed_in_order_and_after_what_they_follow() {
        for (index, part) in BodyPart::ALL.into_iter().enumerate() {
            assert_eq!(part as usize, index);
            assert!(part.reference_part() < Some(part));
        }
    }

    #[test]
    fn opposite_part_differs_only_in_its_side() {
        for part in BodyPart::ALL {
            let name = format!("{part:?}").replace("Left", "*").replace("Right", "Left");
            assert_eq!(format!("{:?}", part.opposite()), name.replace('*', "Right"));
        }
    }
}
