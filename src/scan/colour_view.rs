//! A colour image of the head, and the projection of the head into it.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3A};
use image::RgbImage;

use super::background::Background;
use super::colour_calibration::ColourCalibration;
use super::depth_patch::TrackedDepth;
use crate::capture::Lens;
use crate::mesh::lanes::{Simd, Vec3x8};

/// A colour image of the head, with its pose.
#[derive(Clone)]
pub struct ColourView {
    /// The image, cropped to the head.
    pub picture: Arc<RgbImage>,
    /// The intrinsics of the cropped image.
    pub lens: Lens,
    /// The extrinsics that the camera states.
    pub colour_from_depth: Affine3A,
    pub calibration: ColourCalibration,
    /// The depth of the same moment, which gives the pose and shows what hid the face.
    pub tracked: TrackedDepth,
    /// Maps a point of the head to its velocity in the colour camera's space, in metres a second.
    pub velocity: Affine3A,
    /// The colour image's timestamp, less the depth image's.
    pub stated_delay_s: f32,
    pub background: Background,
    /// The linear luminance of the face.
    pub brightness: f32,
}

/// Projects points of the head into one view, with the calibration and the rolling shutter applied.
pub struct ViewProjection {
    /// The head's pose when the middle of the image was exposed.
    pub colour_from_head: Affine3A,
    velocity: Affine3A,
    readout_s: Vec3A,
}

impl ColourView {
    /// The size of a pixel on the face.
    pub fn pixel_m(&self) -> f32 {
        self.projection().colour_from_head.translation.z / self.lens.focal_px.x
    }

    /// How many times fewer pixels cover the face than at a D435's best distance, and at least 1. What
    /// colour says about the shape is then that much less certain.
    pub fn coarseness(&self) -> f32 {
        const USUAL_PIXEL_M: f32 = 0.000_46;
        (self.pixel_m() / USUAL_PIXEL_M).powi(2).max(1.0)
    }

    /// The projection for the current pose and calibration.
    pub fn projection(&self) -> ViewProjection {
        let ColourCalibration { rotation_rad, delay_s, readout_s } = self.calibration;
        let delay_s = self.stated_delay_s + delay_s;
        let stated = self.colour_from_depth * self.tracked.depth_from_head;
        let delayed = Affine3A {
            matrix3: stated.matrix3 + self.velocity.matrix3 * delay_s,
            translation: stated.translation + self.velocity.translation * delay_s,
        };
        ViewProjection {
            colour_from_head: Affine3A::from_quat(Quat::from_scaled_axis(rotation_rad)) * delayed,
            velocity: self.velocity,
            readout_s: readout_s.extend(0.0).into(),
        }
    }
}

impl ViewProjection {
    /// Where a point of the head was, in the colour camera's space, when its row was exposed.
    #[inline(always)]
    pub fn exposed(&self, point: Vec3) -> Vec3 {
        let at_middle = self.colour_from_head.transform_point3a(point.into());
        let delay_s = self.readout_s.dot(at_middle) / at_middle.z;
        (at_middle + self.velocity.transform_point3a(point.into()) * delay_s).into()
    }

    /// [`Self::exposed`] for eight points.
    #[inline(always)]
    pub fn exposed_lanes<S: Simd>(&self, point: Vec3x8<S>) -> Vec3x8<S> {
        let at_middle = point.transformed(&self.colour_from_head);
        let delay_s = at_middle.dot(Vec3::from(self.readout_s)) / at_middle.z;
        at_middle + point.transformed(&self.velocity) * delay_s
    }

    /// The pixel that shows a point of the head.
    #[inline(always)]
    pub fn pixel(&self, lens: &Lens, point: Vec3) -> Vec2 {
        lens.project(self.exposed(point))
    }

    /// The camera's position in the head's frame.
    pub fn camera(&self) -> Vec3 {
        self.colour_from_head.inverse().translation.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::lanes::{LANES, vectorised};

    #[test]
    fn lanes_are_exposed_where_single_points_are() {
        let projection = ViewProjection {
            colour_from_head: Affine3A::from_rotation_translation(
                Quat::from_rotation_y(2.8),
                Vec3::Z / 2.0,
            ),
            velocity: Affine3A::from_rotation_translation(Quat::from_rotation_x(1.0), Vec3::X),
            readout_s: Vec3A::new(0.01, 0.04, 0.0),
        };
        let mut rng = fastrand::Rng::with_seed(1);
        let points = [(); LANES].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()) / 10.0);
        let mut exposed = points;
        vectorised!(simd => projection.exposed_lanes(Vec3x8::load(simd, &points)).store(&mut exposed));
        for (point, exposed) in points.into_iter().zip(exposed) {
            assert!(exposed.abs_diff_eq(projection.exposed(point), 1e-6), "{exposed} for {point}");
        }
    }
}
