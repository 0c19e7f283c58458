//! The music of one show, and of a loop of shows.
//!
//! Music is rendered or decoded when it is first needed, and then kept. So making a soundtrack costs
//! nothing, and never delays an avatar.

use std::sync::{Arc, OnceLock};

use glam::Vec2;

use super::sound::{Sound, frame_count};
use super::{MUSIC_LUFS, SoundFile, Tune};

/// A file that is longer than its show fades over this long, and any other cut over this long.
const SHOW_END_FADE_S: f32 = 0.5;
const CUT_FADE_S: f32 = 0.003;

/// The music of one show.
pub struct Music {
    source: MusicSource,
    start_s: f32,
    show_s: f32,
    /// From the start of the show on.
    sound: OnceLock<Sound>,
}

pub enum MusicSource {
    /// Without a `bpm`, the tune has its own.
    Tune {
        tune: Arc<Tune>,
        bpm: Option<f32>,
    },
    File(SoundFile),
}

impl Music {
    /// It begins `start_s` into a show that is `show_s` long. If that is negative, so much of it is left out.
    pub fn new(source: MusicSource, start_s: f32, show_s: f32) -> Self {
        Self { source, start_s, show_s, sound: OnceLock::new() }
    }

    fn render(&self) -> Sound {
        let duration_s = self.show_s - self.start_s;
        let mut sound = match &self.source {
            MusicSource::Tune { tune, bpm } => tune.render(*bpm, duration_s),
            MusicSource::File(file) => decode(file, duration_s),
        };
        let shift = frame_count(self.start_s.abs());
        if self.start_s < 0.0 {
            sound.frames.drain(..shift.min(sound.frames.len()));
            sound.fade_in(CUT_FADE_S);
        } else {
            sound.frames.splice(..0, std::iter::repeat_n(Vec2::ZERO, shift));
        }
        sound
    }
}

fn decode(file: &SoundFile, duration_s: f32) -> Sound {
    let mut sound = file.read(duration_s).unwrap_or_else(|error| {
        tracing::warn!("a show plays without music: {error}");
        Sound::default()
    });
    let is_cut = sound.frames.len() >= frame_count(duration_s - CUT_FADE_S);
    sound.normalise(MUSIC_LUFS);
    sound.fade_out(if is_cut { SHOW_END_FADE_S.min(duration_s / 4.0) } else { CUT_FADE_S });
    sound
}

/// The music of a playlist, which loops.
#[derive(Default)]
pub struct Soundtrack {
    /// Each piece with its first frame, in order.
    pieces: Vec<(usize, Arc<Music>)>,
    loop_s: f64,
}

impl Soundtrack {
    /// Each piece comes with the time at which it begins, and they are in order.
    pub fn new(pieces: impl IntoIterator<Item = (f64, Arc<Music>)>, loop_s: f64) -> Self {
        let pieces = pieces.into_iter().map(|(start_s, music)| (frame_count(start_s), music));
        Self { pieces: pieces.collect(), loop_s }
    }

    pub fn is_silent(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Renders or decodes each piece that has not been.
    pub fn prepare(&self) {
        for (_, music) in &self.pieces {
            music.sound.get_or_init(|| music.render());
        }
    }

    /// What is heard from a time on, for a file.
    pub fn excerpt(&self, from_s: f64, duration_s: f64) -> Sound {
        self.prepare();
        let first = self.index_at(from_s);
        let frames = (first..first + frame_count(duration_s)).map(|index| self.frame(index));
        let mut sound = Sound { frames: frames.collect() };
        sound.fade_in(CUT_FADE_S);
        sound.fade_out(CUT_FADE_S);
        sound
    }

    /// Whether it would sound the same as `other`. A change of clothes makes a new avatar with the same music.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other]
            .map(|it| it.pieces.iter().map(|(start, music)| (*start, Arc::as_ptr(music))));
        self.loop_s == other.loop_s && own.eq(others)
    }

    pub(super) fn loop_frames(&self) -> usize {
        frame_count(self.loop_s).max(1)
    }

    /// The index in the loop of the frame for a time, which may be in any loop.
    pub(super) fn index_at(&self, time_s: f64) -> usize {
        frame_count(time_s.rem_euclid(self.loop_s))
    }

    /// It never waits: a piece that is not prepared is silent.
    pub(super) fn frame(&self, index: usize) -> Vec2 {
        let index = index % self.loop_frames();
        let piece = self.pieces.iter().rfind(|(start, _)| *start <= index);
        let frame = piece.and_then(|(start, music)| music.sound.get()?.frames.get(index - start));
        frame.copied().unwrap_or_default()
    }
}

#[cfg(test)]
impl Music {
    /// Music that is prepared already.
    pub(super) fn of_sound(sound: Sound) -> Arc<Self> {
        let tune = toml::from_str(tests::GREETING).unwrap();
        let source = MusicSource::Tune { tune: Arc::new(tune), bpm: None };
        Arc::new(Self { sound: sound.into(), ..Self::new(source, 0.0, 0.0) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub const GREETING: &str = include_str!("../../assets/music/greeting.toml");

    #[test]
    fn music_may_begin_after_its_show_or_before_it() {
        let tune = Arc::new(toml::from_str::<Tune>(GREETING).unwrap());
        let render = |start_s: f32| {
            let source = MusicSource::Tune { tune: tune.clone(), bpm: None };
            Music::new(source, start_s, 3.0 + start_s).render().frames
        };
        let (plain, second) = (render(0.0), frame_count(1.0));
        assert_eq!(render(1.0), [&vec![Vec2::ZERO; second][..], &plain].concat());
        assert_eq!(render(-1.0)[second..], plain[2 * second..]);
    }

    #[test]
    fn excerpt_has_each_piece_at_its_time_and_goes_round_the_loop() {
        let level =
            |level| Music::of_sound(Sound { frames: vec![Vec2::splat(level); frame_count(1.0)] });
        let soundtrack = Soundtrack::new([(0.0, level(0.25)), (2.0, level(0.5))], 3.0);
        let sound = soundtrack.excerpt(3e6 + 1.5, 3.0);
        let heard =
            [0.499, 0.5, 1.499, 1.5, 2.499, 2.5].map(|time_s| sound.frames[frame_count(time_s)].x);
        assert_eq!(heard, [0.0, 0.5, 0.5, 0.25, 0.25, 0.0]);
        assert_eq!(sound.frames.len(), frame_count(3.0));
    }
}
