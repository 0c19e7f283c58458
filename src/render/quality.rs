//! What the renderer gives up to keep its frame rate.

use serde::Serialize;

use crate::mesh::quantile;

/// Frames are judged this many at a time, by their median, so that one hitch changes nothing.
const JUDGED_FRAMES: usize = 9;
/// So many are enough if all of them are slow.
const LAGGING_FRAMES: usize = 3;
/// Slower frames lower the quality. Quicker ones leave room for the next level.
const SLOW_S: f32 = 1.0 / 21.5;
const QUICK_S: f32 = 1.0 / 25.0;
/// The fewest and the most judgements that must be quick before the quality rises. The number doubles
/// whenever a rise has to be taken back, and halves when one holds.
const QUICK_JUDGEMENTS: [u32; 2] = [2, 200];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RenderQuality {
    /// Of the picture's width and height.
    pub scale: f32,
    /// The best tier has four samples a pixel, finer shadows and detail normals. The cheap tier has FXAA.
    /// In `bench`'s output it is called `is_smooth`.
    #[serde(rename = "is_smooth")]
    pub msaa: bool,
    /// How far a mesh may be simplified.
    pub error_px: f32,
}

impl RenderQuality {
    pub const BEST: Self = Self { scale: 1.0, msaa: true, error_px: 0.0 };
    /// Much the same to the eye, with far fewer triangles.
    pub const GOOD: Self = Self { error_px: 0.6, ..Self::BEST };
    pub const CHEAP: Self = Self::plain(1.0);
    const LEVELS: [Self; 7] = [
        Self::BEST,
        Self::GOOD,
        Self::CHEAP,
        Self::plain(0.85),
        Self::plain(0.7),
        Self::plain(0.58),
        Self::plain(0.48),
    ];

    const fn plain(scale: f32) -> Self {
        Self { scale, msaa: false, error_px: 1.5 }
    }
}

/// Chooses the quality from how long frames take.
pub struct AdaptiveQuality {
    level: usize,
    /// The best level to try. A software device never tries MSAA, as compiling its shaders would stall it.
    best_level: usize,
    frames_s: Vec<f32>,
    quick_judgements: u32,
    judgements_needed: u32,
    has_just_climbed: bool,
}

impl AdaptiveQuality {
    pub fn new(is_software: bool) -> Self {
        let best_level =
            RenderQuality::LEVELS.iter().take_while(|level| is_software && level.msaa).count();
        Self {
            level: best_level,
            best_level,
            frames_s: Vec::new(),
            quick_judgements: 0,
            judgements_needed: QUICK_JUDGEMENTS[0],
            has_just_climbed: false,
        }
    }

    pub fn quality(&self) -> RenderQuality {
        RenderQuality::LEVELS[self.level]
    }

    /// The best quality that it will ever choose.
    pub fn best(&self) -> RenderQuality {
        RenderQuality::LEVELS[self.best_level]
    }

    /// Takes the time of a frame.
    pub fn note(&mut self, frame_s: f32) {
        self.frames_s.push(frame_s);
        let is_lagging = self.frames_s.iter().all(|frame_s| *frame_s > SLOW_S);
        if self.frames_s.len() < if is_lagging { LAGGING_FRAMES } else { JUDGED_FRAMES } {
            return;
        }
        let usual_s = quantile(self.frames_s.drain(..), 0.5).unwrap_or(frame_s);
        let has_just_climbed = std::mem::take(&mut self.has_just_climbed);
        self.quick_judgements = if usual_s < QUICK_S { self.quick_judgements + 1 } else { 0 };
        if usual_s > SLOW_S {
            self.level = (self.level + 1).min(RenderQuality::LEVELS.len() - 1);
            self.judgements_needed =
                (self.judgements_needed << u32::from(has_just_climbed)).min(QUICK_JUDGEMENTS[1]);
        } else if has_just_climbed {
            self.judgements_needed = (self.judgements_needed / 2).max(QUICK_JUDGEMENTS[0]);
        } else if self.quick_judgements >= self.judgements_needed && self.level > self.best_level {
            (self.level, self.quick_judgements, self.has_just_climbed) = (self.level - 1, 0, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the frames that were slow.
    fn play(
        adaptive: &mut AdaptiveQuality,
        frames: usize,
        frame_s: impl Fn(RenderQuality) -> f32,
    ) -> f32 {
        let slow = (0..frames).filter(|_| {
            let frame_s = frame_s(adaptive.quality());
            adaptive.note(frame_s);
            frame_s > SLOW_S
        });
        slow.count() as f32 / frames as f32
    }

    #[test]
    fn quality_falls_as_far_as_it_must_and_returns() {
        let mut adaptive = AdaptiveQuality::new(false);
        for frames in [12, 100] {
            play(&mut adaptive, frames, |quality| 0.07 * quality.scale.powi(2));
            assert_eq!(adaptive.quality().scale, 0.7);
        }
        play(&mut adaptive, 300, |_| 1.0 / 60.0);
        assert_eq!(adaptive.quality(), RenderQuality::BEST);
        adaptive.note(3.0);
        play(&mut adaptive, 20, |_| 1.0 / 60.0);
        assert_eq!(adaptive.quality(), RenderQuality::BEST, "one hitch is forgiven");
    }

    #[test]
    fn level_that_is_too_slow_is_tried_ever_more_rarely() {
        let cliff = |quality: RenderQuality| if quality.msaa { 0.05 } else { 0.01 };
        assert!(play(&mut AdaptiveQuality::new(false), 10_000, cliff) < 0.015);
        assert_eq!(play(&mut AdaptiveQuality::new(true), 1000, cliff), 0.0);
    }
}
