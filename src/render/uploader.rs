//! Puts meshes and stages on the GPU, from any thread, and keeps what a later avatar can use again.

use std::sync::{Arc, Weak};

use image::{Rgba, RgbaImage};
use parking_lot::Mutex;
use wgpu::BindingResource::TextureView;

use super::lod_cache::LodCache;
use super::material::{self, MaterialUniform};
use super::pipelines::{MeshVariant, Transparency};
use super::strands::GpuStrands;
use super::{AdaptiveQuality, GpuMesh, GpuStage, LodSource, MeshDesc, Probes, Stage, vertices};
use crate::gpu::{Encoding, Geometry, Gpu};
use crate::mesh::Levels;

pub struct MeshUploader {
    gpu: Gpu,
    material_layout: wgpu::BindGroupLayout,
    /// For a mesh that has no normal map or no detail.
    flat_normals: Arc<wgpu::TextureView>,
    /// Only the best tier reads normal maps and draws strands.
    pub is_for_best_tier: bool,
    /// Without one, a mesh has only its finest level.
    lods: Option<LodCache>,
    /// The pictures that some mesh has on the GPU. None is kept alive here, as it may show a visitor.
    textures: Mutex<Vec<(Weak<RgbaImage>, Weak<wgpu::TextureView>)>>,
    stages: Mutex<Vec<Arc<GpuStage>>>,
}

impl MeshUploader {
    pub fn new(gpu: &Gpu) -> Self {
        let flat = RgbaImage::from_pixel(1, 1, Rgba([128, 128, 255, 255]));
        Self {
            gpu: gpu.clone(),
            material_layout: material::layout(gpu),
            flat_normals: gpu.upload("flat normals", &flat, Encoding::Linear).into(),
            is_for_best_tier: true,
            lods: Some(LodCache::default()),
            textures: Mutex::default(),
            stages: Mutex::default(),
        }
    }

    /// For meshes that are drawn only at the qualities which an [`AdaptiveQuality`] chooses.
    pub fn for_screen(gpu: &Gpu) -> Self {
        let is_for_best_tier = AdaptiveQuality::new(gpu.is_software()).best().msaa;
        Self { is_for_best_tier, ..Self::new(gpu) }
    }

    /// For meshes that are drawn only at [`RenderQuality::BEST`](super::RenderQuality::BEST).
    pub fn without_lods(gpu: &Gpu) -> Self {
        Self { lods: None, ..Self::new(gpu) }
    }

    /// Each stage is painted once.
    pub fn stage(&self, stage: &Stage) -> Arc<GpuStage> {
        let known = self.stages.lock().iter().find(|known| known.stage == *stage).cloned();
        known.unwrap_or_else(|| {
            let uploaded = Arc::new(GpuStage::new(&self.gpu, stage));
            self.stages.lock().push(uploaded.clone());
            uploaded
        })
    }

    pub fn mesh(&self, desc: MeshDesc) -> GpuMesh {
        let (gpu, name) = (&self.gpu, &*desc.surface.name);
        let (lods, (vertices, morph_deltas)) =
            rayon::join(|| self.levels_of_detail(desc), || vertices::of(desc));
        let triangles = lods.concat();
        let normals = |map: Option<&Arc<RgbaImage>>| match map.filter(|_| self.is_for_best_tier) {
            Some(map) => self.shared_texture(name, map, Encoding::Linear),
            None => self.flat_normals.clone(),
        };
        let textures = [
            self.shared_texture(name, &desc.surface.texture, Encoding::Srgb),
            normals(desc.normal_map),
            normals(desc.material.detail.map(|detail| detail.pattern.normal_map())),
        ];
        let morph_table = gpu.vector_table(name, &morph_deltas);
        let maps = textures.iter().map(Arc::as_ref).chain([&morph_table]);
        let uniform = gpu.uniform(name, &MaterialUniform::new(desc));
        let resources = [uniform.as_entire_binding()].into_iter().chain(maps.map(TextureView));
        GpuMesh {
            variant: MeshVariant {
                model: desc.material.model,
                transparency: match desc.surface.cut_out {
                    _ if desc.material.blended => Transparency::Blended,
                    true => Transparency::CutOut,
                    false => Transparency::Opaque,
                },
                is_closed: desc.is_closed,
                is_live: desc.live.is_some(),
            },
            geometry: match desc.live {
                Some(live) => {
                    Geometry::new(gpu, name, &vertices::live(&vertices, live), &triangles)
                }
                None => Geometry::new(gpu, name, &vertices, &triangles),
            },
            lod_triangles: lods.map(|level| level.len() as u32),
            strands: self.is_for_best_tier.then(|| GpuStrands::new(gpu, desc, &vertices)).flatten(),
            casts_shadow: desc.casts_shadow,
            probes: Probes::of(&desc.surface.mesh.positions, desc.influences),
            material: gpu.bind(name, &self.material_layout, resources),
            blend: desc.live.map(|live| live.mapping.blend.group.clone()),
            _textures: textures,
            _normal_map: desc.normal_map.filter(|_| self.lods.is_some()).cloned(),
        }
    }

    fn shared_texture(
        &self,
        label: &str,
        picture: &Arc<RgbaImage>,
        encoding: Encoding,
    ) -> Arc<wgpu::TextureView> {
        let key = Arc::downgrade(picture);
        let mut textures = self.textures.lock();
        textures.retain(|(_, texture)| texture.strong_count() > 0);
        let known = textures.iter().find(|(kept, _)| kept.ptr_eq(&key));
        if let Some(texture) = known.and_then(|(_, texture)| texture.upgrade()) {
            return texture;
        }
        // Uploading runs on rayon's pool, where this thread may take up another upload.
        drop(textures);
        let texture = Arc::new(self.gpu.upload(label, picture, encoding));
        self.textures.lock().push((key, Arc::downgrade(&texture)));
        texture
    }

    fn levels_of_detail(&self, desc: MeshDesc) -> Levels {
        let triangles = &desc.surface.mesh.triangles;
        let Some(lods) = &self.lods else {
            let mut levels = Levels::default();
            levels[0].clone_from(triangles);
            return levels;
        };
        desc.levels.cloned().unwrap_or_else(|| {
            let source = LodSource {
                mesh: &desc.surface.mesh,
                normals: desc.normals,
                occlusion: desc.occlusion,
                influences: desc.influences,
                morph_targets: desc.morph_targets,
                tolerance: desc.lod_tolerance,
            };
            lods.levels_of(source)
        })
    }
}
