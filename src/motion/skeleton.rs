//! Skeletons, their poses, and forward kinematics.
//!
//! Every joint has no rotation in the rest pose, as in a BVH file. So there are no inverse bind
//! matrices to maintain, but a joint's axes do not follow its bone.

use glam::{Affine3A, Quat, Vec3};

/// A hierarchy of joints.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    /// Parents come before their children.
    pub joints: Vec<Joint>,
}

/// One joint of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// The position in the rest pose, in model space.
    pub rest_m: Vec3,
}

/// A local pose: each joint's rotation and translation from rest, in its parent's axes.
#[derive(Clone, Debug)]
pub struct Pose {
    pub(super) rotations: Vec<Quat>,
    pub(super) translations_m: Vec<Vec3>,
}

impl Skeleton {
    /// The index of the joint with exactly this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// The skinning matrix of each joint, which takes a point of the rest mesh to its posed
    /// position.
    ///
    /// # Panics
    /// If the pose is of a skeleton with fewer joints.
    pub fn posed_from_rest(&self, pose: &Pose) -> Vec<Affine3A> {
        let mut palette = vec![Affine3A::IDENTITY; self.joints.len()];
        self.write_palette(pose, &mut palette);
        palette
    }

    /// Like [`Self::posed_from_rest`], but writes into a slice with one matrix for each joint.
    pub fn write_palette(&self, pose: &Pose, palette: &mut [Affine3A]) {
        for (index, joint) in self.joints.iter().enumerate() {
            let (rotation, translation_m) = (pose.rotations[index], pose.translations_m[index]);
            let about_joint_m = joint.rest_m - rotation * joint.rest_m;
            let own = Affine3A::from_rotation_translation(rotation, about_joint_m + translation_m);
            palette[index] = joint.parent.map_or(own, |parent| palette[parent] * own);
        }
    }

    /// Where each joint is, in model space.
    pub(super) fn positions_m(&self, pose: &Pose) -> Vec<Vec3> {
        (self.posed_from_rest(pose).iter().zip(&self.joints))
            .map(|(posed_from_rest, joint)| posed_from_rest.transform_point3(joint.rest_m))
            .collect()
    }

    /// The position and orientation of one joint, in model space.
    pub(super) fn model_transform(&self, pose: &Pose, joint: usize) -> (Vec3, Quat) {
        let carry = |(position_m, orientation): (Vec3, Quat), above: usize| {
            let pivot_m = self.joints[above].rest_m;
            let rotation = pose.rotations[above];
            (
                pivot_m + pose.translations_m[above] + rotation * (position_m - pivot_m),
                rotation * orientation,
            )
        };
        self.ancestry(joint).fold((self.joints[joint].rest_m, Quat::IDENTITY), carry)
    }

    /// The orientation of each joint, in model space.
    pub(super) fn orientations(&self, pose: &Pose) -> Vec<Quat> {
        let mut all: Vec<Quat> = Vec::with_capacity(self.joints.len());
        for (joint, &own) in self.joints.iter().zip(&pose.rotations) {
            all.push(joint.parent.map_or(own, |parent| all[parent] * own));
        }
        all
    }

    /// The joint, its parent, and so on up to the root.
    pub(super) fn ancestry(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.joints[joint].parent)
    }

    pub(super) fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (0..self.joints.len()).filter(move |&joint| self.joints[joint].parent == Some(parent))
    }
}

impl Pose {
    pub(super) fn rest(joint_count: usize) -> Self {
        Self::from_rotations(vec![Quat::IDENTITY; joint_count])
    }

    pub(super) fn from_rotations(rotations: Vec<Quat>) -> Self {
        Self { translations_m: vec![Vec3::ZERO; rotations.len()], rotations }
    }

    /// The pose that is `share` of the way from this one to `other`.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        let mut blended = self.clone();
        blended.move_toward(other, share);
        blended
    }

    /// Like [`Self::blend`], but in place.
    pub fn move_toward(&mut self, other: &Self, share: f32) {
        for (from, to) in self.rotations.iter_mut().zip(&other.rotations) {
            *from = from.lerp(*to, share);
        }
        for (from, to) in self.translations_m.iter_mut().zip(&other.translations_m) {
            *from = from.lerp(*to, share);
        }
    }

    /// A joint's rotation, in its parent's axes.
    pub fn rotation(&self, joint: usize) -> Quat {
        self.rotations[joint]
    }

    /// Adds a rotation to a joint, in the joint's own axes.
    pub fn turn(&mut self, joint: usize, rotation: Quat) {
        self.rotations[joint] *= rotation;
    }
}

/// The pack's base figure, scaled to a height, with its soles on the floor.
#[cfg(test)]
pub fn for_tests(height_m: f32) -> Skeleton {
    const SKIN_VERTICES: usize = 13_380;
    let figure = crate::pack::for_tests().figure().unwrap();
    let heights_m = || figure.positions[..SKIN_VERTICES].iter().map(|position| position.y);
    let (soles_m, crown_m) = (heights_m().fold(0.0, f32::min), heights_m().fold(0.0, f32::max));
    let joints = figure.bones.iter().map(|bone| {
        let sum: Vec3 = bone.pivot.iter().map(|&vertex| figure.positions[vertex as usize]).sum();
        let pivot_m = sum / bone.pivot.len() as f32 - Vec3::Y * soles_m;
        let rest_m = pivot_m * height_m / (crown_m - soles_m);
        Joint { name: bone.name.clone(), parent: bone.parent, rest_m }
    });
    Skeleton { joints: joints.collect() }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn child_turns_about_its_own_place_and_rides_on_its_parent() {
        let joint = |parent, rest_m| Joint { name: String::new(), parent, rest_m };
        let arm = Skeleton { joints: vec![joint(None, Vec3::X), joint(Some(0), 2.0 * Vec3::X)] };
        let mut pose = Pose::from_rotations(vec![Quat::from_rotation_z(FRAC_PI_2); 2]);
        pose.translations_m[0] = Vec3::Z;
        let tip_m = arm.posed_from_rest(&pose)[1].transform_point3(3.0 * Vec3::X);
        assert!(tip_m.abs_diff_eq(Vec3::new(0.0, 1.0, 1.0), 1e-5), "{tip_m}");
    }
}
