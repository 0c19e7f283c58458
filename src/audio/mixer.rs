//! Mixes what the booth plays now: signals, one voice, and music that follows the picture's clock.
//!
//! It has no clock or device of its own. Music runs at the device's rate, and crossfades to the
//! picture's time only when the two are too far apart. So its pitch never wavers.

use std::sync::Arc;

use glam::Vec2;

use super::sound::{Sound, frame_count, seconds};
use super::{Soundtrack, gain_from_db};

/// Music may be this far from the picture. It is about one frame of video.
const MAX_DRIFT_S: f32 = 0.035;
/// The times that a gain takes from 0 to 1. A rise is quick, to keep a first beat.
const RISE_S: f32 = 0.02;
const FALL_S: f32 = 0.12;
/// How far the voice turns down the music and the signals, and how slowly they go and come back.
const DUCK_DB: [f32; 2] = [-12.0, -5.0];
const DUCK_S: f32 = 0.15;
/// Above this level, the sum is bent smoothly toward full scale.
const SOFT_CLIP_FROM: f32 = 0.8;

/// Where the picture is in its music.
#[derive(Clone)]
pub struct MusicPosition {
    pub soundtrack: Arc<Soundtrack>,
    pub time_s: f64,
    /// From 0 to 1.
    pub gain: f32,
}

#[derive(Default)]
pub struct Mixer {
    /// The gain of everything, from 0 to 1.
    pub gain: f32,
    applied_gain: Ramp,
    signals: Vec<Playing>,
    /// In these two, all but the last are fading out.
    voices: Vec<Playing>,
    playheads: Vec<Playhead>,
    ducking: Ramp,
}

/// A gain that moves toward its target at a limited speed.
#[derive(Clone, Copy, Default)]
struct Ramp {
    value: f32,
    target: f32,
}

struct Playing {
    frames: std::vec::IntoIter<Vec2>,
    gain: Ramp,
}

struct Playhead {
    soundtrack: Arc<Soundtrack>,
    index: usize,
    gain: Ramp,
}

impl Ramp {
    fn next(&mut self, rise_s: f32, fall_s: f32) -> f32 {
        self.value =
            self.target.clamp(self.value - seconds(1) / fall_s, self.value + seconds(1) / rise_s);
        self.value
    }

    fn is_off(self) -> bool {
        self.value == 0.0 && self.target == 0.0
    }
}

impl Playing {
    fn new(sound: Sound) -> Self {
        Self { frames: sound.frames.into_iter(), gain: Ramp { value: 1.0, target: 1.0 } }
    }

    fn next(&mut self) -> Vec2 {
        self.frames.next().unwrap_or_default() * self.gain.next(RISE_S, FALL_S)
    }

    fn is_over(&self) -> bool {
        self.frames.len() == 0 || self.gain.is_off()
    }
}

impl Playhead {
    fn next(&mut self) -> Vec2 {
        self.index += 1;
        self.soundtrack.frame(self.index - 1) * self.gain.next(RISE_S, FALL_S)
    }

    fn is_near(&self, position: &MusicPosition) -> bool {
        let length = self.soundtrack.loop_frames();
        let apart = self.index.abs_diff(self.soundtrack.index_at(position.time_s)) % length;
        self.soundtrack.is_same_as(&position.soundtrack)
            && apart.min(length - apart) <= frame_count(MAX_DRIFT_S)
    }
}

impl Mixer {
    /// Plays a sound over whatever else is playing.
    pub fn play(&mut self, sound: Sound) {
        self.signals.push(Playing::new(sound));
    }

    /// Fades out what is being said, and says this instead.
    pub fn say(&mut self, speech: Option<Sound>) {
        for voice in &mut self.voices {
            voice.gain.target = 0.0;
        }
        self.voices.extend(speech.map(Playing::new));
    }

    /// Sets where the music should be at the next frame that is mixed. None fades it out.
    pub fn follow(&mut self, position: Option<MusicPosition>) {
        for playhead in &mut self.playheads {
            playhead.gain.target = 0.0;
        }
        let Some(position) = position else { return };
        match self.playheads.last_mut().filter(|playhead| playhead.is_near(&position)) {
            Some(playhead) => playhead.gain.target = position.gain,
            None => self.playheads.push(Playhead {
                index: position.soundtrack.index_at(position.time_s),
                soundtrack: position.soundtrack,
                gain: Ramp { value: 0.0, target: position.gain },
            }),
        }
    }

