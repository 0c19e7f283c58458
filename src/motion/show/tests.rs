use std::sync::LazyLock;

use glam::Affine3A;

use super::*;
use crate::catalogue::{self, Choices, DEFAULT_STYLE};
use crate::motion::skeleton;

const HEIGHT_M: f32 = 1.7;
const SEEDS: u64 = 8;

static STYLES: LazyLock<Choices<Library>> = LazyLock::new(|| {
    catalogue::load_styles(&crate::pack::for_tests(), "no operator".as_ref()).unwrap()
});
static SKELETON: LazyLock<Skeleton> = LazyLock::new(|| skeleton::for_tests(HEIGHT_M));
/// Every show by name, once for each seed.
static TAKES: LazyLock<Vec<(String, Vec<SkinnedFrame>)>> = LazyLock::new(|| {
    let takes =
        |show: String| (0..SEEDS).map(move |seed| (show.clone(), take(&show, &SKELETON, seed)));
    catalogue::for_tests().shows.names().into_iter().flat_map(takes).collect()
});

/// The skinning transforms at one time.
#[derive(PartialEq)]
struct SkinnedFrame(Vec<Affine3A>);

impl SkinnedFrame {
    fn posed_from_rest(&self, name: &str) -> Affine3A {
        self.0[SKELETON.find(name).unwrap()]
    }

    fn position_m(&self, name: &str) -> Vec3 {
        self.posed_from_rest(name)
            .transform_point3(SKELETON.joints[SKELETON.find(name).unwrap()].rest_m)
    }

    fn gaze(&self) -> Vec3 {
        self.posed_from_rest("Head").transform_vector3(Vec3::Z)
    }

    /// Points along the bone between two joints.
    fn bone_m(&self, from: &str, to: &str) -> [Vec3; 9] {
        let (from_m, to_m) = (self.position_m(from), self.position_m(to));
        std::array::from_fn(|step| from_m.lerp(to_m, step as f32 / 8.0))
    }
}

/// One loop, and on into the next.
fn take(shows: &str, skeleton: &Skeleton, seed: u64) -> Vec<SkinnedFrame> {
    let shows = shows.split(',').map(|name| catalogue::for_tests().shows.get(name).unwrap());
    let library = STYLES.get(DEFAULT_STYLE).unwrap();
    let clip = perform_playlist(&Vec::from_iter(shows), skeleton, library, seed).unwrap();
    let poses = (0..clip.poses.len() + 5).map(|frame| clip.pose_at(frame as f32 * FRAME_S));
    poses.map(|pose| SkinnedFrame(skeleton.posed_from_rest(&pose))).collect()
}

/// 10 m/s² is a jump of 3 mm between two frames.
fn peak_m_s2(frames: &[SkinnedFrame], joint: &str) -> f32 {
    let change_m = |run: &[SkinnedFrame]| {
        (run[0].position_m(joint) - 2.0 * run[1].position_m(joint) + run[2].position_m(joint))
            .length()
    };
    frames.windows(3).map(change_m).fold(0.0, f32::max) / (FRAME_S * FRAME_S)
}

#[test]
fn same_seed_repeats_and_others_differ() {
    assert_eq!(TAKES.len(), 4 * SEEDS as usize);
    for takes in TAKES.chunks(SEEDS as usize) {
        let (show, first) = &takes[0];
        assert!(take(show, &SKELETON, 0) == *first);
        for (_, other) in &takes[1..] {
            let gap_m = |(a, b): (&SkinnedFrame, &SkinnedFrame)| {
                a.position_m("LeftHand").distance(b.position_m("LeftHand"))
            };
            assert!(first.iter().zip(other).map(gap_m).any(|gap_m| gap_m > 0.005), "{show}");
        }
    }
}

#[test]
fn first_frame_is_fit_for_a_portrait() {
    for first in TAKES.iter().map(|(_, frames)| &frames[0]) {
        // The hips tilt one way and the chest the other, and the head is upright.
        for (joint, roll_deg) in [("Hips", 3.0), ("Spine2", -1.0), ("Head", 0.0)] {
            let roll = glam::Mat3A::from_rotation_z(f32::to_radians(roll_deg));
            assert!(first.posed_from_rest(joint).matrix3.abs_diff_eq(roll, 1e-4), "{joint}");
        }
        for (arm, hand) in [("LeftArm", "LeftHand"), ("RightArm", "RightHand")] {
            assert!(
                (first.position_m(hand) - first.position_m(arm)).angle_between(Vec3::NEG_Y) < 0.3
            );
        }
    }
}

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
fn every_show_loops_and_gives_way_to_every_other_without_a_pop() {
    let shows = catalogue::for_tests().shows.names();
    for (first, second) in shows.iter().flat_map(|a| shows.iter().map(move |b| (a, b))) {
        let change = take(first, &SKELETON, 0).len() - 6;
        let frames = take(&format!("{first},{second}"), &SKELETON, 0);
        for around in [&frames[change - 4..change + 5], &frames[frames.len() - 10..]] {
            for joint in ["Head", "LeftHand", "RightHand", "LeftLeg", "RightFoot"] {
                assert!(peak_m_s2(around, joint) < 10.0, "{first} to {second}, {joint}");
            }
        }
    }
}

#[test]
fn planted_feet_of_a_short_or_tall_character_neither_slide_nor_sink() {
    const TOUCHING_M: f32 = 0.003;
    for skeleton in [1.3, 2.0].map(skeleton::for_tests) {
        for show in catalogue::for_tests().shows.names() {
            let frames = take(&show, &skeleton, 0);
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
fn greeting_hand_waves_beside_the_head_with_its_palm_forward() {
    for (_, frames) in TAKES.iter().filter(|(show, _)| show == "greeting") {
        let is_up = |frame: &&SkinnedFrame| {
            frame.position_m("RightHandMiddle1").y > frame.position_m("Neck").y
        };
        let mut outward_m = Vec::new();
        for frame in frames.iter().filter(is_up) {
            let from_wrist_m = |name| frame.position_m(name) - frame.position_m("RightHand");
            let palm = from_wrist_m("RightHandIndex1").cross(from_wrist_m("RightHandPinky1"));
            assert!(palm.angle_between(Vec3::Z) < 1.2, "{palm}");
            outward_m.push(frame.position_m("Head").x - frame.position_m("RightHandMiddle3").x);
        }
        assert!(outward_m.iter().all(|&out_m| out_m > 0.17), "it never covers the face");
        let strokes = outward_m.windows(3).filter(|run| run[1] > run[0].max(run[2]));
        assert!(strokes.count() >= 3);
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
