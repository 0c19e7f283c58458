use glam::UVec2;

use super::*;

fn fuzz(originals: &[Vec<u8>]) {
    crate::fuzz::run(originals, |bytes| {
        for frame in bag::tests::read(bytes).unwrap_or_default() {
            let Calibration { depth, colour, .. } = &*frame.calibration;
            assert_eq!(
                [frame.depth.dimensions(), frame.colour.dimensions()].map(UVec2::from),
                [depth.size, colour.size]
            );
            assert!(frame.time_s >= 0.0 && frame.colour_delay_s.is_finite());
            frame.lift(Vec2::ONE, 0.4);
        }
    });
}

#[test]
fn fuzzed_bag_gives_sound_frames_or_an_error() {
    fuzz(&[bag::tests::recording(), bag::tests::loose_records("metadata")]);
}

#[test]
fn fuzzed_db3_gives_sound_frames_or_an_error() {
    fuzz(&db3::tests::PACKINGS.map(|packing| db3::tests::database(packing, "nothing")));
}

#[test]
fn turned_frame_sees_the_same_points_turned() {
    let frame = crate::demo::for_tests(&Default::default(), [crate::demo::Moment::IN_PLACE])
        .next()
        .unwrap()
        .unwrap();
    let turned = frame.clone().turned(1);
    let point = frame.lift(Vec2::new(330.0, 200.0), 0.4).unwrap();
    assert_eq!(turned.colour[(279, 330)], frame.colour[(330, 200)]);
    let seen = turned.lift(Vec2::new(279.0, 330.0), 0.4).unwrap();
    assert!(seen.abs_diff_eq(Vec3::new(-point.y, point.x, point.z), 1e-5), "{seen} {point}");
}

#[test]
fn turns_add_up_and_a_full_turn_changes_nothing() {
    let frame = bag::tests::frames().remove(1);
    for quarter_turns in 1..4 {
        let at_once = frame.clone().turned(quarter_turns);
        let in_steps = (0..quarter_turns).fold(frame.clone(), |frame, _| frame.turned(1));
        for (one, other) in
            [(&at_once, &in_steps), (&at_once.clone().turned(4 - quarter_turns), &frame)]
        {
            assert_eq!((&one.depth, &one.colour), (&other.depth, &other.colour));
            assert_eq!(one.calibration, other.calibration);
            assert_eq!((one.colour_delay_s, one.numbers), (other.colour_delay_s, other.numbers));
        }
    }
}
