//! Converts the pixel formats of recordings to RGB and to 16-bit depth.

use std::borrow::Cow;

use glam::UVec2;
use image::RgbImage;

use super::{DepthImage, RecordingError};

/// The limit on an image's side. It is over twice the longest that any RealSense gives.
pub const MAX_SIDE_PX: u32 = 4096;

/// An image as a recording stores it: rows of pixels that are `stride` bytes apart.
pub struct RawImage<'a> {
    pub size: UVec2,
    /// ROS's or librealsense's name for the pixel format.
    pub encoding: Cow<'a, str>,
    pub stride: u32,
    pub data: &'a [u8],
}

/// Checks that an image's size is neither empty nor over the limit.
pub fn checked_size(width: u32, height: u32) -> Result<UVec2, RecordingError> {
    if width == 0 || height == 0 {
        Err(RecordingError::Damaged("a picture has no pixels"))
    } else if width.max(height) > MAX_SIDE_PX {
        Err(RecordingError::Unsupported(format!(
            "a picture of {width}x{height} (over {MAX_SIDE_PX} a side)"
        )))
    } else {
        Ok(UVec2::new(width, height))
    }
}

impl RawImage<'_> {
    /// Decodes a depth image.
    pub fn to_depth(&self) -> Result<DepthImage, RecordingError> {
        let units = match &*self.encoding {
            "mono16" | "16UC1" | "Z16" => self.converted_rows(1, |row: &[[u8; 2]], out| {
                // A plain copy is several times as fast as a conversion of each value.
                let first = out.len();
                out.resize(first + row.len(), [0]);
                bytemuck::cast_slice_mut(&mut out[first..]).copy_from_slice(row);
                out[first..].iter_mut().for_each(|[units]| *units = u16::from_le(*units));
            }),
            other => Err(RecordingError::Unsupported(format!("depth encoded as {other:?}"))),
        };
        DepthImage::from_raw(self.size.x, self.size.y, units?).ok_or(TOO_FEW_BYTES)
    }

    /// Decodes a colour or grey image.
    pub fn to_colour(&self) -> Result<RgbImage, RecordingError> {
        let channels = match &*self.encoding {
            "rgb8" => self.converted_rows(1, |rgb: &[[u8; 3]], out| out.extend_from_slice(rgb)),
            "bgr8" => self.converted(1, |[b, g, r]| [r, g, b]),
            "rgba8" => self.converted(1, |[r, g, b, _]| [r, g, b]),
            "bgra8" => self.converted(1, |[b, g, r, _]| [r, g, b]),
            "8UC1" | "mono8" => self.converted(1, |[grey]| [grey; 3]),
            "mono16" | "16UC1" => self.converted(1, |[_, grey]| [grey; 3]),
            "YUYV" => self.converted(2, |[y0, u, y1, v]| rgb_from_yuv([y0, y1], u, v)),
            "UYVY" | "yuv422" => self.converted(2, |[u, y0, v, y1]| rgb_from_yuv([y0, y1], u, v)),
            other => Err(RecordingError::Unsupported(format!("colour encoded as {other:?}"))),
        };
        RgbImage::from_raw(self.size.x, self.size.y, channels?).ok_or(TOO_FEW_BYTES)
    }

    /// Converts the image in groups of `pixels` pixels, each of `IN` bytes in all.
    fn converted<const IN: usize, const OUT: usize, T>(
        &self,
        pixels: u32,
        convert: impl Fn([u8; IN]) -> [T; OUT],
    ) -> Result<Vec<T>, RecordingError> {
        self.converted_rows(pixels, |row, out| out.extend(row.iter().map(|bytes| convert(*bytes))))
    }

    fn converted_rows<const IN: usize, const OUT: usize, T>(
        &self,
        pixels: u32,
        append: impl Fn(&[[u8; IN]], &mut Vec<[T; OUT]>),
    ) -> Result<Vec<T>, RecordingError> {
        let stride = self.stride as usize;
        let rows = self.size.y as usize;
        let groups = (self.size.x / pixels) as usize;
        if stride < (groups * IN).max(1) || self.data.len() / stride < rows {
            return Err(TOO_FEW_BYTES);
        }
        let mut out = Vec::with_capacity(rows * groups);
        for row in self.data.chunks_exact(stride).take(rows) {
            append(&row.as_chunks().0[..groups], &mut out);
        }
        Ok(out.into_flattened())
    }
}

const TOO_FEW_BYTES: RecordingError =
    RecordingError::Damaged("a picture has fewer bytes than pixels");

/// Converts two pixels that share their chroma. It uses BT.601 with limited range, as librealsense
/// does.
fn rgb_from_yuv(lumas: [u8; 2], u: u8, v: u8) -> [u8; 6] {
    let (u, v) = (f32::from(u) - 128.0, f32::from(v) - 128.0);
    let chroma = [1.596 * v, -0.392 * u - 0.813 * v, 2.017 * u];
    std::array::from_fn(|i| (1.164 * (f32::from(lumas[i / 3]) - 16.0) + chroma[i % 3] + 0.5) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_rgb_from_padded_rows() {
        for (encoding, row, rgb) in [
            ("rgb8", &[200, 99, 50, 200, 99, 50][..], [200, 99, 50]),
            ("bgr8", &[50, 99, 200, 50, 99, 200], [200, 99, 50]),
            ("rgba8", &[200, 99, 50, 1, 200, 99, 50, 1], [200, 99, 50]),
            ("bgra8", &[50, 99, 200, 1, 50, 99, 200, 1], [200, 99, 50]),
            ("8UC1", &[90, 90], [90; 3]),
            ("mono16", &[1, 90, 2, 90], [90; 3]),
            ("YUYV", &[123, 91, 123, 175], [200, 101, 50]),
            ("yuv422", &[91, 123, 175, 123], [200, 101, 50]),
        ] {
            let data = [row, &[0], row, &[0]].concat();
            let size = UVec2::splat(2);
            let stride = row.len() as u32 + 1;
            let picture = RawImage { size, encoding: encoding.into(), stride, data: &data };
            assert_eq!(picture.to_colour().unwrap().into_raw(), rgb.repeat(4), "{encoding}");
            assert!(RawImage { data: &data[2..], ..picture }.to_colour().is_err());
        }
    }
}
