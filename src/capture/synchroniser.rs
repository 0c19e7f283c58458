//! Makes frames from two streams of images: it corrects their clocks, pairs them, and counts what
//! is left over. Recordings and the live camera both go through it.

use std::sync::Arc;

use image::RgbImage;

use super::clocks::{Clocks, Stream, Timing};
use super::pairing::{self, PairingQueue};
use super::warning::CaptureWarning;
use super::{Calibration, DepthImage, Frame};

/// The rate of a stream that does not give its own.
const USUAL_RATE_HZ: u32 = 30;
/// The streams start and stop a few images apart, which loses up to this many pairs.
const USUAL_LOSS_AT_ENDS: f64 = 5.0;
/// A busy USB link drops a few images in a hundred. More than this share is a fault.
const USUAL_LOSS_SHARE: f64 = 0.1;

/// The images that wait for a partner, and the counts so far.
#[derive(Default)]
pub struct Synchroniser {
    /// The frame rates of depth and colour, where they are known.
    pub rates_hz: [Option<u32>; 2],
    clocks: Clocks,
    depth: PairingQueue<Timed<DepthImage>>,
    colour: PairingQueue<Timed<RgbImage>>,
    pictures: [usize; 2],
    pairs: usize,
}

struct Timed<T> {
    time_s: f64,
    number: Option<u32>,
    pixels: T,
}

/// A depth image and the colour image nearest to it in time.
pub struct Pair(Timed<DepthImage>, Timed<RgbImage>);

impl Pair {
    /// The depth image's time, on the corrected clock.
    pub fn time_s(&self) -> f64 {
        self.0.time_s
    }

    /// The frame, with its time counted from `start_s`.
    pub fn into_frame(self, calibration: Arc<Calibration>, start_s: f64) -> Frame {
        let Self(depth, colour) = self;
        Frame {
            time_s: depth.time_s - start_s,
            colour_delay_s: colour.time_s - depth.time_s,
            numbers: depth.number.zip(colour.number).map(Into::into),
            calibration,
            depth: depth.pixels,
            colour: colour.pixels,
        }
    }
}

impl Synchroniser {
    pub fn add_depth(&mut self, timing: Timing, pixels: DepthImage) {
        if let Some(image) = self.timed(Stream::Depth, timing, pixels) {
            self.depth.push(image.time_s, image);
        }
    }

    pub fn add_colour(&mut self, timing: Timing, pixels: RgbImage) {
        if let Some(image) = self.timed(Stream::Colour, timing, pixels) {
            self.colour.push(image.time_s, image);
        }
    }

    fn timed<T>(&mut self, stream: Stream, timing: Timing, pixels: T) -> Option<Timed<T>> {
        self.pictures[stream as usize] += 1;
        let time_s = self.clocks.correct(stream, timing, self.periods_s())?;
        Some(Timed { time_s, number: timing.number, pixels })
    }

    /// Returns `None` while a better partner may still arrive, which cannot happen once the streams
    /// have `ended`.
    pub fn next_pair(&mut self, ended: bool) -> Option<Pair> {
        let period_s = f64::from(self.frames_per_second()).recip();
        let (depth, colour) =
            pairing::next_pair(&mut self.depth, &mut self.colour, period_s, ended)?;
        self.pairs += 1;
        Some(Pair(depth, colour))
    }

    /// The frame rate of the slower stream.
    pub fn frames_per_second(&self) -> u32 {
        self.rates_hz.into_iter().flatten().filter(|&rate| rate > 0).min().unwrap_or(USUAL_RATE_HZ)
    }

    fn periods_s(&self) -> [f64; 2] {
        let or_slower = |rate: Option<u32>| {
            rate.filter(|&rate| rate > 0).unwrap_or_else(|| self.frames_per_second())
        };
        self.rates_hz.map(|rate| f64::from(or_slower(rate)).recip())
    }

    /// How many depth and colour images have been added, paired or not.
    pub fn pictures(&self) -> [usize; 2] {
        self.pictures
    }

    /// The corrections to the clocks since the last call.
    pub fn take_warnings(&mut self) -> Vec<CaptureWarning> {
        std::mem::take(&mut self.clocks.warnings)
    }

