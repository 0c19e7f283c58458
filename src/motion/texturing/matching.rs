//! Step 2: motion matching. Finds the fragments of mocap that are nearest to each fragment of the
//! sketch.
//!
//! Up to a few minutes of mocap, the search is exhaustive. Beyond that, a k-d tree makes a shortlist
//! for each fragment, so the time grows with the sum of the two lengths and not their product.

use glam::Vec3A;
use rayon::prelude::*;

use super::confidence::Agreement;
use super::features::{CentredAngles, ClipFeatures, MatchingAngles, SPEED_HORIZON_S};
use super::fragments::FrameSpan;
use super::kd_tree::KdTree;
use crate::motion::Clip;

/// The allowed playback speeds of mocap. Outside this range it no longer moves as a body does.
const PLAYBACK_SPEEDS: std::ops::RangeInclusive<f32> = 0.33..=2.0;
/// How many fragments of the mocap are compared with each of the sketch. A minute has about 150.
const SHORTLIST: usize = 512;
/// How many matches a fragment keeps. The search for a path costs the square of this.
const MATCHES_PER_FRAGMENT: usize = 24;
/// Joints that are slower than this are still, and two that are still agree.
const STILL_RAD_S: f32 = 0.05;
/// Within this time of a fragment, the mocap is alike only because a body moves continuously.
const ELSEWHERE_S: f32 = 0.5;

/// Each end of a kept match is moved by each of these times in turn, if that lowers the cost.
const REFINEMENT_STEPS_S: [f32; 3] = [0.07, 0.035, 0.017];
/// Two matches that are this close in the mocap count as the same moment.
const SAME_MOMENT_S: f32 = 0.2;

/// A span of mocap that is a candidate for one fragment of the sketch.
#[derive(Clone, Copy, Debug)]
pub struct FragmentMatch {
    pub fragment: FrameSpan,
    pub clip: usize,
    pub source: FrameSpan,
    /// The mean squared difference of a matching joint, in angle, speed, energy and rhythm, times
    /// the duration: rad² s.
    pub cost: f32,
}

impl FragmentMatch {
    /// Whether both matches use nearly the same part of the mocap.
    pub fn is_same_moment(&self, other: &Self, frame_s: f32) -> bool {
        self.clip == other.clip
            && (self.source.at(0.5) - other.source.at(0.5)).abs() * frame_s < SAME_MOMENT_S
    }

    /// The mocap's frame for a frame of the sketch, which may be outside the fragment.
    pub fn source_frame(&self, frame: f32) -> f32 {
        self.source.at((frame - self.fragment.start as f32) / self.fragment.steps().max(1) as f32)
    }
}

/// The features of the sketch and of the mocap, ready to be compared.
pub struct Matcher {
    pub sketch: ClipFeatures,
    pub mocap: Vec<ClipFeatures>,
    /// The angle at whose extrema the fragments are cut.
    pub lead: CentredAngles,
    /// Every fragment of the mocap, with its clip.
    index: KdTree<(usize, FrameSpan)>,
    frame_s: f32,
}

/// One fragment of the sketch, sampled for comparison.
struct Query {
    fragment: FrameSpan,
    summary: Vec<f32>,
    /// An angle and a speed for each moment and matching joint.
    samples: Vec<[Vec3A; 2]>,
    /// The sum of the squared speeds.
    energy: f32,
    /// The time that each sample stands for.
    weight_s: f32,
}

impl Matcher {
    /// Extracts the features of the `matching` angles, and cuts every clip into fragments.
    pub fn new(sketch: &Clip, mocap: &[Clip], matching: &[MatchingAngles]) -> Self {
        let matching = Vec::from_iter(matching.iter().map(|&own| CentredAngles::new(sketch, own)));
        let lead = CentredAngles::strongest(&matching, sketch);
        let features = |clip| ClipFeatures::new(clip, &matching, lead);
        let mocap: Vec<ClipFeatures> = mocap.par_iter().map(features).collect();
        let points = mocap.iter().enumerate().flat_map(|(clip, features)| {
            features.fragments.iter().map(move |&span| (features.summary(span), (clip, span)))
        });
        let index = KdTree::new(points.collect());
        Self { sketch: features(sketch), mocap, lead, index, frame_s: sketch.frame_s }
    }

    /// The best matches of each fragment in turn.
    pub fn nearest(&self) -> Vec<Vec<FragmentMatch>> {
        let fragments = self.sketch.fragments.par_iter();
        let nearest = |&fragment| {
            self.nearest_to(&self.query(&self.sketch, fragment), MATCHES_PER_FRAGMENT, |_, _| true)
        };
        fragments.map(nearest).collect()
    }

    /// The best match for one of the mocap's own fragments, away from the fragment itself.
    pub fn nearest_elsewhere(&self, clip: usize, fragment: FrameSpan) -> Option<FragmentMatch> {
        let gap = (ELSEWHERE_S / self.frame_s) as usize;
        let is_elsewhere = |other: usize, span: FrameSpan| {
            other != clip || span.end + gap < fragment.start || fragment.end + gap < span.start
        };
        self.nearest_to(&self.query(&self.mocap[clip], fragment), 1, is_elsewhere).pop()
    }

