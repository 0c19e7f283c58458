//! Mocap texturing, after Pullen and Bregler, "Motion Capture Assisted Animation" (2002).
//!
//! Joints move together, so a few keyed joints predict much about the others. The sketch is cut
//! into fragments. Each is matched to moments of the mocap in which those joints moved in the same
//! way, and the performer's other joints are pieced together from those moments. This module knows
//! nothing about anatomy or the floor, so it works on any skeleton, but feet may slide.

pub mod bands;
mod fragments;
mod joins;
mod matching;
mod trace;
mod viterbi;

use glam::Quat;
use rayon::prelude::*;

use self::matching::Matcher;
pub use self::matching::MatchingAngles;
pub use self::trace::TexturingTrace;
pub use self::viterbi::PathChoice;
use super::{Clip, MotionError};

/// What becomes of one joint of the sketch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It stays as it was keyed.
    Keep,
    /// Its upper frequency bands are replaced by the mocap's.
    Texture,
    /// The mocap's upper frequency bands are added to it.
    Add,
    /// It comes wholly from the mocap.
    Synthesise,
}

/// The inputs of one run of mocap texturing.
pub struct Texturing<'a> {
    /// Gives the result its length, its rate and all of its translations.
    pub sketch: &'a Clip,
    /// Clips that have the same joints and frame rate as the sketch.
    pub mocap: &'a [Clip],
    /// The keyed angles that are matched against the mocap. There must be at least one.
    pub matching: &'a [MatchingAngles],
    /// One for each joint.
    pub treatments: &'a [Treatment],
    /// How many of the highest bands a textured joint takes from the mocap.
    pub bands: u32,
    /// Which path through the matches to use.
    pub choice: PathChoice,
}

/// The two layers of one joint's result: a base from the sketch, and an additive layer from the
/// mocap.
struct JointLayers {
    joint: usize,
    /// The part of the sketch's curve that stays.
    base: Vec<Quat>,
    /// The additive layer's curve in each mocap clip.
    curves: Vec<Vec<Quat>>,
}

impl Texturing<'_> {
    /// Returns the textured clip, and a trace of how it was matched.
    pub fn run(&self) -> Result<(Clip, TexturingTrace), MotionError> {
        let frame_s = self.sketch.frame_s;
        let (layers, matcher): (Vec<JointLayers>, _) = rayon::join(
            || {
                (0..self.treatments.len())
                    .into_par_iter()
                    .filter_map(|j| self.joint_layers(j))
                    .collect()
            },
            || Matcher::new(self.sketch, self.mocap, self.matching),
        );
        let matches = matcher.nearest();
        let joins: Vec<_> = matches
            .par_windows(2)
            .map(|pair| joins::costs(&layers, &pair[0], &pair[1], frame_s))
            .collect();
        let path = self.choice.path(&matches, &joins, frame_s)?;

        let mut result = self.sketch.clone();
        result.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
            let sources = joins::sources(&path, frame, frame_s);
            for JointLayers { joint, base, curves } in &layers {
                pose.rotations[*joint] = base[frame] * joins::blend(curves, &sources);
            }
        });
        Ok((result, TexturingTrace::of(self.sketch, &matcher, &matches.concat(), &path)))
    }

    fn joint_layers(&self, joint: usize) -> Option<JointLayers> {
        let split = |clip: &Clip| bands::split(&clip.curve(joint), self.bands, clip.frame_s);
        let (base, curves) = match self.treatments[joint] {
            Treatment::Keep => return None,
            Treatment::Texture => (
                split(self.sketch).lower,
                self.mocap.iter().map(|clip| split(clip).upper).collect(),
            ),
            Treatment::Add => (
                self.sketch.curve(joint),
                self.mocap.iter().map(|clip| split(clip).upper).collect(),
            ),
            Treatment::Synthesise => (
                vec![Quat::IDENTITY; self.sketch.poses.len()],
                self.mocap.iter().map(|clip| clip.curve(joint)).collect(),
            ),
        };
        Some(JointLayers { joint, base, curves })
    }
}

#[cfg(test)]
mod tests;
