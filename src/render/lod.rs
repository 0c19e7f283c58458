//! Levels of detail (LODs): fewer triangles for a mesh that is drawn small. They share its vertices, and so its rig.

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::MAX_JOINTS;
use crate::character::Influence;
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{LEVELS_OF_DETAIL, Levels, Mesh, MorphDelta};

/// How far each level may be from the mesh. A face shot has about half a millimetre to a pixel, and a
/// body shot three.
pub const ERRORS_M: [f32; LEVELS_OF_DETAIL] = [0.0, 0.0007, 0.0018, 0.005];
/// How far one bone is taken to move against another, and what a texture is taken to span.
const BONE_MOVE_M: f32 = 0.02;
const TEXTURE_SPAN_M: f32 = 0.4;
/// A change from full shade to none counts as this much of an error, so that creases keep their triangles.
const SHADE_SPAN_M: f32 = 0.015;
/// The same for a normal that turns by a radian.
const NORMAL_SPAN_M: f32 = 0.006;

/// A mesh to simplify, with what shades and deforms it. Each slice but the morph targets has one item a vertex.
#[derive(Clone, Copy)]
pub struct LodSource<'a> {
    pub mesh: &'a Mesh,
    pub normals: &'a [Vec3],
    pub occlusion: &'a [Occlusion],
    pub influences: &'a [Influence],
    pub morph_targets: &'a [Vec<MorphDelta>],
    /// Multiplies the error of each level.
    pub tolerance: f32,
}

impl LodSource<'_> {
    pub fn levels(self) -> Levels {
        let mesh = self.mesh;
        let positions =
            VertexDataAdapter::new(bytemuck::cast_slice(&mesh.positions), size_of::<Vec3>(), 0)
                .expect("the stride is that of the slice");
        let is_of_face = !self.morph_targets.is_empty();
        let attributes_of = |(vertex, moved): (usize, Vec3)| {
            let [x, y, z] = moved.to_array();
            let [u, v] = (mesh.uvs[vertex] * TEXTURE_SPAN_M).to_array();
            let [a, b, c] = (self.normals[vertex] * NORMAL_SPAN_M).to_array();
            [x, y, z, u, v, a, b, c, self.occlusion[vertex].openness() * SHADE_SPAN_M]
        };
        let attributes =
            Vec::from_iter(self.random_movements().into_iter().enumerate().map(attributes_of));
        // The simplifier measures positions in a unit cube, and attributes as they are given.
        let weights = [meshopt::simplify_scale(&positions).max(f32::EPSILON).recip(); 9];
        // Skin meets other skin at its borders, so those may not move.
        let mut options = SimplifyOptions::ErrorAbsolute;
        options.set(SimplifyOptions::LockBorder, is_of_face);
        let mut corners = mesh.triangles.as_flattened().to_vec();
        let unlocked = vec![false; attributes.len()];
        ERRORS_M.map(|error_m| {
            if error_m > 0.0 {
                corners = meshopt::simplify_with_attributes_and_locks(
                    &corners,
                    &positions,
                    attributes.as_flattened(),
                    &weights,
                    size_of::<[f32; 9]>(),
                    &unlocked,
                    0,
                    error_m * self.tolerance,
                    options,
                    None,
                );
            }
            meshopt::optimize_vertex_cache_fifo(&corners, attributes.len(), 16)
                .as_chunks()
                .0
                .to_vec()
        })
    }

    /// How each vertex moves when every bone and morph target is given a random movement. Where that changes
    /// quickly, as at an elbow or a lid, the triangles are needed even if they are flat at rest.
    fn random_movements(self) -> Vec<Vec3> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut signed_random = move || 2.0 * random.f32() - 1.0;
        let bones: [Vec3; MAX_JOINTS] =
            std::array::from_fn(|_| Vec3::from([(); 3].map(|()| signed_random())) * BONE_MOVE_M);
        let by_bones = self.influences.iter().map(|influence| {
            let shares = influence.joints.iter().zip(influence.weights);
            shares.map(|(&joint, weight)| bones[usize::from(joint)] * weight).sum()
        });
        let mut moves: Vec<Vec3> = by_bones.collect();
        for target in self.morph_targets {
            let weight = signed_random();
            for delta in target {
                moves[delta.vertex] += delta.position * weight;
            }
        }
        moves
    }
}
