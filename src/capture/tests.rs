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
    let turned = frame.turned();
    let point = frame.lift(Vec2::new(330.0, 200.0), 0.4).unwrap();
    assert_eq!(turned.colour[(279, 330)], frame.colour[(330, 200)]);
    let seen = turned.lift(Vec2::new(279.0, 330.0), 0.4).unwrap();
    assert!(seen.abs_diff_eq(Vec3::new(-point.y, point.x, point.z), 1e-5), "{seen} {point}");
}
