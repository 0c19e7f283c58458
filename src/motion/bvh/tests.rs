use super::*;

const ARM: &str = "HIERARCHY
ROOT Arm
{
  OFFSET 0 5 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Hand
  {
    OFFSET 1 0 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: .5
0 5 0 0 0 0 0 0 0
1 2 3 90 90 0 10 20 30
";

fn parse(text: &str) -> Bvh {
    Bvh::parse("arm", text).unwrap()
}

fn assert_hand_ends_at(text: &str, place: [f32; 3]) {
    let Bvh { skeleton, clip, .. } = parse(text);
    let found = *skeleton.positions_m(clip.poses.last().unwrap()).last().unwrap();
    assert!(found.abs_diff_eq(place.into(), 1e-5), "{found}");
}

#[test]
fn rotations_apply_in_each_joints_own_order() {
    assert_hand_ends_at(ARM, [1.0, 3.0, 3.0]);
    assert_hand_ends_at(
        &ARM.replace("Zrotation Xrotation", "Xrotation Zrotation"),
        [1.0, 2.0, 4.0],
    );
    let [x, y, z] = [10.0, 20.0, 30.0].map(f32::to_radians);
    let hand = Quat::from_euler(glam::EulerRot::XYZ, x, y, z);
    assert!(parse(ARM).clip.poses[1].rotations[1].abs_diff_eq(hand, 1e-6));
}

#[test]
fn positions_may_follow_rotations_and_sit_on_any_joint() {
    let text = ARM.replace("3 Xrotation Yrotation Zrotation", "3 Yrotation Xposition Yposition");
    assert_hand_ends_at(&text, [1.0, 22.0, 33.0]);
}

#[test]
fn root_may_have_no_channels() {
    for channels in ["", "CHANNELS 0"] {
        let text = ARM.replace("ROOT", &format!("ROOT World {{ OFFSET 0 0 7 {channels}\nJOINT"));
        assert_hand_ends_at(&text.replace("MOTION", "}\nMOTION"), [1.0, 3.0, 10.0]);
    }
}

#[test]
fn names_may_hold_spaces_prefixes_and_keywords() {
    let bvh = parse(&ARM.replace("Hand\n  {", "rig:End of MOTION{"));
    assert_eq!(bvh.skeleton.find("rig:End of MOTION"), Some(1));
}

#[test]
fn mark_tabs_case_and_crlf_change_nothing() {
    let text = format!("\u{feff}{ARM}\n").replace(' ', "\t").replace('\n', "\r\n").to_lowercase();
    assert_hand_ends_at(&text, [1.0, 3.0, 3.0]);
    assert_eq!(parse(&text).clip.duration_s(), 0.5);
}

#[test]
fn rows_count_and_not_the_header() {
    for stated in ["Frames: 1", "Frames:3", "Frames : 4000000000"] {
        assert_eq!(parse(&ARM.replace("Frames: 2", stated)).clip.poses.len(), 2);
    }
}

#[test]
fn cut_off_last_row_is_dropped() {
    assert_eq!(parse(&format!("{ARM}1 2 -")).clip.poses.len(), 2);
}

#[test]
fn errors_name_the_line() {
    for (good, bad, message) in [
        ("HIERARCHY", "solid", "line 1: expected `HIERARCHY`, found `solid`"),
        ("3 Xrotation", "3 Wrotation", "line 9: `Wrotation` is not a channel"),
        ("3 Xrotation", "3 Yrotation", "line 9: the joint has `Yrotation` twice"),
        ("}\nMOTION", "\nMOTION", "line 16: `MOTION` does not belong here"),
        (".5", "0", "line 18: a frame cannot last 0 seconds"),
        ("0 5 0 0", "0 5 0", "line 19: there are 8 values for 9 channels"),
        ("20 30", "20 30 40", "line 20: there are 10 values for 9 channels"),
        ("20 30", "NaN 30", "line 20: `NaN` is not a number"),
    ] {
        let error = Bvh::parse("arm", &ARM.replace(good, bad)).unwrap_err();
        assert_eq!(error.to_string(), format!("arm, {message}"));
    }
}

#[test]
fn file_cut_before_a_whole_row_is_refused() {
    let first_row_end = ARM.find("\n1 2 3").unwrap();
    assert!((0..first_row_end).all(|length| Bvh::parse("arm", &ARM[..length]).is_err()));
}

#[test]
fn garbled_file_is_refused_or_playable() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = ARM.to_owned();
        let at = random.usize(..ARM.len() - 3);
        let noise = random.choice(["", "{", "}", ":", "\n", "é", "\u{a0}", "-", "9e9"]).unwrap();
        text.replace_range(at..at + random.usize(..3), noise);
        if let Ok(Bvh { skeleton, clip, .. }) = Bvh::parse("arm", &text) {
            assert!(
                skeleton.positions_m(&clip.pose_at(0.3)).iter().all(|p| p.is_finite()),
                "{text}"
            );
        }
    }
}

#[test]
fn written_file_has_the_same_header_and_angles_that_never_jump() {
    for order in ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"] {
        let channels: Vec<String> = order.chars().map(|axis| format!("{axis}rotation")).collect();
        let header =
            ARM.replace("3 Xrotation Yrotation Zrotation", &format!("3 {}", channels.join(" ")));
        let header = header.split("0 5 0 0").next().unwrap().replace("Frames: 2", "Frames: 40");
        let rows = (0..40).map(|i| format!("1 2 3 0 0 0 {} {} {}\n", 20 * i, 7 * i, 5 - 11 * i));
        let text = header + &String::from_iter(rows);
        let mut written = Vec::new();
        parse(&text).write(&mut written).unwrap();
        let written = String::from_utf8(written).unwrap();
        for (before, after) in text.split_whitespace().zip(written.split_whitespace()) {
            let close =
                || (before.parse::<f32>().unwrap() - after.parse::<f32>().unwrap()).abs() < 0.05;
            assert!(before == after || close(), "{order}: {before} {after}");
        }
        assert_eq!(text.lines().count(), written.lines().count());
    }
}

#[test]
fn names_in_a_legacy_encoding_are_read_and_written_back_as_they_were() {
    // In Shift-JIS, the second byte of `ボ` is a brace.
    for (encoding, name) in [
        (encoding_rs::SHIFT_JIS, "左ひじボーン"),
        (encoding_rs::WINDOWS_1252, "Épaule_côté"),
        (UTF_8, "左ひじボーン"),
    ] {
        let text = ARM.replace("Hand", name);
        let bytes = encoding.encode(&text).0;
        let take = Bvh::decode("arm", &bytes).unwrap();
        assert_eq!(take.skeleton.find(name), Some(1));
        let mut written = Vec::new();
        take.write(&mut written).unwrap();
        assert_eq!(written[..200], bytes[..200]);
    }
}

#[test]
fn utf_16_is_read() {
    let text = format!("\u{feff}{ARM}");
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(Bvh::decode("arm", &bytes).unwrap().skeleton.find("Hand"), Some(1));
}
