//! The camera's picture as the visitor sees it. Only this picture is mirrored, never a scan.

use glam::{UVec2, Vec2, vec2};
use image::RgbaImage;

use crate::capture::Frame;

/// The middle square of a frame, mirrored.
pub struct Preview {
    pub picture: RgbaImage,
    /// Scanned skin: its place in the square, from 0 to 1, and how well it is measured.
    pub covered: Vec<(Vec2, f32)>,
    /// How far the head leans to the right of the picture, if that is known.
    pub lean_deg: f32,
}

impl Preview {
    /// The places in `covered` are pixels of the frame.
    pub fn of(frame: &Frame, covered: &[(Vec2, f32)]) -> Self {
        let size = frame.calibration.colour.size;
        let (corner, side) = middle_square(frame);
        let mut picture = RgbaImage::new(side, side);
        let rows = frame.colour.as_chunks().0.chunks(size.x as usize).skip(corner.y as usize);
        for (to, from) in picture.as_chunks_mut().0.chunks_mut(side as usize).zip(rows) {
            for (to, &[r, g, b]) in to.iter_mut().rev().zip(&from[corner.x as usize..]) {
                *to = [r, g, b, u8::MAX];
            }
        }
        let covered =
            covered.iter().map(|&(pixel, measured)| (Self::place_of(pixel, frame), measured));
        Self { picture, covered: covered.collect(), lean_deg: 0.0 }
    }

    /// Where its picture shows a pixel of the frame, from 0 to 1.
    pub fn place_of(pixel: Vec2, frame: &Frame) -> Vec2 {
        let (corner, side) = middle_square(frame);
        let place = (pixel + 0.5 - corner.as_vec2()) / side as f32;
        vec2(1.0 - place.x, place.y)
    }
}

fn middle_square(frame: &Frame) -> (UVec2, u32) {
    let size = frame.calibration.colour.size;
    ((size - size.min_element()) / 2, size.min_element())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::demo;

    #[test]
    fn picture_and_coverage_are_mirrored_alike() {
        let mut frame =
            demo::for_tests(&Default::default(), [demo::Moment::IN_PLACE]).next().unwrap().unwrap();
        frame.colour.put_pixel(100, 7, image::Rgb([255, 0, 255]));
        let preview = Preview::of(&frame, &[(vec2(100.0, 7.0), 1.0)]);
        assert_eq!(preview.picture[(459, 7)].0, [255, 0, 255, 255]);
        assert_eq!((preview.covered[0].0 * 480.0).floor(), vec2(459.0, 7.0));
    }
}
