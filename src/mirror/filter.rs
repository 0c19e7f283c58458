//! The One Euro filter of Casiez, Roussel and Vogel: a low-pass filter whose cutoff rises with speed.
//!
//! It is smooth at rest and lags little in motion, at any frame rate.

use std::f32::consts::TAU;

/// The cutoff of the estimate of speed. It is higher than the paper's, as a face starts abruptly.
const SPEED_CUTOFF_HZ: f32 = 4.0;

/// How strongly a signal is smoothed.
#[derive(Clone, Copy)]
pub struct Smoothing {
    /// The cutoff at rest.
    pub cutoff_hz: f32,
    /// What a speed of one unit a second adds to the cutoff.
    pub hz_per_speed: f32,
}

/// The filter of one number.
#[derive(Clone, Copy, Default)]
pub struct OneEuro {
    value: Option<f32>,
    speed: f32,
}

impl OneEuro {
    /// Takes the next sample, and returns the smoothed value. The first sample passes unchanged.
    pub fn step(&mut self, sample: f32, elapsed_s: f32, smoothing: Smoothing) -> f32 {
        let last = self.value.unwrap_or(sample);
        let share = |cutoff_hz: f32| 1.0 - (-TAU * cutoff_hz * elapsed_s).exp();
        if elapsed_s > 0.0 {
            self.speed += ((sample - last) / elapsed_s - self.speed) * share(SPEED_CUTOFF_HZ);
        }
        let cutoff_hz = smoothing.cutoff_hz + smoothing.hz_per_speed * self.speed.abs();
        *self.value.insert(last + (sample - last) * share(cutoff_hz))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMOOTHING: Smoothing = Smoothing { cutoff_hz: 1.0, hz_per_speed: 2.0 };

    #[test]
    fn noise_is_damped_and_a_step_is_followed_at_any_frame_rate() {
        for elapsed_s in [0.1, 1.0 / 30.0] {
            let (mut filter, mut rng) = (OneEuro::default(), fastrand::Rng::with_seed(1));
            let (mut before, mut after) = (0.0, 0.0);
            for _ in 0..500 {
                let noise = 0.02 * (rng.f32() - 0.5);
                before += noise.powi(2);
                after += filter.step(noise, elapsed_s, SMOOTHING).powi(2);
            }
            assert!(after < 0.4 * before, "{after} of {before}");
            let steps = (0.1 / elapsed_s).round() as usize;
            let reached = (0..steps).fold(0.0, |_, _| filter.step(1.0, elapsed_s, SMOOTHING));
            assert!(reached > 0.95, "{reached}");
        }
    }

    #[test]
    fn repeated_timestamp_stays_finite() {
        let mut filter = OneEuro::default();
        assert_eq!([1.0, 2.0].map(|sample| filter.step(sample, 0.0, SMOOTHING)), [1.0, 1.0]);
    }
}
