use glam::Vec2;

use super::*;
use crate::landmarks::HeadAngles;

fn in_place() -> Head {
    let nose_m = Vec3::Z * 0.42;
    let angles = HeadAngles::default();
    Head { nose_m, angles, offset: Vec2::ZERO, distance_ratio: 1.0, clipped: 0.0 }
}

/// The hint at each of `frames` frames, for a head that `change` moves out of place.
fn hints(frames: u32, mut change: impl FnMut(u32, &mut Head)) -> Vec<Hint> {
    let mut guide = Guide::default();
    let advise = |frame| {
        let mut head = in_place();
        change(frame, &mut head);
        guide.advise(&Observation {
            time_s: f64::from(frame) / 30.0,
            highlight: 0.4,
            head: Some(head),
        })
    };
    (0..frames).map(advise).collect()
}

#[test]
fn each_fault_has_its_hint_from_the_visitors_side() {
    type Change = fn(&mut Head);
    let cases: [(Change, Hint); 13] = [
        (|_| {}, Hint::Ready),
        (|head| head.distance_ratio = 1.5, Hint::MoveCloser),
        (|head| head.distance_ratio = 0.8, Hint::MoveBack),
        (|head| head.offset.x = 0.2, Hint::MoveRight),
        (|head| head.offset.x = -0.2, Hint::MoveLeft),
        (|head| head.offset.y = 0.2, Hint::MoveUp),
        (|head| head.offset.y = -0.2, Hint::MoveDown),
        (|head| head.angles.left_deg = 20.0, Hint::TurnRight),
        (|head| head.angles.left_deg = -20.0, Hint::TurnLeft),
        (|head| head.angles.down_deg = 20.0, Hint::LookUp),
        (|head| head.angles.down_deg = -20.0, Hint::LookDown),
        (|head| head.angles.roll_deg = -20.0, Hint::LevelHead),
        (|head| head.clipped = 0.5, Hint::TooBright),
    ];
    for (change, hint) in cases {
        assert_eq!(hints(10, |_, head| change(head))[9], hint);
    }
}

#[test]
fn distance_is_put_right_before_the_turn() {
    let both = |_, head: &mut Head| (head.distance_ratio, head.angles.left_deg) = (1.3, 40.0);
    assert_eq!(hints(10, both)[9], Hint::MoveCloser);
}

#[test]
fn moving_head_is_told_to_hold_still() {
    let drifting = hints(20, |frame, head| head.nose_m.x = 0.005 * frame as f32);
    assert_eq!(drifting[19], Hint::HoldStill);
}

#[test]
fn jitter_at_a_limit_does_not_flicker() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut given =
        hints(280, |_, head| head.angles.left_deg = TURN_LIMIT_DEG - 1.5 + 3.0 * rng.f32());
    given.dedup();
    assert!(given.len() <= 3, "{given:?}");
}

#[test]
fn someone_who_cannot_reach_the_place_is_let_in_after_ten_seconds() {
    let child = hints(330, |_, head| head.offset.y = 0.16);
    assert_eq!((child[290], child[329]), (Hint::MoveUp, Hint::Ready));
    let too_near = hints(330, |_, head| head.distance_ratio = 0.85);
    assert_eq!(too_near[329], Hint::MoveBack);
}

#[test]
fn empty_booth_is_no_face_unless_it_is_too_dark_to_tell() {
    for (highlight, hint) in [(0.4, Hint::NoFace), (0.0, Hint::TooDark)] {
        let mut guide = Guide::default();
        let given =
            [0.0, 0.5].map(|time_s| guide.advise(&Observation { time_s, highlight, head: None }));
        assert_eq!(given[1], hint);
    }
}

#[test]
fn no_camera_accepts_a_face_at_the_edge_of_its_range() {
    for (device, nearest_m) in [
        ("Intel RealSense D405", 0.1),
        ("Intel RealSense D415", 0.45),
        ("Intel RealSense D435I", 0.195),
        ("RealSense D436", 0.195),
        ("Intel RealSense D455", 0.35),
        ("Intel RealSense D456", 0.35),
    ] {
        let best_m = crate::capture::models::of(device).unwrap().best_distance_m;
        assert!(best_m * (1.0 - NEARER_LIMIT) > nearest_m + 0.03, "{device}");
    }
}
