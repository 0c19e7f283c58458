//! Tests guidance and scanning on the demo visitors, whose true shape and colour are known.

use glam::Vec3;

use super::truth::ScanErrors;
use super::*;
use crate::capture::Frame;
use crate::character::Blendshape::JawOpen;
use crate::guide::{Guide, Hint, Observation};
use crate::landmarks::{FaceTracker, Landmarker};
use crate::mesh::{Surface, corners};
use crate::scan::{Outcome, Refusal, Scanner};

/// Builds the demo visitor with this name.
pub fn visitor(name: &str) -> Visitor {
    Visitor::for_tests(VisitorSpec::named(name).unwrap())
}

/// A turn each way. It is brisk, to keep the tests quick.
pub fn turn() -> Vec<Moment> {
    let turns =
        [(0.4, 0.0, 0.0), (0.5, 34.0, 0.0), (0.9, -34.0, 0.0), (0.5, 0.0, -13.0), (0.4, 0.0, 11.0)];
    Moment::through(&turns.map(|(seconds, left, down)| (seconds, Moment::turned(left, down))))
}

/// Films the visitor, and scans the frames.
pub fn scan(visitor: &Visitor, moments: Vec<Moment>) -> Outcome {
    scan_frames(film(visitor.clone(), moments).map(Result::unwrap))
}

/// Scans the frames.
pub fn scan_frames(frames: impl Iterator<Item = Frame>) -> Outcome {
    let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
    let mut scanner = Scanner::new(&landmarker);
    for frame in frames {
        scanner.push(&frame);
    }
    scanner.finish()
}

/// Scans a turn in which `change` has altered each frame.
fn errors(name: &str, change: impl Fn(usize, &mut Moment)) -> ScanErrors {
    let visitor = visitor(name);
    let mut moments = turn();
    for (frame, moment) in moments.iter_mut().enumerate() {
        change(frame, moment);
    }
    ScanErrors::of(&scan(&visitor, moments).scan.unwrap().surface, visitor.head(), |_| true)
}

#[track_caller]
fn assert_faithful(errors: &ScanErrors) {
    assert!(
        errors.covered > 0.999 && errors.median_mm < 0.22 && errors.worst_mm < 1.2,
        "{errors:?}"
    );
    assert!(errors.median_colour < 0.06 && errors.worst_colour < 0.5, "{errors:?}");
}

fn last_hint(name: &str, moment: Moment) -> Hint {
    let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
    let mut tracker = FaceTracker::default();
    let mut guide = Guide::default();
    let hints = film(visitor(name), [moment; 8]).map(|frame| {
        let frame = frame.unwrap();
        let face = tracker.follow(&landmarker, &frame);
        guide.advise(&Observation::of(&frame, face.as_ref()))
    });
    hints.last().unwrap()
}

#[test]
fn every_visitor_in_place_is_ready() {
    for VisitorSpec { name, .. } in VisitorSpec::all() {
        assert_eq!(last_hint(name, Moment::IN_PLACE), Hint::Ready, "{name}");
    }
}

#[test]
fn it_is_the_light_that_is_too_dark_or_bright_and_never_the_skin() {
    let lit = |light| Moment { light, ..Moment::IN_PLACE };
    for name in ["dark", "pale"] {
        assert_eq!(last_hint(name, lit(0.5)), Hint::Ready, "{name}");
        assert_eq!(last_hint(name, lit(0.04)), Hint::TooDark, "{name}");
    }
    assert_eq!(last_hint("pale", lit(3.0)), Hint::TooBright);
}

#[test]
fn bystander_in_the_middle_does_not_take_over_from_a_nearer_visitor() {
    let aside = Moment::at(Vec3::new(0.12, 0.015, 0.43));
    let watched = Moment { bystander_m: Some(Vec3::new(-0.06, 0.0, 0.75)), ..aside };
    assert_eq!(last_hint("marked", watched), Hint::MoveRight);
}

#[test]
fn shape_is_true_and_the_lamp_is_taken_out_of_the_colour() {
    assert_faithful(&errors("marked", |_, _| {}));
}

#[test]
fn scan_of_a_visitor_who_walks_up_begins_when_they_have_arrived() {
    for name in ["pale", "child"] {
        let turned = scan(&visitor(name), visit()).report.figures.turn_range;
        let sides_deg = [turned.left_deg, turned.right_deg];
        assert!(sides_deg.iter().all(|deg| (32.0..48.0).contains(deg)), "{name}: {turned:?}");
    }
}

#[test]
fn dark_skin_scans_as_well() {
    assert_faithful(&errors("dark", |_, _| {}));
}

#[test]
fn badly_warped_sensor_is_told_apart_from_the_face() {
    let visitor = visitor("marked");
    let warped = film(visitor.clone(), turn()).map(|frame| {
        let mut frame = frame.unwrap();
        // Waves as long as the face is wide, and about 2 mm high.
        for (x, y, depth) in frame.depth.enumerate_pixels_mut() {
            let wave = (x as f32 / 25.0).sin() * (y as f32 / 30.0).cos();
            depth[0] = (f32::from(depth[0]) * (1.0 + 0.005 * wave)).round() as u16;
        }
        frame
    });
    let errors =
        ScanErrors::of(&scan_frames(warped).scan.unwrap().surface, visitor.head(), |_| true);
    assert!(errors.median_mm < 0.22 && errors.worst_mm < 1.5, "{errors:?}");
    assert!(errors.median_colour < 0.03, "{errors:?}");
}

