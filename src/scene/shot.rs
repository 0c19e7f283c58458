//! Where the camera and the lamps stand.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec4};

use super::{SHADOW_PX, Scene};
use crate::avatar::Animator;
use crate::character::Blendshape;

/// A long lens, as for portraits: a near camera would enlarge the nose.
const FIELD_OF_VIEW_DEG: f32 = 20.0;
/// Half the width and height that a shot must show, on a figure of the usual size.
const FACE_FRAME_M: Vec2 = Vec2::new(0.14, 0.185);
const BODY_FRAME_M: Vec2 = Vec2::new(0.75, 1.1);
/// The middle of each shot: from the nose tip, and from the floor.
const FACE_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.015, -0.09);
const BODY_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.94, 0.0);
/// The key, fill and rim lamps, for a camera that looks along -Z.
const TO_LAMPS: [Vec3; 3] =
    [Vec3::new(-0.42, 0.48, 0.77), Vec3::new(0.8, 0.0, 0.6), Vec3::new(0.6, 0.4, -0.7)];

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// From 0, which shows the face, to 1, which shows the whole body.
    pub width: f32,
    /// The camera's place around the avatar, toward its left side.
    pub yaw_deg: f32,
    /// Draws the swaying joints, their springs and the colliders over the picture.
    pub colliders: bool,
}

impl Shot {
    pub const FACE: Self = Self { width: 0.0, yaw_deg: 0.0, colliders: false };
    pub const BODY: Self = Self { width: 1.0, ..Self::FACE };

    pub(super) fn scene(self, animator: &Animator, size: UVec2) -> Scene {
        let scale = animator.avatar().scale;
        let face = animator.model_from_face().transform_point3(FACE_MIDDLE_M * scale);
        let middle = face.lerp(BODY_MIDDLE_M * scale, self.width);
        let frame_m = FACE_FRAME_M.lerp(BODY_FRAME_M, self.width) * scale;

        let (aspect, field_rad) = (size.x as f32 / size.y as f32, FIELD_OF_VIEW_DEG.to_radians());
        let distance_m = frame_m.y.max(frame_m.x / aspect) / (field_rad / 2.0).tan();
        let around = Quat::from_rotation_y(self.yaw_deg.to_radians());
        let eye = middle + around * Vec3::new(0.0, 0.08 * self.width, 1.0) * distance_m;
        let lens = perspective(field_rad, aspect, 0.3 * distance_m, distance_m + 3.0);

        let mut lamps = TO_LAMPS.map(|lamp| (around * lamp.normalize()).extend(0.0));
        let reach_m = 1.5 * frame_m.y;
        lamps[0].w = 2.0 * reach_m / SHADOW_PX as f32;
        let lamp_from_model = look_at_mat4(middle + lamps[0].truncate(), middle, Vec3::Y);

        let mut posed_from_rest = [[Vec4::ZERO; 3]; super::MAX_JOINTS];
        for (rows, joint) in posed_from_rest.iter_mut().zip(animator.palette()) {
            *rows = [0, 1, 2].map(|row| Mat4::from(*joint).row(row));
        }
        let mut expressions = [Vec4::ZERO; Blendshape::COUNT];
        for (slot, (number, strength)) in expressions
            .iter_mut()
            .zip(animator.expression().0.into_iter().enumerate().filter(|(_, w)| *w != 0.0))
        {
            *slot = Vec4::new(number as f32, strength, 0.0, 0.0);
        }
        Scene {
            expressions,
            clip_from_model: lens * look_at_mat4(eye, middle, Vec3::Y),
            shadow_from_model: orthographic(-reach_m, reach_m, -reach_m, reach_m, -1.0, 4.0)
                * lamp_from_model,
            eye: eye.extend(2.0 * distance_m * (field_rad / 2.0).tan() / size.y as f32),
            head: face.extend(1.0),
            lamps,
            posed_from_rest,
        }
    }
}
