//! Where the camera stands.

use glam::{Quat, UVec2, Vec2, Vec3};

use crate::avatar::Animator;
use crate::render::Camera;

/// A long lens, as for portraits: a near camera would enlarge the nose.
const FIELD_OF_VIEW_DEG: f32 = 20.0;
/// Half the width and height that a shot must show, on a figure of the usual size.
const FACE_FRAME_M: Vec2 = Vec2::new(0.14, 0.185);
const BODY_FRAME_M: Vec2 = Vec2::new(0.75, 1.1);
/// The middle of each shot: from the nose tip, and from the floor.
const FACE_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.015, -0.09);
const BODY_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.94, 0.0);
/// The tangent of the angle at which the camera looks down on the whole body.
const BODY_ELEVATION: f32 = 0.08;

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

    /// How far the camera has gone round. The stage goes round with it, so every side is lit alike.
    pub(super) fn orbit(self) -> Quat {
        Quat::from_rotation_y(self.yaw_deg.to_radians())
    }

    pub(super) fn camera(self, animator: &Animator, size: UVec2) -> Camera {
        let scale = animator.avatar().scale;
        let target_m = head_middle_m(animator).lerp(BODY_MIDDLE_M * scale, self.width);
        let frame_m = FACE_FRAME_M.lerp(BODY_FRAME_M, self.width) * scale;
        let field_of_view_rad = FIELD_OF_VIEW_DEG.to_radians();
        let aspect = size.x as f32 / size.y as f32;
        let distance_m = frame_m.y.max(frame_m.x / aspect) / (field_of_view_rad / 2.0).tan();
        let to_camera = self.orbit() * Vec3::new(0.0, BODY_ELEVATION * self.width, 1.0);
        Camera {
            position_m: target_m + to_camera * distance_m,
            target_m,
            field_of_view_rad,
            subject_radius_m: 1.5 * frame_m.y,
        }
    }
}

pub(super) fn head_middle_m(animator: &Animator) -> Vec3 {
    animator.model_from_face().transform_point3(FACE_MIDDLE_M * animator.avatar().scale)
}
