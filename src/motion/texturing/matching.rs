//! Step 2: for each fragment of the sketch, the fragments of mocap that are most like it.
//!
//! Every pair is compared, so the cost is the product of the two lengths.

use glam::{Quat, Vec3};

use super::bands;
use super::fragments::{self, Span};
use crate::motion::Clip;

/// The low band that is cut and matched, with 0 the highest: about 1 to 2 Hz, the pace of steps
/// and gestures. Keys hold little that is faster.
const LOW_BAND: u32 = 3;
/// Mocap that is sped up or slowed by more than this no longer moves as a body does.
const MAX_STRETCH: f32 = 2.0;
/// The moments at which two fragments are compared; enough for one stroke of the low band.
const SAMPLES: usize = 8;
/// A difference in speed counts as the difference in angle that it makes in this time.
pub const SPEED_HORIZON_S: f32 = 0.15;
/// How many matches a fragment keeps. The search for a path costs the square of this.
const KEPT: usize = 24;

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
    /// The mocap's frame for a frame of the sketch, which may be outside the fragment.
    pub fn source_frame(&self, frame: f32) -> f32 {
        self.source.at((frame - self.fragment.start as f32) / self.fragment.steps().max(1) as f32)
    }
}

pub struct Matcher {
    sketch: Profile,
    mocap: Vec<Profile>,
    frame_s: f32,
}

/// What matching sees of a clip.
struct Profile {
    /// Each matching joint's low band and all below it, as rotation vectors. The paper compares
    /// the band alone, which cannot tell standing still from crouching still.
    angles_rad: Vec<Vec<Vec3>>,
    fragments: Vec<Span>,
}

impl Matcher {
    pub fn new(sketch: &Clip, mocap: &[Clip], joints: &[usize]) -> Self {
        let (lead, axis) = liveliest_angle(sketch, joints);
        let profile = |clip: &Clip| Profile {
            angles_rad: joints.iter().map(|&joint| angles_from(LOW_BAND, clip, joint)).collect(),
            fragments: fragments::cut(&low_band(clip, lead, axis), clip.frame_s),
        };
        Self {
            sketch: profile(sketch),
            mocap: mocap.iter().map(profile).collect(),
            frame_s: sketch.frame_s,
        }
    }

    /// The best matches of each fragment in turn, best first.
    pub fn nearest(&self) -> Vec<Vec<Match>> {
        self.sketch.fragments.iter().map(|&fragment| self.nearest_to(fragment)).collect()
    }

    fn nearest_to(&self, fragment: Span) -> Vec<Match> {
        let wanted = Vec::from_iter(self.features(&self.sketch, fragment, 1.0));
        let duration_s = fragment.steps().max(1) as f32 * self.frame_s;
        let weight_s = duration_s / (SAMPLES * self.sketch.angles_rad.len()) as f32;

        let mut matches = Vec::new();
        for (clip, profile) in self.mocap.iter().enumerate() {
            for source in profile.sources(fragment.steps()) {
                let found = self.features(profile, source, pace(source, fragment.steps()));
                let misfit: f32 = found.zip(&wanted).map(|(a, b)| a.distance_squared(*b)).sum();
                matches.push(Match { fragment, clip, source, cost: misfit * weight_s });
            }
        }
        matches.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        matches.truncate(KEPT);
        matches
    }

    /// Angles and speeds along a span that is played at `pace` times its own speed.
    fn features(&self, profile: &Profile, span: Span, pace: f32) -> impl Iterator<Item = Vec3> {
        let horizon = pace * SPEED_HORIZON_S / self.frame_s;
        profile.angles_rad.iter().flat_map(move |curve| {
            (0..SAMPLES).flat_map(move |sample| {
                let frame = span.at((sample as f32 + 0.5) / SAMPLES as f32);
                let (before, after) =
                    (curve[frame as usize], curve[(frame as usize + 1).min(span.end)]);
                [before.lerp(after, frame.fract()), (after - before) * horizon]
            })
        })
    }
}

impl Profile {
    /// The spans that could fill `steps`: each fragment, stretched; and, at the mocap's own speed,
    /// what follows and what precedes each cut. Those suit a fragment with one end that is no
    /// turn, as at the edges of a sketch or of a hold.
    fn sources(&self, steps: usize) -> Vec<Span> {
        let last = self.fragments.last().map_or(0, |fragment| fragment.end);
        let options = self.fragments.iter().flat_map(|&whole| {
            let fits = (MAX_STRETCH.recip()..=MAX_STRETCH).contains(&pace(whole, steps));
            let after = Span { start: whole.start, end: whole.start + steps };
            let before = whole.end.checked_sub(steps).map(|start| Span { start, end: whole.end });
            [fits.then_some(whole), (after.end <= last).then_some(after), before]
        });
        let mut sources = Vec::from_iter(options.flatten());
        sources.sort_by_key(|span| (span.start, span.end));
        sources.dedup();
        sources
    }
}

fn pace(source: Span, steps: usize) -> f32 {
    source.steps() as f32 / steps.max(1) as f32
}

/// The joint and axis with the most energy in the low band, whose turns are the surest.
fn liveliest_angle(sketch: &Clip, joints: &[usize]) -> (usize, usize) {
    let angles = joints.iter().flat_map(|&joint| (0..3).map(move |axis| (joint, axis)));
    let energy = |(joint, axis)| low_band(sketch, joint, axis).iter().map(|a| a * a).sum::<f32>();
    let liveliest = angles.map(|angle| (energy(angle), angle)).max_by(|a, b| a.0.total_cmp(&b.0));
    liveliest.map_or((0, 0), |(_, angle)| angle)
}

fn low_band(clip: &Clip, joint: usize, axis: usize) -> Vec<f32> {
    let (with, without) =
        (angles_from(LOW_BAND, clip, joint), angles_from(LOW_BAND + 1, clip, joint));
    with.iter().zip(without).map(|(with, without)| with[axis] - without[axis]).collect()
}

/// A band and all below it, as rotation vectors.
fn angles_from(band: u32, clip: &Clip, joint: usize) -> Vec<Vec3> {
    let shortest = |q: Quat| if q.w < 0.0 { -q } else { q }.to_scaled_axis();
    bands::without_highest(&clip.curve(joint), band, clip.frame_s)
        .into_iter()
        .map(shortest)
        .collect()
}
