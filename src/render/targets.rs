//! The textures that a frame is drawn into, for one size and one tier.

use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{AddressMode, MipmapFilterMode, TextureFormat};

use crate::gpu::{self, DEPTH_FORMAT, Gpu};

/// Linear light, with no upper limit.
pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
/// Its bytes are sRGB. The post pass encodes them itself, as egui takes pictures in this format.
pub const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const MSAA_SAMPLES: u32 = 4;
/// In the cheap tier, and in the best.
const SHADOW_MAP_PX: [u32; 2] = [384, 1024];

/// The layouts of what the shadow pass, the forward pass and the post pass read.
pub struct PassLayouts {
    pub shadow: wgpu::BindGroupLayout,
    pub forward: wgpu::BindGroupLayout,
    pub post: wgpu::BindGroupLayout,
}

pub struct Targets {
    pub size: UVec2,
    pub shadow_map_px: u32,
    pub shadow_map: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub picture: wgpu::Texture,
    /// What each pass reads.
    pub shadow_inputs: wgpu::BindGroup,
    pub forward_inputs: wgpu::BindGroup,
    pub post_inputs: wgpu::BindGroup,
    hdr: wgpu::TextureView,
    /// With MSAA, this is drawn into and then resolved into [`Self::hdr`].
    multisampled: Option<wgpu::TextureView>,
}

impl PassLayouts {
    pub fn new(gpu: &Gpu) -> Self {
        use gpu::Slot::{ComparisonSampler, DepthTexture, Sampler, Texture, Uniform};
        let forward = [Uniform, Sampler, Sampler, DepthTexture, ComparisonSampler];
        Self {
            shadow: gpu.layout("shadow pass", &forward[..2]),
            forward: gpu.layout("forward pass", &forward),
            post: gpu.layout("post pass", &[Texture, Sampler]),
        }
    }
}

impl Targets {
    /// `frame` is the buffer of the frame's uniform.
    pub fn new(
        gpu: &Gpu,
        layouts: &PassLayouts,
        frame: &wgpu::Buffer,
        size: UVec2,
        msaa: bool,
    ) -> Self {
        let samples = if msaa { MSAA_SAMPLES } else { 1 };
        let target =
            |label, format, size, samples| gpu::view(&gpu.target(label, format, size, 1, samples));
        let shadow_map_px = SHADOW_MAP_PX[usize::from(msaa)];
        let shadow_map = target("shadow map", DEPTH_FORMAT, UVec2::splat(shadow_map_px), 1);
        let hdr = target("hdr", HDR_FORMAT, size, 1);
        let mipmaps = if msaa { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest };
        let clamped = gpu.sampler_with(AddressMode::ClampToEdge, mipmaps);
        let tiled = gpu.sampler(AddressMode::Repeat);
        let comparison = gpu.comparison_sampler();
        let inputs = [
            frame.as_entire_binding(),
            Sampler(&clamped),
            Sampler(&tiled),
            TextureView(&shadow_map),
            Sampler(&comparison),
        ];
        Self {
            size,
            shadow_map_px,
            depth: target("depth", DEPTH_FORMAT, size, samples),
            picture: gpu.target("picture", PICTURE_FORMAT, size, 1, 1),
            shadow_inputs: gpu.bind("shadow inputs", &layouts.shadow, inputs[..2].to_vec()),
            forward_inputs: gpu.bind("forward inputs", &layouts.forward, inputs),
            post_inputs: gpu.bind(
                "post inputs",
                &layouts.post,
                [TextureView(&hdr), Sampler(&clamped)],
            ),
            shadow_map,
            hdr,
            multisampled: msaa.then(|| target("multisampled hdr", HDR_FORMAT, size, samples)),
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
