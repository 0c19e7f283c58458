//! The demonstrations of Pullen and Bregler, on the pack's clips.

use std::sync::LazyLock;

use glam::Quat;

use super::*;
use crate::motion::TexturingBenchmark;
use crate::motion::test_takes::{TestRig, hide_names, march, march_legs};

static JOB: LazyLock<TexturingBenchmark> =
    LazyLock::new(|| TexturingBenchmark::new(&crate::pack::for_tests(), 1).unwrap());
/// The ten seconds that the sketch was keyed from.
static TRUTH: LazyLock<Bvh> = LazyLock::new(|| {
    let mut truth = JOB.mocap[0].clone();
    truth.clip = Clip::sampled(10.0, truth.clip.frame_s, |time_s| truth.clip.pose_at(1.0 + time_s));
    truth
});
const HANDS: [&str; 2] = ["LeftHand", "RightHand"];
const FEET: [&str; 2] = ["LeftFoot", "RightFoot"];

fn run(animation: Animation) -> Bvh {
    animation.run().unwrap().0
}

fn names<const N: usize>(names: [&str; N]) -> [String; N] {
    names.map(String::from)
}

/// Where two joints are in each frame, as the hips see them, in leg lengths.
fn paths(take: &Bvh, joints: [&str; 2]) -> Vec<Vec3> {
    let skeleton = &take.skeleton;
    let leg = Retargeter::of_take(&JOB.mocap[0]).unwrap().leg_length_m;
    let path = |joint: &str| {
        let joint = skeleton.find(joint).unwrap();
        take.clip.poses.iter().map(move |pose| {
            let places = skeleton.positions_m(pose);
            pose.rotations[0].inverse() * (places[joint] - places[0]) / leg
        })
    };
    joints.into_iter().flat_map(path).collect()
}

fn gap(one: &Bvh, other: &Bvh, joints: [&str; 2]) -> f32 {
    let (one, other) = (paths(one, joints), paths(other, joints));
    (one.iter().zip(other).map(|(a, b)| a.distance_squared(b)).sum::<f32>() / one.len() as f32)
        .sqrt()
}

/// No hand or foot is jerked harder than the performer's were.
fn assert_smooth(result: &Bvh) {
    let peak = |take: &Bvh| {
        let paths = [paths(take, HANDS), paths(take, FEET)].concat();
        let runs = paths.chunks(take.clip.poses.len()).flat_map(|path| path.windows(3));
        runs.map(|run| (run[0] - 2.0 * run[1] + run[2]).length()).fold(0.0, f32::max)
    };
    assert!(peak(result) < 1.25 * peak(&TRUTH), "{} against {}", peak(result), peak(&TRUTH));
}

#[test]
fn upper_body_is_synthesised_from_keyed_legs() {
    let result = run(JOB.animation());
    assert!(gap(&result, &TRUTH, HANDS) < 0.4 * gap(&JOB.sketch, &TRUTH, HANDS));
    assert!(
        (0.003..0.05).contains(&gap(&result, &JOB.sketch, FEET)),
        "legs keep to their keys, with texture"
    );
    assert_smooth(&result);
    let travel =
        |take: &Bvh| Vec::from_iter(take.clip.poses.iter().map(|pose| pose.translations_m.clone()));
    assert_eq!(travel(&result), travel(&JOB.sketch));
}

#[test]
fn one_sketch_takes_on_the_styles_of_two_libraries() {
    let [jumper, climber] =
        [0, 1].map(|take| run(Animation { mocap: &JOB.mocap[take..=take], ..JOB.animation() }));
    assert!(gap(&jumper, &climber, HANDS) > 0.15);
    assert!(gap(&jumper, &climber, FEET) < 0.05);
    assert!(gap(&jumper, &TRUTH, HANDS) < 0.5 * gap(&climber, &TRUTH, HANDS));
}

#[test]
fn detailed_animation_is_restyled_in_its_upper_body_alone() {
    let textured = names(["Spine", "LeftArm", "LeftForeArm", "RightArm", "RightForeArm"]);
    let restyled = run(Animation {
        sketch: &TRUTH,
        mocap: &JOB.mocap[1..],
        textured: &textured,
        bands: 4,
        ..JOB.animation()
    });
    assert!((0.02..0.25).contains(&gap(&restyled, &TRUTH, HANDS)));
    assert_eq!(paths(&restyled, FEET), paths(&TRUTH, FEET));
}

#[test]
fn first_two_paths_differ_and_both_are_smooth() {
    let [first, second] = [1, 2].map(|path| run(Animation { path, ..JOB.animation() }));
    assert!(gap(&first, &second, HANDS) > 0.1);
    assert_smooth(&first);
    assert_smooth(&second);
}

#[test]
fn one_hip_and_knee_angle_and_all_of_them_give_different_coordinated_results() {
    let one = run(Animation { matching: &names(["leftupleg.x", "LeftLeg.X"]), ..JOB.animation() });
    let all = run(JOB.animation());
    assert!(gap(&one, &all, HANDS) > 0.005);
    for result in [one, all] {
        assert!(gap(&result, &TRUTH, HANDS) < 0.7 * gap(&JOB.sketch, &TRUTH, HANDS));
        assert_smooth(&result);
    }
}

