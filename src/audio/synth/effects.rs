//! Panning, and the two effects that tracks send to: a reverb and a ping-pong echo.

use std::f32::consts::{FRAC_PI_4, SQRT_2};

use glam::{Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::filter::{Filter, Pass, flat_q};
use crate::audio::sound::{frame_count, seconds};

/// The reverb's delays are primes, so that their echoes never line up.
const REVERB_DELAYS_FRAMES: [usize; 8] = [1153, 1459, 1783, 2069, 2411, 2749, 3109, 3527];
const REVERB_RING_FRAMES: usize = 4096;
/// Allpass filters of these lengths smear each input first, so that a drum does not flutter.
const DIFFUSER_FRAMES: [usize; 3] = [149, 383, 601];
const DIFFUSION: f32 = 0.6;
/// The time in which the reverb falls by 60 dB.
const REVERB_S: f32 = 1.6;
/// The share of each pass that a one-pole filter holds back, so that treble dies first.
const REVERB_DAMPING: f32 = 0.3;
const ECHO_FEEDBACK: f32 = 0.38;
/// Only this band is sent to an effect. Bass would make it muddy, and treble would make it hiss.
const SEND_BAND_HZ: [f32; 2] = [280.0, 7000.0];
/// Added to a send, so that feedback never decays into denormal numbers, which are slow.
const DENORMAL_GUARD: f32 = 1e-12;

/// The gains of equal power for a place from -1 on the left to 1 on the right. The middle has 1 and 1.
pub fn pan_gains(pan: f32) -> Vec2 {
    Vec2::from_angle((pan + 1.0) * FRAC_PI_4) * SQRT_2
}

/// A feedback delay network, with a Householder matrix.
pub fn add_reverb(mix: &mut [Vec2], mut send: Vec<Vec2>) {
    band_limit(&mut send);
    for delay in DIFFUSER_FRAMES {
        diffuse(&mut send, delay);
    }
    let decays = REVERB_DELAYS_FRAMES.map(|delay| 0.001_f32.powf(seconds(delay) / REVERB_S));
    let gains = halves(decays).map(|decays| decays * (1.0 - REVERB_DAMPING));
    // Each place of the ring holds one sample of every delay line.
    let mut ring = vec![[0.0; 8]; REVERB_RING_FRAMES];
    let [mut first, mut second] = [Vec4::ZERO; 2];
    for (index, (frame, input)) in mix.iter_mut().zip(send).enumerate() {
        let delayed = halves(std::array::from_fn(|line| {
            ring[index.wrapping_sub(REVERB_DELAYS_FRAMES[line]) % REVERB_RING_FRAMES][line]
        }));
        first = REVERB_DAMPING * first + gains[0] * delayed[0];
        second = REVERB_DAMPING * second + gains[1] * delayed[1];
        let fed = input.xyxy() - (first + second).element_sum() / 4.0;
        ring[index % REVERB_RING_FRAMES] = bytemuck::cast([first + fed, second + fed]);
        *frame += 0.5 * (first.xy() - first.zw() + second.yx() - second.wz());
    }
}

fn halves(lines: [f32; 8]) -> [Vec4; 2] {
    bytemuck::cast(lines)
}

/// Echoes that come every `delay_s`, first on the left and then on each side in turn.
pub fn add_echo(mix: &mut [Vec2], mut send: Vec<Vec2>, delay_s: f32) {
    band_limit(&mut send);
    for frame in &mut send {
        *frame = Vec2::X * frame.element_sum() / 2.0;
    }
    let delay = frame_count(delay_s);
    for index in delay..mix.len() {
        let echo = send[index - delay];
        mix[index] += echo;
        send[index] += ECHO_FEEDBACK * echo.yx();
    }
}

fn band_limit(frames: &mut [Vec2]) {
    let [lowest_hz, highest_hz] = SEND_BAND_HZ;
    for (frame, sign) in frames.iter_mut().zip([1.0, 1.0, -1.0].into_iter().cycle()) {
        *frame += DENORMAL_GUARD * sign;
    }
    Filter::default().run(frames, Pass::High, lowest_hz, flat_q());
    Filter::default().run(frames, Pass::Low, highest_hz, flat_q());
}

/// Schroeder's allpass filter.
fn diffuse(frames: &mut [Vec2], delay: usize) {
    let mut line = vec![Vec2::ZERO; delay];
    for frames in frames.chunks_mut(delay) {
        for (frame, delayed) in frames.iter_mut().zip(&mut line) {
            let fed = *frame + DIFFUSION * *delayed;
            *frame = *delayed - DIFFUSION * fed;
            *delayed = fed;
        }
    }
}
