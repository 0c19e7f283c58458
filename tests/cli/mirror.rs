//! `mirror`, on recordings of the demo visitors pulling faces.

use serde_json::Value;

use super::*;

/// The lines for the first seconds of a demo visitor's faces, against the default visitor's avatar.
fn mirrored(source: &str, seconds: f32) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    succeed(
        folder.path(),
        &format!("record --source {source} --faces --seconds {seconds} -o faces.bag"),
    );
    let printed = succeed(folder.path(), "mirror @avatar faces.bag");
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn visitor_smiles_and_turns_to_their_left() {
    let lines = mirrored("demo", 2.1);
    assert_eq!(lines.len(), 63);
    for (frame, line) in lines.iter().enumerate() {
        assert_eq!((&line["frame"], &line["is_visitor"]), (&frame.into(), &true.into()));
        assert!((line["time_s"].as_f64().unwrap() - frame as f64 / 30.0).abs() < 1e-3);
        assert!(line["down_deg"].is_f64() && line["roll_deg"].is_f64(), "{line}");
        assert_eq!(line["expression"].as_object().unwrap().len(), 52);
    }
    let smile = |frame: usize| lines[frame]["expression"]["mouthSmileLeft"].as_f64().unwrap();
    assert!(smile(10) < 0.1 && smile(45) > 0.7, "{} and {}", smile(10), smile(45));
    assert!((lines[62]["left_deg"].as_f64().unwrap() - 24.0).abs() < 2.0, "{}", lines[62]);
}

#[test]
fn stranger_has_no_pose_or_expression() {
    let lines = mirrored("demo:dark", 0.6);
    assert!(lines[0]["is_visitor"].is_null());
    assert_eq!(lines[lines.len() - 1]["is_visitor"], false);
    for line in lines {
        let keys = Vec::from_iter(line.as_object().unwrap().keys());
        assert!(keys.len() == 3 && line["is_visitor"] != true, "{line}");
    }
}

#[test]
fn clip_shows_the_avatar_moving_for_as_long_as_the_recording_lasts() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "record --source demo --faces --seconds 1.2 -o faces.bag");
    let printed = succeed(folder.path(), "mirror @avatar faces.bag -o clips/mirror.GIF");
    assert_eq!(printed.lines().count(), 36);
    let file = std::fs::File::open(folder.path().join("clips/mirror.GIF")).unwrap();
    let frames = Vec::from_iter(gif::Decoder::new(file).unwrap().into_iter().map(Result::unwrap));
    assert_eq!(frames.len(), 19);
    assert!(frames[0].buffer != frames[18].buffer);
}
