//! Pairs two streams of images by time, using each image at most once.
//!
//! Frame numbers cannot do this: a camera's sensors count separately, may run at different rates,
//! and drop frames on their own.

use std::collections::VecDeque;

/// This bounds memory when one stream stops. It is about a second of images.
const MAX_WAITING: usize = 32;
/// Images that are this close, in frame periods, are the best pair whatever comes next.
const SURE_GAP: f64 = 0.1;
/// The largest gap within a pair, in frame periods. It is under one, so that an image whose partner
/// was dropped is dropped too.
const MAX_GAP: f64 = 0.75;

/// The images of one stream that wait for a partner, with their times in seconds.
pub struct PairingQueue<T>(VecDeque<(f64, T)>);

impl<T> Default for PairingQueue<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> PairingQueue<T> {
    /// Adds an image. If the queue is full, the oldest is dropped.
    pub fn push(&mut self, time_s: f64, picture: T) {
        if self.0.len() == MAX_WAITING {
            self.0.pop_front();
        }
        self.0.push_back((time_s, picture));
    }

    /// How many images wait.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn time_s(&self, index: usize) -> Option<f64> {
        self.0.get(index).map(|(time_s, _)| *time_s)
    }
}

/// Takes the next pair. Returns `None` while a better partner may still arrive, which cannot happen
/// once the streams have `ended`.
pub fn next_pair<A, B>(
    first: &mut PairingQueue<A>,
    second: &mut PairingQueue<B>,
    period_s: f64,
    ended: bool,
) -> Option<(A, B)> {
    loop {
        let (first_s, second_s) = (first.time_s(0)?, second.time_s(0)?);
        let (gap_s, first_is_earlier) = ((first_s - second_s).abs(), first_s < second_s);
        let successor_s = if first_is_earlier { first.time_s(1) } else { second.time_s(1) };
        let has_closer_successor = match successor_s {
            Some(successor_s) => (successor_s - first_s.max(second_s)).abs() < gap_s,
            None if ended || gap_s < SURE_GAP * period_s => false,
            None => return None,
        };
        if !has_closer_successor && gap_s <= MAX_GAP * period_s {
            return Some((first.0.pop_front()?.1, second.0.pop_front()?.1));
        } else if first_is_earlier {
            first.0.pop_front();
        } else {
            second.0.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(first_ms: &[u32], second_ms: &[u32], period_ms: f64) -> Vec<(u32, u32)> {
        let waiting =
            |times: &[u32]| PairingQueue(times.iter().map(|&ms| (f64::from(ms), ms)).collect());
        let (mut first, mut second) = (waiting(first_ms), waiting(second_ms));
        std::iter::from_fn(|| next_pair(&mut first, &mut second, period_ms, true)).collect()
    }

    #[test]
    fn picture_whose_partner_was_dropped_is_dropped() {
        assert_eq!(pairs(&[0, 33, 99], &[1, 66, 100], 33.0), [(0, 1), (99, 100)]);
    }

    #[test]
    fn faster_stream_gives_its_nearest_picture() {
        assert_eq!(pairs(&[0, 11, 22, 33, 44, 55], &[20, 53], 33.0), [(22, 20), (55, 53)]);
    }

    #[test]
    fn lone_stream_does_not_pile_up() {
        let mut waiting = PairingQueue::default();
        for frame in 0..1000 {
            waiting.push(f64::from(frame), ());
        }
        assert_eq!(waiting.0.len(), MAX_WAITING);
    }
}
