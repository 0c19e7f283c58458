//! One loop of an avatar's playlist, with its hair and its face, sampled into keyframes.

use std::sync::Arc;

use glam::{Affine3A, Quat};
use gltf::json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Animation, Index, Node};

use super::builder::GlbBuilder;
use crate::avatar::{Animator, Avatar};
use crate::motion::Joint;

const KEYFRAME_RATE_HZ: f64 = 30.0;

/// The first nodes are the `bones`. The `morphed` nodes take the face's weights.
pub fn add(glb: &mut GlbBuilder, avatar: &Arc<Avatar>, bones: &[Joint], morphed: &[Index<Node>]) {
    let keyframes = 0..=(avatar.duration_s() * KEYFRAME_RATE_HZ).round() as u32;
    let times_s = Vec::from_iter(keyframes.map(|key| (f64::from(key) / KEYFRAME_RATE_HZ) as f32));
    let mut animator = Animator::at(avatar.clone(), 0.0);
    let mut rotations = vec![Vec::<Quat>::new(); bones.len()];
    let mut root_places_m = Vec::new();
    let mut weights = Vec::new();
    for &time_s in &times_s {
        animator.seek(time_s.into());
        let palette = animator.palette();
        for ((bone, own), track) in bones.iter().zip(palette).zip(&mut rotations) {
            let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| palette[parent]);
            let rotation = Quat::from_mat3a(&(parent.inverse() * own).matrix3).normalize();
            // Of a rotation's two quaternions, take the one near the last, for programs that do not check.
            let is_flipped = track.last().is_some_and(|last| last.dot(rotation) < 0.0);
            track.push(if is_flipped { -rotation } else { rotation });
        }
        root_places_m.push(palette[0].transform_point3(bones[0].rest_m));
        weights.extend(animator.expression().0);
    }

    let input = glb.times(&times_s);
    let mut tracks =
        vec![(Index::new(0), Property::Translation, glb.accessor(&root_places_m, None))];
    for (bone, track) in (0..).zip(&rotations) {
        tracks.push((Index::new(bone), Property::Rotation, glb.accessor(track, None)));
    }
    let weights = glb.accessor(&weights, None);
    tracks.extend(morphed.iter().map(|&node| (node, Property::MorphTargetWeights, weights)));

    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    for (node, property, output) in tracks {
        let interpolation = Valid(Interpolation::Linear);
        let sampler = Sampler { input, interpolation, output, extensions: None, extras: None };
        channels.push(Channel {
            sampler: Index::push(&mut samplers, sampler),
            target: Target { node, path: Valid(property), extensions: None, extras: None },
            extensions: None,
            extras: None,
        });
    }
    let name = Some(avatar.look.playlist.join(","));
    glb.root.push(Animation { name, samplers, channels, extensions: None, extras: None });
}
