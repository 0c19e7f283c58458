//! A sound device, through ALSA. PulseAudio and PipeWire are reached through their ALSA plugins.
//!
//! Whoever owns the device writes to it, so there is no callback and no shared state. No call waits for
//! long, even if the device hangs.

use std::io;
use std::time::Duration;

use alsa::pcm::{Access, Format, Frames, HwParams};
use alsa::{Direction, PCM, ValueOr};
use glam::Vec2;

use super::sound::{SAMPLE_RATE_HZ, seconds};

/// 20 ms are mixed at a time.
const PERIOD_FRAMES: usize = 960;
/// The device holds this many periods, which outlasts a moment in which rendering has every core.
const PERIODS: usize = 4;
/// A device that takes nothing for this long has hung.
const STALL_MS: u32 = 2000;

#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    #[error("{}", io::Error::from_raw_os_error(.0.errno().abs()))]
    Alsa(#[from] alsa::Error),
    #[error("it has stopped taking sound")]
    Stalled,
}

pub struct Device {
    pcm: PCM,
}

impl Device {
    /// `name` is ALSA's, such as `default` or `plughw:1`.
    pub fn open(name: &str) -> Result<Self, DeviceError> {
        // Otherwise ALSA prints several lines for each try. This holds for the calling thread.
        alsa::Output::local_error_handler()?;
        let name = std::ffi::CString::new(name).unwrap_or_default();
        let pcm = PCM::open(&name, Direction::Playback, true)?;
        configure(&pcm)?;
        Ok(Self { pcm })
    }

    /// Waits until there is room, and plays the frames that `fill` makes. That is told how soon the
    /// first of them will be heard.
    pub fn play(&mut self, fill: impl FnOnce(&mut [Vec2], Duration)) -> Result<(), DeviceError> {
        match self.write_period(fill) {
            // The device ran dry, or the machine slept.
            Err(DeviceError::Alsa(error)) => Ok(self.pcm.try_recover(error, true)?),
            outcome => outcome,
        }
    }

    fn write_period(&self, fill: impl FnOnce(&mut [Vec2], Duration)) -> Result<(), DeviceError> {
        if !self.pcm.wait(Some(STALL_MS))? {
            return Err(DeviceError::Stalled);
        }
        let mut frames = [Vec2::ZERO; PERIOD_FRAMES];
        let count = (self.pcm.avail_update()? as usize).min(PERIOD_FRAMES);
        fill(&mut frames[..count], self.latency()?);
        let samples = frames.map(|frame| (frame * f32::from(i16::MAX)).round().as_i16vec2());
        self.pcm.io_i16()?.writei(bytemuck::cast_slice(&samples[..count]))?;
        if self.latency()?.is_zero() {
            // A device with no clock, such as a file, would take sound as fast as it can be mixed.
            std::thread::sleep(Duration::from_secs_f32(seconds(count)));
        }
        Ok(())
    }

    fn latency(&self) -> alsa::Result<Duration> {
        Ok(Duration::from_secs_f32(seconds(self.pcm.delay()?.max(0) as usize)))
    }
}

fn configure(pcm: &PCM) -> alsa::Result<()> {
    let wanted = HwParams::any(pcm)?;
    wanted.set_access(Access::RWInterleaved)?;
    wanted.set_format(Format::s16())?;
    wanted.set_channels(2)?;
    wanted.set_rate(SAMPLE_RATE_HZ, ValueOr::Nearest)?;
    wanted.set_period_size_near(PERIOD_FRAMES as Frames, ValueOr::Nearest)?;
    wanted.set_buffer_size_near((PERIODS * PERIOD_FRAMES) as Frames)?;
    pcm.hw_params(&wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_reach_alsa_as_they_were_mixed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut device = Device::open(&format!("file:'{}',raw", file.path().display())).unwrap();
        device.play(|frames, _| frames.fill(Vec2::new(1.0, -0.25))).unwrap();
        drop(device);
        let samples: Vec<i16> = bytemuck::pod_collect_to_vec(&std::fs::read(file).unwrap());
        assert_eq!(samples, [i16::MAX, -8192].repeat(PERIOD_FRAMES));
    }

    #[test]
    fn missing_device_is_an_error() {
        for name in ["no such device", "plughw:99", "", "a\0b"] {
            assert!(Device::open(name).is_err(), "{name}");
        }
    }
}
