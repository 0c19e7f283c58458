//! A BVH file as a show.

use super::*;
use crate::motion::body::{BodyPart, JointMap};

/// The first seconds of a take that jumps forward, and a show of it.
fn jumper(text: &str) -> (Bvh, Show) {
    let mut bvh = Bvh::parse("jumper", &crate::pack::for_tests().mocap("01_01").unwrap()).unwrap();
    bvh.clip.poses.truncate(600);
    let file = tempfile::NamedTempFile::new().unwrap();
    bvh.write(std::io::BufWriter::new(&file)).unwrap();
    (bvh, Show::parse("jumper.toml", text, Some(file.path()), &vocabulary()).unwrap())
}

#[test]
fn take_is_performed_as_it_is_in_step_with_its_file() {
    let (bvh, show) = jumper("version = 2");
    let frames = take(&[&show], &SKELETON, 0);
    assert!(frames == take(&[&show], &SKELETON, 1), "it is not textured");
    assert_eq!(frames.len() - 6, (show.duration_s() / FRAME_S).round() as usize);
    let joint_map = JointMap::of_take(&bvh).unwrap();
    for tenth in 2..48 {
        let time_s = 0.1 * tenth as f32;
        let theirs = bvh.skeleton.positions_m(&bvh.clip.pose_at(time_s));
        let ours = &frames[((show.first_beat_s() + time_s) / FRAME_S).round() as usize];
        let [shoulder, elbow, _] = BodyPart::ARMS[0].map(|part| theirs[joint_map[part]]);
        let arm = (ours.position_m("LeftForeArm") - ours.position_m("LeftArm")).normalize();
        assert!((arm.y - (elbow - shoulder).normalize().y).abs() < 0.08, "at {time_s} s");
    }
}

#[test]
fn take_is_textured_on_request() {
    let (_, show) = jumper("version = 2\ntexture = 1");
    assert!(take(&[&show], &SKELETON, 0) != take(&[&show], &SKELETON, 1));
}

#[test]
fn character_steps_into_a_take_and_walks_back_from_its_end() {
    let (_, show) = jumper("version = 2");
    let frames = take(&[&show], &SKELETON, 0);
    let stance = &take(&[every_show().next().unwrap()], &SKELETON, 0)[0];
    assert!(frames[0].0.iter().zip(&stance.0).all(|(own, other)| own.abs_diff_eq(*other, 1e-3)));
    let away_m = frames.iter().map(|frame| frame.position_m("Hips").with_y(0.0).length());
    assert!(away_m.fold(0.0, f32::max) > 0.8);
    let [start, end] = [0.0, 5.0].map(|s| ((show.first_beat_s() + s) / FRAME_S) as usize);
    for walk in [&frames[..start + 3], &frames[end - 3..]] {
        assert!(peak_m_s2(walk, "Head") < 40.0, "{}", peak_m_s2(walk, "Head"));
    }
    for pair in frames[end + 20..].windows(2) {
        let moved_m = |foot| pair[0].position_m(foot).distance(pair[1].position_m(foot));
        assert!(moved_m("LeftFoot").min(moved_m("RightFoot")) < 2e-3, "one foot is always planted");
    }
}