    /// The count of the images that have been left out, if any have. Those that still wait for a
    /// partner are among them once the streams have `ended`.
    pub fn unpaired(&self, ended: bool) -> Option<CaptureWarning> {
        let waiting = if ended { [0, 0] } else { [self.depth.len(), self.colour.len()] };
        let settled = [0, 1].map(|stream| self.pictures[stream] - waiting[stream]);
        let [depth, colour] = settled.map(|count| count - self.pairs);
        // A faster stream has images to spare, so the loss is counted at the slower one's rate.
        let periods_s = self.periods_s();
        let [depth_s, colour_s] = [0, 1].map(|stream| settled[stream] as f64 * periods_s[stream]);
        let possible = depth_s.max(colour_s) * f64::from(self.frames_per_second());
        let lost = (possible - self.pairs as f64).round();
        let is_usual = lost <= USUAL_LOSS_AT_ENDS.max(USUAL_LOSS_SHARE * possible);
        let pairs = self.pairs;
        (depth + colour > 0).then_some(CaptureWarning::Unpaired { depth, colour, pairs, is_usual })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD_S: f64 = 1.0 / 30.0;
    const COUNT: u32 = 60;
    const DELAY_S: f64 = 0.006;

    struct Played {
        /// For each pair: the moments of its images, its time, and its colour's delay.
        pairs: Vec<([u32; 2], f64, f64)>,
        warnings: Vec<CaptureWarning>,
    }

    /// Plays two steady streams with uneven arrivals. `alter` is given each image's stream and
    /// moment, and drops the image by returning false.
    fn play(alter: impl Fn(Stream, u32, &mut Timing) -> bool) -> Played {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut synchroniser = Synchroniser::default();
        let mut pairs = Vec::new();
        for moment in 0..COUNT {
            for (stream, delay_s) in [(Stream::Depth, 0.0), (Stream::Colour, DELAY_S)] {
                let taken_s = f64::from(moment) * PERIOD_S + delay_s;
                let mut timing = Timing {
                    stamp_s: 5000.0 + taken_s,
                    arrival_s: taken_s + 0.01 * rng.f64(),
                    number: Some(moment + 100 * (1 + stream as u32)),
                };
                // An image's width says which moment it shows.
                match (alter(stream, moment, &mut timing), stream) {
                    (false, _) => {}
                    (_, Stream::Depth) => {
                        synchroniser.add_depth(timing, DepthImage::new(moment, 1))
                    }
                    _ => synchroniser.add_colour(timing, RgbImage::new(moment, 1)),
                }
            }
            while let Some(Pair(depth, colour)) = synchroniser.next_pair(moment + 1 == COUNT) {
                let moments = [depth.pixels.width(), colour.pixels.width()];
                pairs.push((moments, depth.time_s, colour.time_s - depth.time_s));
            }
        }
        let mut warnings = synchroniser.take_warnings();
        warnings.extend(synchroniser.unpaired(true));
        Played { pairs, warnings }
    }

    impl Played {
        /// Every pair is of one moment, has that moment's time, and has this delay.
        #[track_caller]
        fn assert_true_pairs(&self, count: u32, expected_delay_s: f64) {
            assert_eq!(self.pairs.len(), count as usize, "{:?}", self.warnings);
            let ([first, _], start_s, _) = self.pairs[0];
            for &([depth, colour], time_s, delay_s) in &self.pairs {
                assert_eq!(depth, colour);
                assert!((time_s - start_s - f64::from(depth - first) * PERIOD_S).abs() < 1e-5);
                assert!((delay_s - expected_delay_s).abs() < 1e-5, "{depth}: {delay_s}");
            }
        }
    }

    #[test]
    fn steady_streams_keep_their_delay_and_give_no_warning() {
        let played = play(|_, _, _| true);
        played.assert_true_pairs(COUNT, DELAY_S);
        assert_eq!(played.warnings, []);
    }

    #[test]
    fn jump_of_either_clock_or_both_loses_no_pair() {
        use Stream::{Colour, Depth};
        for jumping in [&[Depth][..], &[Colour], &[Depth, Colour]] {
            for (jump_s, has_numbers) in
                [(1.6e9, true), (-4295.0, true), (0.2, true), (-0.2, true), (3.0, false)]
            {
                // The second of these comes back at once.
                for moments in [20..COUNT, 20..21] {
                    let played = play(|stream, moment, timing| {
                        timing.number = timing.number.filter(|_| has_numbers);
                        if jumping.contains(&stream) && moments.contains(&moment) {
                            timing.stamp_s += jump_s;
                        }
                        true
                    });
                    played.assert_true_pairs(COUNT, DELAY_S);
                    assert_eq!(played.warnings.len(), jumping.len());
                    let said = format!("the {} timestamps jump by {jump_s:.3} s", jumping[0]);
                    assert!(played.warnings[0].to_string().starts_with(&said), "{said}");
                }
            }
        }
    }

    #[test]
    fn clock_that_stands_still_is_replaced_by_the_frame_numbers() {
        let played = play(|_, _, timing| {
            timing.stamp_s = 0.0;
            true
        });
        played.assert_true_pairs(COUNT, 0.0);
        assert_eq!(played.warnings.len(), 2);
    }

    #[test]
    fn streams_on_different_clocks_are_paired_by_arrival() {
        for (apart_s, first_colour) in [(1.6e9, 0), (-2.0, 0), (700.0, 3)] {
            let played = play(|stream, moment, timing| {
                timing.stamp_s += if stream == Stream::Colour { apart_s } else { 0.0 };
                stream == Stream::Depth || moment >= first_colour
            });
            played.assert_true_pairs(COUNT - first_colour, 0.0);
            assert!(matches!(played.warnings[0], CaptureWarning::DifferentClocks { .. }));
        }
    }

    #[test]
    fn late_start_gap_and_slow_recorder_are_not_taken_for_clock_faults() {
        let played = play(|stream, moment, timing| {
            timing.arrival_s += if moment >= 30 { 2.0 } else { 0.0 };
            stream == Stream::Depth || !matches!(moment, 0..20 | 40..50)
        });
        played.assert_true_pairs(30, DELAY_S);
        let unpaired =
            CaptureWarning::Unpaired { depth: 30, colour: 0, pairs: 30, is_usual: false };
        assert_eq!(played.warnings, [unpaired]);
    }

    #[test]
    fn stale_first_image_does_not_shift_its_stream() {
        let played = play(|stream, moment, timing| {
            if (stream, moment) == (Stream::Colour, 0) {
                timing.stamp_s -= 30.0 * PERIOD_S;
                timing.number = timing.number.map(|number| number - 30);
            }
            true
        });
        assert_eq!(played.pairs.len(), 1 + 59);
        assert!(played.pairs.iter().all(|([depth, colour], ..)| depth == colour));
    }

    #[test]
    fn dropped_and_repeated_images_are_counted() {
        let played = play(|stream, moment, timing| {
            if (stream, moment) == (Stream::Colour, 30) {
                timing.stamp_s = 5000.0 + (29.0 * PERIOD_S + DELAY_S);
                timing.number = timing.number.map(|number| number - 1);
            }
            (stream, moment) != (Stream::Depth, 10)
        });
        played.assert_true_pairs(COUNT - 2, DELAY_S);
        let unpaired = CaptureWarning::Unpaired { depth: 1, colour: 2, pairs: 58, is_usual: true };
        assert_eq!(played.warnings, [unpaired]);
    }

    #[test]
    fn spare_images_of_a_faster_stream_are_usual() {
        let mut synchroniser =
            Synchroniser { rates_hz: [Some(90), Some(30)], ..Default::default() };
        for tick in 0..90 {
            let time_s = f64::from(tick) / 90.0;
            let timing = Timing { stamp_s: time_s, arrival_s: time_s, number: None };
            synchroniser.add_depth(timing, DepthImage::new(1, 1));
            if tick % 3 == 0 {
                synchroniser.add_colour(timing, RgbImage::new(1, 1));
            }
            synchroniser.next_pair(false);
        }
        let unpaired = CaptureWarning::Unpaired { depth: 60, colour: 0, pairs: 30, is_usual: true };
        assert_eq!(synchroniser.unpaired(true), Some(unpaired));
    }
}
