//! Oscillators. The saw and the square are band-limited by PolyBLEP, which is cheap and leaves a
//! little aliasing near the top of the spectrum.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::Deserialize;

use crate::audio::SAMPLE_RATE_HZ;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wave {
    Sine,
    Saw,
    Square,
    Noise,
}

pub struct Oscillator {
    wave: Wave,
    /// From 0 to 1.
    phase: f32,
    random: fastrand::Rng,
}

impl Oscillator {
    pub fn new(wave: Wave, phase: f32, random: fastrand::Rng) -> Self {
        Self { wave, phase, random }
    }

    /// A frequency that the sample rate cannot hold adds nothing.
    pub fn add_to(&mut self, frames: &mut [Vec2], hz: f32, gains: Vec2) {
        let step = hz / SAMPLE_RATE_HZ as f32;
        if step >= 0.5 {
            return;
        }
        let mut phase = self.phase;
        let phases = std::iter::repeat_with(|| {
            let next = wrap(phase + step);
            std::mem::replace(&mut phase, next)
        });
        match self.wave {
            Wave::Sine => add(frames, gains, phases.map(sine)),
            Wave::Saw => add(frames, gains, phases.map(|phase| saw(phase, step))),
            Wave::Square => add(frames, gains, phases.map(|phase| square(phase, step))),
            Wave::Noise => add(frames, gains, phases.map(|_| 2.0 * self.random.f32() - 1.0)),
        }
        self.phase = phase;
    }
}

fn add(frames: &mut [Vec2], gains: Vec2, samples: impl Iterator<Item = f32>) {
    for (frame, sample) in frames.iter_mut().zip(samples) {
        *frame += gains * sample;
    }
}

/// The Taylor series on a quarter turn each way. Its error is below -75 dB.
fn sine(phase: f32) -> f32 {
    let x = TAU * (0.25 - (0.25 - (phase - 0.5).abs()).abs()).copysign(0.5 - phase);
    let square = x * x;
    x * (1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0 - square * (1.0 / 5040.0))))
}

fn square(phase: f32, step: f32) -> f32 {
    saw(phase, step) - saw(wrap(phase + 0.5), step)
}

fn wrap(phase: f32) -> f32 {
    if phase >= 1.0 { phase - 1.0 } else { phase }
}

/// It falls, so that its fundamental is in phase with a sine, and adds to one in another layer.
fn saw(phase: f32, step: f32) -> f32 {
    let poly_blep = if phase < step {
        (1.0 - phase / step).powi(2)
    } else if phase > 1.0 - step {
        -(1.0 - (1.0 - phase) / step).powi(2)
    } else {
        0.0
    };
    1.0 - 2.0 * phase - poly_blep
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_is_close_to_the_true_one() {
        for phase in (0..100).map(|step| step as f32 / 100.0) {
            assert!((sine(phase) - (TAU * phase).sin()).abs() < 1.7e-4, "{phase}");
        }
    }

    #[test]
    fn saw_has_its_harmonics_and_little_aliasing() {
        let mut frames = vec![Vec2::ZERO; SAMPLE_RATE_HZ as usize / 10];
        Oscillator::new(Wave::Saw, 0.0, fastrand::Rng::new()).add_to(&mut frames, 2300.0, Vec2::X);
        let amplitude = |hz: f32| {
            let turn = |index: usize| TAU * (hz * index as f32 / SAMPLE_RATE_HZ as f32).fract();
            let terms = frames.iter().enumerate();
            terms
                .map(|(index, frame)| Vec2::from_angle(turn(index)) * frame.x)
                .sum::<Vec2>()
                .length()
        };
        assert!((amplitude(4600.0) / amplitude(2300.0) - 0.5).abs() < 0.03);
        // The 20th harmonic folds to here. In a plain saw it is a twentieth of the first.
        assert!(amplitude(2000.0) < 0.001 * amplitude(2300.0));
    }
}
