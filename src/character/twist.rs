//! Twist joints for the arms.
//!
//! With one joint a limb, linear blend skinning pinches the skin where the limb turns about its own
//! length. Each twist joint sits at the root of a limb and follows its swing but not its twist, and the
//! skin passes from it to the limb's own joint along the bone.

use glam::Vec3;

use crate::mesh::{centroid, smoothstep};
use crate::pack::{Bone, Figure};

/// The bones that get one, each with the bone at its far end.
const LIMBS: [[&str; 2]; 4] = [
    ["LeftArm", "LeftForeArm"],
    ["RightArm", "RightForeArm"],
    ["LeftForeArm", "LeftHand"],
    ["RightForeArm", "RightHand"],
];

/// Indices of the figure's bones.
#[derive(Clone, Copy)]
pub struct TwistJoint {
    pub joint: usize,
    pub limb: usize,
    /// The joint at the limb's far end.
    pub tip: usize,
}

/// Adds the joints to a figure, with their share of its skin weights.
pub fn add_to(figure: &mut Figure) -> Vec<TwistJoint> {
    let mut joints = Vec::new();
    for names in LIMBS {
        let found = names.map(|name| figure.bones.iter().position(|bone| bone.name == name));
        let [Some(limb), Some(tip)] = found else { continue };
        let [root_m, tip_m] = [limb, tip].map(|bone| {
            centroid(figure.bones[bone].pivot.iter().map(|&v| figure.positions[v as usize]))
        });
        let joint = figure.bones.len();
        let pivot = figure.bones[limb].pivot.clone();
        figure.bones.push(Bone { name: format!("{}Twist", names[0]), parent: Some(limb), pivot });

        let bone: Vec3 = tip_m - root_m;
        for (weights, position) in figure.weights.iter_mut().zip(&figure.positions) {
            let Some((_, weight)) = weights.iter_mut().find(|(bone, _)| usize::from(*bone) == limb)
            else {
                continue;
            };
            let along = (position - root_m).dot(bone) / bone.length_squared();
            let untwisted = *weight * smoothstep(0.95, -0.1, along);
            *weight -= untwisted;
            weights.push((joint as u8, untwisted));
        }
        joints.push(TwistJoint { joint, limb, tip });
    }
    joints
}
