//! A stereo sound in memory, and what is done to a whole one: resampling, levelling and fading.

use ebur128::{EbuR128, Mode};
use glam::Vec2;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction};

use super::gain_from_db;

pub const SAMPLE_RATE_HZ: u32 = 48_000;
/// The sample rates that are converted.
const RATES_HZ: std::ops::RangeInclusive<u32> = 1000..=768_000;
const RESAMPLER_TAPS: usize = 128;
const RESAMPLER_CHUNK_FRAMES: usize = 1024;
/// A quieter sound is left quiet, as more gain would only bring up its noise.
const MAX_GAIN_DB: f32 = 24.0;
/// The limiter leaves room for the overshoot of an AAC encoder.
const CEILING_DB: f32 = -2.0;
/// How long before a peak the limiter begins to turn down, and how long it takes to recover from silence.
const LIMITER_ATTACK_S: f32 = 0.004;
const LIMITER_RELEASE_S: f32 = 0.15;

/// The sample rate of a sound that cannot be converted.
#[derive(Debug, thiserror::Error)]
#[error("its sample rate of {0} Hz is not from {min} to {max} Hz", min = RATES_HZ.start(), max = RATES_HZ.end())]
pub struct UnusableRate(u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sound {
    /// Left and right, at [`SAMPLE_RATE_HZ`]. Full scale is 1.
    pub frames: Vec<Vec2>,
}

/// The number of frames in a length of time.
pub(super) fn frame_count(seconds: impl Into<f64>) -> usize {
    (seconds.into() * f64::from(SAMPLE_RATE_HZ)).round() as usize
}

/// The length of a number of frames.
pub(super) fn seconds(frames: usize) -> f32 {
    frames as f32 / SAMPLE_RATE_HZ as f32
}

impl Sound {
    pub fn silence(duration_s: impl Into<f64>) -> Self {
        Self { frames: vec![Vec2::ZERO; frame_count(duration_s)] }
    }

    /// Converts frames that are at another sample rate.
    pub fn resampled(frames: Vec<Vec2>, rate_hz: u32) -> Result<Self, UnusableRate> {
        if rate_hz == SAMPLE_RATE_HZ || frames.is_empty() {
            return Ok(Self { frames });
        }
        let resample = || {
            let ratio = f64::from(SAMPLE_RATE_HZ) / f64::from(rate_hz);
            let sinc = SincInterpolationParameters::new(RESAMPLER_TAPS, WindowFunction::Blackman2);
            let chunk = RESAMPLER_CHUNK_FRAMES;
            let resampler = Async::<f32>::new_sinc(ratio, 1.0, &sinc, chunk, 2, FixedAsync::Input);
            let input = InterleavedSlice::new(bytemuck::cast_slice(&frames), 2, frames.len());
            let output = resampler.ok()?.process_all(&input.ok()?, frames.len(), None).ok()?;
            Some(Self { frames: bytemuck::pod_collect_to_vec(&output.take_data()) })
        };
        RATES_HZ.contains(&rate_hz).then(resample).flatten().ok_or(UnusableRate(rate_hz))
    }

    /// The integrated loudness, by EBU R 128. It is None for silence, and for less than 0.4 s.
    pub fn loudness_lufs(&self) -> Option<f32> {
        let mut meter = EbuR128::new(2, SAMPLE_RATE_HZ, Mode::I).ok()?;
        meter.add_frames_f32(bytemuck::cast_slice(&self.frames)).ok()?;
        Some(meter.loudness_global().ok()? as f32).filter(|lufs| lufs.is_finite())
    }

    /// Brings it to a loudness, and limits its peaks.
    pub fn normalise(&mut self, lufs: f32) {
        let gain = gain_from_db((lufs - self.loudness_lufs().unwrap_or(lufs)).min(MAX_GAIN_DB));
        let ceiling = gain_from_db(CEILING_DB);
        let headroom = |frame: &Vec2| (ceiling / (gain * frame.abs().max_element())).min(1.0);
        let mut limits = Vec::from_iter(self.frames.iter().map(headroom));
        limit_rise(limits.iter_mut(), LIMITER_RELEASE_S);
        limit_rise(limits.iter_mut().rev(), LIMITER_ATTACK_S);
        for (frame, limit) in self.frames.iter_mut().zip(limits) {
            *frame *= gain * limit;
        }
    }

    pub fn fade_in(&mut self, duration_s: f32) {
        fade_from_silence(self.frames.iter_mut(), duration_s);
    }

    /// Its last frame is then silent.
    pub fn fade_out(&mut self, duration_s: f32) {
        fade_from_silence(self.frames.iter_mut().rev(), duration_s);
    }
}

/// Lowers gains so that none rises faster than from 0 to 1 in `rise_s`.
fn limit_rise<'a>(gains: impl Iterator<Item = &'a mut f32>, rise_s: f32) {
    let step = seconds(1) / rise_s;
    let mut last = 1.0;
    for gain in gains {
        *gain = gain.min(last + step);
        last = *gain;
    }
}

fn fade_from_silence<'a>(frames: impl Iterator<Item = &'a mut Vec2>, duration_s: f32) {
    for (index, frame) in frames.take(frame_count(duration_s)).enumerate() {
        *frame *= (seconds(index) / duration_s).powi(2);
    }
}

#[cfg(test)]
impl Sound {
    pub fn peak(&self) -> f32 {
        self.frames.iter().map(|frame| frame.abs().max_element()).fold(0.0, f32::max)
    }

    /// The mean square of each channel, between two times.
    pub fn power(&self, from_s: f32, to_s: f32) -> Vec2 {
        let frames = &self.frames[frame_count(from_s)..frame_count(to_s).min(self.frames.len())];
        frames.iter().map(|frame| frame * frame).sum::<Vec2>() / frames.len() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampling_keeps_the_length_and_the_time_of_a_click() {
        for rate_hz in [8000, 22_050, 44_100, 96_000] {
            let mut frames = vec![Vec2::ZERO; rate_hz as usize];
            frames[rate_hz as usize / 2] = Vec2::X;
            let sound = Sound::resampled(frames, rate_hz).unwrap();
            assert!(sound.frames.len().abs_diff(frame_count(1.0)) <= 1);
            let click = sound.frames.iter().position(|frame| frame.x == sound.peak()).unwrap();
            assert!(click.abs_diff(frame_count(0.5)) < frame_count(0.0005), "{rate_hz}: {click}");
        }
        assert!(Sound::resampled(vec![Vec2::ONE], 0).is_err());
    }

    #[test]
    fn normalising_reaches_the_loudness_and_holds_a_peak_under_the_ceiling() {
        let tone =
            (0..frame_count(2.0)).map(|index| Vec2::splat(0.02 * (index as f32 / 8.0).sin()));
        let mut sound = Sound { frames: tone.collect() };
        sound.frames[5000] = Vec2::ONE;
        sound.normalise(-16.0);
        assert!((sound.loudness_lufs().unwrap() + 16.0).abs() < 0.5);
        assert!(sound.peak() <= gain_from_db(CEILING_DB) + 1e-6);
    }

    #[test]
    fn silence_and_nothing_stay_as_they_are() {
        for duration_s in [0.0, 1.0] {
            let mut sound = Sound::silence(duration_s);
            sound.normalise(-16.0);
            sound.fade_out(2.0);
            assert_eq!(sound, Sound::silence(duration_s));
        }
    }
}
