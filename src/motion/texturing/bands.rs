//! Step 1: frequency bands of a rotation curve.
//!
//! These are the levels of a Laplacian pyramid, but kept at the full rate and fixed in seconds, so
//! that a band means the same at any frame rate. Quaternions are filtered, not Euler angles, which
//! wrap and lock.

use glam::{Quat, Vec4};

use crate::motion::blend::in_hemisphere_of;

/// The width of the Gaussian that removes the highest band, of about 10 Hz and above. Each further
/// band doubles it.
const FINEST_SIGMA_S: f32 = 0.02;
/// The kernel's radius, in standard deviations. The weight beyond it is a quarter of a percent.
const KERNEL_RADIUS_SIGMAS: f32 = 3.0;
/// This many frames are blurred together, so that the processor can overlap their sums.
const BLOCK: usize = 8;

/// A curve's low and high frequencies. In every frame, `lower * upper` is the original rotation.
pub struct BandSplit {
    pub lower: Vec<Quat>,
    pub upper: Vec<Quat>,
}

/// Separates a curve's `count` highest bands from the rest.
pub fn split(curve: &[Quat], count: u32, frame_s: f32) -> BandSplit {
    let lower = without_highest(curve, count, frame_s);
    let upper = lower.iter().zip(curve).map(|(lower, whole)| lower.inverse() * *whole).collect();
    BandSplit { lower, upper }
}

/// A Gaussian low-pass filter that removes a curve's `count` highest bands.
pub fn without_highest(curve: &[Quat], count: u32, frame_s: f32) -> Vec<Quat> {
    if count == 0 {
        return curve.to_vec();
    }
    let sigma = FINEST_SIGMA_S / frame_s * (count as f32 - 1.0).exp2();
    let radius = (KERNEL_RADIUS_SIGMAS * sigma).ceil() as isize;
    let kernel =
        Vec::from_iter((-radius..=radius).map(|i| (-0.5 * (i as f32 / sigma).powi(2)).exp()));

    // The quaternions are put in one hemisphere first, so the inner loop is a plain sum.
    let mut previous = Vec4::W;
    let blocks = curve.len().div_ceil(BLOCK);
    let padded = Vec::from_iter((-radius..(blocks * BLOCK) as isize + radius).map(|frame| {
        previous = in_hemisphere_of(previous, extrapolated(curve, frame));
        previous
    }));
    let mut blurred = Vec::with_capacity(blocks * BLOCK);
    for block in 0..blocks {
        let mut sums = [Vec4::ZERO; BLOCK];
        for (window, weight) in padded[block * BLOCK..].array_windows::<BLOCK>().zip(&kernel) {
            for (sum, rotation) in sums.iter_mut().zip(window) {
                *sum += rotation * weight;
            }
        }
        blurred.extend(sums.iter().map(|sum| Quat::from_vec4(sum.normalize_or(Vec4::W))));
    }
    blurred.truncate(curve.len());
    blurred
}

/// The curve at any frame, also outside it. Past an end, the curve is reflected through its end
/// point, which keeps its speed continuous.
#[inline]
pub fn extrapolated(curve: &[Quat], frame: isize) -> Quat {
    let within = |frame: isize| frame.clamp(0, curve.len() as isize - 1);
    let end = within(frame);
    let at = |frame| curve[within(frame) as usize];
    if frame == end { at(frame) } else { at(end) * at(2 * end - frame).inverse() * at(end) }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn curve(rate_hz: f32, angle_rad: impl Fn(f32) -> f32) -> Vec<Quat> {
        (0..=4 * rate_hz as usize)
            .map(|i| Quat::from_rotation_y(angle_rad(i as f32 / rate_hz)))
            .collect()
    }

    fn assert_alike(found: &[Quat], wanted: &[Quat]) {
        assert_eq!(found.len(), wanted.len());
        assert!(found.iter().zip(wanted).all(|(a, b)| a.angle_between(*b) < 0.02));
    }

    #[test]
    fn tremor_is_separated_from_sway_at_any_frame_rate() {
        let sway = |s: f32| 0.5 * (0.25 * TAU * s).sin();
        let tremor = |s: f32| 0.2 * (8.0 * TAU * s).sin();
        for rate_hz in [30.0, 120.0] {
            let BandSplit { lower, upper } =
                split(&curve(rate_hz, |s| sway(s) + tremor(s)), 3, 1.0 / rate_hz);
            assert_alike(&lower, &curve(rate_hz, sway));
            assert_alike(&upper, &curve(rate_hz, tremor));
        }
    }

    #[test]
    fn steady_spin_through_the_wrap_has_no_upper_bands() {
        let spin = curve(60.0, |s| (4.0 * s) % TAU);
        assert_alike(&without_highest(&spin, 4, 1.0 / 60.0), &spin);
    }
}
