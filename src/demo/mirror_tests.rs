//! Tests the live mirror's tracker on the demo visitors, whose poses and expressions are known.

use std::sync::LazyLock;

use glam::Vec3;

use super::camera::SimulatedCamera;
use super::tests::{scan, turn, visitor};
use super::*;
use crate::capture::{DepthImage, Frame};
use crate::character::Blendshape::{self, *};
use crate::landmarks::Landmarker;
use crate::mirror::{FacePose, FaceRig, MirrorTracker, Sighting};
use crate::scan::FaceScan;

const NOBODY_M: Vec3 = Vec3::new(2.0, 0.0, 0.6);

/// The visitor who was scanned, and someone else.
struct Fixture {
    visitor: Visitor,
    stranger: Visitor,
    scan: FaceScan,
    rig: FaceRig,
}

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let [visitor, stranger] = ["marked", "old"].map(visitor);
    let scan = scan(&visitor, turn().into_iter().step_by(2).collect()).scan.unwrap();
    Fixture { visitor, stranger, scan, rig: FaceRig::load(&crate::pack::for_tests()).unwrap() }
});

/// A camera, and a tracker that watches through it.
struct TrackedCamera {
    simulated: SimulatedCamera,
    landmarker: Landmarker,
    tracker: MirrorTracker,
    /// The frames that are dropped after each one, of 30 a second.
    dropped: u32,
}

impl TrackedCamera {
    fn new(frames_per_second: u32) -> Self {
        Self::with_scan(frames_per_second, &FIXTURE.scan)
    }

    fn with_scan(frames_per_second: u32, scan: &FaceScan) -> Self {
        Self {
            simulated: SimulatedCamera::new(),
            landmarker: Landmarker::load(&crate::pack::for_tests()).unwrap(),
            tracker: MirrorTracker::new(&FIXTURE.rig, scan),
            dropped: FRAMES_PER_SECOND / frames_per_second - 1,
        }
    }

    fn film(&mut self, people: &[(&Visitor, Moment)]) -> Frame {
        let meshes = Vec::from_iter(people.iter().flat_map(|(person, moment)| person.pose(moment)));
        let frame = self.simulated.render(&meshes, people[0].1.light);
        self.simulated.drop_frames(self.dropped);
        frame
    }

    fn track(&mut self, frame: &Frame) -> Sighting {
        self.tracker.track(&self.landmarker, frame)
    }

    fn see(&mut self, people: &[(&Visitor, Moment)]) -> Sighting {
        let frame = self.film(people);
        self.track(&frame)
    }

    /// One letter for each moment of one person: `Nobody`, `Unsure`, `Stranger` or `Visitor`.
    fn verdicts(&mut self, person: &Visitor, moments: impl IntoIterator<Item = Moment>) -> String {
        moments.into_iter().map(|moment| letter(self.see(&[(person, moment)]))).collect()
    }

    #[track_caller]
    fn pose(&mut self, moment: Moment) -> FacePose {
        match self.see(&[(&FIXTURE.visitor, moment)]) {
            Sighting::Visitor(pose) => pose,
            other => panic!("{other:?} at {moment:?}"),
        }
    }
}

fn letter(sighting: Sighting) -> char {
    format!("{sighting:?}").remove(0)
}

