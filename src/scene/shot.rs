//! Where the camera stands, and what it shows of the avatar.

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3};

use crate::avatar::{Animator, Avatar};
use crate::render::{Camera, FrameArea, Reveal};

/// A long lens, as for portraits: a near camera would enlarge the nose.
const FIELD_OF_VIEW_DEG: f32 = 20.0;
/// Half the width and height that the shot of the face must show, on a head of the usual size,
const FACE_FRAME_M: Vec2 = Vec2::new(0.15, 0.195);
/// and its middle, from the nose tip.
const FACE_MIDDLE_M: Vec3 = Vec3::new(0.0, 0.0, -0.09);
/// It has room for hair of this height. For taller hair it is raised and widened.
const HEADROOM_M: f32 = 0.02;
/// The frame and the middle for the whole body, as shares of its height, and from the floor.
const BODY_FRAME: Vec2 = Vec2::new(0.42, 0.62);
const BODY_MIDDLE: Vec3 = Vec3::new(0.0, 0.545, 0.0);
/// The tangent of the angle at which the camera looks down on the whole body.
const BODY_ELEVATION: f32 = 0.08;

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// From 0, which shows the face, to 1, which shows the whole body.
    pub width: f32,
    /// The camera's place around the avatar, toward its left side.
    pub yaw_deg: f32,
    /// Where in the picture the avatar is.
    pub area: FrameArea,
    pub reveal: Reveal,
    /// Draws the swaying joints, their springs and the colliders over the picture.
    pub colliders: bool,
}

impl Shot {
    pub const FACE: Self = Self {
        width: 0.0,
        yaw_deg: 0.0,
        area: FrameArea::WHOLE,
        reveal: Reveal::DONE,
        colliders: false,
    };
    pub const BODY: Self = Self { width: 1.0, ..Self::FACE };

    /// Takes a point of the scan to where a picture of this size shows it: from 0 to 1, across and down.
    pub fn picture_from_face(self, animator: &Animator, size: UVec2) -> Mat4 {
        let picture_from_clip = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0));
        picture_from_clip
            * self.camera(animator, size).clip_from_stage(size.x as f32 / size.y as f32)
            * (self.stage_from_model() * animator.model_from_face())
    }

    /// The camera goes round by turning the avatar the other way, so every side is lit alike.
    pub(super) fn stage_from_model(self) -> Affine3A {
        Affine3A::from_rotation_y(-self.yaw_deg.to_radians())
    }

    /// In the stage's space.
    pub(super) fn camera(self, animator: &Animator, size: UVec2) -> Camera {
        let Avatar { scale, height_m, hair_height_m, .. } = **animator.avatar();
        let taller_m = (hair_height_m - HEADROOM_M * scale).max(0.0) * self.reveal.hair;
        let middle_m = FACE_MIDDLE_M * scale + Vec3::Y * 0.8 * taller_m;
        let head_m = animator.followed_point_m(middle_m);
        let target_m = self
            .stage_from_model()
            .transform_point3(head_m)
            .lerp(BODY_MIDDLE * height_m, self.width);
        let frame_m =
            (FACE_FRAME_M * scale + 0.2 * taller_m).lerp(BODY_FRAME * height_m, self.width);
        let field_of_view_rad = FIELD_OF_VIEW_DEG.to_radians();
        let aspect = self.area.aspect(size.x as f32 / size.y as f32);
        let distance_m = frame_m.y.max(frame_m.x / aspect) / (field_of_view_rad / 2.0).tan();
        let to_camera = Vec3::new(0.0, BODY_ELEVATION * self.width, 1.0);
        Camera {
            position_m: target_m + to_camera * distance_m,
            target_m,
            field_of_view_rad,
            subject_radius_m: 1.5 * frame_m.y,
            area: self.area,
        }
    }
}
