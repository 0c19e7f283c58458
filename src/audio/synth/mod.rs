//! A subtractive synthesiser. An instrument is a few layers, each an oscillator, a filter and an
//! envelope. The instruments are in `assets/instruments.toml`, which explains each number.
//!
//! It renders whole notes ahead of time, so a note cannot be changed once it has begun.

mod effects;
mod filter;
mod oscillator;

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::Vec2;
use serde::Deserialize;

pub use self::effects::{add_echo, add_reverb, pan_gains};
use self::filter::{Filter, Pass};
use self::oscillator::{Oscillator, Wave};
use super::gain_from_db;
use super::sound::{Sound, frame_count, seconds};

static INSTRUMENTS: LazyLock<BTreeMap<String, Vec<Layer>>> = LazyLock::new(|| {
    let text = include_str!("../../../assets/instruments.toml");
    toml::from_str(text).expect("assets/instruments.toml is checked by the tests")
});

/// Pitch and cutoff change once in this many frames, which is too often to be heard.
const CONTROL_FRAMES: usize = 16;
/// An exponential decay has fallen by 60 dB after this many time constants.
const TIME_CONSTANTS: f32 = 6.9;
const VIBRATO_HZ: f32 = 5.5;
/// Vibrato grows over this long, as a singer's does.
const VIBRATO_ONSET_S: f32 = 0.35;
/// How far to the sides the outer voices of a unison are.
const UNISON_PAN: f32 = 0.8;

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Instrument(&'static [Layer]);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Layer {
    wave: Wave,
    db: f32,
    ratio: f32,
    hz: Option<f32>,
    voices: u8,
    detune_cents: f32,
    vibrato_cents: f32,
    bend: Sweep,
    filter: Option<FilterSpec>,
    delay_s: f32,
    attack_s: f32,
    decay_s: f32,
    sustain: f32,
    release_s: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FilterSpec {
    pass: Pass,
    hz: f32,
    #[serde(default = "filter::flat_q")]
    q: f32,
    #[serde(default)]
    sweep: Sweep,
}

/// A frequency that begins so many octaves away, and settles with this time constant in seconds.
#[derive(Deserialize)]
struct Sweep(f32, f32);

impl Default for Sweep {
    fn default() -> Self {
        Self(0.0, 1.0)
    }
}

impl Sweep {
    fn octaves_at(&self, time_s: f32) -> f32 {
        self.0 * (-time_s / self.1).exp()
    }
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            wave: Wave::Sine,
            db: 0.0,
            ratio: 1.0,
            hz: None,
            voices: 1,
            detune_cents: 0.0,
            vibrato_cents: 0.0,
            bend: Sweep::default(),
            filter: None,
            delay_s: 0.0,
            attack_s: 0.002,
            decay_s: 1.0,
            sustain: 0.0,
            release_s: None,
        }
    }
}

impl TryFrom<String> for Instrument {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let layers = INSTRUMENTS.get(&name);
        layers.map(|layers| Self(layers)).ok_or(format!("there is no instrument `{name}`"))
    }
}

impl Instrument {
    /// One note, with its release. `pitch` is a MIDI note number.
    pub fn note(self, pitch: i32, held_s: f32) -> Sound {
        let hz = 440.0 * ((pitch - 69) as f32 / 12.0).exp2();
        let end_s = self.0.iter().map(|layer| layer.delay_s + layer.length_s(held_s));
        let mut note = Sound::silence(end_s.fold(0.0, f32::max));
        let mut random = fastrand::Rng::with_seed(pitch.unsigned_abs().into());
        for layer in self.0 {
            layer.add_to(&mut note.frames[frame_count(layer.delay_s)..], hz, held_s, &mut random);
        }
        note
    }
}

impl Layer {
    fn length_s(&self, held_s: f32) -> f32 {
        self.release_s.map_or(self.attack_s + self.decay_s, |release_s| held_s + release_s)
    }

    /// The envelope.
    fn level_at(&self, time_s: f32, held_s: f32) -> f32 {
        let fall =
            |since_s: f32, length_s: f32| (-TIME_CONSTANTS * since_s.max(0.0) / length_s).exp();
        let attack = (time_s / self.attack_s).min(1.0);
        let decay = fall(time_s - self.attack_s, self.decay_s);
        let release = self.release_s.map_or(1.0, |release_s| fall(time_s - held_s, release_s));
        attack * (self.sustain + (1.0 - self.sustain) * decay) * release
    }

    fn hz_at(&self, time_s: f32, note_hz: f32) -> f32 {
        let vibrato = (time_s / VIBRATO_ONSET_S).min(1.0) * (TAU * VIBRATO_HZ * time_s).sin();
        let octaves = self.bend.octaves_at(time_s) + vibrato * self.vibrato_cents / 1200.0;
        self.hz.unwrap_or(note_hz * self.ratio) * octaves.exp2()
    }

    /// The voices of its unison. Each has a ratio to the layer's frequency, and a gain to each side.
    fn voices(&self, random: &mut fastrand::Rng) -> Vec<(Oscillator, f32, Vec2)> {
        let count = f32::from(self.voices);
        let voice = |index: u8| {
            let side = (2.0 * f32::from(index) + 1.0 - count) / (count - 1.0).max(1.0);
            // Voices that began in phase would sound like one, and then like a flanger.
            let phase = if self.voices > 1 { random.f32() } else { 0.0 };
            let gains = pan_gains(side * UNISON_PAN) * gain_from_db(self.db) / count.sqrt();
            let detune = (side * self.detune_cents / 1200.0).exp2();
            (Oscillator::new(self.wave, phase, random.fork()), detune, gains)
        };
        (0..self.voices).map(voice).collect()
    }

    fn add_to(&self, frames: &mut [Vec2], note_hz: f32, held_s: f32, random: &mut fastrand::Rng) {
        let length = frame_count(self.length_s(held_s)).min(frames.len());
        let mut voices = self.voices(random);
        let mut filter = Filter::default();
        let mut level = 0.0;
        for (index, frames) in frames[..length].chunks_mut(CONTROL_FRAMES).enumerate() {
            let [from_s, to_s] = [index, index + 1].map(|index| seconds(index * CONTROL_FRAMES));
            let mut block = [Vec2::ZERO; CONTROL_FRAMES];
            let hz = self.hz_at(from_s, note_hz);
            for (oscillator, detune, gains) in &mut voices {
                oscillator.add_to(&mut block, hz * *detune, *gains);
            }
            if let Some(FilterSpec { pass, hz, q, sweep }) = &self.filter {
                filter.run(&mut block, *pass, hz * sweep.octaves_at(from_s).exp2(), *q);
            }
            let step = (self.level_at(to_s, held_s) - level) / CONTROL_FRAMES as f32;
            for (frame, sample) in frames.iter_mut().zip(block) {
                *frame += sample * level;
                level += step;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instrument_sounds_and_begins_and_ends_without_a_click() {
        for (name, layers) in INSTRUMENTS.iter() {
            for (pitch, held_s) in [(36, 0.05), (69, 0.5), (100, 2.0)] {
                let note = Instrument(layers).note(pitch, held_s);
                assert!(note.frames.iter().all(|frame| frame.is_finite()), "{name}");
                assert!((0.01..8.0).contains(&note.peak()), "{name}: {}", note.peak());
                assert_eq!(note.frames[0], Vec2::ZERO, "{name}");
                assert!(note.frames.last().unwrap().length() < 0.005 * note.peak(), "{name}");
            }
        }
    }
}
