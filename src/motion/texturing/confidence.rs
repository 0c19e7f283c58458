//! Step 5: measures how far the synthesised joints can be trusted.
//!
//! The nearest match is not always a good one. In a walk the legs predict the arms, but in a dance
//! the same stance goes with any gesture, and a wrong gesture looks worse than none. A match is
//! trusted if it moves as the sketch does, or if this mocap's matching joints are known to predict
//! its others.

use glam::{Quat, Vec4};
use rayon::prelude::*;

use super::matching::{FragmentMatch, Matcher};
use super::{JointLayers, joins};
use crate::motion::blend::{in_hemisphere_of, smootherstep};

/// The agreement of speeds at which trust is full. A walk that is matched with itself has more.
/// Below it, trust goes by the square, as the share of variance that a correlation explains does.
const FULL_SPEED_AGREEMENT: f32 = 0.9;
/// The agreement of the mocap's predictions of itself at which trust begins, and at which it is
/// full. Long walks have over 0.55, and most dances under 0.3.
const PREDICTION_AGREEMENTS: [f32; 2] = [0.3, 0.6];
/// Speeds are compared over this time before and after a frame, so confidence changes slowly, and a
/// pause is judged by the movement around it.
const WINDOW_S: f32 = 5.0;
/// How many of the mocap's fragments are predicted from the rest of it.
const TRIALS: usize = 48;

/// The sums for a correlation of two signals that also requires them to be of the same size.
#[derive(Clone, Copy, Default)]
pub struct Agreement {
    /// The sum of the squared differences.
    pub error: f32,
    /// The sum of the squares of both signals.
    pub power: f32,
}

impl Agreement {
    /// It is 1 for equal signals, and 0 for unrelated ones.
    fn of(weighted: impl Iterator<Item = (Self, f32)>) -> f32 {
        let (error, power) = weighted.fold((0.0, 0.0), |(error, power), (own, weight)| {
            (error + weight * own.error, power + weight * own.power)
        });
        1.0 - error / f32::max(power, f32::MIN_POSITIVE)
    }
}

/// The confidence in each frame of the sketch, from 0 to 1. It is 1 if no joint is synthesised.
pub fn by_frame(
    matcher: &Matcher,
    layers: &[JointLayers],
    path: &[FragmentMatch],
    frame_s: f32,
) -> Vec<f32> {
    if layers.iter().all(|layers| layers.mean.is_none()) {
        return vec![1.0; matcher.sketch.last_frame() + 1];
    }
    let [low, high] = PREDICTION_AGREEMENTS;
    let least = smootherstep((prediction_agreement(matcher, layers) - low) / (high - low));
    let speeds = Vec::from_iter(path.iter().map(|chosen| matcher.speed_agreement(chosen)));
    let middles_s = Vec::from_iter(path.iter().map(|chosen| chosen.fragment.at(0.5) * frame_s));
    let at = |frame: usize| {
        let time_s = frame as f32 * frame_s;
        let [first, end] =
            [time_s - WINDOW_S, time_s + WINDOW_S].map(|s| middles_s.partition_point(|&m| m < s));
        let weight =
            |index: usize| smootherstep(1.0 - (middles_s[index] - time_s).abs() / WINDOW_S);
        let agreement = Agreement::of((first..end).map(|index| (speeds[index], weight(index))));
        (agreement / FULL_SPEED_AGREEMENT).max(0.0).powi(2).max(least).min(1.0)
    };
    (0..=matcher.sketch.last_frame()).map(at).collect()
}

/// Cross-validates the mocap: matches some of its fragments with other moments of it, and compares
/// the synthesised joints of the two.
fn prediction_agreement(matcher: &Matcher, layers: &[JointLayers]) -> f32 {
    let clips = matcher.mocap.iter().enumerate();
    let all = Vec::from_iter(clips.flat_map(|(c, own)| own.fragments.iter().map(move |&f| (c, f))));
    let trial = |&(clip, fragment)| {
        let found = matcher.nearest_elsewhere(clip, fragment)?;
        let mut agreement = Agreement::default();
        for layers in layers {
            let Some(mean) = layers.mean.map(Vec4::from) else { continue };
            let from_mean = |rotation: Quat| in_hemisphere_of(mean, rotation) - mean;
            let truth = from_mean(joins::sample(&layers.curves[clip], fragment.at(0.5)));
            let guess = from_mean(joins::sample(&layers.curves[found.clip], found.source.at(0.5)));
            agreement.error += truth.distance_squared(guess);
            agreement.power += truth.length_squared() + guess.length_squared();
        }
        Some((agreement, fragment.steps() as f32))
    };
    let step = all.len().div_ceil(TRIALS).max(1);
    let trials: Vec<_> = all.par_iter().step_by(step).filter_map(trial).collect();
    if trials.is_empty() { 0.0 } else { Agreement::of(trials.into_iter()) }
}
