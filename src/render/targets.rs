//! The textures that a frame is drawn into.

use glam::UVec2;
use wgpu::BindingResource::TextureView;
use wgpu::TextureFormat;

use crate::gpu::{self, DEPTH_FORMAT, Gpu};

/// Linear light, with no upper limit.
pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Its bytes are sRGB. The post pass encodes them itself, as egui takes pictures in this format.
pub const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const MSAA_SAMPLES: u32 = 4;

pub struct Targets {
    pub size: UVec2,
    pub depth: wgpu::TextureView,
    /// What the post pass reads: [`Self::hdr`].
    pub post_inputs: wgpu::BindGroup,
    pub picture: wgpu::Texture,
    hdr: wgpu::TextureView,
    /// With MSAA, this is drawn into and then resolved into [`Self::hdr`].
    multisampled: Option<wgpu::TextureView>,
}

impl Targets {
    pub fn new(gpu: &Gpu, post_layout: &wgpu::BindGroupLayout, size: UVec2, msaa: bool) -> Self {
        let samples = if msaa { MSAA_SAMPLES } else { 1 };
        let target =
            |label, format, samples| gpu::view(&gpu.target(label, format, size, 1, samples));
        let hdr = target("hdr", HDR_FORMAT, 1);
        Self {
            size,
            depth: target("depth", DEPTH_FORMAT, samples),
            post_inputs: gpu.bind("post inputs", post_layout, [TextureView(&hdr)]),
            picture: gpu.target("picture", PICTURE_FORMAT, size, 1, 1),
            hdr,
            multisampled: msaa.then(|| target("multisampled hdr", HDR_FORMAT, samples)),
        }
    }

    pub fn has_msaa(&self) -> bool {
        self.multisampled.is_some()
    }

    /// Where the forward pass draws.
    pub fn hdr_attachment(&self) -> wgpu::RenderPassColorAttachment<'_> {
        wgpu::RenderPassColorAttachment {
            resolve_target: self.has_msaa().then_some(&self.hdr),
            ..gpu::colour_attachment(self.multisampled.as_ref().unwrap_or(&self.hdr))
        }
    }
}