/// The blendshape that is furthest from the truth, and how far.
fn worst_error(pose: &FacePose, truth: &Moment) -> (Blendshape, f32) {
    let error =
        |&shape: &Blendshape| (shape, (pose.expression[shape] - truth.expression[shape]).abs());
    Blendshape::ALL.iter().map(error).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

#[test]
fn script_of_faces_is_followed_at_ten_frames_a_second() {
    let script = faces();
    for end in [script[0], script[script.len() - 1]] {
        assert_eq!((end.expression, end.angles), Default::default());
    }
    let mut camera = TrackedCamera::new(10);
    let seen =
        Vec::from_iter(script.iter().step_by(3).map(|moment| (camera.pose(*moment), moment)));
    let mean = |error: &dyn Fn(&FacePose, &Moment) -> f32| {
        seen.iter().map(|(pose, truth)| error(pose, truth)).sum::<f32>() / seen.len() as f32
    };
    let worst = mean(&|pose, truth| worst_error(pose, truth).1);
    assert!(worst < 0.15, "{worst}");
    // No face has quite the usual profile, so the other angles are taken from the first frame's.
    let first = seen[0].0.angles;
    assert!(first.down_deg.abs() < 1.5, "a level head has a pitch of {}", first.down_deg);
    let errors_deg = [
        mean(&|pose, truth| (pose.angles.left_deg - first.left_deg - truth.angles.left_deg).abs()),
        mean(&|pose, truth| (pose.angles.down_deg - first.down_deg - truth.angles.down_deg).abs()),
        mean(&|pose, truth| (pose.angles.roll_deg - first.roll_deg - truth.angles.roll_deg).abs()),
    ];
    assert!(errors_deg.iter().all(|error_deg| *error_deg < 0.7), "{errors_deg:?}");
    assert!(seen[0].0.nose_m.distance(script[0].place_m + Vec3::X * 0.015) < 0.004);

    for shape in [
        JawOpen,
        MouthSmileLeft,
        MouthPucker,
        BrowInnerUp,
        BrowDownRight,
        EyeBlinkLeft,
        EyeLookOutLeft,
        EyeLookInLeft,
    ] {
        let shown = seen.iter().filter(|(_, truth)| truth.expression[shape] > 0.55);
        let weight =
            crate::mesh::quantile(shown.map(|(pose, _)| pose.expression[shape]), 0.5).unwrap();
        assert!(weight > 0.5, "{shape:?} reaches {weight}");
    }
}

#[test]
fn blink_of_a_tenth_of_a_second_is_seen_and_a_wink_keeps_its_side() {
    let mut camera = TrackedCamera::new(30);
    let blinks = [0.0, 0.0, 0.0, 0.5, 1.0, 0.5, 0.0, 0.0].map(|weight| {
        let expression = camera.pose(Moment::IN_PLACE.blinking(weight)).expression;
        [expression[EyeBlinkRight], expression[EyeBlinkLeft]]
    });
    assert!(blinks[4].iter().all(|weight| *weight > 0.8), "{blinks:?}");
    assert!([blinks[2], blinks[7]].as_flattened().iter().all(|weight| *weight < 0.1), "{blinks:?}");
    let wink = Moment::IN_PLACE.showing(&[(EyeBlinkRight, 1.0)]);
    let [_, pose] = [wink; 2].map(|moment| camera.pose(moment));
    assert!(worst_error(&pose, &wink).1 < 0.25, "{pose:?}");
}

#[test]
fn stranger_who_takes_the_visitors_place_is_never_the_visitor() {
    let (mut camera, here) = (TrackedCamera::new(10), Moment::IN_PLACE);
    assert_eq!(camera.verdicts(&FIXTURE.visitor, [here; 3]), "VVV");
    let swapped = camera.verdicts(&FIXTURE.stranger, [here; 10]);
    assert!(!swapped.contains('V') && swapped.ends_with('S'), "{swapped}");
    assert_eq!(camera.verdicts(&FIXTURE.visitor, [Moment::at(NOBODY_M); 2]), "NN");
    let dimmer =
        Moment { light: 0.5, place_m: Vec3::new(0.03, 0.0, 0.5), ..Moment::turned(15.0, 5.0) };
    let back = camera.verdicts(&FIXTURE.visitor, [dimmer; 4]);
    assert!(back.ends_with("VV") && !back.contains('S'), "{back}");
}

#[test]
fn look_alike_who_comes_before_the_visitor_is_refused_after_a_frame_of_the_scan() {
    let [pale, look_alike] = ["pale", "long-hair"].map(visitor);
    let scan = scan(&pale, turn().into_iter().step_by(2).collect()).scan.unwrap();
    let mut camera = TrackedCamera::with_scan(15, &scan);
    let last = camera.film(&[(&pale, Moment::turned(0.0, 7.0))]);
    let marks = camera.landmarker.search(&last.colour).unwrap();
    let pixels = Vec::from_iter(marks.iter().map(|mark| mark.truncate()));
    let nose_m = camera.tracker.calibrate(&camera.landmarker, &last, &pixels).unwrap();
    assert!(nose_m.distance(Moment::IN_PLACE.place_m) < 0.03);
    let verdicts = camera.verdicts(&look_alike, [Moment::IN_PLACE; 8]);
    assert!(!verdicts.contains('V'), "{verdicts}");
    assert!(camera.verdicts(&pale, [Moment::IN_PLACE; 3]).ends_with('V'));
}

#[test]
fn photograph_of_the_visitor_is_not_the_visitor() {
    // The print is flat, or bent to a cylinder as wide as a head.
    for radius_m in [f32::INFINITY, 0.09] {
        let mut camera = TrackedCamera::new(10);
        let in_person = camera.film(&[(&FIXTURE.visitor, Moment::IN_PLACE)]);
        let mut frame = in_person.clone();
        let (lens, unit_m) = (&frame.calibration.depth, frame.calibration.depth_unit_m);
        let middle_m = Moment::IN_PLACE.place_m + Vec3::Z * 0.015;
        frame.depth = DepthImage::from_fn(lens.size.x, lens.size.y, |x, y| {
            let across_m = lens.ray(glam::uvec2(x, y).as_vec2()).x * middle_m.z - middle_m.x;
            image::Luma([((middle_m.z + across_m.powi(2) / (2.0 * radius_m)) / unit_m) as u16])
        });
        // It is shown before the visitor has been seen, and again right after them.
        let shown = [&frame, &frame, &frame, &in_person, &frame, &frame, &frame];
        let verdict = |(step, frame): (u32, &Frame)| {
            letter(camera.track(&Frame { time_s: f64::from(step) / 10.0, ..frame.clone() }))
        };
        let verdicts = String::from_iter((0..).zip(shown).map(verdict));
        assert!(
            verdicts.match_indices('V').eq([(3, "V")]),
            "{verdicts} at a radius of {radius_m} m"
        );
    }
}

#[test]
fn turns_and_a_passing_hand_do_not_make_a_stranger() {
    let mut camera = TrackedCamera::new(10);
    let talking =
        |left_deg: f32| Moment::turned(left_deg, 0.0).showing(&[(JawOpen, left_deg.abs() / 100.0)]);
    let turns = camera.verdicts(
        &FIXTURE.visitor,
        [0.0, 15.0, 30.0, 45.0, 45.0, 25.0, 0.0, -25.0, -45.0, -20.0, 0.0].map(talking),
    );
    assert!(turns.matches('V').count() >= 9 && !turns.contains('S'), "{turns}");
    let hand = |step: i32| Moment {
        hand_m: Some(Vec3::new(0.02 * step as f32, 0.02, 0.37)),
        ..Moment::IN_PLACE
    };
    let passing = camera.verdicts(&FIXTURE.visitor, (-6..=7).map(hand));
    assert!(passing.ends_with("VV") && !passing.contains('S'), "{passing}");
}

#[test]
fn visitor_is_found_beside_a_nearer_stranger() {
    let mut camera = TrackedCamera::new(10);
    let [near, far] = [Vec3::new(0.07, 0.015, 0.38), Vec3::new(-0.14, 0.015, 0.5)].map(Moment::at);
    assert!(camera.verdicts(&FIXTURE.stranger, [near; 5]).ends_with('S'));
    let both = [(&FIXTURE.stranger, near), (&FIXTURE.visitor, far)];
    let sightings = [(); 7].map(|()| camera.see(&both));
    for sighting in &sightings[4..] {
        let is_far = |pose: &FacePose| pose.nose_m.distance(far.place_m) < 0.03;
        assert!(matches!(sighting, Sighting::Visitor(pose) if is_far(pose)), "{sighting:?}");
    }
}

#[test]
fn scan_without_irises_is_mirrored_and_an_empty_one_matches_nobody() {
    let mut camera =
        TrackedCamera::with_scan(10, &FaceScan { irises: None, ..FIXTURE.scan.clone() });
    let glance = Moment::IN_PLACE.showing(&[(EyeLookOutLeft, 0.7), (EyeLookInRight, 0.7)]);
    for moment in [Moment::IN_PLACE, glance] {
        let [_, _, pose] = [moment; 3].map(|moment| camera.pose(moment));
        assert!(worst_error(&pose, &moment).1 < 0.3, "{pose:?}");
    }
    let mut meshless = FIXTURE.scan.clone();
    meshless.surface.mesh = Default::default();
    let collapsed = FaceScan { landmarks: vec![Vec3::ZERO; 468], ..FIXTURE.scan.clone() };
    for scan in [meshless, collapsed] {
        assert!(
            !TrackedCamera::with_scan(10, &scan)
                .verdicts(&FIXTURE.visitor, [Moment::IN_PLACE; 2])
                .contains('V')
        );
    }
}

#[test]
fn frames_without_depth_or_out_of_order_do_no_harm() {
    let mut camera = TrackedCamera::new(30);
    let frame = camera.film(&[(&FIXTURE.visitor, Moment::IN_PLACE)]);
    for time_s in [5.0, 5.0, 0.0, f64::NAN, 900.0] {
        let sighting = camera.track(&Frame { time_s, ..frame.clone() });
        let is_at_rest = |pose: &FacePose| {
            pose.nose_m.is_finite() && worst_error(pose, &Moment::IN_PLACE).1 < 0.15
        };
        assert!(
            matches!(&sighting, Sighting::Visitor(pose) if is_at_rest(pose)),
            "{time_s}: {sighting:?}"
        );
    }
    let depth = DepthImage::new(frame.depth.width(), frame.depth.height());
    assert_eq!(letter(camera.track(&Frame { time_s: 900.1, depth, ..frame })), 'U');
}

#[test]
fn film_in_real_time_gives_each_frame_the_time_of_its_moment() {
    let dimming =
        (0..9).map(|frame| Moment { light: 1.0 / (1 + frame) as f32, ..Moment::at(NOBODY_M) });
    let frames =
        Vec::from_iter(film_in_real_time(FIXTURE.visitor.clone(), dimming).map(Result::unwrap));
    assert!(frames.len() >= 3);
    for frame in frames {
        let light = 1.0 / (1.0 + frame.time_s as f32 * FRAMES_PER_SECOND as f32);
        let wall = crate::mesh::colour::srgb_from_linear(camera::WALL_COLOUR * light);
        assert!(frame.colour.get_pixel(0, 0)[1].abs_diff(wall[1]) <= 2, "at {} s", frame.time_s);
    }
}
