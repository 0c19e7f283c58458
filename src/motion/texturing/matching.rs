//! Step 2: motion matching. Finds the fragments of mocap that are nearest to each fragment of the
//! sketch.
//!
//! The search is exhaustive, so its cost is the product of the two lengths.

use glam::{Quat, Vec3, Vec3A};
use rayon::prelude::*;

use super::bands;
use super::fragments::{self, FrameSpan};
use crate::motion::Clip;
use crate::motion::blend::mean_rotation;

/// The low band that is cut and matched, with 0 the highest: about 1 to 2 Hz, the pace of steps
/// and gestures. Keys hold little that is faster.
pub const LOW_BAND: u32 = 3;
/// The allowed playback speeds of mocap. Outside this range it no longer moves as a body does.
const PLAYBACK_SPEEDS: std::ops::RangeInclusive<f32> = 0.33..=2.0;
/// The number of moments at which two fragments are compared. It is enough for half a period of the
/// low band.
const SAMPLES: usize = 8;
/// A difference in speed counts as the difference in angle that it makes in this time.
pub const SPEED_HORIZON_S: f32 = 0.2;
/// How many matches a fragment keeps. The search for a path costs the square of this.
const MATCHES_PER_FRAGMENT: usize = 24;

/// Each end of a kept match is moved by each of these times in turn, if that lowers the cost.
const REFINEMENT_STEPS_S: [f32; 3] = [0.07, 0.035, 0.017];
/// Two matches that are this close in the mocap count as the same moment.
const SAME_MOMENT_S: f32 = 0.2;

/// Matching angles: one joint's rotation about some of its parent's axes.
#[derive(Clone, Copy, Debug)]
pub struct MatchingAngles {
    pub joint: usize,
    /// One for each axis that counts, and zero for the others.
    pub axes: Vec3,
}

impl MatchingAngles {
    /// All three angles of a joint.
    pub fn all(joint: usize) -> Self {
        Self { joint, axes: Vec3::ONE }
    }
}

/// A span of mocap that is a candidate for one fragment of the sketch.
#[derive(Clone, Copy, Debug)]
pub struct FragmentMatch {
    pub fragment: FrameSpan,
    pub clip: usize,
    pub source: FrameSpan,
    /// The mean squared difference of a matching joint, times the duration: rad² s.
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
    /// The angle with the most energy in the low band. Its extrema are the clearest, so they are
    /// where fragments are cut.
    pub lead: MatchingAngles,
    frame_s: f32,
}

/// The features of one clip that matching uses.
pub struct ClipFeatures {
    /// Each matching joint's low band and everything below it, as rotation vectors. The paper
    /// compares the band alone, which cannot tell standing still from crouching still.
    angles_rad: Vec<Vec<Vec3A>>,
    /// The low band of the lead angle.
    pub band_rad: Vec<f32>,
    pub fragments: Vec<FrameSpan>,
}

impl Matcher {
    /// Extracts the features of the `matching` angles, and cuts every clip into fragments.
    pub fn new(sketch: &Clip, mocap: &[Clip], matching: &[MatchingAngles]) -> Self {
        let energies = matching.par_iter().flat_map_iter(|&angles| {
            let energies: Vec3A =
                band(LOW_BAND, sketch, sketch, angles).iter().map(|a| a * a).sum();
            let axes = Vec3::AXES.map(|axis| MatchingAngles { axes: axis * angles.axes, ..angles });
            energies.to_array().into_iter().zip(axes)
        });
        let strongest = energies.max_by(|a, b| a.0.total_cmp(&b.0));
        let lead = strongest.map_or(MatchingAngles::all(0), |(_, angle)| angle);
        let clip_features = |clip: &Clip| {
            let low = |&angles| band_and_below(LOW_BAND, clip, sketch, angles);
            let (band_rad, angles_rad) = rayon::join(
                || single_axis_angles(band(LOW_BAND, clip, sketch, lead)),
                || matching.par_iter().map(low).collect(),
            );
            ClipFeatures {
                angles_rad,
                fragments: fragments::cut(&band_rad, clip.frame_s),
                band_rad,
            }
        };
        Self {
            sketch: clip_features(sketch),
            mocap: mocap.par_iter().map(clip_features).collect(),
            lead,
            frame_s: sketch.frame_s,
        }
    }

    /// Every band of the lead angle down to the low one, and then the residual.
    pub fn lead_bands(&self, sketch: &Clip) -> Vec<Vec<f32>> {
        let level = |number| match number {
            ..=LOW_BAND => band(number, sketch, sketch, self.lead),
            _ => band_and_below(number, sketch, sketch, self.lead),
        };
        (0..=LOW_BAND + 1).into_par_iter().map(level).map(single_axis_angles).collect()
    }

    /// The best matches of each fragment in turn.
    pub fn nearest(&self) -> Vec<Vec<FragmentMatch>> {
        self.sketch.fragments.par_iter().map(|&fragment| self.nearest_to(fragment)).collect()
    }

