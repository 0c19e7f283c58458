//! Puts the timestamps of the depth and colour streams on one steady clock.
//!
//! A camera's timestamps are exact, but they can jump, and its two streams can count from different
//! starts. Frame numbers and times of arrival are rough, but they are steady. So a timestamp is
//! believed unless both of those contradict it, and its stream is then shifted by a constant.

use serde::{Deserialize, Serialize};

use super::warning::CaptureWarning;

/// One stream can arrive this much later than the other. Timestamps that are further apart than
/// their arrivals explain are on different clocks.
const MAX_LATENCY_S: f64 = 0.5;
/// How much longer than its frame numbers say a step may be, in frame periods. A colour camera in
/// dim light slows to a third of its rate, and skips no number.
const MAX_EXTRA_PERIODS: f64 = 2.5;
/// A longer step between two arrivals is a jump of the recorder's own clock.
const MAX_ARRIVAL_STEP_S: f64 = 60.0;
/// An image that arrives up to this many frame periods before another may be of the same moment.
/// It is small because the stream that starts second is usually the slower to arrive.
const EARLY_ARRIVAL_PERIODS: f64 = 0.25;

/// One of a camera's two streams. As a number, it indexes pairs such as `[depth, colour]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stream {
    Depth,
    Colour,
}

/// What is known of when an image was taken.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// The camera's timestamp.
    pub stamp_s: f64,
    /// When the image reached the computer, on one clock for both streams.
    pub arrival_s: f64,
    /// The sensor's count of its images.
    pub number: Option<u32>,
}

/// The corrections to both streams' timestamps.
#[derive(Default)]
pub struct Clocks {
    latest: [Option<Corrected>; 2],
    /// The last arrival as it was given, and with the jumps of its clock taken out.
    arrival_s: Option<(f64, f64)>,
    has_jumped: [bool; 2],
    /// What has been corrected. Only a stream's first jump is listed.
    pub warnings: Vec<CaptureWarning>,
}

#[derive(Clone, Copy)]
struct Corrected {
    timing: Timing,
    /// What is subtracted from the timestamp.
    offset_s: f64,
}

impl Corrected {
    fn time_s(&self) -> f64 {
        self.timing.stamp_s - self.offset_s
    }
}

impl Clocks {
    /// The time of a stream's next image, which is always later than that of its last. Returns
    /// `None` for an image that is a repeat, or has been overtaken.
    pub fn correct(&mut self, stream: Stream, timing: Timing, periods_s: [f64; 2]) -> Option<f64> {
        let timing = Timing { arrival_s: self.steady_arrival_s(timing.arrival_s), ..timing };
        let (own, other) = (stream as usize, 1 - stream as usize);
        let mut offset_s = match (self.latest[own], self.latest[other]) {
            (None, None) => 0.0,
            (None, Some(latest)) => self.first_offset_s(timing, latest, periods_s[other]),
            (Some(last), _) => self.next_offset_s(stream, timing, last, periods_s[own])?,
        };
        // A stream whose first image was very late only seemed to have a clock of its own.
        if let (Stream::Colour, [Some(depth), Some(last)]) = (stream, self.latest)
            && (offset_s - depth.offset_s).abs() > MAX_LATENCY_S
            && skew_s(timing, depth.timing).abs() < MAX_LATENCY_S / 2.0
            && timing.stamp_s - depth.offset_s > last.time_s()
        {
            offset_s = depth.offset_s;
        }
        Some(self.latest[own].insert(Corrected { timing, offset_s }).time_s())
    }

    fn steady_arrival_s(&mut self, given_s: f64) -> f64 {
        let (last_given_s, last_s) = self.arrival_s.unwrap_or((given_s, 0.0));
        let step_s = given_s - last_given_s;
        let steady_s = last_s + if step_s.abs() <= MAX_ARRIVAL_STEP_S { step_s } else { 0.0 };
        self.arrival_s = Some((given_s, steady_s));
        steady_s
    }

    /// The offset of the stream that starts second. `other` is the latest image of the first.
    fn first_offset_s(&mut self, timing: Timing, other: Corrected, period_s: f64) -> f64 {
        let apart_s = skew_s(timing, other.timing).abs();
        if apart_s.min((timing.stamp_s - other.timing.stamp_s).abs()) <= MAX_LATENCY_S {
            return other.offset_s;
        }
        self.warnings.push(CaptureWarning::DifferentClocks { apart_s });
        // The true delay between the streams is lost, so their images are taken to coincide.
        let periods = (timing.arrival_s - other.timing.arrival_s) / period_s;
        timing.stamp_s - other.time_s() - (periods + EARLY_ARRIVAL_PERIODS).floor() * period_s
    }

    fn next_offset_s(
        &mut self,
        stream: Stream,
        timing: Timing,
        last: Corrected,
        period_s: f64,
    ) -> Option<f64> {
        let step_s = timing.stamp_s - last.timing.stamp_s;
        let waited_s = timing.arrival_s - last.timing.arrival_s;
        let counted_s = (timing.number.zip(last.timing.number))
            .map(|(number, before)| (f64::from(number) - f64::from(before)) * period_s);
        let longest_s = match counted_s {
            Some(counted_s) => counted_s.max(waited_s) + MAX_EXTRA_PERIODS * period_s,
            None => period_s.max(waited_s) + MAX_LATENCY_S,
        };
        if step_s > 0.0 && step_s <= longest_s {
            return Some(last.offset_s);
        }
        let is_recent = |back_s: f64| (-MAX_EXTRA_PERIODS * period_s..=0.0).contains(&back_s);
        if is_recent(step_s) && counted_s.is_some_and(is_recent) {
            return None;
        }

        let is_credible = |&by_s: &f64| by_s > 0.0 && (by_s - waited_s).abs() < MAX_LATENCY_S;
        let elapsed_s = (counted_s.filter(is_credible))
            .unwrap_or_else(|| (waited_s / period_s).round().max(1.0) * period_s);
        let jump_s = step_s - elapsed_s;
        if !std::mem::replace(&mut self.has_jumped[stream as usize], true) {
            self.warnings.push(CaptureWarning::ClockJump { stream, jump_s });
        }
        // If the jump has brought both streams onto one clock, their true delay can be kept.
        let estimate_s = last.offset_s + jump_s;
        let shared = self.latest[1 - stream as usize].filter(|other| {
            (other.offset_s - estimate_s).abs() < MAX_LATENCY_S.min(jump_s.abs() / 2.0)
                && timing.stamp_s - other.offset_s > last.time_s()
        });
        Some(shared.map_or(estimate_s, |other| other.offset_s))
    }
}

/// How much further apart two images' timestamps are than their arrivals.
fn skew_s(one: Timing, other: Timing) -> f64 {
    (one.stamp_s - other.stamp_s) - (one.arrival_s - other.arrival_s)
}
