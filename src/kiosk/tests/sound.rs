//! What reaches the sound device. It is ALSA's `file` device, which needs no hardware.

use super::*;

/// The volume of the last quarter of a second in a file of 16-bit stereo, from 0 to 1.
fn recent_peak(path: &Path) -> f32 {
    let bytes = std::fs::read(path).unwrap_or_default();
    let samples = bytes.as_chunks().0.iter().rev().take(24_000).map(|it| i16::from_le_bytes(*it));
    samples.map(|sample| f32::from(sample).abs() / 32_768.0).fold(0.0, f32::max)
}

#[test]
fn show_is_heard_only_while_its_visitor_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let heard = folder.path().join("heard.raw");
    let mut settings = Settings::default();
    settings.sound_device = format!("file:'{}',raw", heard.display());
    let mut booth = Booth::open(None, settings);
    booth.until_true(|_| heard.metadata().is_ok_and(|file| file.len() > 0));
    for _ in 0..40 {
        booth.wait(0.25);
    }
    assert!(std::fs::read(&heard).unwrap().iter().all(|byte| *byte == 0), "the host is silent");

    booth.agree();
    booth.until_true(|_| recent_peak(&heard) > 0.02);
    booth.scan();
    let until_heard = |booth: &mut Booth, is_heard: bool| {
        booth.until_true(|booth| {
            booth.wait(0.25);
            if is_heard { recent_peak(&heard) > 0.02 } else { recent_peak(&heard) == 0.0 }
        });
    };
    until_heard(&mut booth, false);
    booth.press("Show");
    until_heard(&mut booth, true);
    booth.sees(CameraScene::Stranger);
    booth.until("We cannot see you");
    until_heard(&mut booth, false);
}

#[test]
fn booth_runs_on_without_its_sound_device() {
    let mut settings = Settings::default();
    settings.sound_device = "no such device".into();
    let mut booth = Booth::open(None, settings);
    booth.agree();
    booth.sees(CameraScene::Still);
    booth.until("That is just right");
}

#[test]
fn operator_turns_the_sound_off_and_every_setting_is_in_view() {
    let mut booth = Booth::open_without_pack(tempfile::tempdir().unwrap());
    booth.choose_pin();
    booth.press_each(&["Settings", "Off"]);
    booth.until("The volume is 0%");
    let saved = Settings::load(&booth.folder.path().join("data"), catalogue::for_tests());
    assert_eq!(saved.unwrap().volume.0, 0);
    let last = booth.harness.get_by_label_contains("Keep the video").rect();
    assert!(booth.harness.ctx.content_rect().contains_rect(last), "{last:?}");
}
