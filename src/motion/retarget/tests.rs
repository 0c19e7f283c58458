use super::*;
use crate::motion::skeleton;
use crate::motion::test_takes::{TestRig, march};

/// A few frames of a real take, after its T-pose.
fn take() -> Bvh {
    let mut take = Bvh::parse("", &crate::pack::for_tests().mocap("01_01").unwrap()).unwrap();
    take.clip.poses = take.clip.poses.into_iter().step_by(100).collect();
    take
}

fn body(take: &Bvh) -> Clip {
    to_body(take, take.clip.frame_s).unwrap()
}

#[test]
fn a_posed_character_points_its_limbs_as_the_t_posed_performer_does() {
    let take = take();
    let character = skeleton::for_tests(1.4);
    let performer = JointMap::of(&take.skeleton).unwrap();
    let retargeter = Retargeter::new(&character).unwrap();
    let body = body(&take);
    let idle = Pose::rest(character.joints.len());
    assert_eq!(body.poses.len(), take.clip.poses.len() - 1, "the T-pose is dropped");
    for (recorded, body) in take.clip.poses[1..].iter().zip(&body.poses) {
        let theirs = take.skeleton.positions_m(recorded);
        let ours = character.positions_m(&retargeter.pose(body, &idle));
        for bone in BodyPart::ARMS.iter().chain(&BodyPart::LEGS).flat_map(|limb| limb.windows(2)) {
            let wanted = theirs[performer[bone[1]]] - theirs[performer[bone[0]]];
            let found = ours[retargeter.joint_map[bone[1]]] - ours[retargeter.joint_map[bone[0]]];
            assert!(found.angle_between(wanted) < 0.01, "{bone:?}");
        }
    }
}

#[test]
fn z_up_file_in_another_unit_gives_the_same_motion() {
    let (take, mut other) = (take(), take());
    let turn = Quat::from_rotation_arc(Vec3::Y, Vec3::Z);
    for joint in &mut other.skeleton.joints {
        joint.rest_m = turn * joint.rest_m * 2.54;
    }
    for pose in &mut other.clip.poses {
        for own in &mut pose.rotations {
            *own = turn * *own * turn.inverse();
        }
        for shift in &mut pose.translations_m {
            *shift = turn * *shift * 2.54;
        }
    }
    for (wanted, found) in body(&take).poses.iter().zip(&body(&other).poses) {
        assert!(wanted.translations_m[0].abs_diff_eq(found.translations_m[0], 1e-3));
        assert!(
            wanted.rotations.iter().zip(&found.rotations).all(|(a, b)| a.dot(*b).abs() > 0.9999)
        );
    }
}

#[test]
fn skeleton_whose_bones_all_rest_along_one_axis_gives_the_same_limbs() {
    let mut take = take();
    let character = skeleton::for_tests(1.7);
    take.clip.poses.remove(0);
    // Each joint rests turned so that its first child lies along X, and every frame turns it back.
    let joints = &take.skeleton.joints;
    let mut other = take.clone();
    let to_child = |joint: usize| {
        take.skeleton
            .children(joint)
            .next()
            .and_then(|child| (joints[child].rest_m - joints[joint].rest_m).try_normalize())
    };
    let turns: Vec<Quat> = (0..joints.len())
        .map(|j| to_child(j).map_or(Quat::IDENTITY, |bone| Quat::from_rotation_arc(bone, Vec3::X)))
        .collect();
    for (index, joint) in joints.iter().enumerate() {
        let above = joint.parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
        if let Some(parent) = joint.parent {
            other.skeleton.joints[index].rest_m = other.skeleton.joints[parent].rest_m
                + above * (joint.rest_m - joints[parent].rest_m);
        }
        for pose in &mut other.clip.poses {
            pose.rotations[index] = above * pose.rotations[index] * turns[index].inverse()
        }
    }
    let retargeter = Retargeter::new(&character).unwrap();
    let idle = Pose::rest(character.joints.len());
    for (wanted, found) in body(&take).poses.iter().zip(&body(&other).poses) {
        let [wanted, found] =
            [wanted, found].map(|pose| character.positions_m(&retargeter.pose(pose, &idle)));
        assert!(BodyPart::ALL.iter().all(|&part| {
            wanted[retargeter.joint_map[part]].distance(found[retargeter.joint_map[part]]) < 0.15
        }));
    }
}

#[test]
fn zero_length_bone_is_refused() {
    let mut skeleton = skeleton::for_tests(1.7);
    let [elbow, wrist] = ["LeftForeArm", "LeftHand"].map(|name| skeleton.find(name).unwrap());
    skeleton.joints[wrist].rest_m = skeleton.joints[elbow].rest_m;
    assert!(matches!(Retargeter::new(&skeleton), Err(MotionError::NotHumanoid(_))));
}

#[test]
fn twist_joints_turn_the_limb_that_they_lie_on() {
    let twist = Quat::from_rotation_x(0.6);
    let wanted = TestRig::plain().take(10, |joint, time_s| match joint {
        "LeftArm" => march(joint, time_s) * twist,
        _ => march(joint, time_s),
    });
    let mut rig = TestRig::plain();
    rig.insert_before("*ForeArm", 0.5);
    let inner = &rig.0.iter().find(|joint| joint.0 == "LeftForeArm").unwrap().1;
    let found = rig.take(10, |joint, s| if joint == inner { twist } else { march(joint, s) });
    for (wanted, found) in body(&wanted).poses.iter().zip(&body(&found).poses) {
        assert!(wanted.rotations.iter().zip(&found.rotations).all(|(a, b)| a.dot(*b) > 0.9999));
    }
}

#[test]
fn time_dropped_before_the_performance_is_reported() {
    let held =
        |joint: &str, time_s| if time_s < 1.99 { Quat::IDENTITY } else { march(joint, time_s) };
    let (clip, start_s) = to_body_with_start(&TestRig::plain().take(121, held), 0.01).unwrap();
    assert!((start_s - 2.0).abs() < 1e-3 && (clip.duration_s() - 2.0).abs() < 1e-3, "{start_s}");
}
