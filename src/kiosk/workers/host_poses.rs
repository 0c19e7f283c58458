//! Pictures of the host as it moves its head, with which the signs show a visitor what to do.

use glam::{UVec2, Vec2};
use image::{RgbaImage, imageops};

use crate::avatar::Animator;
use crate::character::Blendshape::{MouthSmileLeft, MouthSmileRight};
use crate::gpu::GpuError;
use crate::mesh::quat_from_degrees;
use crate::scene::{Actor, FrameArea, SceneRenderer, Shot};

/// Of one picture.
const SIDE_PX: u32 = 320;
/// The hair is simulated for this many frames before each picture, so that it hangs down.
const SETTLING_FRAMES: u32 = 12;
/// The weight of the smile. With less, the host looks stern in a small picture.
const SMILE: f32 = 0.55;

/// As the viewer sees it. A mirrored picture gives the movement to the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeadMove {
    TurnRight,
    LookUp,
    LookDown,
    LeanRight,
}

/// A texture atlas, with a row for each [`HeadMove`]. Every row begins facing the camera.
pub struct HostPoses(pub RgbaImage);

impl HeadMove {
    const ALL: [Self; 4] = [Self::TurnRight, Self::LookUp, Self::LookDown, Self::LeanRight];

    /// Yaw, pitch and roll at its end. They are larger than a visitor needs, to be plain in a small picture.
    fn angles_deg(self) -> [f32; 3] {
        match self {
            Self::TurnRight => [48.0, 0.0, 0.0],
            Self::LookUp => [0.0, -32.0, 0.0],
            Self::LookDown => [0.0, 32.0, 0.0],
            Self::LeanRight => [0.0, 0.0, -26.0],
        }
    }
}

impl HostPoses {
    /// The columns and rows of the atlas.
    pub const CELLS: UVec2 = UVec2::new(5, HeadMove::ALL.len() as u32);
    /// The share of a picture's side that the head needs. The rest lets a sign show it off centre.
    pub const HEAD_SHARE: f32 = 0.56;

    pub fn draw(host: &Actor, renderer: &mut SceneRenderer) -> Result<Self, GpuError> {
        let size = Vec2::splat(1.12 * Self::HEAD_SHARE);
        let shot = Shot { area: FrameArea { middle: Vec2::splat(0.5), size }, ..Shot::FACE };
        let mut atlas = RgbaImage::new(Self::CELLS.x * SIDE_PX, Self::CELLS.y * SIDE_PX);
        renderer.set_actor(host);
        for movement in HeadMove::ALL {
            let mut animator = Animator::at(host.avatar.clone(), 0.0);
            (animator.show_weight, animator.idle_weight) = (0.0, 0.0);
            animator.layer.expression =
                [(MouthSmileLeft, SMILE), (MouthSmileRight, SMILE)].into_iter().collect();
            for column in 0..Self::CELLS.x {
                let share = column as f32 / (Self::CELLS.x - 1) as f32;
                animator.layer.head = quat_from_degrees(movement.angles_deg().map(|a| share * a));
                for frame in 1..=SETTLING_FRAMES {
                    animator.seek(f64::from(column * SETTLING_FRAMES + frame) / 30.0);
                }
                let picture = renderer.render_quickly(&animator, shot, UVec2::splat(SIDE_PX))?;
                let corner = (Self::cell(movement, share) * SIDE_PX).as_i64vec2();
                imageops::replace(&mut atlas, &picture, corner.x, corner.y);
            }
        }
        Ok(Self(atlas))
    }

    /// The picture that is nearest to a `share` of the movement, from 0 to 1.
    pub fn cell(movement: HeadMove, share: f32) -> UVec2 {
        UVec2::new((share * (Self::CELLS.x - 1) as f32).round() as u32, movement as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::{Look, builder_for_tests};

    #[test]
    fn each_movement_goes_the_way_that_it_is_named() {
        let builder = builder_for_tests();
        let look = Look::for_host(&builder.catalogue);
        let avatar =
            builder.build(&builder.fit_host().unwrap(), &look, crate::avatar::Blending::Baked);
        let avatar = std::sync::Arc::new(avatar.unwrap());
        // From the middle of the head, in a picture whose Y goes down.
        let seen = |angles_deg, point_m: glam::Vec3| {
            let mut animator = Animator::at(avatar.clone(), 0.0);
            (animator.show_weight, animator.layer.head) = (0.0, quat_from_degrees(angles_deg));
            animator.seek(0.1);
            let picture_from_face = Shot::FACE.picture_from_face(&animator, UVec2::splat(64));
            let middle_m = -0.09 * glam::Vec3::Z;
            let [point, middle] =
                [point_m + middle_m, middle_m].map(|it| picture_from_face.project_point3(it));
            (point - middle).truncate()
        };
        let [nose_m, crown_m] = [0.1 * glam::Vec3::Z, 0.1 * glam::Vec3::Y];
        for (movement, point_m, way) in [
            (HeadMove::TurnRight, nose_m, Vec2::X),
            (HeadMove::LookUp, nose_m, Vec2::NEG_Y),
            (HeadMove::LookDown, nose_m, Vec2::Y),
            (HeadMove::LeanRight, crown_m, Vec2::X),
        ] {
            let moved = seen(movement.angles_deg(), point_m) - seen([0.0; 3], point_m);
            assert!(moved.dot(way) > 0.08, "{movement:?} goes by {moved}");
        }
    }
}
