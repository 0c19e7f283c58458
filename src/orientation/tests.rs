use glam::Vec3;

use super::*;
use crate::demo::{self, Moment, VisitorSpec};
use crate::landmarks::HeadAngles;

const NOBODY_M: Vec3 = Vec3::new(2.0, 0.0, 0.6);

fn film(spec: &VisitorSpec, moments: &[Moment]) -> Vec<Frame> {
    demo::for_tests(spec, moments.to_vec()).map(Result::unwrap).collect()
}

fn rolled(roll_deg: f32) -> Moment {
    Moment { angles: HeadAngles { roll_deg, ..Default::default() }, ..Moment::IN_PLACE }
}

#[test]
fn every_mounting_is_found_for_every_visitor() {
    let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
    let moments = [Moment::IN_PLACE, Moment::turned(20.0, 8.0), rolled(18.0)];
    for (spec, &moment) in VisitorSpec::all().iter().zip(moments.iter().cycle()) {
        let frames = film(spec, &[moment; 2]);
        for mounted in 0..4 {
            let seen = frames.iter().map(|frame| frame.clone().turned(mounted));
            let turns = quarter_turns(&landmarker, seen);
            assert_eq!((mounted + turns) % 4, 0, "{}, mounted at {mounted}", spec.name);
        }
    }
}

#[test]
fn empty_booth_and_one_odd_frame_decide_nothing() {
    let landmarker = Landmarker::load(&crate::pack::for_tests()).unwrap();
    let frames = film(&Default::default(), &[Moment::at(NOBODY_M), Moment::IN_PLACE]);
    let (empty, inverted) = (frames[0].clone(), frames[1].clone().turned(2));
    assert_eq!(quarter_turns(&landmarker, [empty.clone()]), 0);

    let mut search = OrientationSearch::default();
    let found = [(0.0, &inverted), (0.1, &empty), (1.0, &inverted), (1.1, &inverted)]
        .map(|(time_s, frame)| search.look(&landmarker, &Frame { time_s, ..frame.clone() }));
    assert_eq!(found, [None, None, None, Some(2)]);
}
