//! The four shows of the first release, which stand for operators' files of version 1.

use super::*;

pub static SHOWS: LazyLock<[(&str, Show); 4]> = LazyLock::new(|| {
    ["entrance", "finale", "greeting", "idle"].map(|name| {
        let path = format!("{}/tests/released/shows/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        (name, parse(&std::fs::read_to_string(path).unwrap()).unwrap())
    })
});
pub static TAKES: LazyLock<Takes> =
    LazyLock::new(|| takes(SHOWS.iter().map(|(name, show)| (*name, show))));

#[test]
fn no_joint_pops_at_a_join() {
    for (show, frames) in TAKES.iter() {
        let liveliness = if show == "finale" { 4.0 } else { 1.0 };
        for (joint, most_m_s2) in
            [("Head", 10.0), ("LeftHand", 25.0), ("RightHand", 25.0), ("LeftLeg", 40.0)]
        {
            let peak_m_s2 = peak_m_s2(frames, joint);
            assert!(peak_m_s2 < liveliness * most_m_s2, "{show}, {joint}: {peak_m_s2}");
        }
    }
}

#[test]
fn planted_feet_of_a_short_or_tall_character_neither_slide_nor_sink() {
    const TOUCHING_M: f32 = 0.003;
    for skeleton in [1.3, 2.0].map(skeleton::for_tests) {
        for (show, parsed) in SHOWS.iter() {
            let frames = take(&[parsed], &skeleton, 0);
            for name in ["LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"] {
                let rest_m = skeleton.joints[skeleton.find(name).unwrap()].rest_m.with_y(0.0);
                let sole_m = Vec::from_iter(
                    frames.iter().map(|frame| frame.posed_from_rest(name).transform_point3(rest_m)),
                );
                assert!(
                    sole_m.iter().all(|position_m| position_m.y > -1e-4),
                    "{show}: {name} sinks"
                );
                let steps = sole_m.split(|position_m| position_m.y > TOUCHING_M);
                assert!(
                    3 * steps.clone().flatten().count() > frames.len(),
                    "{show}: {name} floats"
                );
                for planted_m in steps {
                    let slide_m: f32 = planted_m
                        .windows(2)
                        .map(|pair| (pair[1] - pair[0]).with_y(0.0).length())
                        .sum();
                    assert!(slide_m < 0.01, "{show}: {name} slides by {slide_m}");
                }
            }
        }
    }
}

#[test]
fn face_is_mostly_toward_the_camera_and_no_limb_is_frozen() {
    for (show, frames) in TAKES.iter() {
        let frontal = frames.iter().filter(|frame| frame.gaze().angle_between(Vec3::Z) < 0.35);
        assert!(3 * frontal.count() > 2 * frames.len(), "{show}");
        for (tip, root) in [("LeftHand", "LeftArm"), ("RightHand", "RightArm"), ("Head", "Hips")] {
            for seconds in frames.chunks_exact(120) {
                let limb_m = |frame: &SkinnedFrame| frame.position_m(tip) - frame.position_m(root);
                assert!(
                    seconds.iter().any(|frame| limb_m(frame).distance(limb_m(&seconds[0])) > 0.003),
                    "{show}: {tip}"
                );
            }
        }
    }
}

#[test]
fn forearms_and_fingers_stay_out_of_trunk_and_thighs() {
    for (show, frame) in TAKES
        .iter()
        .flat_map(|(show, frames)| frames.iter().step_by(4).map(move |frame| (show, frame)))
    {
        for side in ["Left", "Right"] {
            let bone_m = |from, to| frame.bone_m(&format!("{side}{from}"), &format!("{side}{to}"));
            let arm_m = [("ForeArm", "Hand"), ("Hand", "HandMiddle3"), ("Hand", "HandThumb3")];
            let arm_m = arm_m.map(|(from, to)| bone_m(from, to)).concat();
            for (core_m, radius_m) in
                [(frame.bone_m("Hips", "Neck"), 0.17), (bone_m("UpLeg", "Leg"), 0.09)]
            {
                let gaps_m =
                    core_m.iter().flat_map(|core| arm_m.iter().map(|arm| arm.distance(*core)));
                let gap_m = gaps_m.fold(f32::INFINITY, f32::min);
                assert!(gap_m > radius_m, "{show}, {side}: {gap_m}");
            }
        }
    }
}
