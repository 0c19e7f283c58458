//! A skeleton's joint positions in a few poses of a take, and the measurements made on them.
//!
//! Poses are measured because some rigs rest with all their bones along one axis.

use glam::Vec3;

use crate::motion::{Pose, Skeleton};

/// Enough poses to see each joint bend, and few enough that a long take costs no more.
const MAX_POSES: usize = 32;

pub struct PoseSamples<'a> {
    pub skeleton: &'a Skeleton,
    pub child_counts: Vec<usize>,
    /// The length of the longest chain below each joint.
    pub reaches_m: Vec<f32>,
    pub rest_m: Vec<Vec3>,
    /// Each joint's position in each pose. There is at least one pose.
    poses_m: Vec<Vec<Vec3>>,
}

impl<'a> PoseSamples<'a> {
    /// Samples `poses` evenly, or takes the rest pose if there are none.
    pub fn new(skeleton: &'a Skeleton, poses: &[Pose]) -> Self {
        let rest_m = Vec::from_iter(skeleton.joints.iter().map(|joint| joint.rest_m));
        let poses_m = match poses.len().div_ceil(MAX_POSES) {
            0 => vec![rest_m.clone()],
            step => poses.iter().step_by(step).map(|pose| skeleton.positions_m(pose)).collect(),
        };
        let child_counts = (0..rest_m.len()).map(|j| skeleton.children(j).count()).collect();
        let reaches_m = vec![0.0; rest_m.len()];
        let mut samples = Self { skeleton, child_counts, reaches_m, rest_m, poses_m };
        for (index, joint) in skeleton.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                let reach_m = samples.reaches_m[index] + samples.distance_m(parent, index);
                samples.reaches_m[parent] = reach_m.max(samples.reaches_m[parent]);
            }
        }
        samples
    }

    /// The mean over the poses of a measurement of the joints' positions.
    pub fn mean(&self, measure: impl Fn(&[Vec3]) -> f32) -> f32 {
        self.poses_m.iter().map(|at| measure(at)).sum::<f32>() / self.poses_m.len() as f32
    }

    pub fn distance_m(&self, one: usize, other: usize) -> f32 {
        self.mean(|at| at[one].distance(at[other]))
    }

    pub fn name(&self, joint: usize) -> &str {
        &self.skeleton.joints[joint].name
    }

    /// Whether `joint` is `other` or one of its ancestors.
    pub fn is_above(&self, joint: usize, other: usize) -> bool {
        self.skeleton.ancestry(other).find(|&above| above <= joint) == Some(joint)
    }

    /// The lowest joint that is above both, unless they have different roots.
    pub fn common_ancestor(&self, mut one: usize, mut other: usize) -> Option<usize> {
        while one != other {
            // Parents come before their children, so the later joint is not the answer.
            (one, other) = (one.min(other), self.skeleton.joints[one.max(other)].parent?);
        }
        Some(one)
    }
}
