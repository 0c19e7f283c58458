//! Reads an operator's sound file, of any sample rate and number of channels.
//!
//! The format is told from the contents. Only as much is decoded as is asked for.

use std::io;
use std::path::{Path, PathBuf};

use glam::Vec2;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as CodecError;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;

use super::sound::{Sound, UnusableRate};

/// The endings of sound files. Where several files have one name, the earlier ending is used.
pub const FILE_ENDINGS: [&str; 5] = ["wav", "flac", "ogg", "mp3", "m4a"];
/// This holds ten minutes at 96 kHz and 24 bits.
const MAX_FILE_MIB: u64 = 512;
/// A file of floats may hold anything. Beyond this many times full scale, a sample is damage.
const MAX_SAMPLE: f32 = 16.0;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct DecodeError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a file")]
    NotAFile,
    #[error("it is larger than the limit of {MAX_FILE_MIB} MiB")]
    TooLarge,
    #[error("it is not WAV, FLAC, Ogg Vorbis, MP3 or AAC, or it is damaged ({0})")]
    Codec(#[from] CodecError),
    #[error("it holds no sound")]
    Empty,
    #[error(transparent)]
    Rate(#[from] UnusableRate),
}

/// A file whose beginning has been decoded once.
pub struct SoundFile {
    path: PathBuf,
}

impl SoundFile {
    pub fn open(path: &Path) -> Result<Self, DecodeError> {
        let file = Self { path: path.into() };
        file.read(0.0)?;
        Ok(file)
    }

    /// Its first `duration_s`, or all of it if it is shorter.
    pub(super) fn read(&self, duration_s: f32) -> Result<Sound, DecodeError> {
        let sound = Reader::open(&self.path).and_then(|reader| reader.read(duration_s));
        sound.map_err(|cause| DecodeError { path: self.path.clone(), cause })
    }
}

struct Reader {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
}

impl Reader {
    fn open(path: &Path) -> Result<Self, Cause> {
        match std::fs::metadata(path)? {
            file if !file.is_file() => return Err(Cause::NotAFile),
            file if file.len() > MAX_FILE_MIB << 20 => return Err(Cause::TooLarge),
            _ => {}
        }
        let stream = MediaSourceStream::new(Box::new(std::fs::File::open(path)?), <_>::default());
        let probe = symphonia::default::get_probe();
        let format = probe.probe(&<_>::default(), stream, <_>::default(), <_>::default())?;
        let track = format.default_track(TrackType::Audio).ok_or(Cause::Empty)?;
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec.ok_or(Cause::Empty)?, &<_>::default())?;
        Ok(Self { track_id: track.id, format, decoder })
    }

    /// A file that is cut off or damaged partway gives what comes before that.
    fn read(mut self, duration_s: f32) -> Result<Sound, Cause> {
        let mut frames = Vec::new();
        let rate_hz = loop {
            let rate_hz = self.decode_packet(&mut frames)?.ok_or(Cause::Empty)?;
            if !frames.is_empty() {
                break rate_hz;
            }
        };
        let wanted = ((f64::from(duration_s) * f64::from(rate_hz)) as usize).max(1);
        while frames.len() < wanted && matches!(self.decode_packet(&mut frames), Ok(Some(_))) {}
        frames.truncate(wanted);
        Ok(Sound::resampled(frames, rate_hz)?)
    }

    /// Appends the track's next packet, and returns its sample rate. It is None at the end.
    fn decode_packet(&mut self, frames: &mut Vec<Vec2>) -> Result<Option<u32>, CodecError> {
        while let Some(packet) = self.format.next_packet()? {
            if packet.track_id != self.track_id {
                continue;
            }
            let decoded = match self.decoder.decode(&packet) {
                // The next packet may be whole.
                Err(CodecError::DecodeError(_)) => continue,
                decoded => decoded?,
            };
            let mut samples = Vec::new();
            decoded.copy_to_vec_interleaved(&mut samples);
            let channels = decoded.spec().channels().count().max(1);
            frames.extend(samples.chunks_exact(channels).map(stereo));
            return Ok(Some(decoded.spec().rate()));
        }
        Ok(None)
    }
}

