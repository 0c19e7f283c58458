//! A fixed workload of mocap texturing for the benchmark and the tests, made from the pack's clips.

use super::body::{BodyPart, JointMap};
use super::{Animation, Bvh, Clip, DEFAULT_BANDS, MotionError};
use crate::pack::Pack;

/// The time between the sketch's keyframes.
const KEYFRAME_INTERVAL_S: f32 = 0.2;

/// A sketch, and the mocap that textures it.
pub struct TexturingBenchmark {
    /// Ten seconds of a take's root and legs, sparsely keyed.
    pub(super) sketch: Bvh,
    pub(super) mocap: Vec<Bvh>,
}

impl TexturingBenchmark {
    /// Prepares this many `minutes` of mocap by repeating the pack's two clips, which last a minute
    /// together.
    pub fn new(pack: &Pack, minutes: usize) -> Result<Self, MotionError> {
        let takes = [
            Bvh::parse("01_01", &pack.mocap("01_01")?)?,
            Bvh::parse("01_03", &pack.mocap("01_03")?)?,
        ];
        let mut sketch = takes[0].clone();
        let joint_map = JointMap::of_take(&takes[0])?;
        let keyed = Vec::from_iter(
            BodyPart::LEGS
                .as_flattened()
                .iter()
                .chain([&BodyPart::Hips])
                .map(|&part| joint_map[part]),
        );
        let keys = sketch.clip.clone().resampled(KEYFRAME_INTERVAL_S);
        let still = sketch.clip.pose_at(1.0);
        sketch.clip = Clip::sampled(10.0, sketch.clip.frame_s, |time_s| {
            let moving = keys.pose_at(1.0 + time_s);
            let mut pose = still.clone();
            for &joint in keyed.iter() {
                pose.rotations[joint] = moving.rotations[joint];
            }
            pose.translations_m = moving.translations_m;
            pose
        });
        Ok(Self { sketch, mocap: takes.iter().cycle().take(2 * minutes).cloned().collect() })
    }

    /// Textures the sketch once.
    pub fn run(&self) -> Result<Bvh, MotionError> {
        Ok(self.animation().run()?.0)
    }

    pub(super) fn animation(&self) -> Animation<'_> {
        let Self { sketch, mocap } = self;
        Animation {
            sketch,
            mocap,
            matching: &[],
            textured: &[],
            bands: DEFAULT_BANDS,
            path: 1,
            min_confidence: 0.0,
        }
    }
}
