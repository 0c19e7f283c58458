//! Mocap texturing as an animator runs it.

use std::fs;

use super::*;

/// Four seconds of a creature that is no person. Its leg swings, and its tail swings by `wag` of that.
fn creature(rate_hz: f32, wag: f32) -> String {
    let joint = |name| format!("JOINT {name}\n{{\nOFFSET 0 -1 0\nCHANNELS 1 Xrotation\n}}\n");
    let swing_deg =
        |frame: u16| 30.0 * (std::f32::consts::TAU * rate_hz * f32::from(frame) / 50.0).sin();
    let rows: String =
        (0..200).map(swing_deg).map(|deg| format!("{deg} {deg} {}\n", wag * deg)).collect();
    let (leg, tail) = (joint("Leg"), joint("Tail"));
    format!(
        "HIERARCHY\nROOT Body\n{{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n{leg}{tail}}}\nMOTION\nFrames: 200\nFrame Time: 0.02\n{rows}"
    )
}

#[test]
fn tail_is_synthesised_under_the_sketchs_own_header_and_plotted() {
    let (folder, sketch) = (tempfile::tempdir().unwrap(), creature(0.8, 0.0));
    fs::write(folder.path().join("sketch.bvh"), &sketch).unwrap();
    fs::write(folder.path().join("take.bvh"), creature(1.0, -0.5).replace('\n', "\r\n")).unwrap();
    let command = "animate sketch.bvh --mocap take.bvh -o new/out.bvh";
    succeed(folder.path(), &format!("{command} --match Leg.x --plot plot.png"));

    let result = fs::read_to_string(folder.path().join("new/out.bvh")).unwrap();
    let [(header, rows), (wanted_header, _)] =
        [&result, &sketch].map(|text| text.split_once("0.02\n").unwrap());
    assert_eq!((header, rows.lines().count()), (wanted_header, 200));
    for row in rows.lines().skip(20).take(160) {
        let values: Vec<f32> = row.split(' ').map(|value| value.parse().unwrap()).collect();
        assert!((values[2] + 0.5 * values[0]).abs() < 3.0, "{row}");
    }
    let plot = image::open(folder.path().join("plot.png")).unwrap().into_rgb8();
    assert!(plot.pixels().filter(|pixel| pixel[0] > 200 && pixel[2] < 60).count() > 1000);

    succeed(folder.path(), &format!("{command} --min-confidence 1"));
    let Ran { code, errors, .. } = run(folder.path(), &format!("{command} --min-confidence 2"));
    assert!(code == 2 && errors.contains("a number from 0 to 1"), "{errors}");

    fs::write(
        folder.path().join("take.bvh"),
        creature(1.0, 1.0).replace("OFFSET 0 0 0", "OFFSET 0 x 0"),
    )
    .unwrap();
    let Ran { code, errors, .. } = run(folder.path(), command);
    assert!(code == 1 && errors.starts_with("error: take.bvh, line 4: "), "{errors}");
}
