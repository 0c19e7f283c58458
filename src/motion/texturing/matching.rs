//! Step 2: for each fragment of the sketch, the fragments of mocap that are most like it.
//!
//! Every pair is compared, so the cost is the product of the two lengths.

use glam::{Quat, Vec3, Vec3A};
use rayon::prelude::*;

use super::bands;
use super::fragments::{self, Span};
use crate::motion::Clip;
use crate::motion::blend::mean_rotation;

/// The low band that is cut and matched, with 0 the highest: about 1 to 2 Hz, the pace of steps
/// and gestures. Keys hold little that is faster.
pub const LOW_BAND: u32 = 3;
/// Mocap that is played at any other pace no longer moves as a body does.
const PACES: std::ops::RangeInclusive<f32> = 0.33..=2.0;
/// The moments at which two fragments are compared; enough for one stroke of the low band.
const SAMPLES: usize = 8;
/// A difference in speed counts as the difference in angle that it makes in this time.
pub const SPEED_HORIZON_S: f32 = 0.2;
/// How many matches a fragment keeps. The search for a path costs the square of this.
const KEPT: usize = 24;

/// The ends of a kept match are moved by each of these in turn, where that fits better.
const NUDGES_S: [f32; 3] = [0.07, 0.035, 0.017];
/// Two matches this near in the mocap are the same moment of it.
const SAME_MOMENT_S: f32 = 0.2;

/// Matching angles: one joint's rotation about some of its parent's axes.
#[derive(Clone, Copy, Debug)]
pub struct Angles {
    pub joint: usize,
    /// One for each axis that counts, and zero for the others.
    pub axes: Vec3,
}

impl Angles {
    pub fn all(joint: usize) -> Self {
        Self { joint, axes: Vec3::ONE }
    }
}

/// A stretch of mocap that could stand in for a fragment of the sketch.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub fragment: Span,
    pub clip: usize,
    pub source: Span,
    /// The mean squared difference of a matching joint, times the duration: rad² s.
    pub cost: f32,
}

impl Match {
    pub fn is_same_moment(&self, other: &Self, frame_s: f32) -> bool {
        self.clip == other.clip
            && (self.source.at(0.5) - other.source.at(0.5)).abs() * frame_s < SAME_MOMENT_S
    }

    /// The mocap's frame for a frame of the sketch, which may be outside the fragment.
    pub fn source_frame(&self, frame: f32) -> f32 {
        self.source.at((frame - self.fragment.start as f32) / self.fragment.steps().max(1) as f32)
    }
}

pub struct Matcher {
    pub sketch: Profile,
    pub mocap: Vec<Profile>,
    /// The one angle with the most energy in the low band, whose turns are the surest.
    pub lead: Angles,
    frame_s: f32,
}

/// What matching sees of a clip.
pub struct Profile {
    /// Each matching joint's low band and all below it, as rotation vectors. The paper compares
    /// the band alone, which cannot tell standing still from crouching still.
    angles_rad: Vec<Vec<Vec3A>>,
    /// The lead's low band.
    pub band_rad: Vec<f32>,
    pub fragments: Vec<Span>,
}

impl Matcher {
    pub fn new(sketch: &Clip, mocap: &[Clip], matching: &[Angles]) -> Self {
        let energies = matching.par_iter().flat_map_iter(|&angles| {
            let energies: Vec3A =
                band(LOW_BAND, sketch, sketch, angles).iter().map(|a| a * a).sum();
            let axes = Vec3::AXES.map(|axis| Angles { axes: axis * angles.axes, ..angles });
            energies.to_array().into_iter().zip(axes)
        });
        let liveliest = energies.max_by(|a, b| a.0.total_cmp(&b.0));
        let lead = liveliest.map_or(Angles::all(0), |(_, angle)| angle);
        let profile = |clip: &Clip| {
            let low = |&angles| band_and_below(LOW_BAND, clip, sketch, angles);
            let (band_rad, angles_rad) = rayon::join(
                || lone_angle(band(LOW_BAND, clip, sketch, lead)),
                || matching.par_iter().map(low).collect(),
            );
            Profile { angles_rad, fragments: fragments::cut(&band_rad, clip.frame_s), band_rad }
        };
        Self {
            sketch: profile(sketch),
            mocap: mocap.par_iter().map(profile).collect(),
            lead,
            frame_s: sketch.frame_s,
        }
    }

    /// Every band of the lead down to the low one, and what is left.
    pub fn lead_bands(&self, sketch: &Clip) -> Vec<Vec<f32>> {
        let level = |number| match number {
            ..=LOW_BAND => band(number, sketch, sketch, self.lead),
            _ => band_and_below(number, sketch, sketch, self.lead),
        };
        (0..=LOW_BAND + 1).into_par_iter().map(level).map(lone_angle).collect()
    }

    /// The best matches of each fragment in turn.
    pub fn nearest(&self) -> Vec<Vec<Match>> {
        self.sketch.fragments.par_iter().map(|&fragment| self.nearest_to(fragment)).collect()
    }

