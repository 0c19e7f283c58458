//! The music of a show, as it is in an MP4.

use std::fs;

use super::*;

const RATE_HZ: f32 = 48_000.0;
const TWO_SECONDS: &str = "version = 2\nbpm = 120\ndance = ['wait']\nmoves.wait.beats = 4\n";

/// A folder in which the operator has replaced the avatar's show with a short one.
fn folder_with_show(more_lines: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("data/shows")).unwrap();
    let show = format!("{TWO_SECONDS}{more_lines}");
    fs::write(folder.path().join("data/shows/greeting.toml"), show).unwrap();
    folder
}

fn ffmpeg(folder: &Path, arguments: &str) -> Vec<u8> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error"]).args(arguments.split(' ')).current_dir(folder);
    ffmpeg.output().unwrap().stdout
}

/// The warnings of `render`, and the clip's sound in mono. That is empty if it has no sound track.
fn render(folder: &Path, time_s: f32) -> (String, Vec<f32>) {
    let arguments = format!("render @avatar -o clip.mp4 --size 16x16 --time {time_s}");
    let Ran { code, errors, .. } = run(folder, &arguments);
    assert_eq!(code, 0, "{errors}");
    let bytes = ffmpeg(folder, "-i clip.mp4 -ac 1 -f f32le -");
    (errors, bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
}

#[test]
fn operators_sound_file_wins_over_the_tune_and_is_in_step_from_any_time() {
    let folder = folder_with_show("music = 'disco'");
    let beep = "aevalsrc=cos(3000*t)*between(t\\,0.5\\,0.6):d=9:s=44100";
    ffmpeg(folder.path(), &format!("-f lavfi -i {beep} -f flac data/shows/greeting.FLAC"));
    for (time_s, beep_s) in [(0.0, 0.5), (3.25, 1.25)] {
        let (warnings, samples) = render(folder.path(), time_s);
        let onset = samples.iter().position(|sample| sample.abs() > 0.1).unwrap();
        assert!((onset as f32 / RATE_HZ - beep_s).abs() < 0.003, "{onset} from {time_s} s");
        assert!((samples.len() as f32 / RATE_HZ - 2.0).abs() < 0.03);
        assert_eq!(warnings, "");
    }
}

#[test]
fn tune_is_in_the_clip_from_its_first_beat() {
    let (_, samples) = render(folder_with_show("music = 'disco'").path(), 0.0);
    assert!(samples[..(0.01 * RATE_HZ) as usize].iter().any(|sample| sample.abs() > 0.2));
}

#[test]
fn unknown_tune_or_broken_file_is_named_and_the_clip_has_no_sound_track() {
    let folder = folder_with_show("music = 'polka'");
    let (warnings, samples) = render(folder.path(), 0.0);
    assert!(warnings.contains("there is no tune `polka`") && samples.is_empty(), "{warnings}");

    fs::write(folder.path().join("data/shows/greeting.mp3"), "not sound").unwrap();
    let (warnings, samples) = render(folder.path(), 0.0);
    assert!(warnings.contains("greeting.mp3: it is not") && samples.is_empty(), "{warnings}");
}
