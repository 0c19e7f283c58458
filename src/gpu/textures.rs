//! Pictures to and from the GPU.

use glam::{UVec2, Vec3, Vec4};
use image::RgbaImage;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

use super::{Gpu, GpuError};
use crate::mesh::bilinear::Square;
use crate::mesh::{Grid, colour};

/// What a picture's bytes mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Srgb,
    /// Numbers from 0 to 1, such as weights.
    Linear,
}

impl Gpu {
    /// A texture to draw on. Unless it is multisampled, it can then be sampled or read back.
    pub fn target(
        &self,
        label: &str,
        format: TextureFormat,
        size: UVec2,
        layers: u32,
        samples: u32,
    ) -> wgpu::Texture {
        let readable = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        let usage = TextureUsages::RENDER_ATTACHMENT
            | if samples == 1 { readable } else { TextureUsages::empty() };
        let mut description = describe(label, format, size, usage);
        (description.size.depth_or_array_layers, description.sample_count) = (layers, samples);
        self.device.create_texture(&description)
    }

    /// A picture with its mipmaps. One too large for the device begins at the first that fits.
    pub fn upload(
        &self,
        label: &str,
        picture: &RgbaImage,
        encoding: Encoding,
    ) -> wgpu::TextureView {
        let halves = |level: &RgbaImage| (level.len() > 4).then(|| halved(level, encoding));
        let smaller: Vec<RgbaImage> = std::iter::successors(halves(picture), halves).collect();
        let limit = self.device.limits().max_texture_dimension_2d;
        let fits = |level: &&RgbaImage| level.width().max(level.height()) <= limit;
        let levels: Vec<&RgbaImage> =
            std::iter::once(picture).chain(&smaller).filter(fits).collect();

        self.upload_levels(label, &levels, encoding)
    }

    /// A picture with no mipmaps, which is quicker to sample. It is halved until it fits in `side`.
    pub fn upload_flat(
        &self,
        label: &str,
        picture: &RgbaImage,
        side: u32,
        encoding: Encoding,
    ) -> wgpu::TextureView {
        match picture.width().max(picture.height()) > side {
            true => self.upload_flat(label, &halved(picture, encoding), side, encoding),
            false => self.upload_levels(label, &[picture], encoding),
        }
    }

    fn upload_levels(
        &self,
        label: &str,
        levels: &[&RgbaImage],
        encoding: Encoding,
    ) -> wgpu::TextureView {
        let format = match encoding {
            Encoding::Srgb => TextureFormat::Rgba8UnormSrgb,
            Encoding::Linear => TextureFormat::Rgba8Unorm,
        };
        let mut description =
            describe(label, format, levels[0].dimensions().into(), TextureUsages::TEXTURE_BINDING);
        description.mip_level_count = levels.len() as u32;
        let bytes =
            levels.iter().map(|level| level.as_raw().as_slice()).collect::<Vec<_>>().concat();
        view(&self.device.create_texture_with_data(
            &self.queue,
            &description,
            Default::default(),
            &bytes,
        ))
    }

    /// Vectors for a vertex shader to look up, in rows of a texture: small GPUs give it no buffers.
    pub fn vector_table(&self, label: &str, vectors: &[Vec3]) -> wgpu::TextureView {
        const WIDTH: usize = 1024;
        let rows = vectors.len().div_ceil(WIDTH).max(1);
        let padded = vectors.iter().chain(std::iter::repeat(&Vec3::ZERO)).take(rows * WIDTH);
        let halves =
            padded.flat_map(|vector| vector.extend(0.0).to_array().map(half::f16::from_f32));
        let bytes: Vec<u8> = halves.flat_map(half::f16::to_le_bytes).collect();
        let size = UVec2::new(WIDTH as u32, rows as u32);
        let description =
            describe(label, TextureFormat::Rgba16Float, size, TextureUsages::TEXTURE_BINDING);
        view(&self.device.create_texture_with_data(
            &self.queue,
            &description,
            Default::default(),
            &bytes,
        ))
    }

    /// The bytes of a texture of four bytes a texel.
    pub fn read_texels(&self, texture: &wgpu::Texture) -> Result<Grid<[u8; 4]>, GpuError> {
        let (width, height) = (texture.width(), texture.height());
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded: Vec<[u8; 4]> =
            self.read_back(u64::from(stride) * u64::from(height), |encoder, buffer| {
                let layout = wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(stride),
                    ..Default::default()
                };
                let to = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
            })?;
        let rows: Vec<_> =
            padded.chunks(stride as usize / 4).map(|row| &row[..width as usize]).collect();
        Ok(Grid::new(UVec2::new(width, height), rows.concat()))
    }
}

pub fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

fn describe(
    label: &str,
    format: TextureFormat,
    size: UVec2,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// The next mipmap. Colours are mixed as light, and by their alpha, so that a cut-out has no fringe.
fn halved(picture: &RgbaImage, encoding: Encoding) -> RgbaImage {
    let (size, pixels) = (UVec2::from(picture.dimensions()), picture.as_chunks::<4>().0);
    colour::picture(&Grid::par_from_fn((size / 2).max(UVec2::ONE), |at| {
        let texels = Square::around(2.0 * at.as_vec2() + 0.5, size).values(|pixel| pixels[pixel]);
        let mean = |channel: usize| {
            ((texels.iter().map(|t| u32::from(t[channel])).sum::<u32>() + 2) / 4) as u8
        };
        if encoding == Encoding::Linear {
            return [mean(0), mean(1), mean(2), mean(3)];
        }
        let weighted = |&[r, g, b, a]: &[u8; 4]| {
            colour::linear_from_srgb([r, g, b]).extend(1.0) * (f32::from(a) + 0.01)
        };
        let sum: Vec4 = texels.iter().map(weighted).sum();
        let [r, g, b] = colour::srgb_from_linear((sum / sum.w).truncate());
        [r, g, b, mean(3)]
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mipmap_mixes_light_and_ignores_the_colour_of_transparent_texels() {
        let texels = [[255, 0, 0, 255], [0, 0, 0, 255], [0, 255, 0, 0], [0, 255, 0, 0]];
        let picture = colour::picture(&Grid::new(UVec2::splat(2), texels.to_vec()));
        assert_eq!(halved(&picture, Encoding::Srgb).into_raw(), [188, 0, 0, 128]);
    }
}
