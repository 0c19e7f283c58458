//! A standard job of mocap texturing, for the benchmark and the tests, from the pack's clips.

use super::body::{BodyPart, Casting};
use super::{Animation, Bvh, Clip, DEFAULT_BANDS, MotionError};
use crate::pack::Pack;

/// Between the keys of a sketch.
const KEY_S: f32 = 0.2;

pub struct TexturingBenchmark {
    /// Ten seconds of a take's root and legs, sparsely keyed.
    pub(super) sketch: Bvh,
    pub(super) mocap: Vec<Bvh>,
}

impl TexturingBenchmark {
    /// The pack's two clips last a minute together, and are repeated.
    pub fn new(pack: &Pack, minutes: usize) -> Result<Self, MotionError> {
        let takes = [
            Bvh::parse("01_01", &pack.mocap("01_01")?)?,
            Bvh::parse("01_03", &pack.mocap("01_03")?)?,
        ];
        let (mut sketch, casting) = (takes[0].clone(), Casting::of(&takes[0].skeleton)?);
        let keyed = Vec::from_iter(
            BodyPart::LEGS
                .as_flattened()
                .iter()
                .chain([&BodyPart::Hips])
                .map(|&part| casting[part]),
        );
        let (keys, still) = (sketch.clip.clone().resampled(KEY_S), sketch.clip.pose_at(1.0));
        sketch.clip = Clip::sampled(10.0, sketch.clip.frame_s, |time_s| {
            let (moving, mut pose) = (keys.pose_at(1.0 + time_s), still.clone());
            keyed.iter().for_each(|&joint| pose.rotations[joint] = moving.rotations[joint]);
            pose.shifts_m = moving.shifts_m;
            pose
        });
        Ok(Self { sketch, mocap: takes.iter().cycle().take(2 * minutes).cloned().collect() })
    }

    pub fn run(&self) -> Result<Bvh, MotionError> {
        Ok(self.animation().run()?.0)
    }

    pub(super) fn animation(&self) -> Animation<'_> {
        let Self { sketch, mocap } = self;
        Animation { sketch, mocap, matching: &[], textured: &[], bands: DEFAULT_BANDS, path: 1 }
    }
}
