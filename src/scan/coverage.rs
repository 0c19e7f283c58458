//! Records how far the visitor has turned each way, and decides where they should turn next.
//!
//! It uses angles and not the scanned surface, so a hole that no turn can fill does not prolong the
//! scan.

use glam::Vec2;
use serde::Serialize;

/// How long the visitor first faces the camera, for the portrait.
pub const PORTRAIT_S: f64 = 0.8;
/// These turns show each cheek squarely, and also the underside of the jaw and the hairline.
const WANTED: TurnRange = TurnRange { left_deg: 28.0, right_deg: 28.0, up_deg: 9.0, down_deg: 7.0 };

/// What the visitor is asked to do during the scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cue {
    #[default]
    LookAhead,
    TurnLeft,
    TurnRight,
    LookUp,
    LookDown,
    /// The head has been lost.
    ComeBack,
    /// Enough has been seen.
    Done,
}

/// The furthest that the head has turned each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct TurnRange {
    pub left_deg: f32,
    pub right_deg: f32,
    pub up_deg: f32,
    pub down_deg: f32,
}

impl TurnRange {
    /// Extends the range with one frame. `bearing_deg` is the camera's direction from the head:
    /// toward its left side, and above it. Both are positive when the head turns right and looks
    /// down.
    pub fn include(&mut self, bearing_deg: Vec2) {
        self.left_deg = self.left_deg.max(-bearing_deg.x);
        self.right_deg = self.right_deg.max(bearing_deg.x);
        self.up_deg = self.up_deg.max(-bearing_deg.y);
        self.down_deg = self.down_deg.max(bearing_deg.y);
    }

    /// Each turn, in the order in which they are asked for, and how much of it is done.
    pub fn turns(&self) -> [(Cue, f32); 4] {
        [
            (Cue::TurnLeft, self.left_deg / WANTED.left_deg),
            (Cue::TurnRight, self.right_deg / WANTED.right_deg),
            (Cue::LookUp, self.up_deg / WANTED.up_deg),
            (Cue::LookDown, self.down_deg / WANTED.down_deg),
        ]
        .map(|(cue, done)| (cue, done.min(1.0)))
    }

    /// The whole turn from side to side, as a share of what is asked for. It may be all to one side.
    pub fn share_across(&self) -> f32 {
        (self.left_deg + self.right_deg) / (WANTED.left_deg + WANTED.right_deg)
    }

    /// Whether the turns to the left and to the right have both been made.
    pub fn has_both_sides(&self) -> bool {
        self.left_deg >= WANTED.left_deg && self.right_deg >= WANTED.right_deg
    }

    /// What to ask for after `elapsed_s` of scanning, and how much of the scan is done.
    pub fn next(&self, elapsed_s: f64) -> (Cue, f32) {
        let portrait = (Cue::LookAhead, (elapsed_s / PORTRAIT_S).min(1.0) as f32);
        let steps = || std::iter::once(portrait).chain(self.turns());
        let cue = steps().find(|(_, done)| *done < 1.0).map_or(Cue::Done, |(cue, _)| cue);
        (cue, steps().map(|(_, done)| done).sum::<f32>() / steps().count() as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_already_made_are_not_asked_for() {
        let mut range = TurnRange::default();
        assert_eq!(range.next(0.0), (Cue::LookAhead, 0.0));
        range.include(Vec2::new(30.0, -10.0));
        assert_eq!(range.next(1.0), (Cue::TurnLeft, 0.6));
        range.include(Vec2::new(-30.0, 0.0));
        assert_eq!(range.next(1.0).0, Cue::LookDown);
        range.include(Vec2::new(0.0, 8.0));
        assert_eq!(range.next(1.0), (Cue::Done, 1.0));
    }
}
