//! Mocap texturing, after Pullen and Bregler, "Motion Capture Assisted Animation" (2002).
//!
//! Joints move together, so a few keyed ones say much about the rest. The sketch is cut into
//! fragments, each is matched to moments of the mocap where those joints did the same, and what the
//! performer's other joints did then is pieced together. Nothing here knows anatomy or the floor.

pub mod bands;
mod fragments;
mod joins;
mod matching;
mod path;
mod trace;

use glam::Quat;
use rayon::prelude::*;

pub use self::matching::Angles;
use self::matching::Matcher;
pub use self::path::Choice;
pub use self::trace::TexturingTrace;
use super::{Clip, MotionError};

/// What becomes of one joint of the sketch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Keep,
    /// Its upper frequency bands are replaced by the mocap's.
    Texture,
    /// It comes wholly from the mocap.
    Synthesise,
}

pub struct Texturing<'a> {
    /// Gives the result its length, its rate and all of its translations.
    pub sketch: &'a Clip,
    /// With the sketch's joints and frame rate.
    pub mocap: &'a [Clip],
    /// The keyed angles that choose the mocap. At least one.
    pub matching: &'a [Angles],
    /// One for each joint.
    pub treatments: &'a [Treatment],
    /// How many of the highest bands a textured joint takes from the mocap.
    pub bands: u32,
    pub choice: Choice,
}

/// What the mocap has to give to one joint.
struct Donor {
    joint: usize,
    /// The part of the sketch's curve that stays.
    base: Vec<Quat>,
    /// What goes on top of it: a curve for each mocap clip.
    curves: Vec<Vec<Quat>>,
}

impl Texturing<'_> {
    pub fn run(&self) -> Result<(Clip, TexturingTrace), MotionError> {
        let frame_s = self.sketch.frame_s;
        let (donors, matcher): (Vec<Donor>, _) = rayon::join(
            || (0..self.treatments.len()).into_par_iter().filter_map(|j| self.donor(j)).collect(),
            || Matcher::new(self.sketch, self.mocap, self.matching),
        );
        let matches = matcher.nearest();
        let joins: Vec<_> = matches
            .par_windows(2)
            .map(|pair| joins::costs(&donors, &pair[0], &pair[1], frame_s))
            .collect();
        let path = self.choice.path(&matches, &joins, frame_s)?;

        let mut result = self.sketch.clone();
        result.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
            let sources = joins::sources(&path, frame, frame_s);
            for Donor { joint, base, curves } in &donors {
                pose.rotations[*joint] = base[frame] * joins::blend(curves, &sources);
            }
        });
        Ok((result, TexturingTrace::of(self.sketch, &matcher, &matches.concat(), &path)))
    }

    fn donor(&self, joint: usize) -> Option<Donor> {
        let split = |clip: &Clip| bands::split(&clip.curve(joint), self.bands, clip.frame_s);
        let (base, curves) = match self.treatments[joint] {
            Treatment::Keep => return None,
            Treatment::Texture => (
                split(self.sketch).lower,
                self.mocap.iter().map(|clip| split(clip).upper).collect(),
            ),
            Treatment::Synthesise => (
                vec![Quat::IDENTITY; self.sketch.poses.len()],
                self.mocap.iter().map(|clip| clip.curve(joint)).collect(),
            ),
        };
        Some(Donor { joint, base, curves })
    }
}

#[cfg(test)]
mod tests;