    fn nearest_to(&self, fragment: Span) -> Vec<Match> {
        let mut wanted = Vec::new();
        self.features(&self.sketch, fragment, 1.0, |feature| wanted.push(feature));
        let duration_s = fragment.steps().max(1) as f32 * self.frame_s;
        let weight_s = duration_s / (SAMPLES * self.sketch.angles_rad.len()) as f32;

        let matched = |clip: usize, source: Span| {
            let (mut misfits, mut wanted) = (Vec3A::ZERO, wanted.iter());
            self.features(
                &self.mocap[clip],
                source,
                pace(source, fragment.steps()),
                |[angle, speed]| {
                    if let Some([wanted_angle, wanted_speed]) = wanted.next() {
                        let [a, b] = [angle - wanted_angle, speed - wanted_speed];
                        misfits += a * a + b * b;
                    }
                },
            );
            Match { fragment, clip, source, cost: misfits.element_sum() * weight_s }
        };
        let by_cost = |a: &Match, b: &Match| a.cost.total_cmp(&b.cost);

        let mut matches = Vec::new();
        for (clip, profile) in self.mocap.iter().enumerate() {
            matches.extend(
                profile.sources(fragment.steps()).into_iter().map(|source| matched(clip, source)),
            );
        }
        if matches.len() > KEPT {
            matches.select_nth_unstable_by(KEPT, by_cost);
            matches.truncate(KEPT);
        }
        matches.sort_by(by_cost);
        // A turn of one angle is only roughly the same moment of the whole stroke.
        for found in &mut matches {
            let last = self.mocap[found.clip].band_rad.len() - 1;
            for nudge_s in NUDGES_S {
                let nudged = found.source.nudged((nudge_s / self.frame_s).round() as usize);
                let usable =
                    nudged.filter(|span| span.end <= last && fits(*span, fragment.steps()));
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
    fn features(
        &self,
        profile: &Profile,
        span: Span,
        pace: f32,
        mut visit: impl FnMut([Vec3A; 2]),
    ) {
        let (horizon, last) = (pace * SPEED_HORIZON_S / self.frame_s, profile.band_rad.len() - 1);
        for sample in 0..SAMPLES {
            let share = (sample as f32 + 0.5) / SAMPLES as f32;
            let at = span.at(share).min(last.saturating_sub(1) as f32);
            let frame = at as usize;
            for curve in &profile.angles_rad {
                let step = curve[(frame + 1).min(last)] - curve[frame];
                visit([curve[frame] + step * (at - frame as f32), step * horizon]);
            }
        }
    }
}

impl Profile {
    /// The spans that could fill `steps`: each fragment, stretched; and, at the mocap's own speed,
    /// what follows and what precedes each cut. Those suit a fragment with one end that is no
    /// turn, as at the edges of a sketch or of a hold.
    fn sources(&self, steps: usize) -> Vec<Span> {
        let last = self.fragments.last().map_or(0, |fragment| fragment.end);
        let options = self.fragments.iter().flat_map(|&whole| {
            let after = Span { start: whole.start, end: whole.start + steps };
            let before = whole.end.checked_sub(steps).map(|start| Span { start, end: whole.end });
            [fits(whole, steps).then_some(whole), (after.end <= last).then_some(after), before]
        });
        let mut sources = Vec::from_iter(options.flatten());
        sources.sort_by_key(|span| (span.start, span.end));
        sources.dedup();
        sources
    }
}

fn fits(source: Span, steps: usize) -> bool {
    PACES.contains(&pace(source, steps))
}

fn pace(source: Span, steps: usize) -> f32 {
    source.steps() as f32 / steps.max(1) as f32
}

fn band(number: u32, clip: &Clip, sketch: &Clip, angles: Angles) -> Vec<Vec3A> {
    let [with, without] = [number, number + 1].map(|n| band_and_below(n, clip, sketch, angles));
    with.iter().zip(without).map(|(with, without)| with - without).collect()
}

/// Of a curve that has only one axis.
fn lone_angle(curve: Vec<Vec3A>) -> Vec<f32> {
    curve.into_iter().map(Vec3A::element_sum).collect()
}

/// As rotation vectors from the sketch's mean. Some rigs rest half a turn round, where those wrap.
fn band_and_below(
    number: u32,
    clip: &Clip,
    sketch: &Clip,
    Angles { joint, axes }: Angles,
) -> Vec<Vec3A> {
    let from_mean =
        mean_rotation(sketch.poses.iter().map(|pose| (pose.rotations[joint], 1.0))).inverse();
    let shortest = |q: Quat| if q.w < 0.0 { -q } else { q }.to_scaled_axis();
    let smooth = bands::without_highest(&clip.curve(joint), number, clip.frame_s);
    smooth.into_iter().map(|rotation| (shortest(rotation * from_mean) * axes).into()).collect()
}
