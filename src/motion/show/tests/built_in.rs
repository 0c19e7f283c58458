//! What the built-in shows must do, on a child and on a tall adult.

use super::*;
use crate::character::Blendshape;

const DANCES: [&str; 3] = ["idol", "disco", "twirl"];
/// A sole that is lower than this is on the floor.
const TOUCHING_M: f32 = 0.003;

pub static TAKES: LazyLock<Takes> = LazyLock::new(|| takes(catalogue::for_tests().shows.iter()));

fn show(name: &str) -> &'static Show {
    catalogue::for_tests().shows.get(name).unwrap()
}

/// The path of the point of the sole that is under a joint at rest.
fn sole_m(skeleton: &Skeleton, frames: &[SkinnedFrame], joint: &str) -> Vec<Vec3> {
    let rest_m = skeleton.joints[skeleton.find(joint).unwrap()].rest_m.with_y(0.0);
    frames.iter().map(|frame| frame.posed_from_rest(joint).transform_point3(rest_m)).collect()
}

#[test]
fn no_part_of_a_sole_sinks_or_slides_while_it_is_on_the_floor() {
    for skeleton in [1.2, 2.0].map(skeleton::for_tests) {
        for (name, show) in catalogue::for_tests().shows.iter() {
            let frames = take(&[show], &skeleton, 0);
            for joint in ["LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"] {
                let sole_m = sole_m(&skeleton, &frames, joint);
                assert!(sole_m.iter().all(|at_m| at_m.y > -1e-3), "{name}: {joint} sinks");
                for planted_m in sole_m.split(|at_m| at_m.y > TOUCHING_M) {
                    let slides_m = planted_m.windows(2).map(|p| (p[1] - p[0]).with_y(0.0).length());
                    let slide_m: f32 = slides_m.sum();
                    assert!(slide_m < 0.01, "{name}: {joint} slides by {slide_m}");
                }
            }
        }
    }
}

#[test]
fn steps_of_a_dance_land_on_the_beat() {
    for skeleton in [1.2, 2.0].map(skeleton::for_tests) {
        for name in DANCES {
            let frames = take(&[show(name)], &skeleton, 0);
            let beat_s = 60.0 / show(name).bpm().unwrap();
            let mut landings = 0;
            for joint in ["LeftToeBase", "RightToeBase"] {
                for (pair, frame) in sole_m(&skeleton, &frames, joint).windows(2).zip(1..) {
                    if pair[0].y > TOUCHING_M && pair[1].y <= TOUCHING_M {
                        let beat = frame as f32 * FRAME_S / beat_s;
                        let off_s = (beat - beat.round()) * beat_s;
                        assert!(off_s.abs() < 0.04, "{name}: {joint} lands on beat {beat}");
                        landings += 1;
                    }
                }
            }
            assert!(landings > 15, "{name}: {landings}");
        }
    }
}

/// A jump of one centimetre between two frames would be 36 m/s² on top of the dance's own.
#[test]
fn no_joint_pops() {
    for (name, frames) in TAKES.iter() {
        for (joint, most_m_s2) in
            [("Head", 40.0), ("LeftHand", 100.0), ("RightHand", 100.0), ("LeftLeg", 160.0)]
        {
            let peak_m_s2 = peak_m_s2(frames, joint);
            assert!(peak_m_s2 < most_m_s2, "{name}, {joint}: {peak_m_s2}");
        }
    }
}

#[test]
fn legs_do_not_pass_through_each_other() {
    for (name, frames) in TAKES.iter().step_by(SEEDS as usize) {
        for (frame, index) in frames.iter().zip(0..) {
            let [left_m, right_m] = ["Left", "Right"].map(|side| {
                let bone_m =
                    |from, to| frame.bone_m(&format!("{side}{from}"), &format!("{side}{to}"));
                [bone_m("Leg", "Foot"), bone_m("Foot", "ToeBase")].concat()
            });
            let gaps_m = left_m.iter().flat_map(|left| right_m.iter().map(|r| r.distance(*left)));
            let gap_m = gaps_m.fold(f32::INFINITY, f32::min);
            assert!(gap_m > 0.09, "{name}, frame {index}: {gap_m}");
        }
    }
}

#[test]
fn something_moves_in_every_half_second() {
    for (name, frames) in TAKES.iter().step_by(SEEDS as usize) {
        for (half_second, frame) in frames.windows(30).zip(0..).step_by(5) {
            let moved_m = ["Head", "LeftHand", "RightHand"].into_iter().flat_map(|joint| {
                let from_m = half_second[0].position_m(joint);
                half_second.iter().map(move |frame| frame.position_m(joint).distance(from_m))
            });
            assert!(moved_m.fold(0.0, f32::max) > 0.008, "{name}, frame {frame}");
        }
    }
}

#[test]
fn dance_turns_its_back_cuts_between_face_and_body_smiles_and_ends_facing_the_audience() {
    for name in DANCES {
        assert!((12.0..=20.0).contains(&show(name).duration_s()));
        let performance = performance(&[show(name)], &SKELETON, 0);
        let frames = take(&[show(name)], &SKELETON, 0);
        assert!(frames.iter().any(|frame| frame.posed_from_rest("Hips").z_axis.z < -0.9));
        let times_s = || (0..frames.len() - 6).map(|frame| frame as f32 * FRAME_S);
        let sizes = || times_s().map(|time_s| performance.camera_at(time_s).size);
        assert!(sizes().any(|size| size < 0.25) && sizes().any(|size| size >= 1.0), "{name}");

        let picture_s = performance.picture_s().unwrap();
        assert!(picture_s > 0.8 * show(name).duration_s());
        assert!(frames[(picture_s / FRAME_S) as usize].gaze().z > 0.8, "{name}");
        assert!(performance.face_at(picture_s).0[Blendshape::MouthSmileLeft] > 0.8);
    }
}

#[test]
fn lights_and_face_are_plain_at_the_ends_and_lights_flash_under_three_times_a_second() {
    let fast =
        "version = 2\nbpm = 240\ndance = ['a']\nmoves.a.beats = 40\nlighting = [[0, 'pink']]";
    let fast = parse(fast).unwrap();
    for show in catalogue::for_tests().shows.iter().map(|(_, show)| show).chain([&fast]) {
        let performance = performance(&[show], &SKELETON, 0);
        for time_s in [0.0, show.duration_s()] {
            assert_eq!(performance.lighting_at(time_s), Lighting::NEUTRAL);
            assert!(performance.face_at(time_s).0.0.iter().all(|weight| weight.abs() < 1e-4));
        }
        let frames = 0..(show.duration_s() / FRAME_S) as usize;
        let levels =
            Vec::from_iter(frames.map(|f| performance.lighting_at(f as f32 * FRAME_S).backdrop));
        for seconds in levels.windows(120).step_by(10) {
            let peaks = seconds.windows(3).filter(|run| run[1] > run[0] + 1e-4 && run[1] >= run[2]);
            assert!(peaks.count() <= 6);
        }
    }
}
