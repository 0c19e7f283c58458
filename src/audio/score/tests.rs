use glam::Vec2;
use strum::IntoEnumIterator;

use super::notation::{Chord, Pattern, Pitch};
use super::*;
use crate::audio::sound::{Sound, frame_count};

const IDOL: &str = include_str!("../../../assets/music/idol.toml");

/// How much louder the sound is just after a time than just before. Treble counts most, as it does for
/// an onset detector.
fn rise_db(sound: &Sound, time_s: f32) -> f32 {
    let energy = |from_s: f32| {
        let frames = &sound.frames[frame_count(from_s)..][..frame_count(0.01)];
        frames.windows(2).map(|pair| (pair[1] - pair[0]).length_squared()).sum::<f32>()
    };
    10.0 * (energy(time_s) / energy(time_s - 0.01)).log10()
}

#[test]
fn every_tune_has_an_onset_on_each_beat_the_right_loudness_and_a_silent_end() {
    for file in std::fs::read_dir("assets/music").unwrap() {
        let path = file.unwrap().path();
        let tune: Tune = toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let (bpm, beats, last_hit) = tune.timing();
        let duration_s = beats as f32 * 60.0 / bpm;
        let sound = tune.render(None, duration_s);
        for beat in 1..=last_hit {
            let rise_db = rise_db(&sound, beat as f32 * 60.0 / bpm);
            assert!(rise_db > 3.0, "{path:?} rises by {rise_db} dB at beat {beat}");
        }
        assert!((sound.loudness_lufs().unwrap() + 16.0).abs() < 0.5, "{path:?}");
        assert!(sound.peak() < 0.8, "{path:?}");
        assert!(sound.power(duration_s - 0.05, duration_s).max_element() < 1e-7, "{path:?}");
    }
}

#[test]
fn tune_is_repeated_or_cut_to_any_length_and_keeps_its_ending() {
    let tune: Tune = toml::from_str(IDOL).unwrap();
    for (bpm, beats) in [(200.0, 72), (90.0, 12)] {
        let beat_s = 60.0 / bpm;
        let sound = tune.render(Some(bpm), beats as f32 * beat_s);
        assert_eq!(sound.frames.len(), frame_count(beats as f32 * beat_s));
        let has_onset = |beat: &u32| rise_db(&sound, *beat as f32 * beat_s) > 3.0;
        assert_eq!(Vec::from_iter((1..beats).filter(has_onset)), Vec::from_iter(1..=beats - 4));
    }
    for duration_s in [0.0, 0.01, 0.7] {
        let frames = tune.render(None, duration_s).frames;
        assert!(frames.iter().all(|frame| frame.is_finite()));
        assert_eq!(frames.last().copied().unwrap_or_default(), Vec2::ZERO);
    }
}

#[test]
fn pattern_gives_its_notes_chord_tones_and_holds() {
    let pattern = Pattern::try_from("F#4-- . | Bb3 x 1 5' 7".to_owned()).unwrap();
    let chord = Chord::try_from("Am".to_owned()).ok();
    let played = pattern
        .hits
        .iter()
        .map(|hit| (hit.step, hit.held_steps, hit.tone.pitches(chord, Some(Pitch(60)))));
    let expected = [
        (0, 3, vec![66]),
        (4, 1, vec![58]),
        (5, 1, vec![69, 60, 64]),
        (6, 1, vec![69]),
        (7, 1, vec![88]),
        (8, 1, vec![81]),
    ];
    assert_eq!((Vec::from_iter(played), pattern.steps), (expected.into(), 9));
}

#[test]
fn mistake_in_a_tune_is_named() {
    for (right, wrong, reason) in [
        ("version = 1", "version = 2", "it is version 2"),
        ("\"pop-lead\"", "\"kazoo\"", "no instrument `kazoo`"),
        ("\"Em7\"", "\"H7\"", "`H7` is not a chord"),
        ("kick = \"x...\"", "kick = \"x..\"", "`kick` has 3 steps in a section of 16"),
        ("kick = \"x...\"", "kick = \"x.-é\"", "cannot play `-é`"),
        ("kick = \"x...\"", "kick = \"\"", "the pattern is empty"),
        ("kick = \"x...\"", "gong = \"x...\"", "no track `gong`"),
    ] {
        let error = toml::from_str::<Tune>(&IDOL.replacen(right, wrong, 1)).err().unwrap();
        assert!(error.message().contains(reason), "{error}");
    }
}

/// The pitch of a simple tone, from how often it crosses zero in mono.
fn crossings(sound: &Sound, from_s: f32) -> usize {
    let frames = &sound.frames[frame_count(from_s)..][..frame_count(0.08)];
    frames.windows(2).filter(|pair| pair[0].element_sum() * pair[1].element_sum() < 0.0).count()
}

#[test]
fn directions_differ_in_stereo_and_on_one_loudspeaker() {
    let [left, right, up, down] =
        [Earcon::Left, Earcon::Right, Earcon::Up, Earcon::Down].map(|it| it.render(0));
    let [from_left, from_right] = [&left, &right].map(|sound| sound.power(0.0, 0.5));
    assert!(from_left.x > 30.0 * from_left.y && from_right.y > 30.0 * from_right.x);
    assert!(rise_db(&right, 0.11) > 3.0 && rise_db(&left, 0.11) < 0.0, "right has two notes");
    assert!(crossings(&right, 0.02) > crossings(&left, 0.02) * 3 / 2);
    assert!(crossings(&up, 0.2) > crossings(&up, 0.01) * 5 / 4);
    assert!(crossings(&down, 0.01) > crossings(&down, 0.2) * 5 / 4);
    assert!(crossings(&Earcon::Left.render(12), 0.1).abs_diff(2 * crossings(&left, 0.1)) <= 2);
}

#[test]
fn every_earcon_is_heard_and_ends_in_silence() {
    for earcon in Earcon::iter() {
        let sound = earcon.render(0);
        assert!((-25.0..-16.0).contains(&sound.loudness_lufs().unwrap()), "{earcon:?}");
        assert_eq!(sound.frames.last(), Some(&Vec2::ZERO), "{earcon:?}");
    }
}
