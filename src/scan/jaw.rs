//! Decides, frame by frame, whether the jaw has moved since the scan began.
//!
//! The depth sensor's error can look like a jaw that has moved by two millimetres. So the test has
//! hysteresis: only a large movement or parted lips show that the visitor is talking, and small
//! movements count only for a while after that.

use glam::{Mat2, Vec2, Vec3};

use super::icp::Correspondence;

/// An opening jaw swings down and back about its hinge.
const SWING: Vec3 = Vec3::new(0.0, -0.87, -0.5);
/// While the visitor talks, a jaw that has swung this far has moved.
const SWING_LIMIT_M: f32 = 0.001;
/// So has a jaw that is this much nearer or further as a whole.
const OFFSET_LIMIT_M: f32 = 0.002;
/// A movement of this many times the limits shows that the visitor is talking,
const TALKING_RATIO: f32 = 2.5;
/// or as many more times as the sensor's noise is above this.
const LOW_NOISE_M: f32 = 0.0008;
/// They are taken to be talking for this long afterwards.
const TALKING_S: f64 = 1.5;

/// Remembers when the visitor was last seen to talk.
#[derive(Clone, Copy, Default)]
pub struct JawObserver {
    large_movement_s: Option<f64>,
    parted_lips_s: Option<f64>,
}

impl JawObserver {
    /// Notes that the lips are parted at this time.
    pub fn note_parted_lips(&mut self, time_s: f64) {
        self.parted_lips_s = Some(time_s);
    }

    /// Whether the lips were parted just before this time.
    pub fn have_lips_moved(&self, time_s: f64) -> bool {
        self.parted_lips_s.is_some_and(|parted_s| time_s - parted_s < TALKING_S)
    }

    /// Whether a [`movement`] at this time is real. `noise_m` is that of the same frame.
    pub fn has_moved(&mut self, movement: f32, noise_m: f32, time_s: f64) -> bool {
        if movement > TALKING_RATIO * (noise_m / LOW_NOISE_M).max(1.0) {
            self.large_movement_s = Some(time_s);
        }
        let is_talking = self.have_lips_moved(time_s)
            || self.large_movement_s.is_some_and(|moved_s| time_s - moved_s < TALKING_S);
        movement > 1.0 && is_talking
    }
}

/// How far the jaw has moved, as a multiple of the limits. Its errors are fitted with a swing, and
/// with an offset toward the camera that absorbs most of the sensor's own error.
pub fn movement<'a>(jaw: impl Iterator<Item = &'a Correspondence<'a>>, toward_camera: Vec3) -> f32 {
    let mut normal_matrix = Mat2::IDENTITY;
    let mut gradient = Vec2::ZERO;
    for found in jaw {
        let row =
            Vec2::from([SWING, toward_camera].map(|direction| found.surfel.normal.dot(direction)));
        normal_matrix += Mat2::from_cols(row * row.x, row * row.y);
        gradient += row * found.error_m();
    }
    let swing_and_offset_m = (normal_matrix.inverse() * gradient).abs();
    (swing_and_offset_m / Vec2::new(SWING_LIMIT_M, OFFSET_LIMIT_M)).max_element()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_movement_counts_only_soon_after_a_large_one_or_parted_lips() {
        let mut jaw = JawObserver::default();
        let frames = [(2.0, 0.0), (8.0, 0.1), (0.5, 0.2), (2.0, 0.3), (2.0, 3.0)];
        let moved = frames.map(|(movement, time_s)| jaw.has_moved(movement, LOW_NOISE_M, time_s));
        assert_eq!(moved, [false, true, false, true, false]);
        assert!(!jaw.has_moved(4.0, 2.0 * LOW_NOISE_M, 4.0));
        jaw.note_parted_lips(4.1);
        assert!(jaw.has_moved(2.0, LOW_NOISE_M, 4.2));
    }
}
