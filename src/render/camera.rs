//! A perspective camera that stands upright.

use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3};

/// The near plane, as a share of the distance to the target, and how far behind the target the far one is.
const NEAR_SHARE: f32 = 0.3;
const DEPTH_BEHIND_M: f32 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub position_m: Vec3,
    /// The point in the middle of the picture. Shadows and levels of detail are chosen for its distance.
    pub target_m: Vec3,
    /// From the top of the picture to its bottom.
    pub field_of_view_rad: f32,
    /// Everything that casts a visible shadow is within this distance of the target.
    pub subject_radius_m: f32,
}

impl Camera {
    /// `aspect` is the picture's width over its height.
    pub fn clip_from_stage(&self, aspect: f32) -> Mat4 {
        let distance_m = self.position_m.distance(self.target_m);
        let (near_m, far_m) = (NEAR_SHARE * distance_m, distance_m + DEPTH_BEHIND_M);
        perspective(self.field_of_view_rad, aspect, near_m, far_m)
            * look_at_mat4(self.position_m, self.target_m, Vec3::Y)
    }

    /// The height of a pixel at the target, in a picture that is `height_px` high.
    pub fn pixel_m(&self, height_px: u32) -> f32 {
        let distance_m = self.position_m.distance(self.target_m);
        2.0 * distance_m * (self.field_of_view_rad / 2.0).tan() / height_px as f32
    }
}
