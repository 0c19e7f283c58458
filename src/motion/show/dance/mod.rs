//! A dance: named poses and footsteps on the beats of a few moves, which repeat and are mirrored.
//!
//! Its keys say only where the body arrives. Weight, anticipation and follow-through are added to them
//! by rule, and then the mocap's quickest bands. Those are added to the keys and do not replace any of
//! them, as a hit on the beat is as quick as they are.

mod arm;
mod poses;
#[cfg(test)]
mod tests;
mod timeline;
mod upper_body;

use rayon::prelude::*;

pub use self::poses::NamedPose;
use self::timeline::Timeline;
use self::upper_body::UpperBody;
use super::file::ShowFile;
use super::footwork::Footwork;
use super::spline::Spline;
use super::{Vocabulary, gait, texture};
use crate::motion::hands::{HandShape, Hands};
use crate::motion::library::{FRAME_S, Library};
use crate::motion::retarget::Retargeter;
use crate::motion::{Clip, MotionError};

/// The share of the mocap's detail that a dance takes, unless its file says.
const DEFAULT_TEXTURE: f32 = 0.6;

pub struct Dance {
    pub duration_s: f32,
    /// The face's keyframes. The show moves them into its cues.
    pub face: Option<Spline>,
    texture: f32,
    upper_body: UpperBody,
    hands: [Spline; 2],
    footwork: Footwork,
}

impl Dance {
    pub fn new(file: &ShowFile, vocabulary: &Vocabulary) -> Result<Self, String> {
        let timeline = Timeline::of(file, vocabulary)?;
        Ok(Self {
            duration_s: timeline.duration_s(),
            face: timeline.face(),
            texture: file.texture.unwrap_or(DEFAULT_TEXTURE),
            upper_body: timeline.upper_body(),
            hands: timeline.hands(),
            footwork: timeline.footwork()?,
        })
    }

    pub fn perform(
        &self,
        retargeter: &Retargeter,
        library: &Library,
        seed: u64,
    ) -> Result<Clip, MotionError> {
        let sketch = Clip::sampled(self.duration_s, FRAME_S, |time_s| {
            self.upper_body.pose(&self.footwork, time_s)
        });
        let mut clip = texture::add(sketch, library, self.texture, seed)?;
        let hands = Hands::of(retargeter.skeleton);
        clip.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
            let shapes = self.hands.each_ref().map(|h| HandShape(h.at(frame as f32 * FRAME_S)));
            *pose = retargeter.pose(pose, &hands.at_rest(shapes));
        });
        gait::walk(retargeter, &self.footwork, &mut clip);
        Ok(clip)
    }
}
