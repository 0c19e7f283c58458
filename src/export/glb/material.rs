//! A part's material, as glTF's metallic-roughness model.
//!
//! glTF has no scattering, no hair model and only one normal map. Clothes take their seams and folds as
//! that map, and skin takes its pores.

use std::io;
use std::sync::Arc;

use glam::{FloatExt, UVec2, Vec2, Vec3};
use gltf::json::material::{
    AlphaCutoff, AlphaMode, NormalTexture, OcclusionTexture, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, extensions, texture};
use image::RgbaImage;
use rayon::prelude::*;
use serde_json::json;

use super::builder::GlbBuilder;
use super::images::{Encoding, ImageFile};
use crate::avatar::{NormalMap, Part, Role};
use crate::mesh::occlusion::Occlusion;
use crate::mesh::{colour, smoothstep};
use crate::render::ShadingModel;

/// A viewer that lacks these two shows a little more shine, and coarse pores.
const SPECULAR: &str = "KHR_materials_specular";
const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
/// What glTF's dielectrics reflect head-on.
const DEFAULT_SPECULAR: f32 = 0.04;
/// Occlusion and roughness are known only at the vertices, so a small map holds them.
const PACKED_MAP_SIZE: UVec2 = UVec2::splat(384);
/// A hair card with a strand's roughness would look like plastic.
const HAIR_CARD_ROUGHNESS: f32 = 0.55;
/// A strand shines in a narrow band, and a card all over, so it takes this share of the reflection.
const HAIR_CARD_SPECULAR: f32 = 0.15;
/// The deepest hair keeps this share of its colour.
const DEEPEST_HAIR: f32 = 0.2;
/// Hair is solid above these alphas. The first is low, as mipmaps thin out fine strands.
const HARD_CUTOFF: f32 = 0.35;
const SOFT_CUTOFF: f32 = 0.6;

/// How the edges of hair cards are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HairEdges {
    /// Cut out by their alpha.
    Hard,
    /// Cut out, and then drawn again blended, as the booth does. That doubles each card, which is wrong
    /// in a file that is edited or ray-traced.
    Soft,
}

/// Which of a part's textures one is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MapKind {
    Albedo,
    Normal,
    /// Occlusion in red, the roughness in green, and a factor of the metalness in blue.
    Packed,
}

/// A part's textures, as files.
pub struct Maps {
    albedo: ImageFile,
    normal: Option<ImageFile>,
    packed: Option<ImageFile>,
}

impl Maps {
    /// Those of each part.
    pub fn of(
        parts: &[Part],
        encoding: impl Fn(&Part, MapKind) -> Encoding + Sync,
    ) -> io::Result<Vec<Self>> {
        let of_part = |part: &Part| {
            let file = |picture: &RgbaImage, kind| ImageFile::new(picture, encoding(part, kind));
            let packed = has_own_texels(part).then(|| packed_map(part));
            Ok(Self {
                albedo: file(&part.surface.texture, MapKind::Albedo)?,
                normal: normal_map(part).map(|map| file(&map, MapKind::Normal)).transpose()?,
                packed: packed.map(|map| file(&map, MapKind::Packed)).transpose()?,
            })
        };
        parts.par_iter().map(of_part).collect()
    }
}

/// Its own, or else its material's tiled one.
fn normal_map(part: &Part) -> Option<Arc<RgbaImage>> {
    let tiled = || part.material.detail.map(|detail| detail.pattern.normal_map().clone());
    part.normal_map.as_ref().map(NormalMap::picture).or_else(tiled)
}

/// For a part that cannot have an occlusion map: what darkens the colour of each vertex instead.
pub fn vertex_shades(part: &Part) -> Option<Vec<f32>> {
    let shade = |(occlusion, normal): (&Occlusion, &Vec3)| match part.material.model {
        ShadingModel::Hair => DEEPEST_HAIR.lerp(1.0, occlusion.openness()),
        // The upper lid shades the top of an eye, as in `shaders/eye.wgsl`.
        ShadingModel::Eye => 1.0 - 0.6 * smoothstep(-0.05, 0.3, normal.y),
        ShadingModel::Skin | ShadingModel::Cloth => occlusion.openness(),
    };
    let is_shaded = !has_own_texels(part) && !part.material.blended;
    is_shaded.then(|| part.occlusion.iter().zip(&part.normals).map(shade).collect())
}