    /// Fills `frames` with what comes next.
    pub fn mix(&mut self, frames: &mut [Vec2]) {
        self.applied_gain.target = self.gain;
        self.ducking.target = if self.voices.is_empty() { 0.0 } else { 1.0 };
        let depths = DUCK_DB.map(|decibels| 1.0 - gain_from_db(decibels));
        for frame in frames {
            let ducking = self.ducking.next(DUCK_S, DUCK_S);
            let [music_gain, signal_gain] = depths.map(|depth| 1.0 - depth * ducking);
            let music: Vec2 = self.playheads.iter_mut().map(Playhead::next).sum();
            let signals: Vec2 = self.signals.iter_mut().map(Playing::next).sum();
            let speech: Vec2 = self.voices.iter_mut().map(Playing::next).sum();
            let sum = music * music_gain + signals * signal_gain + speech;
            *frame = (sum * self.applied_gain.next(RISE_S, FALL_S)).map(soft_clip);
        }
        self.signals.retain(|signal| !signal.is_over());
        self.voices.retain(|voice| !voice.is_over());
        self.playheads.retain(|playhead| !playhead.gain.is_off());
    }
}

fn soft_clip(sample: f32) -> f32 {
    let (over, room) = (sample.abs() - SOFT_CLIP_FROM, 1.0 - SOFT_CLIP_FROM);
    if over > 0.0 {
        (SOFT_CLIP_FROM + room * (over / room).tanh()).copysign(sample)
    } else {
        sample
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::Music;

    const LOOP_S: f64 = 2.0;

    /// Its left channel is a quarter of the time in the loop, and its right channel is constant.
    fn position(time_s: f64) -> Option<MusicPosition> {
        static CLOCK: std::sync::LazyLock<Arc<Music>> = std::sync::LazyLock::new(|| {
            let frames = (0..frame_count(LOOP_S)).map(|index| Vec2::new(seconds(index) / 4.0, 0.5));
            Music::of_sound(Sound { frames: frames.collect() })
        });
        let soundtrack = Arc::new(Soundtrack::new([(0.0, CLOCK.clone())], LOOP_S));
        Some(MusicPosition { soundtrack, time_s, gain: 1.0 })
    }

    fn mixer() -> Mixer {
        Mixer { gain: 1.0, ..Mixer::default() }
    }

    /// The last frame of so much sound. None of it may jump.
    fn mix(mixer: &mut Mixer, duration_s: f32) -> Vec2 {
        let mut sound = Sound::silence(duration_s);
        sound.frames.chunks_mut(480).for_each(|block| mixer.mix(block));
        assert!(sound.frames.windows(2).all(|pair| (pair[0].y - pair[1].y).abs() < 0.002));
        *sound.frames.last().unwrap()
    }

    #[test]
    fn music_ignores_jitter_follows_a_jump_and_fades_when_the_picture_stops() {
        let mut mixer = mixer();
        let mut heard_s = |time_s| {
            mixer.follow(position(time_s));
            4.0 * mix(&mut mixer, 0.2).x
        };
        for (picture_s, expected_s) in
            [(1.5, 1.7), (1.72, 1.9), (1.88, 0.1), (2.11, 0.3), (5.0, 1.2)]
        {
            assert!((heard_s(picture_s) - expected_s).abs() < 1e-3, "at {picture_s}");
        }
        mixer.follow(None);
        assert_eq!(mix(&mut mixer, 0.2), Vec2::ZERO);
        assert!(mixer.playheads.is_empty());
    }

    #[test]
    fn voice_ducks_the_music_until_it_is_stopped() {
        let mut mixer = mixer();
        mixer.follow(position(0.0));
        mixer.say(Some(Sound::silence(5.0)));
        assert!((mix(&mut mixer, 0.3).y - 0.125).abs() < 0.001);
        mixer.say(None);
        assert_eq!(mix(&mut mixer, 0.4).y, 0.5);
    }

    #[test]
    fn many_loud_sounds_stay_within_full_scale_and_no_gain_is_silence() {
        let mut mixer = mixer();
        for _ in 0..5 {
            mixer.play(Sound { frames: vec![Vec2::X; frame_count(1.0)] });
        }
        assert!((0.9..=1.0).contains(&mix(&mut mixer, 0.1).x));
        mixer.gain = 0.0;
        assert_eq!(mix(&mut mixer, 0.2), Vec2::ZERO);
    }
}
