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
const NEAREST: usize = 9;

/// How far a point is under the vertices that are nearest to it. It is their median, as the normals of a
/// hem that is turned in face any way.
fn depth_m(point_m: Vec3, vertices_m: &[Vec3], outward: impl Fn(usize) -> Vec3) -> f32 {
    let distance_m = |vertex: &usize| vertices_m[*vertex].distance(point_m);
    let mut near = Vec::from_iter((0..vertices_m.len()).filter(|v| distance_m(v) < NEAR_M));
    near.sort_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
    let depths_m = near.iter().take(NEAREST).map(|&v| (vertices_m[v] - point_m).dot(outward(v)));
    crate::mesh::quantile(depths_m, 0.5).unwrap_or(0.0)
}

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
        let outward = |vertex: usize| {
            let ((at_m, normal), own) = trunk[vertex];
            own.skin(at_m + normal, palette) - posed_m[vertex]
        };
        for side in ["Left", "Right"] {
            let [elbow_m, wrist_m, knuckle_m] = ["ForeArm", "Hand", "HandMiddle2"].map(|name| {
                let joint = avatar.skeleton.find(&format!("{side}{name}")).unwrap();
                palette[joint].transform_point3(avatar.rest_m(joint))
            });
            for point_m in [elbow_m.midpoint(wrist_m), wrist_m, knuckle_m] {
                let depth_m = depth_m(point_m, &posed_m, outward);
                if depth_m > deepest.0 {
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

#[test]
fn measure_finds_a_point_that_is_two_centimetres_inside_a_shirt() {
    let avatar = dressed(&BUILDER.fit_host().unwrap(), "t-shirt", "full", extreme(1));
    let shirt = avatar.parts.iter().find(|part| part.role == Role::Clothes).unwrap();
    let vertices_m = &shirt.surface.mesh.positions;
    let belly_m = vertices_m.iter().max_by(|a, b| a.z.total_cmp(&b.z)).unwrap();
    let found_m = depth_m(belly_m - 0.02 * Vec3::Z, vertices_m, |vertex| shirt.normals[vertex]);
    assert!((found_m - 0.02).abs() < 0.003, "{found_m}");
}
