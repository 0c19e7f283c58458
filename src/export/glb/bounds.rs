//! Tells viewers where each part goes during the show.
//!
//! glTF has no bounds for an animated mesh. three.js measures a sphere round the skinned vertices once,
//! and culls by it ever after, so a head that walks out of its first place vanishes from a close-up.
//! Each part therefore gets a few more vertices, at the furthest places that it reaches. They belong to
//! no triangle, and follow a bone that never moves. They also make a viewer frame the whole show.

use glam::{IVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::keyframes::Keyframe;
use super::model::Model;
use crate::avatar::Part;
use crate::character::Influence;
use crate::mesh::occlusion::Occlusion;

/// So many vertices of a part, in every so many keyframes, find those places within a few centimetres.
const SAMPLED_VERTICES: usize = 200;
const KEY_STEP: usize = 3;

pub fn add_to(model: &mut Model, keys: &[Keyframe]) {
    let still = Influence::only(model.root);
    model.parts.par_iter_mut().for_each(|part| {
        for point in furthest_places(part, keys) {
            part.surface.mesh.positions.push(point);
            part.surface.mesh.uvs.push(Vec2::ZERO);
            part.normals.push(Vec3::Y);
            part.occlusion.push(Occlusion::NONE);
            part.finish.push(Vec2::ZERO);
            part.influences.push(still);
        }
    });
}

/// One toward each face, edge and corner of a cube.
fn furthest_places(part: &Part, keys: &[Keyframe]) -> Vec<Vec3> {
    let vertices = part.surface.mesh.positions.iter().zip(&part.influences);
    let vertices = vertices.step_by(part.influences.len() / SAMPLED_VERTICES + 1);
    let places = Vec::from_iter(keys.iter().step_by(KEY_STEP).flat_map(|key| {
        vertices.clone().map(|(point, influence)| influence.skin(*point, &key.palette))
    }));
    let directions = (0..27).map(|i| (IVec3::new(i % 3, i / 3 % 3, i / 9) - 1).as_vec3());
    let furthest = |direction: Vec3| {
        places.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
    };
    directions.filter(|direction| *direction != Vec3::ZERO).filter_map(furthest).collect()
}
