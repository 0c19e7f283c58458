//! Everything that `shaders/blend.wgsl` reads, bound for one visitor.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use wgpu::AddressMode;
use wgpu::BindingResource::{Sampler, TextureView};

use super::Tones;
use super::maps::ArtistMaps;
use super::project::ScanMaps;
use crate::gpu::{Gpu, Slot};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Face {
    map_from_figure: [Mat4; 3],
    tones: [Vec4; 2],
}

pub struct Blend {
    pub group: wgpu::BindGroup,
}

impl Blend {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        use Slot::{Sampler, Texture, TextureArray, Uniform};
        gpu.layout(&[
            Uniform,
            TextureArray,
            TextureArray,
            Texture,
            Texture,
            Texture,
            Texture,
            Sampler,
            Sampler,
        ])
    }

    pub fn new(gpu: &Gpu, scan: &ScanMaps, artist: &ArtistMaps, tones: &Tones) -> Self {
        let face = Face {
            map_from_figure: scan.map_from_figure,
            tones: tones.skin.map(|tone| tone.extend(1.0)),
        };
        let uniform = gpu.uniform(&face);
        let ArtistMaps { control, feature, detail, transfer } = artist;
        let maps =
            [&scan.displacement, &scan.colour, control, feature, detail, transfer].map(TextureView);
        let samplers =
            [AddressMode::ClampToEdge, AddressMode::Repeat].map(|edges| gpu.sampler(edges));
        let resources = [uniform.as_entire_binding()]
            .into_iter()
            .chain(maps)
            .chain(samplers.iter().map(Sampler));
        Self { group: gpu.bind(&Self::layout(gpu), resources) }
    }
}
