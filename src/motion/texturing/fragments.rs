//! Cuts motion into fragments at the extrema of one angle's low frequency band.
//!
//! The sketch and the mocap are then cut at similar moments, such as a knee at its most bent.

/// Extrema that are closer together than this are jitter, and make no cut.
const MIN_FRAGMENT_S: f32 = 0.12;
/// A held pose has no extrema. It is divided into pieces of at most this length, which are matched
/// separately.
const MAX_FRAGMENT_S: f32 = 0.8;
/// In radians a second. Slower than this, a change of direction is rounding error.
const MIN_SPEED: f32 = 1e-3;

/// A range of frames that includes both ends. The next fragment starts on this one's last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameSpan {
    pub start: usize,
    pub end: usize,
}

impl FrameSpan {
    /// The length, in intervals between frames.
    pub fn steps(self) -> usize {
        self.end - self.start
    }

    /// The spans with one end or both moved by `frames`.
    pub fn nudged(self, frames: usize) -> impl Iterator<Item = Self> {
        let around = move |end: usize| [end.saturating_sub(frames), end, end + frames];
        let spans = around(self.start)
            .into_iter()
            .flat_map(move |start| around(self.end).map(|end| Self { start, end }));
        spans.filter(move |span| span.start < span.end && *span != self)
    }

    /// The frame that is a share of the way along, which may be outside the span.
    pub fn at(self, share: f32) -> f32 {
        self.start as f32 + share * self.steps() as f32
    }
}

/// Cuts a band into fragments. There is at least one, and together they cover the band.
pub fn cut(band_rad: &[f32], frame_s: f32) -> Vec<FrameSpan> {
    let frames = |seconds: f32| (seconds / frame_s).ceil() as usize;
    let (shortest, longest) = (frames(MIN_FRAGMENT_S), frames(MAX_FRAGMENT_S));
    let last = band_rad.len().saturating_sub(1);

    let mut cuts = vec![0];
    let mut was_rising = None;
    for (frame, pair) in band_rad.windows(2).enumerate() {
        let speed = (pair[1] - pair[0]) / frame_s;
        let has_turned =
            speed.abs() > MIN_SPEED && was_rising.replace(speed > 0.0) == Some(speed < 0.0);
        if has_turned && frame >= cuts[cuts.len() - 1] + shortest && frame + shortest <= last {
            cuts.push(frame);
        }
    }
    cuts.push(last);

    let divided = cuts.windows(2).flat_map(|pair| {
        let start = pair[0];
        let steps = pair[1] - pair[0];
        let pieces = steps.div_ceil(longest).max(1);
        let border = move |piece: usize| start + steps * piece / pieces;
        (0..pieces).map(move |piece| FrameSpan { start: border(piece), end: border(piece + 1) })
    });
    divided.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(band_rad: impl Fn(f32) -> f32) -> Vec<usize> {
        let band_rad = Vec::from_iter((0..=100).map(|frame| band_rad(frame as f32)));
        cut(&band_rad, 0.02).iter().map(|span| span.end).collect()
    }

    #[test]
    fn wave_is_cut_at_its_crests_and_troughs() {
        assert_eq!(
            ends(|frame| (frame / 40.0 * std::f32::consts::TAU).sin()),
            [10, 30, 50, 70, 90, 100]
        );
    }

    #[test]
    fn hold_is_divided_evenly_despite_rounding_error() {
        assert_eq!(ends(|frame| 1e-7 * frame.sin()), [33, 66, 100]);
    }
}
