//! Measures how deep the arms come into the drawn body and clothes. It uses the meshes, and so checks
//! the colliders that keep the arms out.

use glam::Vec3;
use rayon::prelude::*;

use super::poke_through_tests::{dressed, extreme};
use super::tests::BUILDER;
use super::*;

const FRAME_S: f64 = 0.15;
/// A point that is further than this from every vertex is outside.
const NEAR_M: f32 = 0.06;

/// The greatest depth of a forearm's middle, a wrist or a knuckle, and its time.
fn deepest_m(avatar: Arc<Avatar>) -> (f32, f64) {
    let joints = &avatar.skeleton.joints;
    let is_of_arm = |joint: u8| {
        let name = joints.get(usize::from(joint)).map_or("", |joint| &joint.name);
        name.contains("Arm") || name.contains("Hand")
    };
    let parts = avatar.parts.iter().filter(|part| part.role.is_solid());
    let vertices = parts.flat_map(|part| {
        part.surface.mesh.positions.iter().zip(&part.normals).zip(&part.influences).step_by(3)
    });
    let trunk = Vec::from_iter(vertices.filter(|(_, own)| !is_of_arm(own.joints[0])));

    let mut animator = Animator::at(avatar.clone(), 0.0);
    let mut deepest = (0.0, 0.0);
    for frame in 0..(avatar.duration_s() / FRAME_S) as u32 {
        let time_s = f64::from(frame) * FRAME_S;
        animator.seek(time_s);
        let palette = animator.palette();
        let posed_m =
            Vec::from_iter(trunk.iter().map(|((at_m, _), own)| own.skin(**at_m, palette)));
        for side in ["Left", "Right"] {
            let [elbow_m, wrist_m, knuckle_m] = ["ForeArm", "Hand", "HandMiddle2"].map(|name| {
                let joint = avatar.skeleton.find(&format!("{side}{name}")).unwrap();
                palette[joint].transform_point3(avatar.rest_m(joint))
            });
            for point_m in [elbow_m.midpoint(wrist_m), wrist_m, knuckle_m] {
                let nearest = crate::mesh::nearest(&posed_m, point_m).unwrap();
                let ((at_m, normal), own) = trunk[nearest];
                let outward: Vec3 = own.skin(at_m + normal, palette) - posed_m[nearest];
                let depth_m = (posed_m[nearest] - point_m).dot(outward);
                if posed_m[nearest].distance(point_m) < NEAR_M && depth_m > deepest.0 {
                    deepest = (depth_m, time_s);
                }
            }
        }
    }
    deepest
}

#[test]
fn arms_stay_out_of_the_smallest_and_the_largest_body_in_every_show() {
    let fit = BUILDER.fit_host().unwrap();
    let cases = [("child", None), ("full", Some(1))].map(|b| ["t-shirt", "dress"].map(|o| (b, o)));
    let figures: Vec<_> = (cases.as_flattened().par_iter())
        .map(|&((body, end), outfit)| {
            let avatar = dressed(&fit, outfit, body, end.map(extreme).unwrap_or_default());
            (deepest_m(avatar), body, outfit)
        })
        .collect();
    println!("{figures:?}");
    assert!(figures.iter().all(|((depth_m, _), ..)| *depth_m < 0.015), "{figures:?}");
}
