//! Times the screen's frames, the reveal, changes of look and the live mirror as the visitor gets them, and logs
//! that after each visit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::gpu::Gpu;
use crate::mesh::quantile;

/// A longer gap between two mirrored frames is the visitor's absence, not a slow frame.
const LONGEST_GAP_S: f32 = 1.0;
/// About five minutes' worth.
const MAX_FRAMES: usize = 10_000;

#[derive(Default)]
pub struct VisitTiming {
    /// When the camera's frame arrived which the screen's present frame shows, and whether it ended a scan.
    showing: Option<(Instant, bool)>,
    last_frame: Option<Instant>,
    /// From then until the first avatar came.
    avatar_s: Option<f32>,
    /// When the visitor chose the look that is being made.
    restyle: Option<Instant>,
    /// How long each change of look took.
    restyles_s: Vec<f32>,
    longest_frame: Duration,
    times: Arc<Mutex<Times>>,
}

#[derive(Default)]
struct Times {
    reveal_s: Option<f32>,
    /// When each mirrored frame was finished, and how long after its camera frame.
    frames: Vec<(Instant, f32)>,
}

impl VisitTiming {
    pub fn note_last_frame(&mut self, arrived: Instant) {
        (self.showing, self.last_frame) = (Some((arrived, true)), Some(arrived));
    }

    pub fn note_restyle(&mut self) {
        self.restyle.get_or_insert_with(Instant::now);
    }

    pub fn note_avatar(&mut self) {
        let asked = self.restyle.take().filter(|_| self.restyles_s.len() < MAX_FRAMES);
        self.restyles_s.extend(asked.map(|asked| asked.elapsed().as_secs_f32()));
        self.avatar_s =
            self.avatar_s.or(self.last_frame.map(|arrived| arrived.elapsed().as_secs_f32()));
    }

    pub fn note_pose(&mut self, arrived: Instant) {
        self.showing = Some((arrived, false));
    }

    pub fn note_frame(&mut self, took: Duration, is_in_visit: bool) {
        self.longest_frame =
            if is_in_visit { self.longest_frame.max(took) } else { Duration::ZERO };
    }

    /// To be called before anything of the screen's next frame is drawn.
    pub fn begin_frame(&mut self, gpu: &Gpu) {
        let Some((arrived, is_last_frame)) = self.showing.take() else { return };
        let times = self.times.clone();
        gpu.queue.on_submitted_work_done(move || {
            let (mut times, delay_s) = (times.lock(), arrived.elapsed().as_secs_f32());
            if is_last_frame {
                times.reveal_s = Some(delay_s);
            } else if times.frames.len() < MAX_FRAMES {
                times.frames.push((Instant::now(), delay_s));
            }
        });
    }

    /// Logs the visit's times, if it had a mirror, and starts again.
    pub fn finish(&mut self) {
        let Self { avatar_s, restyles_s, longest_frame, times, .. } = std::mem::take(self);
        let Times { reveal_s, frames } = &*times.lock();
        if let Some([reveal_ms, avatar_ms]) = reveal_s
            .zip(avatar_s)
            .map(|times| <[f32; 2]>::from(times).map(|time_s| 1000.0 * time_s))
        {
            tracing::info!(
                "after the scan's last frame, the reveal began in {reveal_ms:.0} ms and the avatar came in {avatar_ms:.0} ms"
            );
        }
        let restyle_ms = |rank| quantile(restyles_s.iter().map(|took_s| 1000.0 * took_s), rank);
        if let Some((usual_ms, slowest_ms)) = restyle_ms(0.5).zip(restyle_ms(1.0)) {
            tracing::info!(
                "a change of look took {usual_ms:.0} ms, and at most {slowest_ms:.0} ms"
            );
        }
        // Only a window tells how long its frames took.
        if reveal_s.is_some() && !longest_frame.is_zero() {
            tracing::info!("the visit's longest frame took {} ms", longest_frame.as_millis());
        }
        let gaps_s = frames.windows(2).map(|pair| (pair[1].0 - pair[0].0).as_secs_f32());
        let gaps_s = Vec::from_iter(gaps_s.filter(|gap_s| *gap_s < LONGEST_GAP_S));
        let delay_ms = |rank| quantile(frames.iter().map(|(_, delay_s)| 1000.0 * delay_s), rank);
        if let Some((usual_ms, slow_ms)) =
            delay_ms(0.5).zip(delay_ms(0.95)).filter(|_| !gaps_s.is_empty())
        {
            let rate = gaps_s.len() as f32 / gaps_s.iter().sum::<f32>();
            tracing::info!(
                "the mirror showed {rate:.1} frames a second, {usual_ms:.0} ms after the camera, and 95% within {slow_ms:.0} ms"
            );
        }
    }
}
