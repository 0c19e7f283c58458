//! Sound: buffers, operators' sound files, a synthesiser for the built-in tunes, and live output.
//!
//! Every [`Sound`] is whole in memory, in stereo at one sample rate. That costs 23 MB a minute, and
//! makes mixing and seeking trivial. Only [`Device`] needs sound hardware.

mod decode;
mod device;
mod mixer;
mod score;
mod sound;
mod soundtrack;
mod synth;

pub use self::decode::{DecodeError, FILE_ENDINGS, SoundFile};
pub use self::device::{Device, DeviceError};
pub use self::mixer::{Mixer, MusicPosition};
pub use self::score::{Earcon, Tune};
pub use self::sound::{SAMPLE_RATE_HZ, Sound};
pub use self::soundtrack::{Music, MusicSource, Soundtrack};

/// The loudness of all music. It is usual for phones, where the clips are played.
const MUSIC_LUFS: f32 = -16.0;

fn gain_from_db(decibels: f32) -> f32 {
    10_f32.powf(decibels / 20.0)
}
