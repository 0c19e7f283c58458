//! Step 4: joins the chosen matches into one smooth curve.
//!
//! Each match runs on past its ends, and neighbours are cross-faded, so that they meet at their
//! mean with no jump in angle, speed or acceleration. Unlike smoothing the joined curve, this
//! leaves the mocap's detail whole where matches were consecutive.

use glam::{Quat, Vec4};

use super::matching::FragmentMatch;
use super::{JointLayers, bands};
use crate::motion::blend::{in_hemisphere_of, mean_rotation, smootherstep};

/// The length of a cross-fade.
const JOIN_S: f32 = 0.3;
/// A discontinuity at a join costs as much as a matching error of the same size that lasts this
/// long.
const JOIN_COST_S: f32 = 0.1;
/// Two matches are compared at two moments around their join, this far apart.
const COMPARED_S: f32 = 0.2;
/// The most matches that are averaged for one fragment.
const MAX_MIXED: usize = 4;
/// A match's weight in that average falls by a factor of e for each such share by which it costs
/// more than the chosen one.
const MIX_TOLERANCE: f32 = 0.25;
/// A match with less weight than this is left out.
const MIN_WEIGHT: f32 = 0.02;

/// The matches that are blended for one fragment. Their weights add up to one.
pub struct Mix(Vec<(FragmentMatch, f32)>);

impl Mix {
    pub fn only(chosen: FragmentMatch) -> Self {
        Self(vec![(chosen, 1.0)])
    }

    /// The chosen match, and the other moments that fit about as well. What they share is kept, and
    /// what is peculiar to one of them is averaged away.
    pub fn around(chosen: FragmentMatch, candidates: &[FragmentMatch], frame_s: f32) -> Self {
        let mut mixed = vec![(chosen, 1.0)];
        for other in candidates {
            let excess = (other.cost - chosen.cost).max(0.0) / chosen.cost.max(f32::MIN_POSITIVE);
            let weight = (-excess / MIX_TOLERANCE).exp();
            let is_new = mixed.iter().all(|(known, _)| !known.is_same_moment(other, frame_s));
            if is_new && weight > MIN_WEIGHT && mixed.len() < MAX_MIXED {
                mixed.push((*other, weight));
            }
        }
        let total: f32 = mixed.iter().map(|(_, weight)| weight).sum();
        Self(mixed.into_iter().map(|(found, weight)| (found, weight / total)).collect())
    }

    fn start(&self) -> f32 {
        self.0[0].0.fragment.start as f32
    }
}

/// A moment of the mocap, and its blend weight in one frame of the result.
pub struct BlendSource {
    clip: usize,
    frame: f32,
    weight: f32,
}

/// The transition costs between the matches of two consecutive fragments, indexed as
/// `[after][before]`. A cost is the difference between the two around the join, in rad² s. It is
/// zero if they are consecutive in the mocap.
pub fn costs(
    layers: &[JointLayers],
    before: &[FragmentMatch],
    after: &[FragmentMatch],
    frame_s: f32,
) -> Vec<Vec<f32>> {
    let join = after.first().map_or(0, |to| to.fragment.start) as f32;
    let horizon = COMPARED_S / frame_s;
    let around = |side: &FragmentMatch| -> Vec<Quat> {
        let moments =
            [join - horizon / 2.0, join + horizon / 2.0].map(|frame| side.source_frame(frame));
        layers
            .iter()
            .flat_map(|joint_layers| {
                moments.map(|frame| sample(&joint_layers.curves[side.clip], frame))
            })
            .collect()
    };
    let before: Vec<Vec<Quat>> = before.iter().map(around).collect();
    let cost = |from: &[Quat], to: &[Quat]| {
        // Quaternions are half as far apart as their rotations.
        let gap_rad2 = |(&from, &to): (&Quat, &Quat)| {
            4.0 * Vec4::from(from).distance_squared(in_hemisphere_of(from.into(), to))
        };
        JOIN_COST_S * from.iter().zip(to).map(gap_rad2).sum::<f32>() / to.len().max(1) as f32
    };
    after.iter().map(around).map(|to| before.iter().map(|from| cost(from, &to)).collect()).collect()
}

/// The moments of mocap that are blended into one frame of the result. The weights add up to one,
/// however short the fragments are.
pub fn sources(path: &[Mix], frame: usize, frame_s: f32) -> Vec<BlendSource> {
    let frame = frame as f32;
    let begun = |index: usize| match path.get(index) {
        _ if index == 0 => 1.0,
        Some(next) => smootherstep(0.5 + (frame - next.start()) * frame_s / JOIN_S),
        None => 0.0,
    };
    let begun_by =
        |seconds: f32| path.partition_point(|mix| mix.start() < frame + seconds / frame_s);
    let near = begun_by(-JOIN_S).saturating_sub(1)..begun_by(JOIN_S).max(1);
    let sources = near.flat_map(|index| {
        let fade = begun(index) - begun(index + 1);
        path[index].0.iter().map(move |(found, weight)| BlendSource {
            clip: found.clip,
            frame: found.source_frame(frame),
            weight: fade * weight,
        })
    });
    sources.filter(|source| source.weight > 0.0).collect()
}

/// Blends one joint's rotation from its curve in each mocap clip.
pub fn blend(curves: &[Vec<Quat>], sources: &[BlendSource]) -> Quat {
    mean_rotation(sources.iter().map(|s| (sample(&curves[s.clip], s.frame), s.weight)))
}

/// A curve at any frame, also between two or outside it.
#[inline]
pub fn sample(curve: &[Quat], frame: f32) -> Quat {
    // This avoids `floor`, which is a library call on processors without SSE4.
    let before = (frame as isize - isize::from(frame < 0.0)) as f32;
    let at = |step: isize| bands::extrapolated(curve, before as isize + step);
    at(0).lerp(at(1), frame - before)
}
