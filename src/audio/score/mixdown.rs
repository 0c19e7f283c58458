//! Renders tracks of notes into one sound, with their panning, ducking and effects.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;
use rayon::prelude::*;
use serde::Deserialize;

use super::notation::Pitch;
use crate::audio::gain_from_db;
use crate::audio::sound::{Sound, frame_count, seconds};
use crate::audio::synth::{Instrument, add_echo, add_reverb, pan_gains};

/// Ducking takes this long to begin, so that it makes no click, and this long to end.
const DUCK_ATTACK_S: f32 = 0.004;
const DUCK_RELEASE_S: f32 = 0.22;
/// The fewest notes in a parallel task. A short signal is then one task, and never waits for a busy pool.
const NOTES_PER_TASK: usize = 2;

/// An instrument and its place in the mix.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Track {
    instrument: Instrument,
    /// The lowest note that it takes from a chord.
    pub lowest: Option<Pitch>,
    #[serde(default)]
    db: f32,
    /// From -1 on the left to 1 on the right.
    #[serde(default)]
    pan: f32,
    /// The shares of it that are sent to each effect.
    #[serde(default)]
    reverb: f32,
    #[serde(default)]
    echo: f32,
    /// The share by which it is turned down at each note of a side-chain track.
    #[serde(default)]
    duck: f32,
    #[serde(default)]
    side_chain: bool,
}

pub struct Note {
    pub start_s: f64,
    pub held_s: f32,
    /// A MIDI note number.
    pub pitch: i32,
    pub velocity: f32,
}

/// The sound is cut at `duration_s`, and its level is whatever the tracks add up to.
pub fn mix_down(parts: &[(&Track, Vec<Note>)], duration_s: f32, echo_delay_s: f32) -> Sound {
    let mut mix = Sound::silence(duration_s);
    let mut reverb = mix.frames.clone();
    let mut echo = mix.frames.clone();
    let ducking = ducking(parts, mix.frames.len());
    let mut stem = mix.frames.clone();
    for (track, notes) in parts {
        track.play(notes, &mut stem);
        let gains = pan_gains(track.pan) * gain_from_db(track.db);
        for (frame, depth) in stem.iter_mut().zip(&ducking) {
            *frame *= gains * (1.0 - track.duck * depth);
        }
        for (bus, send) in
            [(&mut mix.frames, 1.0), (&mut reverb, track.reverb), (&mut echo, track.echo)]
        {
            if send > 0.0 {
                add(bus, &stem, send);
            }
        }
    }
    add_echo(&mut mix.frames, echo, echo_delay_s);
    add_reverb(&mut mix.frames, reverb);
    mix
}

impl Track {
    /// Replaces `stem` with the plain sound of the notes.
    fn play(&self, notes: &[Note], stem: &mut [Vec2]) {
        stem.fill(Vec2::ZERO);
        // Most notes come many times, and each is synthesised once.
        let key = |note: &Note| (note.pitch, frame_count(note.held_s));
        let distinct = Vec::from_iter(BTreeSet::from_iter(notes.iter().map(key)));
        let synthesise =
            |(pitch, held)| ((pitch, held), self.instrument.note(pitch, seconds(held)));
        let sounds = distinct.into_par_iter().with_min_len(NOTES_PER_TASK).map(synthesise);
        let sounds: BTreeMap<_, _> = sounds.collect();
        for note in notes {
            let rest = stem.get_mut(frame_count(note.start_s)..).unwrap_or_default();
            add(rest, &sounds[&key(note)].frames, note.velocity);
        }
    }
}

/// It works on plain samples, which the compiler vectorises.
fn add(sum: &mut [Vec2], frames: &[Vec2], gain: f32) {
    let samples: &[f32] = bytemuck::cast_slice(frames);
    for (sum, sample) in bytemuck::cast_slice_mut::<_, f32>(sum).iter_mut().zip(samples) {
        *sum += sample * gain;
    }
}

/// For each frame, from 0 to 1: how far the side chain turns the other tracks down.
fn ducking(parts: &[(&Track, Vec<Note>)], frames: usize) -> Vec<f32> {
    let mut ducking = vec![0.0_f32; frames];
    for note in parts.iter().filter(|(track, _)| track.side_chain).flat_map(|(_, notes)| notes) {
        let following = ducking.iter_mut().skip(frame_count(note.start_s));
        for (index, depth) in following.take(frame_count(DUCK_RELEASE_S)).enumerate() {
            let attack = seconds(index) / DUCK_ATTACK_S;
            *depth = depth.max(attack.min(1.0 - (seconds(index) / DUCK_RELEASE_S).powi(2)));
        }
    }
    ducking
}
