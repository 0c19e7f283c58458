//! Decides, frame by frame, whether a face that is being followed is the visitor's.
//!
//! A face is recognised only by a clear match with the scan. A grimace or a turn weakens the match,
//! so a weaker one is then enough, but only while each frame also looks like the last one that was
//! accepted. Someone who takes the visitor's place between two frames fails that test too.

use super::resemblance::Resemblance;
use crate::mesh::smoothstep;

/// A score from which a face is the visitor's, before they have been seen.
const FIRST_MATCH_SCORE: f32 = 0.38;
/// Afterwards it is this share of their usual score, which depends on their skin, the light and the
/// camera,
const MATCH_SHARE: f32 = 0.72;
/// within these limits.
const MATCH_SCORES: [f32; 2] = [0.32, 0.54];
/// The time constants with which the usual score rises and falls. Grimaces must hardly lower it.
const USUAL_RISE_S: f32 = 0.2;
const USUAL_FALL_S: f32 = 10.0;
/// A face is recognised from one frame if it scores this much, and otherwise from two in a row.
const SURE_SCORE: f32 = 0.6;
/// With less of a face in view, a match could be chance.
const MIN_VISIBLE_TO_MATCH: f32 = 0.45;
/// A score from which a face that continues the visitor's is still theirs.
const HOLD_SCORE: f32 = 0.12;
const MIN_VISIBLE_TO_HOLD: f32 = 0.25;
/// How long after the last clear match a weaker one is enough.
const MAX_HOLD_S: f64 = 20.0;
/// Unrelated faces score up to about this.
const UNRELATED_SCORE: f32 = 0.2;
/// A face in clear view is a stranger's after this long with such a score, and after longer the nearer
/// it comes to a match.
const STRANGER_AFTER_S: f32 = 0.2;
/// If the face was recognised before, a grimace is the likelier cause, and only this share of the time
/// counts.
const RECOGNISED_SHARE: f32 = 0.35;
/// No single frame counts for longer than this, so that none makes a stranger by itself.
const MAX_FRAME_S: f32 = 0.08;

/// Whose a face is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    Stranger,
    Unsure,
    Visitor,
}

/// What one frame says about a face.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub resemblance: Resemblance,
    /// Whether it looks like a recent frame in which it was the visitor's.
    pub is_continuous: bool,
    /// Whether it faces the camera with nothing in front of it.
    pub is_in_clear_view: bool,
}

/// What the visitor's own face usually scores.
#[derive(Clone, Copy, Debug)]
pub struct UsualScore(f32);

impl UsualScore {
    /// The visitor has not been seen yet.
    pub const UNKNOWN: Self = Self(FIRST_MATCH_SCORE / MATCH_SHARE);

    /// From one frame that is known to show the visitor. None if it is too poor a sight of them to go by.
    pub fn of(resemblance: Resemblance) -> Option<Self> {
        let score = resemblance.score - resemblance.tone_penalty;
        (resemblance.visible >= MIN_VISIBLE_TO_MATCH && score > UNRELATED_SCORE)
            .then_some(Self(score))
    }

    /// Takes the score of the next frame that shows the visitor in clear view.
    fn learn(&mut self, score: f32, elapsed_s: f32) {
        let time_constant_s = if score > self.0 { USUAL_RISE_S } else { USUAL_FALL_S };
        self.0 += (score - self.0) * elapsed_s.min(MAX_FRAME_S) / time_constant_s;
    }

    fn match_score(self) -> f32 {
        (MATCH_SHARE * self.0).clamp(MATCH_SCORES[0], MATCH_SCORES[1])
    }
}

/// The verdict on one face so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct IdentityFilter {
    /// When it was last recognised.
    matched_s: Option<f64>,
    /// Whether the last frame was a match, even if it was the first.
    pub is_matching: bool,
    /// How long it has been in clear view since it was last the visitor's, weighted by the mismatch.
    mismatch_s: f32,
}

