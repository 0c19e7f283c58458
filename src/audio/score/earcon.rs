//! The booth's short signals, which are written in `assets/earcons.toml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::mixdown::{Note, Track, mix_down};
use super::notation::Pattern;
use crate::audio::Sound;

static SCORES: LazyLock<HashMap<Earcon, Score>> = LazyLock::new(|| {
    let text = include_str!("../../../assets/earcons.toml");
    toml::from_str(text).expect("assets/earcons.toml is checked by the tests")
});

/// The last notes ring for this long after their pattern, and fade over the second half of it.
const TAIL_S: f32 = 0.6;
const ECHO_DELAY_S: f32 = 0.18;

/// A short sound with one meaning. Directions are the visitor's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[serde(rename_all = "snake_case")]
pub enum Earcon {
    Left,
    Right,
    Up,
    Down,
    Ahead,
    /// Something else is wrong, which the screen or the voice names.
    Attention,
    Ready,
    Tick,
    Shutter,
    Reveal,
    Refusal,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Score {
    lufs: f32,
    step_s: f32,
    parts: Vec<(Track, Pattern)>,
}

impl Earcon {
    /// It is `transpose` semitones higher than it is written.
    pub fn render(self, transpose: i32) -> Sound {
        let Score { lufs, step_s, parts } = &SCORES[&self];
        let notes = |pattern: &Pattern| {
            let notes = pattern.hits.iter().flat_map(|hit| {
                hit.tone.pitches(None, None).into_iter().map(|pitch| Note {
                    start_s: (hit.step as f32 * step_s).into(),
                    held_s: hit.held_steps as f32 * step_s,
                    pitch: pitch + transpose,
                    velocity: hit.velocity,
                })
            });
            notes.collect()
        };
        let steps = parts.iter().map(|(_, pattern)| pattern.steps).max().unwrap_or(0);
        let parts = Vec::from_iter(parts.iter().map(|(track, pattern)| (track, notes(pattern))));
        let mut sound = mix_down(&parts, steps as f32 * step_s + TAIL_S, ECHO_DELAY_S);
        sound.normalise(*lufs);
        sound.fade_out(TAIL_S / 2.0);
        sound
    }
}
