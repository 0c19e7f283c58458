//! Keyframes as a glTF animation: all of them, or only those that interpolation cannot replace.

use glam::FloatExt;
use gltf::json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Animation, Index};
use rustc_hash::FxHashMap;

use super::builder::{GlbBuilder, Storage};
use super::keyframes::Keyframe;
use super::model::Model;

/// What a bone moves reaches about this far beyond the last joint below it.
const REACH_PAST_JOINTS_M: f32 = 0.1;
/// And a blendshape at its full weight moves skin by about this much.
const BLENDSHAPE_REACH_M: f32 = 0.03;
/// A track that needs more than this share of its keys keeps them all, as times of its own would cost
/// more than they save.
const MOST_REDUCED_SHARE: f32 = 0.65;

/// With a `tolerance_m`, values are quantised, and keys are left out as long as no track moves anything
/// further than that from where it should be.
pub fn add(
    glb: &mut GlbBuilder,
    name: String,
    model: &Model,
    keys: &[Keyframe],
    tolerance_m: Option<f32>,
) {
    let mut writer =
        TrackWriter { glb, keys, tolerance_m, inputs: FxHashMap::default(), samplers: Vec::new() };
    let [rotation, weight] = match tolerance_m {
        Some(_) => [Storage::Snorm16, Storage::Unorm8],
        None => [Storage::Float; 2],
    };
    let hips = writer.add::<3>(|key| key.hips_m.to_array().into(), 1.0, Storage::Float);
    let mut tracks = vec![(0, Property::Translation, hips)];
    for (bone, reach_m) in reaches_m(model).into_iter().enumerate().take(keys[0].rotations.len()) {
        // A quaternion changes by half of the angle.
        let values = |key: &Keyframe| key.rotations[bone].to_array().into();
        tracks.push((bone, Property::Rotation, writer.add::<4>(values, 2.0 * reach_m, rotation)));
    }
    if model.morphed().next().is_some() {
        let values =
            |key: &Keyframe| model.blendshapes.iter().map(|one| key.expression[*one]).collect();
        let face = writer.add::<1>(values, BLENDSHAPE_REACH_M, weight);
        tracks.extend(model.morphed().map(|(node, _)| (node, Property::MorphTargetWeights, face)));
    }

    let channel = |(node, property, sampler): (usize, Property, Index<Sampler>)| {
        let (node, path) = (Index::new(node as u32), Valid(property));
        let target = Target { node, path, extensions: None, extras: None };
        Channel { sampler, target, extensions: None, extras: None }
    };
    let (samplers, channels) = (writer.samplers, tracks.into_iter().map(channel).collect());
    glb.root.push(Animation {
        name: Some(name),
        samplers,
        channels,
        extensions: None,
        extras: None,
    });
}

struct TrackWriter<'a> {
    glb: &'a mut GlbBuilder,
    keys: &'a [Keyframe],
    tolerance_m: Option<f32>,
    /// Tracks that keep the same keys share their times.
    inputs: FxHashMap<Vec<usize>, Index<Accessor>>,
    samplers: Vec<Sampler>,
}

impl TrackWriter<'_> {
    /// A key's values are stored as elements of `N`. A change of 1 in them moves something by `unit_m`.
    fn add<const N: usize>(
        &mut self,
        values_at: impl Fn(&Keyframe) -> Vec<f32>,
        unit_m: f32,
        storage: Storage,
    ) -> Index<Sampler> {
        let rows = Vec::from_iter(self.keys.iter().map(values_at));
        let kept = (self.tolerance_m.map(|tolerance_m| needed_keys(&rows, tolerance_m / unit_m)))
            .filter(|kept| (kept.len() as f32) < MOST_REDUCED_SHARE * rows.len() as f32)
            .unwrap_or_else(|| (0..rows.len()).collect());
        let values = Vec::from_iter(kept.iter().flat_map(|&key| rows[key].iter().copied()));
        let output = self.glb.accessor(values.as_chunks::<N>().0, storage);
        let input = *self.inputs.entry(kept).or_insert_with_key(|kept| {
            self.glb.times(&Vec::from_iter(kept.iter().map(|&key| self.keys[key].time_s)))
        });
        let interpolation = Valid(Interpolation::Linear);
        let sampler = Sampler { input, interpolation, output, extensions: None, extras: None };
        Index::push(&mut self.samplers, sampler)
    }
}

/// For each bone, the length of the lever by which it moves things.
fn reaches_m(model: &Model) -> Vec<f32> {
    let bones = &model.bones;
    let mut reaches_m = vec![REACH_PAST_JOINTS_M; bones.len()];
    for bone in bones {
        for above in std::iter::successors(bone.parent, |&above| bones[above].parent) {
            let reach_m = bones[above].rest_m.distance(bone.rest_m) + REACH_PAST_JOINTS_M;
            reaches_m[above] = reaches_m[above].max(reach_m);
        }
    }
    reaches_m
}

/// The first row, the last, and those between without which linear interpolation would miss a row by
/// more than `tolerance`. Each span is made as long as it can be.
fn needed_keys(rows: &[Vec<f32>], tolerance: f32) -> Vec<usize> {
    let spans = |from: usize, to: usize| {
        (from + 1..to).all(|between| {
            let share = (between - from) as f32 / (to - from) as f32;
            let ends = rows[from].iter().zip(&rows[to]);
            let errors = ends.zip(&rows[between]).map(|((a, b), own)| a.lerp(*b, share) - own);
            errors.map(|error| error * error).sum::<f32>() <= tolerance * tolerance
        })
    };
    let last = rows.len() - 1;
    if spans(0, last) {
        return vec![0, last];
    }
    let next = |&from: &usize| (from + 1..=last).take_while(|&to| spans(from, to)).last();
    std::iter::successors(Some(0), next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ends_and_the_corners_of_a_track_are_needed() {
        let rows = |values: &[f32]| Vec::from_iter(values.iter().map(|value| vec![1.0, *value]));
        assert_eq!(needed_keys(&rows(&[0.0, 0.01, 0.0, -0.01, 0.0]), 0.05), [0, 4]);
        assert_eq!(needed_keys(&rows(&[0.0, 0.0, 0.0, 0.5, 1.0, 0.0]), 0.05), [0, 2, 4, 5]);
    }
}
