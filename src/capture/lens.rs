//! Camera intrinsics: a pinhole model with librealsense's distortion models.
//!
//! It follows librealsense's formulas exactly, even where they are odd, so that a camera's own
//! calibration applies.

use glam::{UVec2, Vec2, Vec2Swizzles, Vec3};
use serde::{Deserialize, Serialize};

use crate::mesh::lanes::{Simd, Vec2x8, Vec3x8};

/// The intrinsics of one camera. Pixel centres are at whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lens {
    /// The image's width and height, in pixels.
    pub size: UVec2,
    /// The focal length, in X and Y.
    pub focal_px: Vec2,
    /// The principal point.
    pub principal_px: Vec2,
    pub distortion: Distortion,
    /// `k1 k2 p1 p2 k3` for the Brown-Conrady models.
    pub coefficients: [f32; 5],
}

/// A model of lens distortion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Distortion {
    None,
    BrownConrady,
    /// Despite its name, librealsense projects with it exactly as with the modified model.
    InverseBrownConrady,
    /// librealsense cannot deproject with it. Here, deprojection is the inverse of its projection.
    ModifiedBrownConrady,
    /// This is only for fisheye streams. Its deprojection follows librealsense's, and is not the
    /// inverse of its projection.
    FTheta,
    KannalaBrandt,
}

impl Distortion {
    /// Every model, with librealsense's name for it.
    pub const ALL: [(Self, &str); 6] = [
        (Self::None, "None"),
        (Self::BrownConrady, "Brown Conrady"),
        (Self::InverseBrownConrady, "Inverse Brown Conrady"),
        (Self::ModifiedBrownConrady, "Modified Brown Conrady"),
        (Self::FTheta, "Ftheta"),
        (Self::KannalaBrandt, "Kannala Brandt4"),
    ];

    fn is_brown_conrady(self) -> bool {
        matches!(self, Self::BrownConrady | Self::InverseBrownConrady | Self::ModifiedBrownConrady)
    }
}

impl Lens {
    /// A lens with no distortion.
    pub fn pinhole(size: UVec2, focal_px: Vec2, principal_px: Vec2) -> Self {
        Self { size, focal_px, principal_px, distortion: Distortion::None, coefficients: [0.0; 5] }
    }

    /// Returns `None` if the numbers are impossible. Distortion that has no effect is removed.
    pub fn checked(self) -> Option<Self> {
        let is_finite = self.principal_px.is_finite()
            && self.focal_px.is_finite()
            && self.coefficients.iter().all(|c| c.is_finite());
        // Depth cameras name a model but give it zero coefficients. They are used most, so skip it.
        let is_pinhole =
            self.coefficients == [0.0; 5] && self.distortion != Distortion::KannalaBrandt;
        let distortion = if is_pinhole { Distortion::None } else { self.distortion };
        (is_finite && self.focal_px.min_element() >= 1.0).then_some(Self { distortion, ..self })
    }

    /// The intrinsics of the image after a quarter turn clockwise.
    pub fn turned(&self) -> Self {
        let [k1, k2, p1, p2, k3] = self.coefficients;
        Self {
            size: self.size.yx(),
            focal_px: self.focal_px.yx(),
            principal_px: Vec2::new(
                self.size.y as f32 - 1.0 - self.principal_px.y,
                self.principal_px.x,
            ),
            distortion: self.distortion,
            coefficients: if self.distortion.is_brown_conrady() {
                [k1, k2, p2, -p1, k3]
            } else {
                self.coefficients
            },
        }
    }

