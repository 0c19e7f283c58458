//! A two-pole state-variable filter with trapezoidal integrators. It stays stable while its cutoff
//! moves.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use glam::Vec2;
use serde::Deserialize;

use crate::audio::SAMPLE_RATE_HZ;

/// The cutoff must stay below half the sample rate.
const MAX_CUTOFF_HZ: f32 = 20_000.0;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    Low,
    Band,
    High,
}

#[derive(Default)]
pub struct Filter {
    band: Vec2,
    low: Vec2,
}

/// The Q at which there is no resonance.
pub fn flat_q() -> f32 {
    FRAC_1_SQRT_2
}

impl Filter {
    pub fn run(&mut self, frames: &mut [Vec2], pass: Pass, cutoff_hz: f32, q: f32) {
        let g = (PI * cutoff_hz.min(MAX_CUTOFF_HZ) / SAMPLE_RATE_HZ as f32).tan();
        let damping = q.recip();
        let scale = (1.0 + g * (g + damping)).recip();
        let Self { band: mut band_state, low: mut low_state } = *self;
        for frame in frames {
            let high = (*frame - (g + damping) * band_state - low_state) * scale;
            let band = g * high + band_state;
            let low = g * band + low_state;
            band_state = g * high + band;
            low_state = g * band + low;
            *frame = match pass {
                Pass::Low => low,
                Pass::Band => band * damping,
                Pass::High => high,
            };
        }
        *self = Self { band: band_state, low: low_state };
    }
}