/// The materials that the part is drawn with, in order.
pub fn add(
    glb: &mut GlbBuilder,
    part: &Part,
    maps: &Maps,
    edges: HairEdges,
) -> Vec<Index<json::Material>> {
    let opaque = opaque(glb, part, maps);
    let blended = json::Material { alpha_mode: Valid(AlphaMode::Blend), ..opaque.clone() };
    let cut_out = |cutoff: f32| json::Material {
        alpha_mode: Valid(AlphaMode::Mask),
        alpha_cutoff: Some(AlphaCutoff(cutoff)),
        ..opaque.clone()
    };
    let passes = match (part.surface.cut_out, edges) {
        _ if part.material.blended => vec![blended],
        (false, _) => vec![opaque],
        (true, HairEdges::Hard) => vec![cut_out(HARD_CUTOFF)],
        (true, HairEdges::Soft) => {
            let name = Some(format!("{}-edges", part.surface.name));
            vec![cut_out(SOFT_CUTOFF), json::Material { name, ..blended }]
        }
    };
    passes.into_iter().map(|material| glb.root.push(material)).collect()
}

fn opaque(glb: &mut GlbBuilder, part: &Part, maps: &Maps) -> json::Material {
    let (name, material) = (&part.surface.name, &part.material);
    let albedo = maps.albedo.add_texture(glb, name);
    let normal = maps.normal.as_ref().map(|map| map.add_texture(glb, &format!("{name}-normal")));
    let packed = maps.packed.as_ref().map(|map| map.add_texture(glb, &format!("{name}-orm")));
    let (roughness, specular) = match material.model {
        ShadingModel::Hair => {
            (material.roughness.max(HAIR_CARD_ROUGHNESS), material.specular * HAIR_CARD_SPECULAR)
        }
        _ => (material.roughness, material.specular),
    };
    let specular = json!({"specularFactor": (specular / DEFAULT_SPECULAR).min(1.0)});
    glb.uses(SPECULAR);
    json::Material {
        name: Some(name.clone()),
        double_sided: true,
        pbr_metallic_roughness: PbrMetallicRoughness {
            base_color_texture: Some(texture_info(albedo)),
            metallic_roughness_texture: packed.map(texture_info),
            metallic_factor: StrengthFactor(material.metallic),
            roughness_factor: StrengthFactor(if packed.is_some() { 1.0 } else { roughness }),
            ..Default::default()
        },
        normal_texture: normal.map(|index| normal_texture(glb, index, part)),
        occlusion_texture: packed.map(|index| OcclusionTexture {
            index,
            strength: StrengthFactor(1.0),
            tex_coord: 0,
            extensions: None,
            extras: None,
        }),
        extensions: Some(extensions::material::Material {
            others: [(SPECULAR.into(), specular)].into_iter().collect(),
        }),
        ..Default::default()
    }
}

fn normal_texture(glb: &mut GlbBuilder, index: Index<json::Texture>, part: &Part) -> NormalTexture {
    let tiled = part.material.detail.filter(|_| part.normal_map.is_none());
    let mut repeated = |repeats: Vec2| {
        glb.uses(TEXTURE_TRANSFORM);
        let others = [(TEXTURE_TRANSFORM.into(), json!({"scale": repeats}))].into_iter().collect();
        extensions::material::NormalTexture { others }
    };
    NormalTexture {
        index,
        scale: tiled.map_or(1.0, |detail| detail.strength),
        tex_coord: 0,
        extensions: tiled.map(|detail| repeated(detail.repeats_on(&part.surface.mesh))),
        extras: None,
    }
}

/// The others lay several surfaces on one place of their texture.
fn has_own_texels(part: &Part) -> bool {
    matches!(part.role, Role::Head | Role::Body | Role::Clothes)
}

fn packed_map(part: &Part) -> RgbaImage {
    let value = |(occlusion, finish): (&Occlusion, &Vec2)| {
        // Gloss takes roughness away. Skin that has hair painted on it has less than none.
        let roughest = if finish.x < 0.0 { 1.0 } else { 0.0 };
        Vec3::new(occlusion.openness(), part.material.roughness.lerp(roughest, finish.x.abs()), 1.0)
    };
    let values = Vec::from_iter(part.occlusion.iter().zip(&part.finish).map(value));
    let values = part.surface.mesh.paint(PACKED_MAP_SIZE, &values);
    colour::picture(&values.map(|value| (value.extend(1.0) * 255.0).round().as_u8vec4().to_array()))
}

fn texture_info(index: Index<json::Texture>) -> texture::Info {
    texture::Info { index, tex_coord: 0, extensions: None, extras: None }
}
