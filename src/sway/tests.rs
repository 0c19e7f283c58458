//! Tests of each force, spring and collider, on rigs of a few chains. The wardrobe's own rigs are
//! tested in `avatar/tests.rs`.

use glam::{Quat, Vec3A};

use super::*;
use crate::mesh::smoothstep;

const FORCES: Forces = Forces { decay: 4.0, gravity: 9.8, return_force: 25.0, springs: 400.0 };
const LIMP: Forces = Forces { return_force: 0.0, ..FORCES };
const BONE_M: f32 = 0.1;

/// Chains of three bones, which the body's first joint carries.
fn rig(roots_m: &[Vec3], direction: Vec3, forces: Forces) -> SwayRig {
    let chain =
        |root_m: &Vec3| (0..4).map(|joint| root_m + direction * BONE_M * joint as f32).collect();
    SwayRig {
        name: String::new(),
        chains_m: roots_m.iter().map(chain).collect(),
        layout: ChainLayout::Sheet,
        carriers: [0, 0],
        forces,
        radius_m: 0.01,
        max_swing_m: f32::INFINITY,
        collides_with: Vec::new(),
    }
}

/// The body's second joint carries the collider.
fn scene(roots_m: &[Vec3], direction: Vec3, forces: Forces, collider: Option<Shape>) -> Sway {
    let colliders = Vec::from_iter(collider.map(|rest| Collider { joint: 1, rest }));
    let collides_with = (0..colliders.len()).collect();
    Sway::new(&[SwayRig { collides_with, ..rig(roots_m, direction, forces) }], colliders, 2, 1.0)
}

fn tail(forces: Forces, collider: Option<Shape>) -> Sway {
    scene(&[Vec3::ZERO], Vec3::NEG_Y, forces, collider)
}

/// Plays four seconds, and returns the particles' positions in each frame. The body's joint `moved`
/// travels `by_m` during the first `within_s`.
fn play(sway: &mut Sway, moved: usize, by_m: Vec3, within_s: f32) -> Vec<Vec<Vec3>> {
    let frame = |frame: u32| {
        sway.advance(f64::from(frame) / 60.0, |time_s, body| {
            body[moved] =
                Affine3A::from_translation(by_m * smoothstep(0.0, within_s, time_s as f32));
        });
        sway.groups[0].joint_spheres().map(|(position_m, _)| position_m).collect()
    };
    (0..=240).map(frame).collect()
}

fn settled(mut sway: Sway) -> Vec<Vec3> {
    play(&mut sway, 0, Vec3::ZERO, 1.0).pop().unwrap()
}

fn shape(kind: ColliderKind, ends_m: [[f32; 3]; 2], radius_m: f32) -> Option<Shape> {
    Some(Shape::new(kind, ends_m.map(Vec3A::from), [radius_m; 2]))
}

#[test]
fn decay_is_what_brings_a_swing_to_rest() {
    let last_swing_m = |decay| {
        let frames = play(&mut tail(Forces { decay, ..FORCES }, None), 0, 0.1 * Vec3::X, 0.2);
        frames[200..].iter().map(|particles| (particles[3].x - 0.1).abs()).fold(0.0, f32::max)
    };
    assert!(last_swing_m(4.0) < 0.001 && last_swing_m(0.0) > 0.01, "{}", last_swing_m(0.0));
}

#[test]
fn tip_trails_a_sudden_move_by_no_more_than_it_may_swing() {
    let trail_m = |max_swing_m| {
        let rig = SwayRig { max_swing_m, ..rig(&[Vec3::ZERO], Vec3::NEG_Y, FORCES) };
        let frames = play(&mut Sway::new(&[rig], Vec::new(), 2, 1.0), 0, 0.3 * Vec3::X, 0.2);
        frames.iter().map(|particles| (particles[3].x - particles[0].x).abs()).fold(0.0, f32::max)
    };
    assert!(trail_m(f32::INFINITY) > 0.15, "{}", trail_m(f32::INFINITY));
    assert!((0.04..0.07).contains(&trail_m(0.05)), "{}", trail_m(0.05));
}

#[test]
fn gravity_drops_a_tail_and_its_helper_points_keep_the_volume() {
    let tip_m = |forces| settled(scene(&[Vec3::ZERO], Vec3::X, forces, None))[3];
    let styled_m = 3.0 * BONE_M * Vec3::X;
    assert!(tip_m(FORCES).distance(styled_m) < 0.001);
    assert!(tip_m(LIMP).distance(3.0 * BONE_M * Vec3::NEG_Y) < 0.001);
    assert!(tip_m(Forces { gravity: 0.0, ..LIMP }).distance(styled_m) < 1e-5);
}

#[test]
fn wind_blows_a_tail_along_in_gusts() {
    let mut sway = tail(FORCES, None);
    sway.wind_m_s2 = 5.0 * Vec3::X;
    let tips_m =
        Vec::from_iter(play(&mut sway, 0, Vec3::ZERO, 1.0).iter().map(|particles| particles[3].x));
    assert!(
        tips_m.iter().all(|x| *x > 0.02) && tips_m.iter().any(|x| (x - tips_m[0]).abs() > 0.02)
    );
}

