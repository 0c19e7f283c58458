//! Runs face mapping once, into a displaced mesh and one diffuse texture.

use glam::{UVec2, Vec3, Vec4};
use image::RgbaImage;
use wgpu::{BufferUsages, TextureFormat, VertexFormat};

use super::blend::Blend;
use crate::gpu::{self, Alpha, Geometry, Gpu, GpuError, RenderPipelineDesc, Slot, shader};
use crate::mesh::{Grid, Mesh, colour};

/// About a quarter of a millimetre a texel on the face, as in the scan.
pub const FINE: UVec2 = UVec2::new(1536, 768);
/// Finer than the pixels of any face that a software device can draw in time.
pub const COARSE: UVec2 = UVec2::new(1024, 512);
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const WORKGROUP_SIZE: usize = 64;

pub struct Baker {
    vertices: wgpu::BindGroupLayout,
    displace: wgpu::ComputePipeline,
    paint: wgpu::RenderPipeline,
}

impl Baker {
    pub fn new(gpu: &Gpu) -> Self {
        let shader = shader!("maps", "blend", "bake");
        let (vertices, blend) =
            (gpu.layout("displaced vertices", &[Slot::Storage]), Blend::layout(gpu));
        let paint = RenderPipelineDesc {
            label: "face bake",
            shader,
            entries: ["unwrap", "paint"],
            constants: &[],
            groups: &[None, Some(&blend)],
            vertex: &[VertexFormat::Float32x4; 2],
            targets: &[FORMAT],
            depth: false,
            culls: false,
            samples: 1,
            alpha: Alpha::Ignored,
        };
        Self {
            displace: gpu.compute("face displacement", shader, &[Some(&vertices), Some(&blend)]),
            paint: paint.build(gpu),
            vertices,
        }
    }

    /// From each vertex of the head to the scan.
    pub fn offsets(&self, gpu: &Gpu, blend: &Blend, head: &Mesh) -> Result<Vec<Vec3>, GpuError> {
        let buffer = gpu.buffer(
            "displaced vertices",
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
            &vertices(head),
        );
        gpu.submit("face displacement", |encoder| {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some("face displacement"),
                timestamp_writes: None,
            });
            pass.set_pipeline(&self.displace);
            pass.set_bind_group(
                0,
                &gpu.bind("displaced vertices", &self.vertices, [buffer.as_entire_binding()]),
                &[],
            );
            pass.set_bind_group(1, &blend.group, &[]);
            pass.dispatch_workgroups(head.positions.len().div_ceil(WORKGROUP_SIZE) as u32, 1, 1);
        });
        let moved: Vec<[Vec4; 2]> = gpu.read_buffer(&buffer)?;
        Ok(moved.iter().map(|[offset, _]| offset.truncate()).collect())
    }

    /// The texture of a head that has been displaced, with its seams filled.
    pub fn paint(
        &self,
        gpu: &Gpu,
        blend: &Blend,
        head: &Mesh,
        size: UVec2,
    ) -> Result<RgbaImage, GpuError> {
        let geometry = Geometry::new(gpu, "head to bake", &vertices(head), &head.triangles);
        let texture = gpu.target("baked face", FORMAT, size, 1, 1);
        gpu.submit("face bake", |encoder| {
            let view = gpu::view(&texture);
            let colour = [Some(gpu::colour_attachment(&view))];
            let mut pass = gpu::begin_pass(encoder, "face bake", &colour, None);
            pass.set_pipeline(&self.paint);
            pass.set_bind_group(1, &blend.group, &[]);
            geometry.draw(&mut pass);
        });
        let painted = gpu.read_picture(&texture)?;
        Ok(colour::filled_in(Grid::new(size, painted.as_chunks().0.to_vec())))
    }
}

fn vertices(mesh: &Mesh) -> Vec<[Vec4; 2]> {
    let attributes = mesh.positions.iter().zip(mesh.normals()).zip(&mesh.uvs);
    attributes
        .map(|((position, normal), uv)| [position.extend(uv.x), normal.extend(uv.y)])
        .collect()
}
