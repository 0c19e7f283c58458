//! Samples an RGB image at eight places at once. [`super::colour`] does so at one.

use glam::Vec3;
use image::RgbImage;

use super::bilinear::Squares;
use super::lanes::*;

/// Samples bilinearly, with each byte scaled to the range 0 to 1.
#[inline(always)]
pub fn sample_stored<S: Simd>(picture: &RgbImage, at: Vec2x8<S>) -> Vec3x8<S> {
    let squares = Squares::around(at, picture.dimensions().into());
    squares.mix(corners(picture, &squares))
}

/// Samples an sRGB image bilinearly, and returns linear RGB, to within a thousandth of its value.
#[inline(always)]
pub fn sample_linear<S: Simd>(picture: &RgbImage, at: Vec2x8<S>) -> Vec3x8<S> {
    let squares = Squares::around(at, picture.dimensions().into());
    let mut corners = corners(picture, &squares);
    for Vec3x8 { x, y, z } in &mut corners {
        (*x, *y, *z) = (linear_from_srgb(*x), linear_from_srgb(*y), linear_from_srgb(*z));
    }
    squares.mix(corners)
}

#[inline(always)]
fn corners<S: Simd>(picture: &RgbImage, squares: &Squares<S>) -> [Vec3x8<S>; 4] {
    let (simd, bytes) = (squares.within.x.simd, picture.as_raw());
    let mut corners = [Vec3x8::splat(simd, Vec3::ZERO); 4];
    for (corner, cells) in corners.iter_mut().zip(squares.cells) {
        let mut pixels = [0; LANES];
        for (pixel, cell) in pixels.iter_mut().zip(cells.to_array()) {
            // Four bytes are one load. Only the image's last pixel has no fourth.
            let first = 3 * cell as u32 as usize;
            *pixel = i32::from_le_bytes(match bytes.get(first..first + 4) {
                Some(&[red, green, blue, next]) => [red, green, blue, next],
                _ => [bytes[first], bytes[first + 1], bytes[first + 2], 0],
            });
        }
        let pixels = i32x8::load_array(simd, pixels);
        let [red, green, blue] = [pixels & 255, (pixels >> 8) & 255, (pixels >> 16) & 255];
        *corner =
            Vec3x8 { x: red.to_float(), y: green.to_float(), z: blue.to_float() } * (1.0 / 255.0);
    }
    corners
}

/// A table would be read one lane at a time, so this is a polynomial that was fitted to the curve.
#[inline(always)]
fn linear_from_srgb<S: Simd>(srgb: f32x8<S>) -> f32x8<S> {
    let mut curve = srgb * 0.102_970_26;
    for coefficient in [-0.338_226_5, 0.687_210_9, 0.514_409_2, 0.033_168_57] {
        curve = (curve + coefficient) * srgb;
    }
    srgb.simd_lt(0.04045).select(srgb * (1.0 / 12.92), curve + 0.000_907_855_4)
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::mesh::colour;

    #[test]
    fn samples_are_those_taken_one_by_one_also_beyond_the_edges() {
        let picture =
            RgbImage::from_fn(256, 2, |x, y| [x as u8, 255 - x as u8, 90 * y as u8].into());
        let places = (-4..520).map(|halves| Vec2::new(halves as f32 / 2.0, halves as f32 / 400.0));
        for place in places.chain([Vec2::NAN]) {
            let [linear, stored] = vectorised!(simd => {
                let at = Vec2x8::splat(simd, place);
                [sample_linear(&picture, at).lane(3), sample_stored(&picture, at).lane(3)]
            });
            let expected = colour::sample_linear(&picture, place).truncate();
            assert!((linear - expected).abs().cmple(expected * 0.0011 + 1e-7).all(), "{place}");
            assert!(stored.abs_diff_eq(colour::sample_stored(&picture, place).truncate(), 1e-5));
        }
    }
}
