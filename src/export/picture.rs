//! Still pictures as files.

use std::path::Path;

use image::buffer::ConvertBuffer;
use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{RgbImage, RgbaImage};

use super::ExportError;

/// In percent. Hair shows no blocks at this.
const JPEG_QUALITY: u8 = 92;

/// In the format that the path's ending names.
pub fn save_picture(path: &Path, picture: &RgbaImage) -> Result<(), ExportError> {
    ConvertBuffer::<RgbImage>::convert(picture)
        .save(path)
        .map_err(|error| ExportError::Picture(path.into(), error))
}

/// Writes a copy of the picture in the file `original`.
pub fn save_as_jpeg(path: &Path, original: &Path) -> Result<(), ExportError> {
    let picture =
        image::open(original).map_err(|error| ExportError::Picture(path.into(), error))?;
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
