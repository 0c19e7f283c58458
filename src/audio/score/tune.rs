//! A tune's file, and its arrangement for a show of any tempo and length.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::mixdown::{Note, Track, mix_down};
use super::notation::{Chord, Pattern};
use crate::audio::{MUSIC_LUFS, Sound};

const VERSION: u32 = 1;
const STEPS_PER_BEAT: u32 = 4;
/// A dotted eighth.
const ECHO_BEATS: f32 = 0.75;
/// A note ends this many steps before the next could begin, so that a repeated one is heard twice.
const NOTE_GAP_STEPS: f32 = 0.2;
/// A crescendo begins at this share of its last velocity.
const CRESCENDO_FROM: f32 = 0.3;
/// The last chord dies away over this many beats.
const FADE_OUT_BEATS: f32 = 3.5;

/// A piece of music: an intro, any number of sections, and an ending that rings out.
#[derive(Deserialize)]
#[serde(try_from = "TuneFile")]
pub struct Tune(TuneFile);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TuneFile {
    version: u32,
    bpm: f32,
    beats_per_bar: u32,
    /// Semitones that are added to every note.
    #[serde(default)]
    transpose: i32,
    /// The share of a step by which every second step is late.
    #[serde(default)]
    swing: f32,
    tracks: BTreeMap<String, Track>,
    intro: Section,
    #[serde(rename = "section")]
    sections: Vec<Section>,
    ending: Section,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    bars: u32,
    /// They share its length equally.
    chords: Vec<Chord>,
    /// The tracks that grow louder through it.
    #[serde(default)]
    crescendo: Vec<String>,
    /// A pattern for each track that plays. It repeats until the section ends.
    play: BTreeMap<String, Pattern>,
}

impl TryFrom<TuneFile> for Tune {
    type Error = String;

    fn try_from(file: TuneFile) -> Result<Self, String> {
        if file.version != VERSION {
            return Err(format!("it is version {}, and only {VERSION} can be read", file.version));
        }
        if !(file.bpm > 0.0 && file.beats_per_bar > 0 && !file.sections.is_empty()) {
            return Err("it needs a tempo, a beat in its bar and a section".into());
        }
        for section in file.sections.iter().chain([&file.intro, &file.ending]) {
            if section.bars == 0 || section.chords.is_empty() {
                return Err("each section needs a bar and a chord".into());
            }
            let mut names = section.play.keys().chain(&section.crescendo);
            if let Some(name) = names.find(|name| !file.tracks.contains_key(*name)) {
                return Err(format!("there is no track `{name}`"));
            }
            let steps = section.bars * file.steps_per_bar();
            for (name, Pattern { steps: own, .. }) in &section.play {
                if !steps.is_multiple_of(*own) {
                    return Err(format!("`{name}` has {own} steps in a section of {steps}"));
                }
            }
        }
        Ok(Self(file))
    }
}

impl Tune {
    /// The first beat is at time 0, and the last frame is silent. Without a `bpm`, it has its own.
    pub fn render(&self, bpm: Option<f32>, duration_s: f32) -> Sound {
        let Self(file) = self;
        let beat_s = 60.0 / f64::from(bpm.unwrap_or(file.bpm));
        let step_s = beat_s / f64::from(STEPS_PER_BEAT);
        let bars = f64::from(duration_s) / beat_s / f64::from(file.beats_per_bar);
        let arrangement = file.arrange(bars.round() as u32);
        let parts = file.tracks.iter().map(|(name, track)| {
            let notes = arrangement.iter().flat_map(|passage| file.notes(name, passage, step_s));
            (track, notes.collect())
        });
        let mut sound = mix_down(&Vec::from_iter(parts), duration_s, ECHO_BEATS * beat_s as f32);
        sound.normalise(MUSIC_LUFS);
        sound.fade_out((FADE_OUT_BEATS * beat_s as f32).min(duration_s / 2.0));
        sound
    }

    /// Its tempo and its length in beats as it is written, and the beat on which its ending falls.
    #[cfg(test)]
    pub fn timing(&self) -> (f32, u32, u32) {
        let Self(file) = self;
        let bars = file.intro.bars + file.sections.iter().map(|section| section.bars).sum::<u32>();
        (file.bpm, (bars + file.ending.bars) * file.beats_per_bar, bars * file.beats_per_bar)
    }
}

/// A section in its place. It may be cut short.
struct Passage<'a> {
    section: &'a Section,
    first_bar: u32,
    bars: u32,
}

impl TuneFile {
    fn steps_per_bar(&self) -> u32 {
        self.beats_per_bar * STEPS_PER_BEAT
    }

    /// The intro, and then the sections over and over, until only the ending has room.
    fn arrange(&self, bars: u32) -> Vec<Passage<'_>> {
        let ending_bar = bars.saturating_sub(self.ending.bars);
        let mut passages = Vec::new();
        let mut first_bar = 0;
        for section in [&self.intro].into_iter().chain(self.sections.iter().cycle()) {
            if first_bar >= ending_bar {
                break;
            }
            passages.push(Passage {
                section,
                first_bar,
                bars: section.bars.min(ending_bar - first_bar),
            });
            first_bar += section.bars;
        }
        passages.push(Passage {
            section: &self.ending,
            first_bar: ending_bar,
            bars: self.ending.bars,
        });
        passages
    }

    /// What one track plays in a passage.
    fn notes(&self, track: &str, passage: &Passage, step_s: f64) -> Vec<Note> {
        let Passage { section, first_bar, bars } = *passage;
        let Some(pattern) = section.play.get(track) else { return Vec::new() };
        let [first_step, steps, whole_steps] =
            [first_bar, bars, section.bars].map(|bars| bars * self.steps_per_bar());
        let softest =
            if section.crescendo.iter().any(|name| name == track) { CRESCENDO_FROM } else { 1.0 };
        let repeats = (0..steps).step_by(pattern.steps as usize);
        let hits =
            repeats.flat_map(|from| pattern.hits.iter().map(move |hit| (from + hit.step, hit)));
        let mut notes = Vec::new();
        for (step, hit) in hits.filter(|(step, _)| *step < steps) {
            let chord = section.chords[step as usize * section.chords.len() / whole_steps as usize];
            let swung_step =
                f64::from(first_step + step) + f64::from(self.swing * (step % 2) as f32);
            let held_steps = hit.held_steps.min(steps - step) as f32 - NOTE_GAP_STEPS;
            let dynamics = softest + (1.0 - softest) * step as f32 / whole_steps as f32;
            let pitches = hit.tone.pitches(Some(chord), self.tracks[track].lowest);
            notes.extend(pitches.into_iter().map(|pitch| Note {
                start_s: swung_step * step_s,
                held_s: held_steps * step_s as f32,
                pitch: pitch + self.transpose,
                velocity: hit.velocity * dynamics,
            }));
        }
        notes
    }
}