    fn nearest_to(&self, fragment: FrameSpan) -> Vec<FragmentMatch> {
        let mut wanted = Vec::new();
        self.visit_samples(&self.sketch, fragment, 1.0, |feature| wanted.push(feature));
        let duration_s = fragment.steps().max(1) as f32 * self.frame_s;
        let weight_s = duration_s / (SAMPLES * self.sketch.angles_rad.len()) as f32;

        let matched = |clip: usize, source: FrameSpan| {
            let mut squared_errors = Vec3A::ZERO;
            let mut wanted = wanted.iter();
            self.visit_samples(
                &self.mocap[clip],
                source,
                pace(source, fragment.steps()),
                |[angle, speed]| {
                    if let Some([wanted_angle, wanted_speed]) = wanted.next() {
                        let [a, b] = [angle - wanted_angle, speed - wanted_speed];
                        squared_errors += a * a + b * b;
                    }
                },
            );
            FragmentMatch { fragment, clip, source, cost: squared_errors.element_sum() * weight_s }
        };
        let by_cost = |a: &FragmentMatch, b: &FragmentMatch| a.cost.total_cmp(&b.cost);

        let mut matches = Vec::new();
        for (clip, clip_features) in self.mocap.iter().enumerate() {
            matches.extend(
                clip_features
                    .sources(fragment.steps())
                    .into_iter()
                    .map(|source| matched(clip, source)),
            );
        }
        if matches.len() > MATCHES_PER_FRAGMENT {
            matches.select_nth_unstable_by(MATCHES_PER_FRAGMENT, by_cost);
            matches.truncate(MATCHES_PER_FRAGMENT);
        }
        matches.sort_by(by_cost);
        // An extremum of one angle aligns the whole movement only roughly, so refine the ends.
        for found in &mut matches {
            let last = self.mocap[found.clip].band_rad.len() - 1;
            for nudge_s in REFINEMENT_STEPS_S {
                let nudged = found.source.nudged((nudge_s / self.frame_s).round() as usize);
                let usable =
                    nudged.filter(|span| span.end <= last && can_stretch(*span, fragment.steps()));
                *found = usable
                    .map(|span| matched(found.clip, span))
                    .chain([*found])
                    .min_by(by_cost)
                    .unwrap_or(*found);
            }
        }
        matches
    }

    /// Visits each joint's angle and speed along a span that is played at `pace` times its own speed.
    #[inline]
    fn visit_samples(
        &self,
        clip_features: &ClipFeatures,
        span: FrameSpan,
        pace: f32,
        mut visit: impl FnMut([Vec3A; 2]),
    ) {
        let horizon = pace * SPEED_HORIZON_S / self.frame_s;
        let last = clip_features.band_rad.len() - 1;
        for sample in 0..SAMPLES {
            let share = (sample as f32 + 0.5) / SAMPLES as f32;
            let at = span.at(share).min(last.saturating_sub(1) as f32);
            let frame = at as usize;
            for curve in &clip_features.angles_rad {
                let step = curve[(frame + 1).min(last)] - curve[frame];
                visit([curve[frame] + step * (at - frame as f32), step * horizon]);
            }
        }
    }
}

impl ClipFeatures {
    /// The candidate spans for a fragment that is `steps` long. They are each fragment of this
    /// clip, stretched in time, and the `steps` frames after and before each cut. The latter suit a
    /// fragment that has an extremum at only one end, as at the edge of a sketch or of a held pose.
    fn sources(&self, steps: usize) -> Vec<FrameSpan> {
        let last = self.fragments.last().map_or(0, |fragment| fragment.end);
        let options = self.fragments.iter().flat_map(|&whole| {
            let after = FrameSpan { start: whole.start, end: whole.start + steps };
            let before =
                whole.end.checked_sub(steps).map(|start| FrameSpan { start, end: whole.end });
            [
                can_stretch(whole, steps).then_some(whole),
                (after.end <= last).then_some(after),
                before,
            ]
        });
        let mut sources = Vec::from_iter(options.flatten());
        sources.sort_by_key(|span| (span.start, span.end));
        sources.dedup();
        sources
    }
}

fn can_stretch(source: FrameSpan, steps: usize) -> bool {
    PLAYBACK_SPEEDS.contains(&pace(source, steps))
}

fn pace(source: FrameSpan, steps: usize) -> f32 {
    source.steps() as f32 / steps.max(1) as f32
}

fn band(number: u32, clip: &Clip, sketch: &Clip, angles: MatchingAngles) -> Vec<Vec3A> {
    let [with, without] = [number, number + 1].map(|n| band_and_below(n, clip, sketch, angles));
    with.iter().zip(without).map(|(with, without)| with - without).collect()
}

/// Converts a curve of rotation vectors that all lie along one axis to plain angles.
fn single_axis_angles(curve: Vec<Vec3A>) -> Vec<f32> {
    curve.into_iter().map(Vec3A::element_sum).collect()
}

/// A band and everything below it, as rotation vectors. They are measured from the sketch's mean
/// rotation, because some rigs rest at half a turn, where rotation vectors wrap.
fn band_and_below(
    number: u32,
    clip: &Clip,
    sketch: &Clip,
    MatchingAngles { joint, axes }: MatchingAngles,
) -> Vec<Vec3A> {
    let from_mean =
        mean_rotation(sketch.poses.iter().map(|pose| (pose.rotations[joint], 1.0))).inverse();
    let shortest = |q: Quat| if q.w < 0.0 { -q } else { q }.to_scaled_axis();
    let smooth = bands::without_highest(&clip.curve(joint), number, clip.frame_s);
    smooth.into_iter().map(|rotation| (shortest(rotation * from_mean) * axes).into()).collect()
}
