use glam::Quat;

use super::*;
use crate::motion::test_takes::{TestRig, hide_names, march, march_legs};
use crate::motion::{Bvh, skeleton};

/// The things that rigs have besides a body. Each is added to the plain rig.
const EXTRAS: [fn(&mut TestRig); 12] = [
    |rig| ["*ForeArm", "*Hand", "*Leg"].into_iter().for_each(|name| rig.insert_before(name, 0.5)),
    |rig| ["*Hand", "*Foot", "*Foot"].into_iter().for_each(|name| rig.insert_before(name, 0.3)),
    |rig| ["*UpLeg", "*ForeArm"].into_iter().for_each(|name| rig.insert_before(name, 0.0)),
    |rig| {
        rig.add("*ForeArm", &["*Roll1", "*Roll2"], [11.0, 0.0, 0.0]);
        rig.add("*UpLeg", &["*ThighRoll"], [0.0, -20.0, 0.0]);
    },
    |rig| {
        for (finger, z) in [("*A", 1.5), ("*B", 0.5), ("*C", -0.5), ("*D", -1.5)] {
            let names = [1, 2, 3].map(|number| format!("{finger}{number}"));
            rig.add("*Hand", &names.each_ref().map(String::as_str), [4.0, 0.0, z]);
        }
    },
    |rig| {
        rig.add("Head", &["Jaw", "Tongue"], [0.0, -1.0, 3.0]);
        rig.add("Head", &["*Eye"], [3.0, 7.0, 8.0]);
    },
    |rig| rig.add("Head", &["HeadTop"], [0.0, 19.0, 0.0]),
    |rig| rig.add("Head", &["*Hair1", "*Hair2", "*Hair3", "*Hair4", "*Hair5"], [4.0, -14.0, -3.0]),
    |rig| rig.add("Hips", &["Tail1", "Tail2", "Tail3", "Tail4"], [0.0, -5.0, -15.0]),
    |rig| {
        rig.add("Hips", &["*Front1", "*Front2", "*Front3", "*Front4"], [5.0, -15.0, 5.0]);
        rig.add("Hips", &["*Back1", "*Back2", "*Back3", "*Back4"], [5.0, -15.0, -5.0]);
    },
    |rig| rig.add("RightHand", &["Sword", "SwordTip"], [-8.0, 0.0, 40.0]),
    |rig| {
        rig.0[0].1 = "World".into();
        rig.0.push(("World".into(), String::new(), Vec3::ZERO));
        rig.add("World", &["IkRoot"], [0.0; 3]);
        rig.add("IkRoot", &["ik_*Foot"], [10.0, 7.0, 0.0]);
        rig.add("IkRoot", &["ik_*Hand"], [70.0, 134.0, 0.0]);
    },
];

fn found(take: &Bvh) -> Result<[usize; BodyPart::ALL.len()], MotionError> {
    find(&take.skeleton, &take.clip.poses)
}

/// The hips, the head, and the three joints of each limb.
fn main_joints(joints: [usize; BodyPart::ALL.len()]) -> Vec<usize> {
    let limbs = BodyPart::ARMS.into_iter().chain(BodyPart::LEGS).flatten();
    limbs.chain([BodyPart::Hips, BodyPart::Head]).map(|part| joints[part as usize]).collect()
}

#[test]
fn body_is_found_among_any_extras_with_or_without_names_and_arm_motion() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let mut rig = TestRig::plain();
        let extras = Vec::from_iter((0..EXTRAS.len()).filter(|&extra| match round {
            _ if round < EXTRAS.len() => extra == round,
            _ => random.bool(),
        }));
        extras.iter().for_each(|&extra| EXTRAS[extra](&mut rig));
        random.shuffle(&mut rig.0);
        for motion in [march, march_legs] {
            let mut take = rig.take(20, motion);
            let named = found(&take).unwrap();
            let wanted = main_joints(hide_names(&mut take));
            assert_eq!(main_joints(named), wanted, "{extras:?}");
            assert_eq!(main_joints(found(&take).unwrap()), wanted, "{extras:?} with no names");
        }
    }
}

