//! Rigs the shoulders so that they keep their shape under a raised arm.
//!
//! The pack shares the top of a shoulder between the arm and the chest, almost as far in as the neck, and turns
//! the arm about a point that is low in it. A raised arm then folds it down into a notch.

use glam::Vec3;

use super::influence::merged;
use crate::mesh::{centroid, smoothstep};
use crate::pack::Figure;

/// The collarbone takes over the chest's skin between these distances outward from the arm's joint, and up from it,
const CHEST_OUTWARD_M: [f32; 2] = [-0.14, 0.01];
const CHEST_UP_M: [f32; 2] = [-0.12, 0.02];
/// and the arm's skin between these.
const ARM_OUTWARD_M: [f32; 2] = [0.03, -0.13];
const ARM_UP_M: [f32; 2] = [-0.03, 0.04];
/// From the pack's joint to the skin on top of it. The joint is moved about a third of the way there.
const TOP_M: Vec3 = Vec3::new(-0.01, 0.07, 0.0);

pub fn rig(figure: &mut Figure) {
    for (side, outward) in [("Left", 1.0), ("Right", -1.0)] {
        let names = ["Spine2".into(), format!("{side}Shoulder"), format!("{side}Arm")];
        let found = names.map(|name| figure.bones.iter().position(|bone| bone.name == name));
        let [Some(chest), Some(collarbone), Some(arm)] = found else { continue };
        let pivot = &mut figure.bones[arm].pivot;
        let joint = centroid(pivot.iter().map(|&vertex| figure.positions[vertex as usize]));
        let from_joint =
            |vertex: usize| (figure.positions[vertex] - joint) * Vec3::ONE.with_x(outward);

        // A pivot is the mean of its vertices.
        let from_top_m = |vertex: &u32| from_joint(*vertex as usize).distance(TOP_M);
        let skin = figure.skin.quads.iter().flat_map(|quad| quad.vertices);
        let top = skin.min_by(|a, b| from_top_m(a).total_cmp(&from_top_m(b)));
        pivot.extend(top.into_iter().cycle().take(pivot.len() / 2));

        for (vertex, weights) in figure.weights.iter_mut().enumerate() {
            let within = |[x0, x1]: [f32; 2], [y0, y1]: [f32; 2]| {
                smoothstep(x0, x1, from_joint(vertex).x) * smoothstep(y0, y1, from_joint(vertex).y)
            };
            let shared = |&(bone, weight): &(u8, f32)| {
                let share = match usize::from(bone) {
                    bone if bone == chest => within(CHEST_OUTWARD_M, CHEST_UP_M),
                    bone if bone == arm => within(ARM_OUTWARD_M, ARM_UP_M),
                    _ => 0.0,
                };
                [(bone, weight * (1.0 - share)), (collarbone as u8, weight * share)]
            };
            *weights = merged(weights.iter().flat_map(shared).filter(|(_, weight)| *weight > 0.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_of_the_shoulder_follows_the_collarbone_more_than_the_arm_or_the_chest() {
        let character = crate::character::for_tests();
        for (side, x_mm) in [("Left", 125.0), ("Right", -125.0)] {
            let top = character.place(Vec3::new(x_mm, -110.0, -155.0));
            let vertex = crate::mesh::nearest(&character.whole_skin().positions, top).unwrap();
            let weights = &character.figure.weights[vertex];
            let (bone, _) = weights.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            assert_eq!(character.figure.bones[usize::from(*bone)].name, format!("{side}Shoulder"));
        }
    }
}