    /// How well the speeds of a match's joints agree with the sketch's.
    pub fn speed_agreement(&self, found: &FragmentMatch) -> Agreement {
        let query = self.query(&self.sketch, found.fragment);
        let still = query.samples.len() as f32 * (STILL_RAD_S * SPEED_HORIZON_S).powi(2);
        let (mut error, mut power) = (0.0, query.energy + still);
        let mut wanted = query.samples.iter();
        let pace = pace(found.source, found.fragment.steps());
        self.mocap[found.clip].visit_samples(found.source, pace, |[_, speed]| {
            error += wanted.next().map_or(0.0, |[_, wanted]| wanted.distance_squared(speed));
            power += speed.length_squared();
        });
        Agreement { error: error * query.weight_s, power: power * query.weight_s }
    }

    fn query(&self, features: &ClipFeatures, fragment: FrameSpan) -> Query {
        let mut samples = Vec::new();
        features.visit_samples(fragment, 1.0, |sample| samples.push(sample));
        let energy = samples.iter().map(|[_, speed]| speed.length_squared()).sum();
        let weight_s = fragment.steps().max(1) as f32 * self.frame_s / samples.len() as f32;
        Query { fragment, summary: features.summary(fragment), samples, energy, weight_s }
    }

    /// The `count` best matches among the spans that are allowed, with the best first.
    fn nearest_to(
        &self,
        query: &Query,
        count: usize,
        is_allowed: impl Fn(usize, FrameSpan) -> bool,
    ) -> Vec<FragmentMatch> {
        let shortlist = self.index.near(&query.summary, SHORTLIST);
        let mut sources = Vec::from_iter(shortlist.into_iter().flat_map(|(clip, whole)| {
            let spans = sources(whole, query.fragment.steps(), self.mocap[clip].last_frame());
            spans.map(move |span| (clip, span))
        }));
        sources.sort_unstable_by_key(|&(clip, span)| (clip, span.start, span.end));
        sources.dedup();
        sources.retain(|&(clip, span)| is_allowed(clip, span));
        let mut matches =
            Vec::from_iter(sources.into_iter().map(|(clip, span)| self.compare(query, clip, span)));
        if matches.len() > count {
            matches.select_nth_unstable_by(count, by_cost);
        }
        // This is a new list, so the memory of the matches that were not kept is freed.
        let kept = matches.iter().take(count);
        let mut kept = Vec::from_iter(kept.map(|&found| self.refined(query, found)));
        kept.sort_by(by_cost);
        kept
    }

    /// Moves the ends of a match, since an extremum of one angle aligns a movement only roughly.
    fn refined(&self, query: &Query, found: FragmentMatch) -> FragmentMatch {
        let last = self.mocap[found.clip].last_frame();
        REFINEMENT_STEPS_S.into_iter().fold(found, |found, nudge_s| {
            let nudged = found.source.nudged((nudge_s / self.frame_s).round() as usize);
            let usable = nudged
                .filter(|span| span.end <= last && can_stretch(*span, found.fragment.steps()));
            let others = usable.map(|span| self.compare(query, found.clip, span));
            others.chain([found]).min_by(by_cost).unwrap_or(found)
        })
    }

    fn compare(&self, query: &Query, clip: usize, source: FrameSpan) -> FragmentMatch {
        let pace = pace(source, query.fragment.steps());
        let (mut squared_errors, mut squared_speeds) = (Vec3A::ZERO, Vec3A::ZERO);
        let mut wanted = query.samples.iter();
        self.mocap[clip].visit_samples(source, pace, |[angle, speed]| {
            if let Some([wanted_angle, wanted_speed]) = wanted.next() {
                let [a, b] = [angle - wanted_angle, speed - wanted_speed];
                squared_errors += a * a + b * b;
                squared_speeds += speed * speed;
            }
        });
        // Where nothing fits, the least squared error is that of mocap which hardly moves.
        let energy_error = (squared_speeds.element_sum().sqrt() - query.energy.sqrt()).powi(2);
        // Playing at half or at twice the speed adds an error of half the fragment's energy.
        let rhythm_error = query.energy * (pace - 1.0).powi(2) / pace.max(*PLAYBACK_SPEEDS.start());
        let error = squared_errors.element_sum() + energy_error + rhythm_error;
        FragmentMatch { fragment: query.fragment, clip, source, cost: error * query.weight_s }
    }
}

/// The spans that one fragment of mocap offers to a fragment of the sketch that is `steps` long. They
/// are the `whole` of it, stretched in time, and the `steps` frames after its start and before its
/// end. The latter suit a fragment that has an extremum at only one end, as at the edge of a sketch
/// or of a held pose. A clip that is too short for those offers all of itself.
fn sources(whole: FrameSpan, steps: usize, last: usize) -> impl Iterator<Item = FrameSpan> {
    let after = FrameSpan { start: whole.start, end: whole.start + steps };
    let before = whole.end.checked_sub(steps).map(|start| FrameSpan { start, end: whole.end });
    let all = FrameSpan { start: 0, end: last };
    let options = [
        can_stretch(whole, steps).then_some(whole),
        (after.end <= last).then_some(after),
        before,
        (last < steps && can_stretch(all, steps)).then_some(all),
    ];
    options.into_iter().flatten()
}

fn by_cost(one: &FragmentMatch, other: &FragmentMatch) -> std::cmp::Ordering {
    one.cost.total_cmp(&other.cost)
}

fn can_stretch(source: FrameSpan, steps: usize) -> bool {
    PLAYBACK_SPEEDS.contains(&pace(source, steps))
}

fn pace(source: FrameSpan, steps: usize) -> f32 {
    source.steps() as f32 / steps.max(1) as f32
}
