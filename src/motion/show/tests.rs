use std::sync::LazyLock;

use glam::Affine3A;

use super::*;
use crate::motion::skeleton;

const HEIGHT_M: f32 = 1.7;
const SEEDS: u64 = 12;

static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| Library::load(&crate::pack::for_tests()).unwrap());
static SKELETON: LazyLock<Skeleton> = LazyLock::new(|| skeleton::for_tests(HEIGHT_M));
static GREETINGS: LazyLock<Vec<Vec<Frame>>> =
    LazyLock::new(|| (0..SEEDS).map(|seed| greeting(&SKELETON, seed)).collect());

/// The skinning transforms at one time.
#[derive(PartialEq)]
struct Frame(Vec<Affine3A>);

impl Frame {
    fn posed_from_rest(&self, name: &str) -> Affine3A {
        self.0[SKELETON.find(name).unwrap()]
    }

    fn place_m(&self, name: &str) -> Vec3 {
        self.posed_from_rest(name)
            .transform_point3(SKELETON.joints[SKELETON.find(name).unwrap()].rest_m)
    }

    fn gaze(&self) -> Vec3 {
        self.posed_from_rest("Head").transform_vector3(Vec3::Z)
    }

    /// Points along the bone between two joints.
    fn bone_m(&self, from: &str, to: &str) -> [Vec3; 9] {
        let (from_m, to_m) = (self.place_m(from), self.place_m(to));
        std::array::from_fn(|step| from_m.lerp(to_m, step as f32 / 8.0))
    }
}

/// One loop, and on into the next.
fn greeting(skeleton: &Skeleton, seed: u64) -> Vec<Frame> {
    let clip = Show::named("greeting").unwrap().perform(skeleton, &LIBRARY, seed).unwrap();
    let poses = (0..clip.poses.len() + 5).map(|frame| clip.pose_at(frame as f32 * FRAME_S));
    poses.map(|pose| Frame(skeleton.posed_from_rest(&pose))).collect()
}

#[test]
fn every_listed_show_parses_and_another_name_gets_the_list() {
    Show::names().for_each(|name| drop(Show::named(name).unwrap()));
    let error = Show::named("tango").unwrap_err().to_string();
    assert!(Show::names().all(|name| error.contains(name)), "{error}");
}

#[test]
fn same_seed_repeats_and_others_move_the_unkeyed_spine_differently() {
    assert!(greeting(&SKELETON, 0) == GREETINGS[0]);
    for other in &GREETINGS[1..] {
        let gap_m = |(a, b): (&Frame, &Frame)| a.place_m("Neck").distance(b.place_m("Neck"));
        assert!(GREETINGS[0].iter().zip(other).map(gap_m).any(|gap_m| gap_m > 0.005));
    }
}

#[test]
fn first_frame_is_fit_for_a_portrait() {
    for first in GREETINGS.iter().map(|frames| &frames[0]) {
        for upright in ["Hips", "Spine2", "Head"] {
            assert!(
                first.posed_from_rest(upright).matrix3.abs_diff_eq(glam::Mat3A::IDENTITY, 1e-4)
            );
        }
        for (arm, hand) in [("LeftArm", "LeftHand"), ("RightArm", "RightHand")] {
            assert!((first.place_m(hand) - first.place_m(arm)).angle_between(Vec3::NEG_Y) < 0.3);
        }
    }
}

#[test]
fn no_joint_pops_at_a_join_or_at_the_loop() {
    // 10 m/s² is a jump of 3 mm between two frames.
    for run in GREETINGS.iter().flat_map(|frames| frames.windows(3)) {
        for (name, most_m_s2) in [("Head", 10.0), ("LeftHand", 10.0), ("RightHand", 20.0)] {
            let [a, b, c] = [0, 1, 2].map(|frame| run[frame].place_m(name));
            let acceleration_m_s2 = (a - 2.0 * b + c).length() / (FRAME_S * FRAME_S);
            assert!(acceleration_m_s2 < most_m_s2, "{name}: {acceleration_m_s2}");
        }
    }
}

#[test]
fn feet_of_a_short_or_tall_character_stay_planted() {
    for skeleton in [1.3, 2.0].map(skeleton::for_tests) {
        let frames = greeting(&skeleton, 0);
        for name in ["LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"] {
            let rest_m = skeleton.joints[skeleton.find(name).unwrap()].rest_m.with_y(0.0);
            let sole_m = |frame: &Frame| frame.posed_from_rest(name).transform_point3(rest_m);
            for place_m in frames.iter().map(sole_m) {
                assert!((-1e-4..0.003).contains(&place_m.y), "{name}: {place_m}");
                assert!(place_m.distance(sole_m(&frames[0])) < 0.004, "{name}: {place_m}");
            }
        }
    }
}

#[test]
fn head_turns_both_ways_but_mostly_faces_front() {
    for frames in GREETINGS.iter() {
        assert!(frames.iter().any(|frame| frame.gaze().x > 0.5));
        assert!(frames.iter().any(|frame| frame.gaze().x < -0.5));
        let frontal = frames.iter().filter(|frame| frame.gaze().angle_between(Vec3::Z) < 0.25);
        assert!(3 * frontal.count() > 2 * frames.len());
    }
}

#[test]
fn right_hand_waves_beside_the_head_with_its_palm_forward() {
    for frames in GREETINGS.iter() {
        let is_up = |frame: &&Frame| frame.place_m("RightHandMiddle1").y > frame.place_m("Neck").y;
        let mut outward_m = Vec::new();
        for frame in frames.iter().filter(is_up) {
            let from_wrist_m = |name| frame.place_m(name) - frame.place_m("RightHand");
            let palm = from_wrist_m("RightHandIndex1").cross(from_wrist_m("RightHandPinky1"));
            assert!(palm.angle_between(Vec3::Z) < 1.2, "{palm}");
            outward_m.push(frame.place_m("Head").x - frame.place_m("RightHandMiddle3").x);
        }
        assert!(outward_m.iter().all(|&out_m| out_m > 0.17), "it never covers the face");
        let strokes = outward_m.windows(3).filter(|run| run[1] > run[0].max(run[2]));
        assert!(strokes.count() >= 3);
    }
}

#[test]
fn forearms_and_fingers_stay_out_of_trunk_and_thighs() {
    for frame in GREETINGS.iter().flatten().step_by(4) {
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
                assert!(gap_m > radius_m, "{side}: {gap_m}");
            }
        }
    }
}
