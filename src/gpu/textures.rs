//! Pictures to and from the GPU.

use glam::{UVec2, Vec3, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use image::RgbaImage;
use rayon::prelude::*;
use wgpu::util::DeviceExt;
use wgpu::{TextureFormat, TextureUsages};

use super::{Gpu, GpuError};
use crate::mesh::colour;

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
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let mut description = describe(label, format, levels[0].dimensions().into(), usage);
        description.mip_level_count = levels.len() as u32;
        let texture = self.device.create_texture(&description);
        for (level, mip_level) in levels.iter().zip(0..) {
            let to = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * level.width()),
                ..Default::default()
            };
            let size = description.size.mip_level_size(mip_level, description.dimension);
            self.queue.write_texture(to, level.as_raw(), layout, size);
        }
        view(&texture)
    }

    /// Vectors for a vertex shader to look up, in rows of a texture: small GPUs give it no buffers.
    pub fn vector_table(&self, label: &str, vectors: &[Vec3]) -> wgpu::TextureView {
        const WIDTH: usize = 1024;
        // lavapipe compiles a shader again for a texture whose sides are powers of two, which stalls a
        // frame. An odd number of rows, from three on, never is.
        let rows = vectors.len().div_ceil(WIDTH).max(2) | 1;
        let mut halves = vec![f16::ZERO; 4 * rows * WIDTH];
        for (halves, vectors) in halves.chunks_mut(4 * WIDTH).zip(vectors.chunks(WIDTH)) {
            let floats = Vec::from_iter(vectors.iter().map(|vector| vector.extend(0.0).to_array()));
            halves[..4 * vectors.len()].convert_from_f32_slice(floats.as_flattened());
        }
        let size = UVec2::new(WIDTH as u32, rows as u32);
        let description =
            describe(label, TextureFormat::Rgba16Float, size, TextureUsages::TEXTURE_BINDING);
        view(&self.device.create_texture_with_data(
            &self.queue,
            &description,
            Default::default(),
            bytemuck::cast_slice(halves.reinterpret_cast()),
        ))
    }

    /// The bytes of a texture of four bytes a texel.
    pub fn read_picture(&self, texture: &wgpu::Texture) -> Result<RgbaImage, GpuError> {
        let (width, height) = (texture.width(), texture.height());
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        };
        self.read_back(u64::from(stride) * u64::from(height), copy, |padded| {
            let rows = padded.chunks(stride as usize).map(|row| &row[..4 * width as usize]);
            let bytes = Vec::from_iter(rows).concat();
            RgbaImage::from_raw(width, height, bytes)
                .expect("it has a row for each of the texture's")
        })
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

/// Half as wide and high, as the next mipmap is. Colours are mixed as light, and by their alpha, so that a cut-out has no fringe.
pub fn halved(picture: &RgbaImage, encoding: Encoding) -> RgbaImage {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut half = RgbaImage::new((picture.width() / 2).max(1), (picture.height() / 2).max(1));
    let (pixels, half_width) = (picture.as_chunks::<4>().0, half.width() as usize);
    let rows = half.as_chunks_mut().0.par_chunks_mut(half_width).with_min_len(16);
    rows.enumerate().for_each(|(y, row)| {
        let [upper, lower] =
            [2 * y, (2 * y + 1).min(height - 1)].map(|y| &pixels[y * width..][..width]);
        for (x, texel) in row.iter_mut().enumerate() {
            let right = (2 * x + 1).min(width - 1);
            *texel = mean([upper[2 * x], upper[right], lower[2 * x], lower[right]], encoding);
        }
    });
    half
}

#[inline(always)]
fn mean(texels: [[u8; 4]; 4], encoding: Encoding) -> [u8; 4] {
    let [a, b, c, d] = texels;
    if a == b && b == c && c == d {
        return a;
    }
    let mean = |channel: usize| {
        ((texels.iter().map(|t| u32::from(t[channel])).sum::<u32>() + 2) / 4) as u8
    };
    if encoding == Encoding::Linear {
        return [mean(0), mean(1), mean(2), mean(3)];
    }
    let mut sum = Vec4::ZERO;
    for [red, green, blue, alpha] in texels {
        sum += colour::linear_from_srgb([red, green, blue]).extend(1.0) * (f32::from(alpha) + 0.01);
    }
    let [red, green, blue] = colour::srgb_from_linear((sum / sum.w).truncate());
    [red, green, blue, mean(3)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::Grid;

    #[test]
    fn mipmap_mixes_light_and_ignores_the_colour_of_transparent_texels() {
        let texels = [[255, 0, 0, 255], [0, 0, 0, 255], [0, 255, 0, 0], [0, 255, 0, 0]];
        let picture = colour::picture(&Grid::new(UVec2::splat(2), texels.to_vec()));
        assert_eq!(halved(&picture, Encoding::Srgb).into_raw(), [188, 0, 0, 128]);
    }
}
