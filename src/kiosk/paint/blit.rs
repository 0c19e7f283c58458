//! Copies a texture onto the window. egui's own shader takes several times as long on a software
//! device, which is most of a frame.

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait};
use egui::{PaintCallbackInfo, Painter, Rect};
use wgpu::BindingResource::{Sampler, TextureView};

use super::ScreenRotation;
use crate::gpu::{Alpha, Gpu, RenderPipelineDesc, Slot, shader};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlitShape {
    Rectangle,
    Disc,
}

pub struct Blit {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pipeline: wgpu::RenderPipeline,
}

struct BlitCallback {
    pipeline: wgpu::RenderPipeline,
    picture: wgpu::BindGroup,
    rotation: ScreenRotation,
}

impl Blit {
    /// `format` is the window's.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, shape: BlitShape) -> Self {
        let layout = gpu.layout("blit", &[Slot::Texture, Slot::Sampler]);
        let description = RenderPipelineDesc {
            label: "blit",
            shader: shader!("blit"),
            entries: ["place", "paint"],
            constants: &[
                ("IS_ROUND", (shape == BlitShape::Disc).into()),
                ("IS_LINEAR", format.is_srgb().into()),
            ],
            groups: &[Some(&layout)],
            vertex: &[],
            targets: &[format],
            depth: false,
            culls: false,
            samples: 1,
            alpha: Alpha::Ignored,
        };
        Self {
            gpu: gpu.clone(),
            pipeline: description.build(gpu),
            sampler: gpu.sampler(Default::default()),
            layout,
        }
    }

    /// The picture's bytes are sRGB, though its format is not.
    pub fn paint(&self, painter: &Painter, area: Rect, picture: &wgpu::TextureView) {
        let picture =
            self.gpu.bind("blit", &self.layout, [TextureView(picture), Sampler(&self.sampler)]);
        painter.add(Callback::new_paint_callback(
            area,
            BlitCallback {
                pipeline: self.pipeline.clone(),
                picture,
                rotation: ScreenRotation::of(painter.ctx()),
            },
        ));
    }
}

impl CallbackTrait for BlitCallback {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.picture, &[]);
        let first = 3 * self.rotation.quarter_turns;
        pass.draw(first..first + 3, 0..1);
    }
}
