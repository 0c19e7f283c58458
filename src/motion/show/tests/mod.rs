mod built_in;
mod take;
mod version_1;

use std::sync::LazyLock;

use glam::{Affine3A, Vec3};

use super::*;
use crate::catalogue::{self, Choices, DEFAULT_STYLE};
use crate::motion::library::FRAME_S;
use crate::motion::skeleton;

const HEIGHT_M: f32 = 1.7;
const SEEDS: u64 = 8;

static STYLES: LazyLock<Choices<Library>> = LazyLock::new(|| {
    catalogue::load_styles(&crate::pack::for_tests(), "no operator".as_ref()).unwrap()
});
static SKELETON: LazyLock<Skeleton> = LazyLock::new(|| skeleton::for_tests(HEIGHT_M));

/// Shows by name, once for each seed.
type Takes = Vec<(String, Vec<SkinnedFrame>)>;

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

pub fn vocabulary() -> Vocabulary {
    toml::from_str(include_str!("../../../../assets/vocabulary.toml")).unwrap()
}

pub fn parse(text: &str) -> Result<Show, MotionError> {
    Show::parse("show.toml", text, None, &vocabulary())
}

pub fn performance(shows: &[&Show], skeleton: &Skeleton, seed: u64) -> Performance {
    Performance::of(shows, skeleton, STYLES.get(DEFAULT_STYLE).unwrap(), seed).unwrap()
}

/// One loop, and on into the next.
fn take(shows: &[&Show], skeleton: &Skeleton, seed: u64) -> Vec<SkinnedFrame> {
    let clip = performance(shows, skeleton, seed).clip;
    let poses = (0..clip.poses.len() + 5).map(|frame| clip.pose_at(frame as f32 * FRAME_S));
    poses.map(|pose| SkinnedFrame(skeleton.posed_from_rest(&pose))).collect()
}

fn takes<'a>(shows: impl Iterator<Item = (&'a str, &'a Show)>) -> Takes {
    let of_show = |(name, show): (&'a str, &'a Show)| {
        (0..SEEDS).map(move |seed| (name.to_owned(), take(&[show], &SKELETON, seed)))
    };
    shows.flat_map(of_show).collect()
}

fn every_show() -> impl Iterator<Item = &'static Show> {
    let built_in = catalogue::for_tests().shows.iter().map(|(_, show)| show);
    built_in.chain(version_1::SHOWS.iter().map(|(_, show)| show))
}

fn every_take() -> impl Iterator<Item = &'static (String, Vec<SkinnedFrame>)> {
    built_in::TAKES.iter().chain(&*version_1::TAKES)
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
    assert_eq!(every_take().count(), 11 * SEEDS as usize);
    for (takes, parsed) in Vec::from_iter(every_take()).chunks(SEEDS as usize).zip(every_show()) {
        let (show, first) = &takes[0];
        assert!(take(&[parsed], &SKELETON, 0) == *first);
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
    for first in every_take().map(|(_, frames)| &frames[0]) {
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
fn every_show_loops_and_gives_way_to_another_without_a_pop() {
    let shows = Vec::from_iter(every_show());
    // All begin and end in one pose, so any other will do.
    for (index, first) in shows.iter().enumerate() {
        let change = (first.duration_s() / FRAME_S).round() as usize;
        let frames = take(&[first, shows[(index + 1) % shows.len()]], &SKELETON, 0);
        for around in [&frames[change - 4..change + 5], &frames[frames.len() - 10..]] {
            for joint in ["Head", "LeftHand", "RightHand", "LeftLeg", "RightFoot"] {
                assert!(peak_m_s2(around, joint) < 10.0, "show {index}, {joint}");
            }
        }
    }
}

#[test]
fn greeting_hand_waves_beside_the_head_with_its_palm_forward() {
    for (_, frames) in every_take().filter(|(show, _)| show == "greeting") {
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
fn fuzzed_dances_never_panic() {
    let (vocabulary, library) = (vocabulary(), STYLES.get(DEFAULT_STYLE).unwrap());
    let originals = [include_str!("../../../../assets/event/dance.toml").into()];
    crate::fuzz::run(&originals, |bytes| {
        let show = Show::parse("show.toml", &String::from_utf8_lossy(bytes), None, &vocabulary);
        // One whose comments alone are damaged, or that has grown long, would only take time.
        let is_new = |line: &str| !String::from_utf8_lossy(&originals[0]).contains(line);
        let text = String::from_utf8_lossy(bytes);
        let has_changed = text.lines().filter_map(|line| line.split('#').next()).any(is_new);
        if let Some(show) = show.ok().filter(|show| has_changed && show.duration_s() < 30.0) {
            drop(Performance::of(&[&show], &SKELETON, library, 1));
        }
    });
}
