//! Reads an operator's picture, which may be straight from a phone or from a designer.

use std::path::Path;

use glam::UVec2;
use image::error::ImageError;
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage};

use crate::mesh::colour;

/// This is more than a phone's photograph has, unless it is asked for every pixel of its sensor.
const MAX_MEGAPIXELS: u64 = 150;
const MAX_BYTES: u64 = 256 << 20;

/// The picture, turned upright and no longer than `side_px` on either side. Its kind is told from its
/// contents. The error is in words for the operator.
pub fn read(path: &Path, side_px: u32) -> Result<RgbaImage, String> {
    if fs_err::metadata(path).map_err(|error| error.to_string())?.len() > MAX_BYTES {
        return Err("it is larger than the limit of 256 MiB".into());
    }
    let in_words = |error: ImageError| match error {
        ImageError::Unsupported(_) => {
            "it is not a PNG, JPEG, WebP, TIFF or BMP picture; save it as one of those".into()
        }
        error => format!("it cannot be read as a picture: {error}"),
    };
    let reader = ImageReader::open(path).and_then(ImageReader::with_guessed_format);
    let mut decoder =
        reader.map_err(|error| error.to_string())?.into_decoder().map_err(in_words)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_MEGAPIXELS * 1_000_000 {
        return Err(format!(
            "it has {width}×{height} pixels, and the limit is {MAX_MEGAPIXELS} million"
        ));
    }
    let orientation = decoder.orientation().map_err(in_words)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(in_words)?;
    // This is quick, but blind to what is transparent. So it leaves the last halving to `scaled_to_fit`.
    if width.max(height) > 2 * side_px {
        picture = picture.thumbnail(2 * side_px, 2 * side_px);
    }
    picture.apply_orientation(orientation);
    let picture = picture.into_rgba8();
    let is_too_large = width.max(height) > side_px;
    Ok(if is_too_large { colour::scaled_to_fit(&picture, UVec2::splat(side_px)) } else { picture })
}

#[cfg(test)]
mod tests {
    use image::ImageFormat::{Bmp, Jpeg, Png, Tiff, WebP};

    #[test]
    fn fuzzed_pictures_never_panic() {
        let picture = image::RgbImage::from_fn(24, 9, |x, y| [9 * x as u8, 20 * y as u8, 0].into());
        let originals = [Png, Jpeg, WebP, Tiff, Bmp].map(|format| {
            let mut file = std::io::Cursor::new(Vec::new());
            picture.write_to(&mut file, format).unwrap();
            file.into_inner()
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        crate::fuzz::run(&originals, |bytes| {
            std::fs::write(&file, bytes).unwrap();
            let read = super::read(file.path(), 8);
            assert!(read.is_err() || read.is_ok_and(|it| it.width().max(it.height()) <= 8));
        });
    }
}
