//! Where the camera stands, and what it shows of the avatar.

use glam::{Affine3A, FloatExt, Mat4, Quat, UVec2, Vec2, Vec3};

use crate::avatar::{Animator, Avatar};
use crate::motion::CameraCue;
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
/// The frame grows until this share of the height is left above the highest that a show reaches.
const REACH_MARGIN: f32 = 0.03;
/// The angle at which the camera looks down on the whole body.
const BODY_ELEVATION_DEG: f32 = 4.574;
/// The undirected camera holds still while the hips stay within these shares of the height.
const ROAMING: Vec3 = Vec3::new(0.08, 1.0, 0.6);
/// A directed camera follows this share of the hips' travel. The rest shows that they travel.
const FOLLOWED_SHARE: Vec3 = Vec3::new(0.8, 0.0, 0.8);
/// The middle of a directed shot is no further round the stage than this, as it has only one wall. For
/// the rest of its angle the avatar is turned.
const MAX_AROUND_DEG: f32 = 12.0;
const LOWEST_CAMERA_M: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// From 0, which shows the face, to 1, which shows the whole body.
    pub width: f32,
    /// The camera's place around the avatar, toward its left side.
    pub yaw_deg: f32,
    /// From 0 to 1: how much the show's own camera takes the place of `width`.
    pub directed: f32,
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
        directed: 0.0,
        area: FrameArea::WHOLE,
        reveal: Reveal::DONE,
        colliders: false,
    };
    pub const BODY: Self = Self { width: 1.0, ..Self::FACE };
    pub const SHOW: Self = Self { directed: 1.0, ..Self::BODY };

    /// Takes a point of the scan to where a picture of this size shows it: from 0 to 1, across and down.
    pub fn picture_from_face(self, animator: &Animator, size: UVec2) -> Mat4 {
        let picture_from_clip = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, -0.5, 1.0));
        picture_from_clip * self.clip_from_model(animator, size) * animator.model_from_face()
    }

    pub(super) fn clip_from_model(self, animator: &Animator, size: UVec2) -> Mat4 {
        self.camera(animator, size).clip_from_stage(size.x as f32 / size.y as f32)
            * self.stage_from_model(animator)
    }

    /// The `width` of this frame, which the show may direct.
    pub fn width_for(self, animator: &Animator) -> f32 {
        self.width.lerp(animator.camera_cue().size, self.directed)
    }

    /// The camera goes round by turning the avatar the other way, so every side is lit alike.
    pub(super) fn stage_from_model(self, animator: &Animator) -> Affine3A {
        let turn_deg = self.yaw_deg + self.directed * avatar_turn_deg(&animator.camera_cue());
        Affine3A::from_rotation_y(-turn_deg.to_radians())
    }

    /// In the stage's space.
    pub(super) fn camera(self, animator: &Animator, size: UVec2) -> Camera {
        let Avatar { scale, height_m, hair_height_m, .. } = **animator.avatar();
        let (cue, width) = (animator.camera_cue(), self.width_for(animator));
        let taller_m = (hair_height_m - HEADROOM_M * scale).max(0.0) * self.reveal.hair;
        let middle_m = FACE_MIDDLE_M * scale + Vec3::Y * 0.8 * taller_m;
        let [smooth_head_m, hips_m] = animator.smoothly_followed_m(middle_m);
        let head_m = animator.followed_point_m(middle_m).lerp(smooth_head_m, self.directed);

        let top_m = (BODY_MIDDLE.y + BODY_FRAME.y - REACH_MARGIN) * height_m;
        let growth_m = 0.5 * (animator.reach_m() - top_m).max(0.0);
        let roamed_m = hips_m - hips_m.clamp(-ROAMING * height_m, ROAMING * height_m);
        let body_m = BODY_MIDDLE * height_m
            + Vec3::Y * growth_m
            + roamed_m.lerp(hips_m * FOLLOWED_SHARE, self.directed);
        let target_m =
            self.stage_from_model(animator).transform_point3(head_m.lerp(body_m, width.min(1.0)));
        let frame_m =
            (FACE_FRAME_M * scale + 0.2 * taller_m).lerp(BODY_FRAME * height_m + growth_m, width);

        let [around_rad, above_rad, field_of_view_rad] = [
            (0.0, cue.around_deg - avatar_turn_deg(&cue)),
            (BODY_ELEVATION_DEG * self.width, cue.above_deg),
            (FIELD_OF_VIEW_DEG, cue.field_of_view_deg),
        ]
        .map(|(own_deg, cued_deg): (f32, f32)| own_deg.lerp(cued_deg, self.directed).to_radians());
        let aspect = self.area.aspect(size.x as f32 / size.y as f32);
        let distance_m = frame_m.y.max(frame_m.x / aspect) / (field_of_view_rad / 2.0).tan();
        let to_camera = Quat::from_rotation_y(around_rad) * Vec3::new(0.0, above_rad.tan(), 1.0);
        let position_m = target_m + to_camera * distance_m;
        Camera {
            position_m: position_m.with_y(position_m.y.max(LOWEST_CAMERA_M)),
            target_m,
            field_of_view_rad,
            subject_radius_m: 1.5 * frame_m.y,
            area: self.area,
        }
    }
}

/// It stays the same throughout a shot. If it did not, the feet would seem to slide.
fn avatar_turn_deg(cue: &CameraCue) -> f32 {
    cue.mean_around_deg - cue.mean_around_deg.clamp(-MAX_AROUND_DEG, MAX_AROUND_DEG)
}
