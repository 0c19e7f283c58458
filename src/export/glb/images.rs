//! Textures as the PNG and JPEG files that a GLB holds.

use std::io;

use glam::{UVec2, Vec3, Vec4};
use gltf::json::image::MimeType;
use gltf::json::{self, Index};
use image::buffer::ConvertBuffer;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{RgbImage, Rgba, RgbaImage, imageops};

use super::builder::GlbBuilder;
use crate::mesh::colour;

/// A palette has this many levels of alpha, and at each of them this many of brightness.
const PALETTE_LEVELS: usize = 16;

#[derive(Clone, Copy)]
pub enum Encoding {
    /// With no loss, and no alpha.
    OpaquePng,
    /// With no loss.
    Png,
    /// With alpha, in 256 colours. It is for a picture of mostly one hue, such as hair.
    PalettePng,
    /// `quality` is from 1 to 100. A picture with a side over `most_px` is scaled down.
    Jpeg { quality: u8, most_px: u32 },
}

pub struct ImageFile {
    bytes: Vec<u8>,
    mime_type: &'static str,
}

impl ImageFile {
    pub fn new(picture: &RgbaImage, encoding: Encoding) -> io::Result<Self> {
        let mut bytes = Vec::new();
        let opaque = ConvertBuffer::<RgbImage>::convert;
        match encoding {
            Encoding::OpaquePng => opaque(picture).write_with_encoder(PngEncoder::new(&mut bytes)),
            Encoding::Png => picture.write_with_encoder(PngEncoder::new(&mut bytes)),
            Encoding::PalettePng => Ok(write_with_palette(picture, &mut bytes)?),
            Encoding::Jpeg { quality, most_px } => {
                JpegEncoder::new_with_quality(&mut bytes, quality)
                    .encode_image(&within(opaque(picture), most_px))
            }
        }
        .map_err(io::Error::other)?;
        let is_jpeg = matches!(encoding, Encoding::Jpeg { .. });
        Ok(Self { bytes, mime_type: if is_jpeg { "image/jpeg" } else { "image/png" } })
    }

    pub fn add_texture(&self, glb: &mut GlbBuilder, name: &str) -> Index<json::Texture> {
        let image = json::Image {
            buffer_view: Some(glb.view(&self.bytes)),
            mime_type: Some(MimeType(self.mime_type.into())),
            name: Some(name.into()),
            uri: None,
            extensions: None,
            extras: None,
        };
        let source = glb.root.push(image);
        glb.root.push(json::Texture {
            source,
            sampler: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }
}

fn within(picture: RgbImage, most_px: u32) -> RgbImage {
    let size = UVec2::from(picture.dimensions());
    if size.max_element() <= most_px {
        return picture;
    }
    let size = (size * most_px / size.max_element()).max(UVec2::ONE);
    imageops::resize(&picture, size.x, size.y, imageops::FilterType::CatmullRom)
}

/// Each colour of the palette is the mean of the texels of one alpha and one brightness. Unlike a
/// general quantiser, this keeps what is clear quite clear, and what is solid quite solid.
fn write_with_palette(picture: &RgbaImage, file: &mut Vec<u8>) -> io::Result<()> {
    let last = (PALETTE_LEVELS - 1) as f32;
    let rgb = |&Rgba([r, g, b, _]): &Rgba<u8>| Vec3::from([r, g, b].map(f32::from));
    let brightnesses = picture.pixels().map(|texel| colour::luminance(rgb(texel)));
    let darkest = brightnesses.clone().fold(f32::MAX, f32::min);
    let span = (brightnesses.clone().fold(0.0, f32::max) - darkest).max(1.0);
    let entry = |(texel, brightness): (&Rgba<u8>, f32)| {
        let [alpha, brightness] = [f32::from(texel[3]) / 255.0, (brightness - darkest) / span]
            .map(|share| (share * last).round() as usize);
        (alpha * PALETTE_LEVELS + brightness) as u8
    };
    let entries = Vec::from_iter(picture.pixels().zip(brightnesses).map(entry));
    let mut sums = [Vec4::ZERO; PALETTE_LEVELS * PALETTE_LEVELS];
    for (texel, &entry) in picture.pixels().zip(&entries) {
        sums[usize::from(entry)] += rgb(texel).extend(1.0);
    }
    let colours = sums.map(|sum| (sum.truncate() / sum.w.max(1.0)).round().as_u8vec3().to_array());
    let alphas =
        (0..sums.len()).map(|entry| ((entry / PALETTE_LEVELS) as f32 * 255.0 / last) as u8);

    let mut encoder = png::Encoder::new(file, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.as_flattened());
    encoder.set_trns(Vec::from_iter(alphas));
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&entries)?;
    Ok(writer.finish()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn palette_keeps_clear_and_solid_texels_exact_and_colours_near() {
        let picture = RgbaImage::from_fn(256, 100, |alpha, shade| {
            Rgba([shade + 40, shade * 3 / 4 + 20, shade / 2, alpha].map(|value| value as u8))
        });
        let file = ImageFile::new(&picture, Encoding::PalettePng).unwrap();
        let back = image::load_from_memory(&file.bytes).unwrap().into_rgba8();
        for (own, read) in picture.pixels().zip(back.pixels()) {
            let alpha_error = if matches!(own[3], 0 | 255) { 0 } else { 8 };
            assert!(own[3].abs_diff(read[3]) <= alpha_error, "{own:?} {read:?}");
            assert!((0..3).all(|i| own[i].abs_diff(read[i]) <= 4), "{own:?} {read:?}");
        }
    }
}