#[test]
fn springs_both_pull_and_push() {
    // A ball drives the first chain toward the second, or away from it.
    for direction in [1.0, -1.0] {
        let gap_m = |springs| {
            let ball = shape(ColliderKind::Sphere, [[-0.1 * direction, -0.3, 0.0]; 2], 0.03);
            let mut sway = scene(
                &[Vec3::ZERO, 0.2 * Vec3::X],
                Vec3::NEG_Y,
                Forces { springs, ..FORCES },
                ball,
            );
            sway.collisions.rings = false;
            let last = play(&mut sway, 1, 0.12 * direction * Vec3::X, 1.0).pop().unwrap();
            (last[3].distance(last[7]) - 0.2).abs()
        };
        assert!(
            gap_m(0.0) > 0.04 && gap_m(400.0) < 0.3 * gap_m(0.0),
            "{} {}",
            gap_m(0.0),
            gap_m(400.0)
        );
    }
}

#[test]
fn each_kind_of_collider_moves_a_tail_unless_it_is_switched_off() {
    for (collider, by_m) in [
        (shape(ColliderKind::Sphere, [[-0.2, -0.3, 0.0]; 2], 0.08), 0.16 * Vec3::X),
        (
            shape(ColliderKind::Cylinder, [[-0.2, -0.3, -1.0], [-0.2, -0.3, 1.0]], 0.08),
            0.16 * Vec3::X,
        ),
        (shape(ColliderKind::Guard, [[-0.7, -0.4, 0.0], [-0.7, -1.0, 0.0]], 0.6), 0.16 * Vec3::X),
        (shape(ColliderKind::Floor, [[0.0, -0.4, 0.0]; 2], 0.0), 0.2 * Vec3::NEG_Y),
    ] {
        let kind = collider.unwrap().kind;
        let deepest_m = |is_solid| {
            let mut sway = tail(FORCES, collider);
            sway.collisions.colliders[kind as usize] = is_solid;
            let last =
                play(&mut sway, usize::from(kind != ColliderKind::Floor), by_m, 1.0).pop().unwrap();
            last.iter()
                .map(|joint| 0.01 - sway.shapes[0].gap((*joint).into()).width_m)
                .fold(0.0, f32::max)
        };
        assert!(deepest_m(true) < 0.001 && deepest_m(false) > 0.03, "{kind:?}");
    }
}

#[test]
fn tube_keeps_a_collider_from_slipping_between_two_joints() {
    let tip_m = |tubes| {
        let mut sway = tail(
            FORCES,
            shape(ColliderKind::Cylinder, [[-0.1, -0.15, -1.0], [-0.1, -0.15, 1.0]], 0.02),
        );
        sway.collisions.tubes = tubes;
        play(&mut sway, 1, 0.15 * Vec3::X, 1.0)[240][3].x
    };
    assert!(tip_m(true) > 0.03 && tip_m(false).abs() < 0.001);
}

#[test]
fn ring_keeps_a_leg_from_slipping_between_two_chains() {
    let hem_m = |rings| {
        let leg = shape(ColliderKind::Cylinder, [[0.1, -0.2, -0.1], [0.1, -1.0, -0.1]], 0.04);
        let mut sway = scene(&[Vec3::ZERO, 0.2 * Vec3::X], Vec3::NEG_Y, FORCES, leg);
        sway.collisions.rings = rings;
        play(&mut sway, 1, 0.12 * Vec3::Z, 1.0)[240][3].z
    };
    assert!(hem_m(true) > 0.06 && hem_m(false).abs() < 0.001);
}

#[test]
fn arm_at_dance_speed_does_not_tunnel() {
    let mut sway =
        tail(FORCES, shape(ColliderKind::Cylinder, [[-0.5, -0.2, -1.0], [-0.5, -0.2, 1.0]], 0.04));
    // Six metres a second at its fastest.
    let frames = play(&mut sway, 1, Vec3::X, 0.25);
    assert!(frames.iter().any(|particles| particles[3].x > 0.15));
}

#[test]
fn motion_is_the_same_at_any_size() {
    let [small, large] = [0.5, 2.0].map(|size| {
        let mut benchmark = SwayBenchmark::of_size(size);
        for frame in 0..120 {
            benchmark.frame(f64::from(frame) / 60.0);
        }
        Vec::from_iter(
            benchmark.0.groups[0].joint_spheres().map(|(position_m, _)| position_m / size),
        )
    });
    assert_eq!(small.len(), 200);
    assert!(small.iter().zip(large).all(|(a, b)| a.distance(b) < 0.005));
}

#[test]
fn frames_allocate_nothing() {
    let mut benchmark = SwayBenchmark::of_size(1.0);
    let frames = || {
        for frame in 0..100 {
            benchmark.frame(f64::from(frame) / 50.0);
        }
    };
    assert_eq!(allocation_counter::measure(frames).count_total, 0);
}

#[test]
fn bones_carry_the_styled_joints_to_the_swung_ones_without_twisting() {
    let mut sway = tail(FORCES, None);
    for frame in 0..20 {
        sway.advance(f64::from(frame) / 60.0, |time_s, body| {
            body[0] = Affine3A::from_rotation_z(4.0 * time_s as f32)
        });
    }
    for (bone, joint) in sway.palette().skip(2).zip(&sway.groups[0].particles[1..]) {
        assert!(bone.transform_point3a(joint.rest_m).abs_diff_eq(joint.drawn_m, 1e-5));
        assert!((Quat::from_mat3a(&bone.matrix3) * Vec3::Z).abs_diff_eq(Vec3::Z, 1e-4));
    }
}

#[test]
fn zero_length_bone_at_the_centre_of_a_collider_stays_finite() {
    let mut sway = scene(
        &[Vec3::ZERO; 2],
        Vec3::ZERO,
        FORCES,
        shape(ColliderKind::Sphere, [[0.0; 3]; 2], 0.1),
    );
    play(&mut sway, 1, 0.01 * Vec3::X, 1.0);
    assert!(sway.palette().all(|bone| bone.is_finite()));
}
