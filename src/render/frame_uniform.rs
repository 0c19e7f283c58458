//! What `shaders/frame.wgsl` reads: the camera, the lights and the pose of one frame.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx::orthographic;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, UVec2, Vec3, Vec4};

use super::{DrawList, MAX_JOINTS};
use crate::character::Blendshape;

/// The shadow map is coarse on purpose: its blur is the softness of the shadows.
pub const SHADOW_MAP_PX: u32 = 512;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameUniform {
    pub clip_from_model: Mat4,
    shadow_from_model: Mat4,
    eye: Vec3,
    pub shadow_texel_m: f32,
    footing: Vec4,
    /// The key, fill and rim lights, each as its direction and its colour.
    lights: [[Vec4; 2]; 3],
    sky: Vec4,
    ground: Vec4,
    backdrop_middle: Vec4,
    backdrop_edge: Vec4,
    morphs: [Vec4; Blendshape::COUNT],
    palette: [[Vec4; 3]; MAX_JOINTS],
}

impl FrameUniform {
    pub fn new(list: &DrawList, size: UVec2) -> Self {
        let DrawList { camera, stage, .. } = list;
        let lights = [stage.key, stage.fill, stage.rim].map(|light| {
            let direction = list.model_from_stage * light.direction.normalize();
            [direction.extend(0.0), light.colour.extend(0.0)]
        });
        let (middle, reach_m) = (camera.target_m, camera.subject_radius_m);
        let key_from_model = look_at_mat4(middle + lights[0][0].truncate(), middle, Vec3::Y);

        let mut palette = [[Vec4::ZERO; 3]; MAX_JOINTS];
        for (rows, joint) in palette.iter_mut().zip(list.palette) {
            *rows = [0, 1, 2].map(|row| Mat4::from(*joint).row(row));
        }
        let mut morphs = [Vec4::ZERO; Blendshape::COUNT];
        let active = list.morph_weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        for (slot, (target, weight)) in morphs.iter_mut().zip(active) {
            *slot = Vec4::new(target as f32, *weight, 0.0, 0.0);
        }
        Self {
            clip_from_model: camera.clip_from_model(size.x as f32 / size.y as f32),
            shadow_from_model: orthographic(-reach_m, reach_m, -reach_m, reach_m, -1.0, 4.0)
                * key_from_model,
            eye: camera.position_m,
            shadow_texel_m: 2.0 * reach_m / SHADOW_MAP_PX as f32,
            footing: list.footing_m.extend(0.0),
            lights,
            sky: stage.ambient.sky.extend(0.0),
            ground: stage.ambient.ground.extend(0.0),
            backdrop_middle: stage.backdrop.middle.extend(0.0),
            backdrop_edge: stage.backdrop.edge.extend(0.0),
            morphs,
            palette,
        }
    }
}
