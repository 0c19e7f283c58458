//! A perspective camera that stands upright.

use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec2, Vec3};

/// The near plane, as a share of the distance to the target, and how far behind the target the far one is.
const NEAR_SHARE: f32 = 0.3;
const DEPTH_BEHIND_M: f32 = 6.0;

/// The part of the picture that a camera composes for. The rest shows what lies around that, as a
/// shifted lens does. Both fields are shares of the picture's width and height, from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameArea {
    pub middle: Vec2,
    pub size: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub position_m: Vec3,
    /// The point in the middle of the area. Shadows and levels of detail are chosen for its distance.
    pub target_m: Vec3,
    /// From the top of the area to its bottom.
    pub field_of_view_rad: f32,
    /// Everything that casts a visible shadow is within this distance of the target.
    pub subject_radius_m: f32,
    pub area: FrameArea,
}

impl FrameArea {
    pub const WHOLE: Self = Self { middle: Vec2::splat(0.5), size: Vec2::ONE };

    /// Its width over its height, given the picture's.
    pub fn aspect(self, picture_aspect: f32) -> f32 {
        picture_aspect * self.size.x / self.size.y
    }

    fn picture_from_area(self) -> Mat4 {
        let shift = (self.middle - 0.5) * Vec2::new(2.0, -2.0);
        Mat4::from_translation(shift.extend(0.0)) * Mat4::from_scale(self.size.extend(1.0))
    }
}

impl Camera {
    /// `aspect` is the picture's width over its height.
    pub fn clip_from_stage(&self, aspect: f32) -> Mat4 {
        let distance_m = self.position_m.distance(self.target_m);
        let (near_m, far_m) = (NEAR_SHARE * distance_m, distance_m + DEPTH_BEHIND_M);
        self.area.picture_from_area()
            * perspective(self.field_of_view_rad, self.area.aspect(aspect), near_m, far_m)
            * look_at_mat4(self.position_m, self.target_m, Vec3::Y)
    }

    /// The height of a pixel at the target, in a picture that is `height_px` high.
    pub fn pixel_m(&self, height_px: u32) -> f32 {
        let distance_m = self.position_m.distance(self.target_m);
        2.0 * distance_m * (self.field_of_view_rad / 2.0).tan()
            / (height_px as f32 * self.area.size.y)
    }
}
