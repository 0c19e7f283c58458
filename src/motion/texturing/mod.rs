//! Mocap texturing, after Pullen and Bregler, "Motion Capture Assisted Animation" (2002).
//!
//! Joints move together, so a few keyed joints predict much about the others. The sketch is cut
//! into fragments. Each is matched to moments of the mocap in which those joints moved in the same
//! way, and the performer's other joints are pieced together from those moments. This module knows
//! nothing about anatomy or the floor, so it works on any skeleton, but feet may slide.

pub mod bands;
mod confidence;
mod features;
mod fragments;
mod joins;
mod kd_tree;
mod matching;
mod trace;
mod viterbi;

use glam::Quat;
use rayon::prelude::*;

pub use self::features::MatchingAngles;
use self::joins::{BlendSource, Mix};
use self::matching::Matcher;
pub use self::trace::TexturingTrace;
pub use self::viterbi::PathChoice;
use super::blend::mean_rotation;
use super::{Clip, MotionError, Pose};

/// A synthesised joint keeps this many of its highest bands where it falls back, so that it is calm
/// but not frozen. They are those above about 2 Hz.
const DETAIL_BANDS: u32 = 3;

/// What becomes of one joint of the sketch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It stays as it was keyed.
    Keep,
    /// Its upper frequency bands are replaced by the mocap's.
    Texture,
    /// The mocap's upper frequency bands are added to it.
    Add,
    /// It comes wholly from the mocap, and falls back to a calm pose where the match is poor.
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

/// What the synthesised joints do where the match is poor.
#[derive(Clone, Copy, Default)]
pub struct Fallback<'a> {
    /// The pose that they move toward. The default is the mocap's mean rotations.
    pub pose: Option<&'a Pose>,
    /// The least share of the matched motion that is kept. With 1 there is no fallback.
    pub min_confidence: f32,
}

/// The two layers of one joint's result: a base from the sketch, and an additive layer from the
/// mocap.
struct JointLayers {
    joint: usize,
    /// The part of the sketch's curve that stays. It is empty if the joint is synthesised.
    base: Vec<Quat>,
    /// The additive layer's curve in each mocap clip.
    curves: Vec<Vec<Quat>>,
    /// The mean of those curves, if the joint is synthesised.
    mean: Option<Quat>,
}

impl Texturing<'_> {
    /// Returns the textured clip, and a trace of how it was matched.
    pub fn run(&self) -> Result<(Clip, TexturingTrace), MotionError> {
        self.run_with(Fallback::default())
    }

    /// Like [`Self::run`], with a choice of what happens where the match is poor.
    pub fn run_with(&self, fallback: Fallback) -> Result<(Clip, TexturingTrace), MotionError> {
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
        let mut matches = matcher.nearest();
        let joins: Vec<_> = matches
            .par_windows(2)
            .map(|pair| joins::costs(&layers, &pair[0], &pair[1], frame_s))
            .collect();
        let path = self.choice.path(&mut matches, &joins, frame_s)?;
        let mut confidence = confidence::by_frame(&matcher, &layers, &path, frame_s);
        for share in &mut confidence {
            *share = share.max(fallback.min_confidence);
        }

        let alone = Vec::from_iter(path.iter().copied().map(Mix::only));
        let mixed = path.iter().zip(&matches).map(|(&own, all)| Mix::around(own, all, frame_s));
        let [alone, mixed] = [alone, mixed.collect()].map(|path| {
            let frames = (0..self.sketch.poses.len()).into_par_iter();
            frames.map(|frame| joins::sources(&path, frame, frame_s)).collect::<Vec<_>>()
        });
        let curve = |JointLayers { joint, base, curves, mean }: JointLayers| {
            let blend = |frames: &[Vec<BlendSource>]| {
                Vec::from_iter(frames.iter().map(|sources| joins::blend(&curves, sources)))
            };
            let (base, layer) = match mean {
                None => (base, blend(&alone)),
                // Detail comes from the chosen match alone, because averaging would cancel it.
                Some(mean) => {
                    let calm = fallback.pose.map_or(mean, |pose| pose.rotations[joint]);
                    let slow = bands::without_highest(&blend(&mixed), DETAIL_BANDS, frame_s);
                    let trusted =
                        slow.iter().zip(&confidence).map(|(&q, &share)| calm.lerp(q, share));
                    (trusted.collect(), bands::split(&blend(&alone), DETAIL_BANDS, frame_s).upper)
                }
            };
            (joint, Vec::from_iter(base.into_iter().zip(layer).map(|(base, layer)| base * layer)))
        };
        let curves: Vec<_> = layers.into_par_iter().map(curve).collect();
        let mut result = self.sketch.clone();
        result.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
            for (joint, curve) in &curves {
                pose.rotations[*joint] = curve[frame];
            }
        });
        Ok((
            result,
            TexturingTrace::of(self.sketch, &matcher, &matches.concat(), &path, confidence),
        ))
    }

    fn joint_layers(&self, joint: usize) -> Option<JointLayers> {
        let split = |clip: &Clip| bands::split(&clip.curve(joint), self.bands, clip.frame_s);
        match self.treatments[joint] {
            Treatment::Keep => None,
            treatment @ (Treatment::Texture | Treatment::Add) => {
                let base = match treatment {
                    Treatment::Add => self.sketch.curve(joint),
                    _ => split(self.sketch).lower,
                };
                let curves = self.mocap.iter().map(|clip| split(clip).upper).collect();
                Some(JointLayers { joint, base, curves, mean: None })
            }
            Treatment::Synthesise => {
                let curves = Vec::from_iter(self.mocap.iter().map(|clip| clip.curve(joint)));
                let mean = mean_rotation(curves.iter().flatten().map(|&rotation| (rotation, 1.0)));
                Some(JointLayers { joint, base: Vec::new(), curves, mean: Some(mean) })
            }
        }
    }
}

#[cfg(test)]
mod tests;
