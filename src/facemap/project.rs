//! Renders the scan orthographically into displacement and colour maps, from the front and each side.

use glam::{Mat4, Quat, UVec2, Vec3};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{TextureFormat, VertexFormat};

use super::aligned_scan::AlignedScan;
use super::decimate;
use crate::gpu::{
    self, Alpha, DEPTH_FORMAT, Encoding, Geometry, Gpu, RenderPipelineDesc, Slot, shader,
};
use crate::mesh::corners;

/// The front comes first. The sides are turned as far as a cheek faces.
const YAWS_DEG: [f32; 3] = [0.0, 60.0, -60.0];
/// A little over a quarter of a millimetre a texel.
pub const FINE: UVec2 = UVec2::splat(1024);
/// As fine as a [coarse bake](super::bake::COARSE), in a quarter of the memory.
pub const COARSE: UVec2 = UVec2::splat(512);
/// The middle of the maps, from the nose tip.
const CENTRE_M: Vec3 = Vec3::new(0.0, 0.015, -0.05);
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba16Float, TextureFormat::Rgba8Unorm];

pub struct Projector {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
}

/// One layer a view.
pub struct ScanMaps {
    pub nose_tip: Vec3,
    pub map_from_figure: [Mat4; 3],
    pub displacement: wgpu::TextureView,
    pub colour: wgpu::TextureView,
}

impl Projector {
    pub fn new(gpu: &Gpu) -> Self {
        use VertexFormat::{Float32, Float32x2, Float32x3};
        let layout = gpu.layout("scan projection", &[Slot::Uniform, Slot::Texture, Slot::Sampler]);
        let draw = RenderPipelineDesc {
            label: "scan projection",
            shader: shader!("maps", "project"),
            entries: ["place", "record"],
            constants: &[],
            groups: &[Some(&layout)],
            vertex: &[Float32x3, Float32x3, Float32x2, Float32, Float32x3],
            targets: &FORMATS,
            depth: true,
            culls: false,
            samples: 1,
            alpha: Alpha::Ignored,
        };
        Self { pipeline: draw.build(gpu), layout }
    }

    pub fn project(
        &self,
        gpu: &Gpu,
        aligned: &AlignedScan,
        nose_tip: Vec3,
        size: UVec2,
    ) -> ScanMaps {
        let AlignedScan { mesh, normals, trust, gains, .. } = aligned;
        let vertex = |i: usize| {
            let (p, n, uv, gain) =
                (mesh.positions[i], normals[i], mesh.uvs[i], gains[i].powf(1.0 / 2.4));
            [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y, trust[i], gain.x, gain.y, gain.z]
        };
        let triangles = decimate::triangles(mesh, normals, gains);
        let seen = YAWS_DEG.map(|yaw_deg| toward(&triangles, normals, yaw_deg));
        let geometry = Geometry::new(
            gpu,
            "scan",
            &(0..trust.len()).map(vertex).collect::<Vec<_>>(),
            &seen.concat(),
        );
        let texture = gpu.upload_flat("scan", &aligned.texture, 3 * size.x / 2, Encoding::Linear);
        let sampler = gpu.sampler(Default::default());
        let maps =
            FORMATS.map(|format| gpu.target("scan map", format, size, YAWS_DEG.len() as u32, 1));
        let depth = gpu::view(&gpu.target("scan depth", DEPTH_FORMAT, size, 1, 1));
        let map_from_figure = YAWS_DEG.map(|yaw_deg| {
            Mat4::from_rotation_y(-yaw_deg.to_radians())
                * Mat4::from_translation(-nose_tip - CENTRE_M)
        });

        gpu.submit("scan projection", |encoder| {
            let mut drawn = 0..0;
            for ((layer, map_from_figure), seen) in (0..).zip(&map_from_figure).zip(&seen) {
                let uniform = gpu.uniform("scan view", map_from_figure);
                let group = gpu.bind(
                    "scan view",
                    &self.layout,
                    [uniform.as_entire_binding(), TextureView(&texture), Sampler(&sampler)],
                );
                let layers = maps.each_ref().map(|map| one_layer(map, layer));
                let colour = layers.each_ref().map(|layer| Some(gpu::colour_attachment(layer)));
                let mut pass = gpu::begin_pass(encoder, "scan projection", &colour, Some(&depth));
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, &group, &[]);
                drawn = drawn.end..drawn.end + seen.len() as u32;
                geometry.draw_some(&mut pass, drawn.clone());
            }
        });
        let [displacement, colour] = maps.each_ref().map(gpu::view);
        ScanMaps { nose_tip, map_from_figure, displacement, colour }
    }
}

/// All of them for the front. A side leaves out those that the front sees far better.
fn toward(triangles: &[[u32; 3]], normals: &[Vec3], yaw_deg: f32) -> Vec<[u32; 3]> {
    /// A share of the front's cosine. A map's weight is its cosine to the fourth power, so this is a sixteenth.
    const LEAST_SHARE: f32 = 0.5;
    // An edited scan may be inside out.
    let outward = normals.iter().map(|normal| normal.z).sum::<f32>().signum();
    let toward = Quat::from_rotation_y(yaw_deg.to_radians()) * Vec3::Z * outward;
    let is_seen = |normal: &Vec3| normal.dot(toward) > LEAST_SHARE * normal.z.abs();
    let seen = triangles
        .iter()
        .filter(|triangle| yaw_deg == 0.0 || corners(normals, **triangle).iter().any(is_seen));
    seen.copied().collect()
}

fn one_layer(texture: &wgpu::Texture, layer: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some("one scan map"),
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}
