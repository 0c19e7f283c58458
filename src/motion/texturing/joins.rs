//! Step 4: joins the chosen matches into one smooth curve.
//!
//! Each match runs on past its ends, and neighbours are cross-faded, so that they meet at their
//! mean with no jump in angle, speed or acceleration. Unlike smoothing the joined curve, this
//! leaves the mocap's detail whole where matches were consecutive.

use glam::{Quat, Vec4};

use super::matching::{Match, SPEED_HORIZON_S};
use super::{Donor, bands};
use crate::motion::blend::{ease, mean_rotation, on_side_of};

/// The length of a cross-fade.
const JOIN_S: f32 = 0.4;
/// A gap at a join costs as much as the same misfit held for this long.
const JOIN_COST_S: f32 = 0.2;

/// A moment of the mocap, and its share in one frame of the result.
pub struct Source {
    clip: usize,
    frame: f32,
    weight: f32,
}

/// How far apart two matches are around their join, in rad² s. Zero if they run on as one.
pub fn cost(donors: &[Donor], from: &Match, to: &Match, frame_s: f32) -> f32 {
    let (join, horizon) = (to.fragment.start as f32, SPEED_HORIZON_S / frame_s);
    let moments = [join - horizon / 2.0, join + horizon / 2.0];
    let gaps_rad2 = donors.iter().flat_map(|donor| {
        moments.map(|frame| {
            let at = |side: &Match| sample(&donor.curves[side.clip], side.source_frame(frame));
            let (from, to) = (Vec4::from(at(from)), at(to));
            // Quaternions are half as far apart as their rotations.
            4.0 * from.distance_squared(on_side_of(from, to))
        })
    });
    JOIN_COST_S * gaps_rad2.sum::<f32>() / (moments.len() * donors.len().max(1)) as f32
}

/// What a frame of the result is made of. The weights add up to one, however short the fragments.
pub fn sources(path: &[Match], frame: usize, frame_s: f32) -> Vec<Source> {
    let frame = frame as f32;
    let begun = |index: usize| match path.get(index) {
        _ if index == 0 => 1.0,
        Some(next) => ease(0.5 + (frame - next.fragment.start as f32) * frame_s / JOIN_S),
        None => 0.0,
    };
    let sources = path.iter().enumerate().map(|(index, chosen)| Source {
        clip: chosen.clip,
        frame: chosen.source_frame(frame),
        weight: begun(index) - begun(index + 1),
    });
    sources.filter(|source| source.weight > 0.0).collect()
}

/// One joint's rotation, from its curve in each mocap clip.
pub fn blend(curves: &[Vec<Quat>], sources: &[Source]) -> Quat {
    mean_rotation(sources.iter().map(|s| (sample(&curves[s.clip], s.frame), s.weight)))
}

fn sample(curve: &[Quat], frame: f32) -> Quat {
    let before = frame.floor();
    let at = |step: isize| bands::continued(curve, before as isize + step);
    at(0).lerp(at(1), frame - before)
}