#[test]
fn sketch_may_have_another_skeleton_and_rate_than_its_mocap() {
    let mut text = Vec::new();
    let mut slower = JOB.sketch.clone();
    slower.clip = slower.clip.resampled(1.0 / 30.0);
    slower.write(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap().replace("JOINT ", "JOINT rig:");
    let sketch = Bvh::parse("sketch", &text).unwrap();
    let mut result = run(Animation { sketch: &sketch, ..JOB.animation() });
    assert_eq!(result.clip.poses.len(), sketch.clip.poses.len());
    result.skeleton = TRUTH.skeleton.clone();
    result.clip = result.clip.resampled(TRUTH.clip.frame_s);
    assert!(gap(&result, &TRUTH, HANDS) < 0.6 * gap(&JOB.sketch, &TRUTH, HANDS));
}

#[test]
fn joint_that_is_unknown_or_unkeyed_is_named() {
    for (name, message) in [
        ("Tail", "there is no joint `Tail`; the choices are: Hips, "),
        ("Head", "`Head` is not keyed"),
    ] {
        let error = Animation { matching: &names([name]), ..JOB.animation() }.run().err().unwrap();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}

#[test]
fn fuzzed_bvh_is_textured_or_refused() {
    let short = |take: &Bvh| {
        let mut take = take.clone();
        let mut text = Vec::new();
        take.clip = take.clip.resampled(0.2);
        take.clip.poses.truncate(6);
        take.write(&mut text).unwrap();
        text
    };
    let originals = [short(&JOB.sketch), short(&TRUTH)];
    let sound = [Bvh::parse("sound", str::from_utf8(&originals[1]).unwrap()).unwrap()];
    crate::fuzz::run(&originals, |bytes| {
        let Ok(damaged) = Bvh::parse("damaged", &String::from_utf8_lossy(bytes)).map(|take| [take])
        else {
            return;
        };
        for (sketch, mocap) in [(&damaged[0], &sound), (&sound[0], &damaged)] {
            if let Ok((result, _)) = (Animation { sketch, mocap, ..JOB.animation() }).run() {
                assert_eq!(result.clip.poses.len(), sketch.clip.poses.len());
                result.write(std::io::sink()).unwrap();
            }
        }
    });
}

fn animated(sketch: &Bvh, mocap: Bvh) -> Result<Bvh, MotionError> {
    Ok(Animation { sketch, mocap: &[mocap], ..JOB.animation() }.run()?.0)
}

/// The furthest that a hand is from the other take's, in centimetres.
fn hand_gap_cm(one: &Bvh, one_parts: &[usize], other: &Bvh) -> f32 {
    let other_parts = hide_names(&mut other.clone());
    let gaps_cm = one.clip.poses.iter().zip(&other.clip.poses).flat_map(|(a, b)| {
        let (a, b) = (one.skeleton.positions_m(a), other.skeleton.positions_m(b));
        [BodyPart::LeftHand, BodyPart::RightHand]
            .map(|hand| a[one_parts[hand as usize]].distance(b[other_parts[hand as usize]]))
    });
    gaps_cm.fold(0.0, f32::max)
}

#[test]
fn nameless_twisted_held_or_short_mocap_gives_the_march_on_either_skeleton() {
    let (plain, mut twisted) = (TestRig::plain(), TestRig::plain());
    for name in ["*ForeArm", "*Hand", "*Leg"] {
        twisted.insert_before(name, 0.5);
    }
    let truth = plain.take(60, march);
    let held =
        |joint: &str, time_s| if time_s < 1.0 { Quat::IDENTITY } else { march(joint, time_s) };
    for (sketch_rig, mocap_rig) in [(&plain, &twisted), (&twisted, &plain), (&twisted, &twisted)] {
        let mut sketch = sketch_rig.take(60, march_legs);
        let parts = hide_names(&mut sketch);
        // A long take, a stride, a step, and a take that starts in a T-pose.
        let takes = [90, 30, 15].map(|frames| mocap_rig.take(frames, march));
        for (index, mut mocap) in takes.into_iter().chain([mocap_rig.take(120, held)]).enumerate() {
            hide_names(&mut mocap);
            let gap_cm = hand_gap_cm(&animated(&sketch, mocap).unwrap(), &parts, &truth);
            assert!(gap_cm < 4.0, "take {index}: {gap_cm}");
        }
    }
}

#[test]
fn short_take_that_is_no_cycle_is_refused_with_its_length_and_the_least() {
    let rig = TestRig::plain();
    let error = animated(&rig.take(60, march_legs), rig.take(9, march)).unwrap_err().to_string();
    assert!(error.contains("in march, lasts 0.30 s. It must last 0.6 s"), "{error}");
}

#[test]
fn calm_pose_has_the_wrists_at_their_mean_places() {
    let take = TestRig::plain().take(60, |joint, time_s| match joint {
        "LeftArm" => Quat::from_rotation_z((std::f32::consts::PI * time_s).sin()),
        _ => march(joint, time_s),
    });
    let retargeter = Retargeter::of_take(&take).unwrap();
    let calm = calm_pose::of(&retargeter, [&take.clip].into_iter());
    for hand in HANDS.map(|name| take.skeleton.find(name).unwrap()) {
        let place_cm = |pose| take.skeleton.model_transform(pose, hand).0;
        let mean_cm = take.clip.poses.iter().map(place_cm).sum::<Vec3>() / 60.0;
        assert!(place_cm(&calm).distance(mean_cm) < 0.1);
    }
}
