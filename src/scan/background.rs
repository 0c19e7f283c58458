//! A coarse sample of the scene around the head.
//!
//! The scene stands still while the head turns. So when all of it changes colour, the camera's
//! exposure or white balance has changed. The face alone cannot tell that from a turn toward a
//! lamp.

use glam::{IVec2, UVec2, Vec2, Vec3};
use image::RgbImage;

use crate::mesh::colour::median_colour;
use crate::mesh::{Grid, centroid, colour, quantile};

/// The samples across and down the image.
const SAMPLES: UVec2 = UVec2::new(32, 24);
/// Each sample is the mean of the pixels at these offsets, which halves the sensor's noise.
const OFFSETS_PX: [IVec2; 4] =
    [IVec2::new(-3, -1), IVec2::new(1, -3), IVec2::new(3, 1), IVec2::new(-1, 3)];
/// A darker channel is mostly noise, and a brighter one may be clipped. The values are linear.
const USABLE: std::ops::Range<f32> = 0.01..0.9;
/// A sample whose change is within this share of the median change shows the same thing as before.
const UNCHANGED: f32 = 0.08;
/// Fewer such samples are too few to trust, as with a black backdrop or a passing crowd.
const MIN_UNCHANGED: usize = 100;

/// The linear colour of each sample. It is `None` on the head, and where it is too dark or bright.
#[derive(Clone)]
pub struct Background(Grid<Option<Vec3>>);

impl Background {
    /// Samples an image, outside the rectangle of pixels that holds the head.
    pub fn around(picture: &RgbImage, corner: UVec2, size: UVec2) -> Self {
        let spacing_px = UVec2::from(picture.dimensions()).as_vec2() / SAMPLES.as_vec2();
        Self(Grid::from_fn(SAMPLES, |at| {
            let pixel: Vec2 = ((at.as_vec2() + 0.5) * spacing_px).round();
            let is_on_head =
                pixel.cmpge(corner.as_vec2()).all() && pixel.cmplt((corner + size).as_vec2()).all();
            let colour =
                centroid(OFFSETS_PX.map(|offset| {
                    colour::sample_linear(picture, pixel + offset.as_vec2()).truncate()
                }));
            let is_usable = colour.to_array().iter().all(|channel| USABLE.contains(channel));
            (is_usable && !is_on_head).then_some(colour)
        }))
    }

    /// How many times brighter each channel is than in `reference`, if enough of the scene is the
    /// same.
    pub fn gain_over(&self, reference: &Self) -> Option<Vec3> {
        let pairs = self.0.iter().zip(reference.0.iter());
        let ratios = Vec::from_iter(pairs.filter_map(|(now, before)| Some((*now)? / (*before)?)));
        let median = quantile(ratios.iter().map(|ratio| ratio.y), 0.5)?;
        let unchanged = Vec::from_iter(
            ratios.into_iter().filter(|ratio| (ratio.y / median - 1.0).abs() < UNCHANGED),
        );
        median_colour(&unchanged).filter(|_| unchanged.len() >= MIN_UNCHANGED)
    }

    /// The colours of the usable samples.
    pub fn colours(&self) -> impl Iterator<Item = Vec3> {
        self.0.iter().flatten().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A scene of coloured stripes. The part left of `crowd_px` is covered by something else.
    fn scene(gain: Vec3, crowd_px: u32) -> Background {
        let picture = RgbImage::from_fn(320, 240, |x, y| {
            let stripes = 0.3 + 0.2 * (Vec3::new(0.05, 0.03, 0.04) * x as f32).map(f32::sin);
            let crowd = Vec3::splat(0.02 + y as f32 / 300.0);
            image::Rgb(colour::srgb_from_linear(gain * if x < crowd_px { crowd } else { stripes }))
        });
        Background::around(&picture, UVec2::new(120, 60), UVec2::splat(100))
    }

    #[test]
    fn gain_is_found_behind_a_passer_by_but_not_behind_a_crowd() {
        let gain = Vec3::new(1.1, 1.2, 1.3);
        let reference = scene(Vec3::ONE, 0);
        assert!(scene(gain, 90).gain_over(&reference).unwrap().abs_diff_eq(gain, 0.02));
        assert_eq!(scene(gain, 320).gain_over(&reference), None);
        assert_eq!(scene(Vec3::ZERO, 0).gain_over(&reference), None);
    }
}
