//! Pipelines, the triangles that they draw, and the targets that they draw on.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::{BufferUsages, TextureFormat, VertexFormat};

use super::Gpu;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// The source of a shader module, from [`shader!`](super::shader).
#[derive(Clone, Copy)]
pub struct Shader {
    /// The names of its files.
    pub label: &'static str,
    pub source: &'static str,
}

/// The description of a render pipeline.
#[derive(Clone, Copy)]
pub struct RenderPipelineDesc<'a> {
    pub label: &'a str,
    pub shader: Shader,
    /// The names of the vertex and the fragment shader.
    pub entries: [&'a str; 2],
    /// Values for the shader's overrides.
    pub constants: &'a [(&'a str, f64)],
    pub groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    /// The fields of a vertex, packed in this order.
    pub vertex: &'a [VertexFormat],
    pub targets: &'a [TextureFormat],
    pub depth: bool,
    /// Leaves out the triangles that face away.
    pub culls: bool,
    pub samples: u32,
    pub alpha: Alpha,
}

/// What a fragment's alpha does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    Ignored,
    /// It is laid over what is there, and writes no depth. Its colour has been multiplied by it.
    Over,
    /// No colour is written at all, but only depth.
    Unwritten,
}

impl RenderPipelineDesc<'_> {
    /// A device compiles it only once. Its `groups` must follow from its shader and entries.
    pub fn build(self, gpu: &Gpu) -> wgpu::RenderPipeline {
        let Self { shader, entries, constants, vertex, targets, .. } = self;
        let state = (self.depth, self.culls, self.samples, self.alpha);
        let key = format!("{:?}", (shader.label, entries, constants, vertex, targets, state));
        gpu.render_pipelines.get(key, || self.compile(gpu))
    }

    fn compile(self, gpu: &Gpu) -> wgpu::RenderPipeline {
        let module = &gpu.module(self.shader);
        let mut stride = 0;
        let attribute = |(&format, shader_location): (&VertexFormat, u32)| {
            stride += format.size();
            wgpu::VertexAttribute { format, offset: stride - format.size(), shader_location }
        };
        let attributes: Vec<_> = self.vertex.iter().zip(0..).map(attribute).collect();
        let buffers = [(stride > 0).then_some(wgpu::VertexBufferLayout {
            array_stride: stride,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        })];
        let blend =
            (self.alpha == Alpha::Over).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let write_mask = match self.alpha {
            Alpha::Unwritten => wgpu::ColorWrites::empty(),
            _ => wgpu::ColorWrites::ALL,
        };
        let target = |&format| Some(wgpu::ColorTargetState { format, blend, write_mask });
        let targets: Vec<_> = self.targets.iter().map(target).collect();
        let options =
            wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&gpu.pipeline_layout(self.label, self.groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.entries[0]),
                compilation_options: options.clone(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.entries[1]),
                compilation_options: options,
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                cull_mode: self.culls.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: self.depth.then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(self.alpha != Alpha::Over),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Gpu {
    /// The pipeline of a shader's only compute entry.
    pub fn compute(
        &self,
        label: &str,
        shader: Shader,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::ComputePipeline {
        self.compute_pipelines.get(shader.label.into(), || {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: Some(&self.pipeline_layout(label, groups)),
                module: &self.module(shader),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }

    fn module(&self, Shader { label, source }: Shader) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    fn pipeline_layout(
        &self,
        label: &str,
        bind_group_layouts: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::PipelineLayout {
        let description = wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts,
            immediate_size: 0,
        };
        self.device.create_pipeline_layout(&description)
    }
}

/// Triangles on the GPU.
#[derive(Clone)]
pub struct Geometry {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    triangles: u32,
}

impl Geometry {
    pub fn new<V: Pod>(gpu: &Gpu, label: &str, vertices: &[V], triangles: &[[u32; 3]]) -> Self {
        Self {
            vertices: gpu.buffer(label, BufferUsages::VERTEX, vertices),
            indices: gpu.buffer(label, BufferUsages::INDEX, triangles),
            triangles: triangles.len() as u32,
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.draw_some(pass, 0..self.triangles);
    }

    /// Draws a range of its triangles.
    pub fn draw_some(&self, pass: &mut wgpu::RenderPass, triangles: Range<u32>) {
        self.draw_instance(pass, triangles, 0);
    }

    /// The same, with the instance index that the shader sees.
    pub fn draw_instance(&self, pass: &mut wgpu::RenderPass, triangles: Range<u32>, instance: u32) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(3 * triangles.start..3 * triangles.end, 0, instance..instance + 1);
    }
}

/// A target that starts as transparent black.
pub fn colour_attachment(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    }
}

/// Begins a pass that clears its targets.
pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        depth_stencil_attachment: depth.map(depth_attachment),
        ..Default::default()
    })
}

fn depth_attachment(view: &wgpu::TextureView) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let cleared = wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store };
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(cleared), stencil_ops: None }
}