#[test]
fn left_is_found_whichever_way_the_file_is_turned() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let turn = Quat::from_scaled_axis(Vec3::from_array([(); 3].map(|()| 6.0 * random.f32())));
        let mut rig = TestRig::plain();
        for (_, _, offset_cm) in &mut rig.0 {
            *offset_cm = turn * *offset_cm * 0.01;
        }
        let mut take = rig.take(20, |joint, time_s| turn * march(joint, time_s) * turn.inverse());
        let wanted = hide_names(&mut take);
        assert_eq!(found(&take).unwrap(), wanted);
    }
}

#[test]
fn character_is_found_at_rest_under_any_names() {
    let original = skeleton::for_tests(1.7);
    let wanted = BodyPart::ALL.map(|part| original.find(&format!("{part:?}")).unwrap());
    let schemes: [fn(&str) -> String; 4] = [
        |name| name.into(),
        |name| format!("mixamorig:{name}"),
        |name| name.replace("Left", "L_").replace("Right", "R_"),
        |_| String::new(),
    ];
    for rename in schemes {
        let mut renamed = original.clone();
        for joint in &mut renamed.joints {
            joint.name = rename(&joint.name);
        }
        assert_eq!(find(&renamed, &[]).unwrap(), wanted, "{}", rename("LeftHand"));
    }
}

#[test]
fn real_performer_is_found_with_no_names_in_motion_or_at_rest() {
    let mut take = Bvh::parse("", &crate::pack::for_tests().mocap("01_01").unwrap()).unwrap();
    let wanted = found(&take).unwrap();
    assert_eq!(take.skeleton.joints[wanted[BodyPart::LeftHand as usize]].name, "LeftHand");
    take.skeleton.joints.iter_mut().for_each(|joint| joint.name.clear());
    assert_eq!(found(&take).unwrap(), wanted);
    assert_eq!(find(&take.skeleton, &[]).unwrap(), wanted);
}

#[test]
fn joints_that_are_named_after_the_far_ends_of_their_bones_are_found() {
    let mut take = TestRig::plain().take(20, march);
    let wanted = hide_names(&mut take);
    for (limbs, names) in
        [(BodyPart::ARMS, ["Elbow", "Wrist", "Hand"]), (BodyPart::LEGS, ["Knee", "Ankle", "Foot"])]
    {
        for (part, name) in limbs.into_iter().flatten().zip(names.into_iter().cycle()) {
            take.skeleton.joints[wanted[part as usize]].name = name.into();
        }
    }
    assert_eq!(found(&take).unwrap(), wanted);
}

#[test]
fn cartoon_with_short_limbs_and_a_high_head_is_found() {
    let mut rig = TestRig::plain();
    for (name, _, offset_cm) in &mut rig.0 {
        match name.trim_start_matches("Left").trim_start_matches("Right") {
            "Leg" | "Foot" => *offset_cm *= 0.5,
            "ForeArm" | "Hand" => *offset_cm *= 0.65,
            _ => {}
        }
    }
    let mut take = rig.take(20, march);
    assert_eq!(found(&take).unwrap(), hide_names(&mut take));
}

#[test]
fn what_was_looked_for_is_named() {
    for (removed, message) in [
        (&["UpLeg", "Shoulder"][..], "no pair of legs: two chains of hip, knee and ankle joints"),
        (&["RightShoulder"], "no arms to go with the limbs that end at `RightFoot` and `LeftFoot`"),
        (&["Neck"], "no head: a joint above the shoulders of the arms that end at `RightHand`"),
    ] {
        let mut rig = TestRig::plain();
        rig.0.retain(|(name, ..)| !removed.iter().any(|end| name.ends_with(end)));
        let error = found(&rig.take(20, march)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn four_legged_animal_is_not_a_person() {
    let mut rig = TestRig::plain();
    for (name, _, offset_cm) in &mut rig.0 {
        if name.starts_with("Spine") || name.ends_with("Shoulder") {
            *offset_cm = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2) * *offset_cm;
        }
    }
    assert!(matches!(found(&rig.take(20, march)), Err(MotionError::NotHumanoid(_))));
}