impl IdentityFilter {
    /// Takes the evidence of the next frame.
    pub fn step(
        &mut self,
        evidence: Evidence,
        usual: &mut UsualScore,
        time_s: f64,
        elapsed_s: f32,
    ) -> Identity {
        let Resemblance { visible, score, tone_penalty } = evidence.resemblance;
        let strict_score = score - tone_penalty;
        let match_score = usual.match_score();
        let was_matching = self.is_matching;
        self.is_matching = strict_score >= match_score && visible >= MIN_VISIBLE_TO_MATCH;
        let is_match = self.is_matching && (strict_score >= SURE_SCORE || was_matching);
        if is_match {
            self.matched_s = Some(time_s);
        }
        let is_held = self.matched_s.is_some_and(|matched_s| time_s - matched_s < MAX_HOLD_S)
            && evidence.is_continuous
            && score >= HOLD_SCORE
            && visible >= MIN_VISIBLE_TO_HOLD;
        if is_match || is_held {
            self.mismatch_s = 0.0;
            if evidence.is_in_clear_view {
                usual.learn(strict_score, elapsed_s);
            }
            return Identity::Visitor;
        }
        if evidence.is_in_clear_view {
            let share = if self.matched_s.is_some() { RECOGNISED_SHARE } else { 1.0 };
            self.mismatch_s += elapsed_s.min(MAX_FRAME_S)
                * share
                * smoothstep(match_score, UNRELATED_SCORE, strict_score);
        }
        if self.mismatch_s >= STRANGER_AFTER_S {
            self.matched_s = None;
        }
        self.doubt()
    }

    /// Takes a frame that could not be measured.
    pub fn skip(&mut self) -> Identity {
        self.is_matching = false;
        self.doubt()
    }

    fn doubt(&self) -> Identity {
        if self.mismatch_s >= STRANGER_AFTER_S { Identity::Stranger } else { Identity::Unsure }
    }
}

#[cfg(test)]
mod tests {
    use super::Identity::*;
    use super::*;

    /// The verdicts on frames at ten a second, each with its score and whether it is continuous.
    fn verdicts(frames: &[(f32, bool)], is_in_clear_view: bool) -> Vec<Identity> {
        let (mut filter, mut usual) = (IdentityFilter::default(), UsualScore::UNKNOWN);
        let step = |(frame, &(score, is_continuous))| {
            let resemblance = Resemblance { visible: 0.8, score, tone_penalty: 0.0 };
            let evidence = Evidence { resemblance, is_continuous, is_in_clear_view };
            filter.step(evidence, &mut usual, f64::from(frame) / 10.0, 0.1)
        };
        (0..).zip(frames).map(step).collect()
    }

    #[test]
    fn weak_match_counts_only_while_it_continues_a_clear_one() {
        let frames = [(0.25, true), (0.7, false), (0.25, true), (0.25, false)];
        assert_eq!(verdicts(&frames, true), [Unsure, Visitor, Visitor, Unsure]);
        let long = verdicts(&[&[(0.7, false)][..], &[(0.25, true); 205]].concat(), true);
        assert_eq!([long[195], long[205]], [Visitor, Unsure]);
    }

    #[test]
    fn look_alike_must_score_about_as_the_visitor_does() {
        assert_eq!(verdicts(&[(0.45, false); 3], true), [Unsure, Visitor, Visitor]);
        let after_visitor = [&[(0.75, true); 5][..], &[(0.45, false); 20]].concat();
        assert!(!verdicts(&after_visitor, true)[5..].contains(&Visitor));
    }

    #[test]
    fn only_a_face_in_clear_view_becomes_a_stranger() {
        assert_eq!(verdicts(&[(0.0, false); 30], false), [Unsure; 30]);
        assert_eq!(verdicts(&[(0.0, false); 3], true), [Unsure, Unsure, Stranger]);
    }
}
