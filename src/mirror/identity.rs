//! Decides, frame by frame, whether a face that is being followed is the visitor's.
//!
//! A face is recognised only by a clear match with the scan. A grimace or a turn weakens the match,
//! so a weaker one is then enough, but only while each frame also looks like the last one that was
//! accepted. Someone who takes the visitor's place between two frames fails that test too.

use super::resemblance::Resemblance;

/// A score from which a face is the visitor's.
const MATCH_SCORE: f32 = 0.36;
/// With less of a face in view, a match could be chance.
const MIN_VISIBLE_TO_MATCH: f32 = 0.45;
/// A score from which a face that continues the visitor's is still theirs.
const HOLD_SCORE: f32 = 0.12;
const MIN_VISIBLE_TO_HOLD: f32 = 0.25;
/// The correlation with the last accepted frame from which a face continues it.
const MIN_CONTINUITY: f32 = 0.6;
/// How long after the last clear match a weaker one is enough.
const MAX_HOLD_S: f64 = 4.0;
/// A face in clear view is a stranger's after this long with no resemblance at all, and after longer
/// the nearer it comes to a match.
const STRANGER_AFTER_S: f32 = 0.2;
/// No single frame counts for longer than this, so that none makes a stranger by itself.
const MAX_FRAME_S: f32 = 0.08;

/// Whose a face is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    Stranger,
    Unsure,
    Visitor,
}

/// What one frame says about a face.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub resemblance: Resemblance,
    /// The correlation with the last frame in which it was the visitor's, or zero.
    pub continuity: f32,
    /// Whether it faces the camera with nothing in front of it.
    pub is_in_clear_view: bool,
}

/// The verdict on one face so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdentityFilter {
    matched_s: Option<f64>,
    /// How long it has been in clear view since it was last the visitor's, weighted by the mismatch.
    mismatch_s: f32,
}

impl IdentityFilter {
    /// Takes the evidence of the next frame.
    pub fn step(&mut self, evidence: Evidence, time_s: f64, elapsed_s: f32) -> Identity {
        let Resemblance { visible, score } = evidence.resemblance;
        let is_match = score >= MATCH_SCORE && visible >= MIN_VISIBLE_TO_MATCH;
        if is_match {
            self.matched_s = Some(time_s);
        }
        let is_held = self.matched_s.is_some_and(|matched_s| time_s - matched_s < MAX_HOLD_S)
            && evidence.continuity >= MIN_CONTINUITY
            && score >= HOLD_SCORE
            && visible >= MIN_VISIBLE_TO_HOLD;
        if is_match || is_held {
            self.mismatch_s = 0.0;
            return Identity::Visitor;
        }
        if evidence.is_in_clear_view {
            self.mismatch_s +=
                elapsed_s.min(MAX_FRAME_S) * (1.0 - score / MATCH_SCORE).clamp(0.0, 1.0);
        }
        if self.mismatch_s >= STRANGER_AFTER_S {
            self.matched_s = None;
        }
        self.without_evidence()
    }

    /// The verdict in a frame that could not be measured.
    pub fn without_evidence(&self) -> Identity {
        if self.mismatch_s >= STRANGER_AFTER_S { Identity::Stranger } else { Identity::Unsure }
    }
}

#[cfg(test)]
mod tests {
    use super::Identity::*;
    use super::*;

    /// The verdicts on frames at ten a second, each with its score, its continuity and a clear view.
    fn verdicts(frames: &[(f32, f32, bool)]) -> Vec<Identity> {
        let mut filter = IdentityFilter::default();
        let step = |(frame, &(score, continuity, is_in_clear_view))| {
            let resemblance = Resemblance { visible: 0.8, score };
            filter.step(
                Evidence { resemblance, continuity, is_in_clear_view },
                f64::from(frame) / 10.0,
                0.1,
            )
        };
        (0..).zip(frames).map(step).collect()
    }

    #[test]
    fn weak_match_counts_only_while_it_continues_a_clear_one() {
        let frames = [(0.25, 0.9, true), (0.6, 0.0, true), (0.25, 0.9, true), (0.25, 0.3, true)];
        assert_eq!(verdicts(&frames), [Unsure, Visitor, Visitor, Unsure]);
        let long = [&[(0.6, 0.0, true)][..], &[(0.25, 0.9, true); 45]].concat();
        assert_eq!(verdicts(&long)[45], Unsure);
    }

    #[test]
    fn only_a_face_in_clear_view_becomes_a_stranger() {
        assert_eq!(verdicts(&[(0.0, 0.0, false); 30]), [Unsure; 30]);
        assert_eq!(verdicts(&[(0.0, 0.0, true); 3]), [Unsure, Unsure, Stranger]);
    }
}
