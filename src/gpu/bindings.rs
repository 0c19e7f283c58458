//! Bind groups whose bindings are numbered in order.

use wgpu::{BindingType, BufferBindingType, SamplerBindingType, ShaderStages, TextureSampleType};

use super::Gpu;

/// The type of one binding.
#[derive(Clone, Copy)]
pub enum Slot {
    Uniform,
    /// Read and written by a compute shader.
    Storage,
    Texture,
    TextureArray,
    DepthTexture,
    Sampler,
    ComparisonSampler,
}

impl Gpu {
    pub fn layout(&self, label: &str, slots: &[Slot]) -> wgpu::BindGroupLayout {
        let entries: Vec<_> =
            slots.iter().zip(0..).map(|(slot, binding)| slot.entry(binding)).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        })
    }

    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(resource, binding)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    /// A trilinear sampler.
    pub fn sampler(&self, edges: wgpu::AddressMode) -> wgpu::Sampler {
        self.sampler_with(edges, wgpu::MipmapFilterMode::Linear)
    }

    /// A sampler that is bilinear within each mipmap.
    pub fn sampler_with(
        &self,
        edges: wgpu::AddressMode,
        mipmap_filter: wgpu::MipmapFilterMode,
    ) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("bilinear"),
            address_mode_u: edges,
            address_mode_v: edges,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter,
            ..Default::default()
        })
    }

    /// A bilinear sampler for shadow maps.
    pub fn comparison_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("comparison"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        })
    }
}

impl Slot {
    fn entry(self, binding: u32) -> wgpu::BindGroupLayoutEntry {
        use wgpu::TextureViewDimension::{D2, D2Array};
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let filtered = TextureSampleType::Float { filterable: true };
        let ty = match self {
            Self::Uniform => buffer(BufferBindingType::Uniform),
            Self::Storage => buffer(BufferBindingType::Storage { read_only: false }),
            Self::Texture => texture(filtered, D2),
            Self::TextureArray => texture(filtered, D2Array),
            Self::DepthTexture => texture(TextureSampleType::Depth, D2),
            Self::Sampler => BindingType::Sampler(SamplerBindingType::Filtering),
            Self::ComparisonSampler => BindingType::Sampler(SamplerBindingType::Comparison),
        };
        let visibility = match self {
            Self::Storage => ShaderStages::COMPUTE,
            _ => ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE,
        };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }
}
