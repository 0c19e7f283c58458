//! Still pictures as files.

use std::path::Path;

use glam::UVec2;
use image::buffer::ConvertBuffer;
use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{RgbImage, RgbaImage};

use super::ExportError;
use crate::avatar::Avatar;

/// In percent. Hair shows no blocks at this.
const JPEG_QUALITY: u8 = 92;

/// Returns what puts the badge of the avatar's event, if it has one, on each picture of this size.
pub fn stamp_for(avatar: &Avatar, size: UVec2) -> impl Fn(RgbaImage) -> RgbaImage + use<> {
    let stamp = avatar.badge.as_ref().map(|badge| badge.stamp_for(size));
    move |mut picture| {
        if let Some(stamp) = &stamp {
            stamp(&mut picture);
        }
        picture
    }
}

/// In the format that the path's ending names.
pub fn save_picture(path: &Path, picture: &RgbaImage) -> Result<(), ExportError> {
    ConvertBuffer::<RgbImage>::convert(picture)
        .save(path)
        .map_err(|error| ExportError::Picture(path.into(), error))
}

/// Writes a copy of the picture in the file `original`.
pub fn save_as_jpeg(path: &Path, original: &Path) -> Result<(), ExportError> {
    let picture =
        image::open(original).map_err(|error| ExportError::ReadPicture(original.into(), error))?;
    save_jpeg(path, &picture.into_rgb8(), None)
}

pub(super) fn save_jpeg(
    path: &Path,
    picture: &RgbImage,
    pixels_per_inch: Option<u16>,
) -> Result<(), ExportError> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
    encoder.set_pixel_density(pixels_per_inch.map(PixelDensity::dpi).unwrap_or_default());
    encoder.encode_image(picture).map_err(|error| ExportError::Picture(path.into(), error))?;
    Ok(fs_err::write(path, bytes)?)
}
