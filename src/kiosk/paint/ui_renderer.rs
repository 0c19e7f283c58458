//! Draws egui's text, shapes and pictures with a simpler shader than its own, for software devices.
//!
//! A software device runs every branch of egui's own shader, among them a filter that is only for
//! tests. A screen of buttons then takes as long as the stage does.

use std::sync::Arc;

use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, Renderer};
use egui::epaint::{ClippedPrimitive, ClippedShape, Primitive};
use egui::mutex::RwLock;
use egui::{Context, FullOutput, Mesh, PaintCallbackInfo, Rect, Shape, TextureId};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::VertexFormat::{Float32x2, Unorm8x4};

use super::ScreenRotation;
use crate::gpu::{self, Alpha, Geometry, Gpu, RenderPipelineDesc, Slot, shader};

#[derive(Clone)]
pub struct UiRenderer {
    gpu: Gpu,
    /// It keeps egui's textures.
    renderer: Arc<RwLock<Renderer>>,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pipeline: wgpu::RenderPipeline,
}

struct MeshCallback(UiRenderer, Geometry, TextureId);

impl UiRenderer {
    /// `format` is the screen's, and is not an sRGB one.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, renderer: Arc<RwLock<Renderer>>) -> Self {
        let layout = gpu.layout("ui", &[Slot::Texture, Slot::Sampler]);
        let description = RenderPipelineDesc {
            label: "ui",
            shader: shader!("ui_renderer"),
            entries: ["place", "paint"],
            constants: &[],
            groups: &[Some(&layout)],
            vertex: &[Float32x2, Float32x2, Unorm8x4],
            targets: &[format],
            depth: false,
            culls: false,
            samples: 1,
            alpha: Alpha::Over,
        };
        let pipeline = description.build(gpu);
        let sampler = gpu.sampler(Default::default());
        Self { gpu: gpu.clone(), renderer, layout, sampler, pipeline }
    }

    fn mesh_callback(&self, mut mesh: Mesh, screen: Rect) -> Shape {
        for vertex in &mut mesh.vertices {
            vertex.pos = ((vertex.pos - screen.min) / screen.size()).to_pos2();
        }
        let geometry = Geometry::new(&self.gpu, "ui", &mesh.vertices, mesh.indices.as_chunks().0);
        Callback::new_paint_callback(screen, MeshCallback(self.clone(), geometry, mesh.texture_id))
            .into()
    }
}

impl egui::Plugin for UiRenderer {
    fn debug_name(&self) -> &'static str {
        "UiRenderer"
    }

    fn output_hook(&mut self, context: &Context, output: &mut FullOutput) {
        let shapes = std::mem::take(&mut output.shapes);
        let screen = ScreenRotation::of(context).window_rect(context.viewport_rect());
        for ClippedPrimitive { clip_rect, primitive } in
            context.tessellate(shapes, output.pixels_per_point)
        {
            let shape = match primitive {
                Primitive::Mesh(mesh) => self.mesh_callback(mesh, screen),
                Primitive::Callback(callback) => callback.into(),
                Primitive::Clear(area) => Shape::Clear(area),
            };
            output.shapes.push(ClippedShape::new(clip_rect, shape));
        }
    }
}

impl CallbackTrait for MeshCallback {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        let Self(UiRenderer { gpu, renderer, layout, sampler, pipeline }, geometry, id) = self;
        // Looked up only now, as new letters may have made the font atlas grow.
        let texture = renderer.read().texture(id).and_then(|known| known.texture.clone());
        let Some(texture) = texture else { return };
        pass.set_pipeline(pipeline);
        let group = gpu.bind("ui", layout, [TextureView(&gpu::view(&texture)), Sampler(sampler)]);
        pass.set_bind_group(0, &group, &[]);
        geometry.draw(pass);
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui_wgpu::{RendererOptions, ScreenDescriptor};

    use super::*;
    use crate::kiosk::theme;

    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
    const SIZE: [u32; 2] = [300, 210];

    fn picture(is_replaced: bool) -> Vec<u8> {
        let gpu = gpu::for_tests();
        let context = Context::default();
        let renderer = Renderer::new(&gpu.device, FORMAT, RendererOptions::PREDICTABLE);
        let renderer = Arc::new(RwLock::new(renderer));
        if is_replaced {
            context.add_plugin(UiRenderer::new(gpu, FORMAT, renderer.clone()));
        }
        let area = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(200.0, 140.0));
        let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
        input.viewports.values_mut().for_each(|view| view.native_pixels_per_point = Some(1.5));
        let mut output = context.run_ui(input, |ui| {
            ui.add(
                egui::Button::new(egui::RichText::new("Ponytail").size(22.0))
                    .fill(theme::SIGN_WHITE),
            );
            ui.label(egui::RichText::new("Braid").size(40.0).background_color(theme::SIGN_INK));
            let clipped = ui.painter_at(area.shrink(30.0));
            clipped.circle_filled(area.center(), 60.0, theme::SIGN.gamma_multiply(0.4));
        });
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        assert!(
            primitives.iter().all(|p| matches!(p.primitive, Primitive::Mesh(_)) != is_replaced)
        );

        let Gpu { device, queue, .. } = gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas {
                renderer.write().update_texture(device, queue, id, &delta);
            }
        }
        let screen = ScreenDescriptor { size_in_pixels: SIZE, pixels_per_point: 1.5 };
        let target = gpu.target("ui", FORMAT, SIZE.into(), 1, 1);
        gpu.submit("ui", |encoder| {
            renderer.write().update_buffers(device, queue, encoder, &primitives, &screen);
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(gpu::colour_attachment(&gpu::view(&target)))],
                ..Default::default()
            });
            renderer.read().render(&mut pass.forget_lifetime(), &primitives, &screen);
        });
        gpu.read_picture(&target).unwrap().into_raw()
    }

    #[test]
    fn it_draws_what_egui_would() {
        let [own, eguis] = [true, false].map(picture);
        assert!(eguis.iter().filter(|byte| **byte > 0).count() > 50_000);
        let worst = own.iter().zip(&eguis).map(|(own, eguis)| own.abs_diff(*eguis)).max();
        assert!(worst <= Some(4), "{worst:?}");
    }
}
