//! How the camera is mounted, and the operator's white sheet.

use super::*;
use crate::capture::Frame;
use crate::capture::camera::Camera;
use crate::demo::Moment;

const MEASURE: &str = "Measure a white sheet";

#[test]
fn visitor_is_guided_into_place_before_a_camera_that_is_mounted_any_way() {
    let upright = demo::for_tests(&Default::default(), [Moment::IN_PLACE]).next().unwrap().unwrap();
    for mounted in [1, 2] {
        let frame = upright.clone().turned(mounted);
        let mut time_s = 0.0;
        let camera = Camera::scripted(move || {
            std::thread::sleep(Duration::from_millis(30));
            time_s += 1.0 / 30.0;
            Ok(Frame { time_s, ..frame.clone() })
        });
        // It is a second reader, and so sees what the visitor's mirror shows.
        let mut frames = camera.frames();
        let mut booth = Booth::open(Some(Feed::Live(camera)), Settings::default());
        booth.press_each(&["Let’s go", "I agree"]);
        booth.until_true(|booth| booth.is_enabled("Start"));
        assert!(frames.next().unwrap().unwrap().colour == upright.colour);
    }
}

#[test]
fn white_sheet_is_refused_for_a_recording() {
    let mut booth = Booth::open_without_pack(tempfile::tempdir().unwrap());
    booth.choose_pin();
    booth.press_each(&["Set-up", MEASURE]);
    assert!(booth.shows("needs a live camera") && booth.shows("balance: automatic"));
}

#[cfg(feature = "camera")]
#[test]
fn white_sheet_is_measured_saved_kept_through_failures_and_undone() {
    let rig = crate::capture::camera::simulator::Rig::still();
    let mut booth = Booth::open(Some(Feed::Live(Camera::start(rig.setup()))), Settings::default());
    let data = booth.folder.path().join("data");
    let saved = || Settings::load(&data, catalogue::for_tests()).unwrap().camera.fixed_exposure();
    let until_automatic =
        |booth: &mut Booth, state: &str| booth.until_true(|_| rig.get("automatic") == state);
    rig.set("sheet", Some(""));
    booth.until_true(|booth| booth.is_enabled("Let’s go") && rig.get("depth-options") == "5 360");
    booth.choose_pin();
    booth.press_each(&["Set-up", MEASURE]);
    booth.until("balance: fixed at");
    let fixed = saved();
    assert!(fixed.is_some() && booth.shows("The sheet is measured"));
    until_automatic(&mut booth, "0");

    rig.set("sheet", None);
    booth.press(MEASURE);
    until_automatic(&mut booth, "1");
    booth.press("Cancel");
    until_automatic(&mut booth, "0");
    booth.press(MEASURE);
    booth.until("Nothing is changed: no sheet was seen");
    until_automatic(&mut booth, "0");
    assert_eq!(saved(), fixed);

    booth.press("Back to automatic");
    booth.until("balance: automatic");
    until_automatic(&mut booth, "1");
    assert!(saved().is_none() && !booth.shows("Nothing is changed"));
}

#[test]
fn operator_sees_what_the_camera_does_and_rehearses_a_visit_that_leaves_no_trace() {
    let settings = toml::from_str("keep_recordings = true").unwrap();
    let mut booth = Booth::open(None, settings);
    booth.sees(CameraScene::Still);
    booth.choose_pin();
    booth.press("Set-up");
    booth.until("is told: That is just right");
    assert!(booth.shows("The light is good") && booth.shows("✔ Child: in reach"));
    assert!(booth.shows("Standing adult: must be 29 cm lower"));
    booth.press_each(&["Higher", "Higher", "Test the sound"]);
    assert!(booth.shows("Child: must be 5 cm higher") && booth.shows("There is no sound"));

    booth.press_each(&["Rehearse a visit", "I agree"]);
    booth.until("That is just right");
    assert!(booth.shows("Rehearsal: nothing is kept"));
    booth.scan();
    booth.keep();
    booth.until("Nothing of you is kept");
    booth.press("Done");
    assert!(booth.shows(ATTRACT) && !booth.shows("Rehearsal"));
    assert!(booth.kept().is_empty() && !booth.data().join("counts.json").exists());
}
