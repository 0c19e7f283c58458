//! What `shaders/frame.wgsl` reads: the camera, the lights and the pose of one frame.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::proj::directx::orthographic;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, UVec2, Vec3, Vec4};

use super::reveal::RevealUniform;
use super::stage::Light;
use super::{BLANK_TARGET, CONTACT_SPHERES, DrawList, MAX_JOINTS};
use crate::mesh::colour::luminance;
use crate::motion::Lighting;

/// Shadows are cast from this far toward the key light from the camera's target, to this far behind it.
const SHADOW_DEPTHS_M: [f32; 2] = [-2.0, 3.0];
/// The share of the ambient light that changes with the backdrop. More would tint the visitor's skin.
const BACKDROP_SHARE: f32 = 0.2;
/// An event's picture takes only this much of a show's light, so that it keeps the client's colours.
const PICTURE_CUE_SHARE: f32 = 0.25;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct FrameUniform {
    pub clip_from_stage: Mat4,
    shadow_from_stage: Mat4,
    eye: Vec3,
    pub shadow_texel_m: f32,
    pub pixel_m: f32,
    padding: Vec3,
    /// Each is a direction with a radius, and a colour.
    lights: [[Vec4; 2]; 4],
    harmonics: [Vec4; 9],
    /// The tints of the backdrop's left and right, each with the factor of its own colour.
    backdrop_tints: [Vec4; 2],
    contact_spheres: [Vec4; CONTACT_SPHERES],
    reveal: RevealUniform,
    morphs: [Vec4; BLANK_TARGET + 1],
    palette: [[Vec4; 3]; MAX_JOINTS],
}

impl FrameUniform {
    pub fn new(list: &DrawList, size: UVec2, shadow_map_px: u32) -> Self {
        let (camera, stage) = (list.camera, &list.stage.stage);
        let Lighting { front, rims, backdrop, untinted, tints } = list.lighting;
        let rim_colour = |rim: Light| {
            let tint = tints[usize::from(rim.direction.x > 0.0)];
            (rim.colour * untinted + tint * luminance(rim.colour)) * rims
        };
        let lights = [stage.key, stage.fill].map(|light| (light, light.colour * front));
        let lights = [lights, stage.rims.map(|rim| (rim, rim_colour(rim)))];
        let lights = std::array::from_fn(|index| {
            let (light, colour) = lights.as_flattened()[index];
            [light.direction.normalize().extend(light.radius_deg.to_radians()), colour.extend(0.0)]
        });
        let ambient = (Vec3::splat(front))
            .lerp((tints[0].midpoint(tints[1]) + untinted) * backdrop, BACKDROP_SHARE);
        let cue_share = if stage.has_picture() { PICTURE_CUE_SHARE } else { 1.0 };
        let (middle, reach_m) = (camera.target_m, camera.subject_radius_m);
        let key_from_stage = look_at_mat4(middle, middle - stage.key.direction, Vec3::Y);
        let [near_m, far_m] = SHADOW_DEPTHS_M;

        let mut palette = [[Vec4::ZERO; 3]; MAX_JOINTS];
        for (rows, joint) in palette.iter_mut().zip(list.palette) {
            *rows = [0, 1, 2].map(|row| Mat4::from(list.stage_from_model * joint).row(row));
        }
        let mut morphs = [Vec4::ZERO; BLANK_TARGET + 1];
        let weights = list.morph_weights.iter().copied().enumerate();
        let weights = weights.chain([(BLANK_TARGET, 1.0 - list.reveal.shape)]);
        let active = weights.filter(|(_, weight)| *weight != 0.0);
        for (slot, (target, weight)) in morphs.iter_mut().zip(active) {
            *slot = Vec4::new(target as f32, weight, 0.0, 0.0);
        }
        Self {
            clip_from_stage: camera.clip_from_stage(size.x as f32 / size.y as f32),
            shadow_from_stage: orthographic(-reach_m, reach_m, -reach_m, reach_m, near_m, far_m)
                * key_from_stage,
            eye: camera.position_m,
            shadow_texel_m: 2.0 * reach_m / shadow_map_px as f32,
            pixel_m: camera.pixel_m(size.y),
            padding: Vec3::ZERO,
            lights,
            harmonics: list.stage.harmonics.map(|coefficient| (coefficient * ambient).extend(0.0)),
            backdrop_tints: tints
                .map(|tint| Vec4::W.lerp(tint.extend(untinted) * backdrop, cue_share)),
            contact_spheres: list.contact_spheres.map(|(centre_m, radius_m)| {
                list.stage_from_model.transform_point3(centre_m).extend(radius_m)
            }),
            reveal: RevealUniform::new(list.reveal, list.stage_from_model * list.model_from_face),
            morphs,
            palette,
        }
    }
}