#[test]
fn passing_hand_and_bystander_leave_no_trace() {
    assert_faithful(&errors("marked", |frame, moment| {
        moment.bystander_m = Some(Vec3::new(0.2, 0.0, 0.7));
        moment.hand_m = (frame > 8).then(|| Vec3::new(0.009 * (frame as f32 - 32.0), 0.04, 0.38));
    }));
}

#[test]
fn talking_leaves_the_mouth_as_it_began() {
    let errors = errors("marked", |frame, moment| {
        moment.expression[JawOpen] = 0.4 * (0.25 * frame.saturating_sub(12) as f32).sin().powi(2);
    });
    // The jaw drags the cheeks a little too, so it is not as exact as a silent scan.
    assert!(
        errors.covered > 0.999 && errors.median_mm < 0.3 && errors.worst_mm < 1.5,
        "{errors:?}"
    );
    assert!(errors.worst_colour < 0.5, "{errors:?}");
}

#[test]
fn exposure_that_settles_and_then_wanders_leaves_no_seam() {
    assert_faithful(&errors("marked", |frame, moment| {
        let frame = frame as f32;
        moment.light = (0.25 + frame / 8.0).min(1.0) * (1.0 + 0.15 * (frame / 12.0).sin());
    }));
}

#[test]
fn head_that_is_lost_is_found_again_somewhere_else() {
    assert_faithful(&errors("marked", |frame, moment| match frame {
        ..36 => {}
        36..40 => moment.place_m.x = 2.0,
        _ => moment.place_m += Vec3::new(0.05, -0.03, 0.04),
    }));
}

#[test]
fn scan_that_began_on_someone_walking_past_begins_again() {
    let passing = Moment::at(Vec3::new(0.3, 0.0, 0.75));
    let moments = [vec![passing; 2], vec![Moment::IN_PLACE; 14], turn()].concat();
    assert!(scan(&visitor("marked"), moments).report.advice.is_empty());
}

#[test]
fn visitor_who_never_turns_gets_a_scan_and_advice() {
    let visitor = visitor("marked");
    let Outcome { scan, report } = scan(&visitor, Moment::through(&[(1.0, Moment::IN_PLACE)]));
    assert!(report.advice.contains(&"Turn further to your left."));
    let errors = ScanErrors::of(&scan.unwrap().surface, visitor.head(), |_| true);
    assert!(errors.covered > 0.995 && errors.median_mm < 0.6, "{errors:?}");
}

#[test]
fn nobody_and_someone_who_leaves_are_refused() {
    let gone = Moment::at(Vec3::new(2.0, 0.0, 0.6));
    let refusal = |moments: &[_]| scan(&visitor("marked"), moments.to_vec()).scan.unwrap_err();
    assert_eq!(refusal(&[gone; 3]), Refusal::NoFace);
    assert_eq!(refusal(&[[Moment::IN_PLACE; 20], [gone; 20]].concat()), Refusal::LeftEarly);
}

#[test]
fn visitor_who_turns_far_to_one_side_and_is_gone_has_a_scan() {
    let mut moments = Moment::through(&[(0.3, Moment::IN_PLACE), (0.8, Moment::turned(55.0, 0.0))]);
    moments.extend([Moment::at(Vec3::new(2.0, 0.0, 0.6)); 20]);
    let report = scan(&visitor("marked"), moments).report;
    assert!(report.refusal.is_none() && report.advice.contains(&"Turn further to your right."));
}

#[test]
fn scan_waits_a_moment_for_the_lips_to_shut() {
    let visitor = visitor("marked");
    let moments = [vec![Moment::IN_PLACE.showing(&[(JawOpen, 0.3)]); 8], turn()].concat();
    assert_faithful(&ScanErrors::of(
        &scan(&visitor, moments).scan.unwrap().surface,
        visitor.head(),
        |_| true,
    ));
}

/// The largest distance of any vertex of the face from the mean of its neighbours.
fn sharpest_m(Surface { mesh, .. }: &Surface) -> f32 {
    let mut around = vec![glam::Vec4::ZERO; mesh.positions.len()];
    for &triangle in &mesh.triangles {
        let sum = corners(&mesh.positions, triangle).iter().sum::<Vec3>().extend(3.0);
        for vertex in triangle {
            around[vertex as usize] += sum;
        }
    }
    let inner = mesh.positions.iter().zip(around).filter(|(_, sum)| sum.w == 18.0);
    inner.map(|(point, sum)| point.distance(sum.truncate() / sum.w)).fold(0.0, f32::max)
}

#[test]
fn glasses_fringes_beards_and_scarves_leave_no_hole_or_spike() {
    type Bare = fn(Vec3) -> bool;
    let cases: [(&str, Bare); 4] = [
        ("glasses", |_| true),
        ("fringe", |point| point.y < 0.05),
        ("beard", |point| point.y > 0.005),
        ("scarf", |point| point.truncate().length() < 0.05),
    ];
    for (name, bare) in cases {
        let visitor = visitor(name);
        let face = scan(&visitor, turn()).scan.unwrap().surface;
        let whole = ScanErrors::of(&face, visitor.head(), |_| true);
        let bare = ScanErrors::of(&face, visitor.head(), bare);
        assert!(whole.covered > 0.995 && whole.worst_mm < 12.0, "{name}: {whole:?}");
        assert!(bare.median_mm < 0.3 && bare.worst_mm < 4.0, "{name}: {bare:?}");
        assert!(sharpest_m(&face) < 0.003, "{name}: {}", sharpest_m(&face));
    }
}