    /// The pixel that sees a point in front of the lens.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec2 {
        let ideal = point.truncate() / point.z;
        let distorted =
            if self.distortion == Distortion::None { ideal } else { self.distort(ideal) };
        distorted * self.focal_px + self.principal_px
    }

    /// Deprojects a pixel: the point that it sees at a depth of one metre.
    #[inline]
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        let distorted = (pixel - self.principal_px) / self.focal_px;
        if self.distortion == Distortion::None { distorted } else { self.undistort(distorted) }
            .extend(1.0)
    }

    /// [`Self::project`] for eight points.
    #[inline(always)]
    pub fn project_lanes<S: Simd>(&self, point: Vec3x8<S>) -> Vec2x8<S> {
        let mut place = point.truncate() * (1.0 / point.z);
        if self.distortion != Distortion::None {
            let ideal = place;
            place = Vec2x8::from_fn(ideal.x.simd, |lane| self.distort(ideal.lane(lane)));
        }
        place * self.focal_px + self.principal_px
    }

    /// [`Self::ray`] for eight pixels.
    #[inline(always)]
    pub fn ray_lanes<S: Simd>(&self, pixel: Vec2x8<S>) -> Vec3x8<S> {
        let mut place = (pixel - self.principal_px) * self.focal_px.recip();
        if self.distortion != Distortion::None {
            let distorted = place;
            place = Vec2x8::from_fn(distorted.x.simd, |lane| self.undistort(distorted.lane(lane)));
        }
        place.extend(1.0)
    }

    /// The corner and size of the rectangle of pixels that can see a sphere. The size may be zero.
    pub fn window(&self, centre: Vec3, radius_m: f32) -> (UVec2, UVec2) {
        let centre = centre.with_z(centre.z.max(radius_m));
        // Away from the axis, a sphere's image is stretched by the secant of its angle.
        let radius_px = self.focal_px * radius_m * centre.length() / centre.z.powi(2);
        let middle = centre.truncate() / centre.z * self.focal_px + self.principal_px;
        let [low, high] =
            [middle - radius_px, middle + radius_px].map(|p| p.as_uvec2().min(self.size));
        (low, high - low)
    }

    /// The intrinsics of a crop of the image.
    pub fn cropped(&self, corner: UVec2, size: UVec2) -> Self {
        Self { size, principal_px: self.principal_px - corner.as_vec2(), ..*self }
    }

    /// The intrinsics of the image after downsampling by a factor of `merge`.
    pub fn reduced(&self, merge: u32) -> Self {
        let principal_px = (self.principal_px + 0.5) / merge as f32 - 0.5;
        Self {
            size: self.size / merge,
            focal_px: self.focal_px / merge as f32,
            principal_px,
            ..*self
        }
    }

    fn distort(&self, ideal: Vec2) -> Vec2 {
        let [c0, c1, c2, c3, c4] = self.coefficients;
        let r2 = ideal.length_squared();
        let radial = || ideal * (1.0 + r2 * (c0 + r2 * (c1 + r2 * c4)));
        let tangential = |Vec2 { x, y }| {
            Vec2::new(
                2.0 * c2 * x * y + c3 * (r2 + 2.0 * x * x),
                2.0 * c3 * x * y + c2 * (r2 + 2.0 * y * y),
            )
        };
        match self.distortion {
            Distortion::None => ideal,
            Distortion::BrownConrady => radial() + tangential(ideal),
            Distortion::InverseBrownConrady | Distortion::ModifiedBrownConrady => {
                radial() + tangential(radial())
            }
            Distortion::FTheta => {
                ideal.normalize_or_zero() * (2.0 * r2.sqrt() * (c0 / 2.0).tan()).atan() / c0
            }
            Distortion::KannalaBrandt => {
                let theta = r2.sqrt().atan();
                let t2 = theta * theta;
                ideal.normalize_or_zero()
                    * theta
                    * (1.0 + t2 * (c0 + t2 * (c1 + t2 * (c2 + t2 * c3))))
            }
        }
    }

    fn undistort(&self, distorted: Vec2) -> Vec2 {
        const MAX_STEPS: usize = 50;
        /// A thousandth of a pixel at the longest focal length of any RealSense.
        const TOLERANCE: f32 = 5e-7;
        if let (Distortion::FTheta, [field, ..]) = (self.distortion, self.coefficients) {
            return distorted.normalize_or_zero() * (field * distorted.length()).tan()
                / (2.0 * (field / 2.0).tan()).atan();
        }
        let mut ideal = distorted;
        for _ in 0..MAX_STEPS {
            let error = distorted - self.distort(ideal);
            ideal += error;
            if error.abs().max_element() < TOLERANCE {
                break;
            }
        }
        ideal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pixels are those of librealsense 2.56.5's `rs2_project_point_to_pixel`.
    #[test]
    fn agrees_with_librealsense_and_inverts() {
        let brown = [-0.05, 0.06, 0.001, 0.002, -0.02];
        let point = Vec3::new(0.24, -0.14, 0.5);
        for (distortion, coefficients, expected) in [
            (Distortion::None, [0.0; 5], [613.7, 70.27]),
            (Distortion::BrownConrady, brown, [611.438, 72.003]),
            (Distortion::InverseBrownConrady, brown, [611.43, 72.008]),
            (Distortion::ModifiedBrownConrady, brown, [611.43, 72.008]),
            (Distortion::FTheta, [0.9, 0.0, 0.0, 0.0, 0.0], [609.317, 72.831]),
            (Distortion::KannalaBrandt, brown, [585.552, 86.717]),
        ] {
            let pinhole = Lens::pinhole(
                UVec2::new(640, 480),
                Vec2::new(615.0, 616.0),
                Vec2::new(318.5, 242.75),
            );
            let lens = Lens { distortion, coefficients, ..pinhole };
            let pixel = lens.project(point);
            assert!(pixel.abs_diff_eq(expected.into(), 0.01), "{distortion:?}: {pixel}");
            let inverts = (lens.ray(pixel) * point.z).abs_diff_eq(point, 5e-6);
            assert_eq!(inverts, distortion != Distortion::FTheta, "{distortion:?}");
            let (in_lanes, ray) = crate::mesh::lanes::vectorised!(simd => {
                let pixels = lens.project_lanes(Vec3x8::splat(simd, point));
                (pixels.lane(5), lens.ray_lanes(pixels).lane(5))
            });
            assert!(in_lanes.abs_diff_eq(pixel, 1e-3) && ray.abs_diff_eq(lens.ray(pixel), 1e-5));
            let turned = lens.turned().project(Vec3::new(-point.y, point.x, point.z));
            assert!(
                turned.abs_diff_eq(Vec2::new(479.0 - pixel.y, pixel.x), 1e-3),
                "{distortion:?}"
            );
        }
    }
}