/// The first two channels are left and right in every layout. Any others go to both, at half level.
fn stereo(channels: &[f32]) -> Vec2 {
    let frame = match channels {
        [left, right, others @ ..] => Vec2::new(*left, *right) + 0.5 * others.iter().sum::<f32>(),
        mono => Vec2::splat(mono.iter().sum()),
    };
    if frame.abs().cmple(Vec2::splat(MAX_SAMPLE)).all() { frame } else { Vec2::ZERO }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::super::sound::{frame_count, seconds};
    use super::*;

    /// Writes a second of sound, with a tone that begins halfway.
    fn encode(path: &Path, options: &str) {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args("-v error -f lavfi -i aevalsrc=0.5*cos(3000*t)*gte(t\\,0.5):d=1".split(' '));
        assert!(ffmpeg.args(options.split(' ')).arg(path).status().unwrap().success());
    }

    #[test]
    fn every_format_rate_and_layout_is_read_in_step() {
        let folder = tempfile::tempdir().unwrap();
        for (name, options, late_s) in [
            ("a.wav", "-ar 8000 -ac 1 -c:a pcm_u8", 0.0),
            ("b.wav", "-ar 96000 -ac 6 -c:a pcm_s24le", 0.0),
            ("c.wav", "-ar 48000 -ac 2 -c:a pcm_f32le", 0.0),
            ("d.flac", "-ar 22050 -ac 2", 0.0),
            ("e.ogg", "-ar 44100 -ac 2", 0.0),
            ("f.mp3", "-ar 44100 -ac 1", 0.0),
            // The reader does not drop the 1024 frames that an AAC encoder puts first.
            ("g.m4a", "-ar 48000 -ac 2", seconds(1024)),
        ] {
            let path = folder.path().join(name);
            encode(&path, options);
            let sound = SoundFile::open(&path).unwrap().read(0.8).unwrap();
            assert!(sound.frames.len().abs_diff(frame_count(0.8)) < 8, "{name}");
            let onset = sound.frames.iter().position(|frame| frame.min_element() > 0.15).unwrap();
            assert!((seconds(onset) - 0.5 - late_s).abs() < 0.003, "{name}: {}", seconds(onset));
        }
    }

    #[test]
    fn broken_file_is_refused_with_its_name_and_a_cut_one_gives_its_beginning() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("song.wav");
        encode(&path, "-ar 48000");
        let whole = std::fs::read(&path).unwrap();
        std::fs::write(&path, &whole[..whole.len() / 2]).unwrap();
        let cut = SoundFile::open(&path).unwrap().read(5.0).unwrap();
        assert!((0.4..0.5).contains(&seconds(cut.frames.len())));

        let refusal = || SoundFile::open(&path).err().unwrap().to_string();
        for bytes in [b"", &b"<html>Not found</html>"[..], &whole[..30]] {
            std::fs::write(&path, bytes).unwrap();
            assert!(refusal().contains("song.wav: it is not WAV"), "{}", refusal());
        }
        std::fs::File::create(&path).unwrap().set_len((MAX_FILE_MIB << 20) + 1).unwrap();
        assert!(refusal().ends_with("the limit of 512 MiB"));
    }

    #[test]
    fn fuzzed_files_are_read_or_refused() {
        let folder = tempfile::tempdir().unwrap();
        let originals = FILE_ENDINGS.map(|ending| {
            let path = folder.path().join("short").with_extension(ending);
            encode(&path, "-ss 0.45 -t 0.1 -ar 48000");
            std::fs::read(path).unwrap()
        });
        let path = folder.path().join("damaged");
        crate::fuzz::run(&originals, |bytes| {
            std::fs::write(&path, bytes).unwrap();
            drop(SoundFile::open(&path).and_then(|file| file.read(0.1)));
        });
    }

    #[test]
    fn samples_that_are_not_numbers_become_silence() {
        for sample in [f32::NAN, f32::INFINITY, -1e30] {
            assert_eq!(stereo(&[0.5, sample]), Vec2::ZERO);
        }
    }
}
