//! A part's material, as glTF's metallic-roughness model.
//!
//! glTF has no scattering, no hair model and only one normal map. Clothes take their seams and folds as
//! that map, and skin takes its pores.

use std::io::{self, Cursor};

use glam::{UVec2, Vec2, Vec3};
use gltf::json::image::MimeType;
use gltf::json::material::{
    AlphaMode, NormalTexture, OcclusionTexture, PbrMetallicRoughness, StrengthFactor,
};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, extensions, texture};
use image::{ImageFormat, RgbaImage};
use serde_json::json;

use super::builder::GlbBuilder;
use crate::avatar::{Part, Role};
use crate::mesh::colour;
use crate::render::ShadingModel;

const SPECULAR: &str = "KHR_materials_specular";
const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
/// A viewer that lacks them shows a little more shine, and coarse pores.
pub const EXTENSIONS: [&str; 2] = [SPECULAR, TEXTURE_TRANSFORM];
/// What glTF's dielectrics reflect head-on.
const DEFAULT_SPECULAR: f32 = 0.04;
/// Occlusion and roughness are known only at the vertices, so a small map holds them.
const PACKED_MAP_SIZE: UVec2 = UVec2::splat(384);
/// A hair card with a strand's roughness would look like plastic.
const HAIR_CARD_ROUGHNESS: f32 = 0.65;

/// A part's textures, as PNG files.
pub struct Maps {
    albedo: Vec<u8>,
    normal: Option<Vec<u8>>,
    /// Occlusion in red, and factors of the roughness in green and of the metalness in blue.
    packed: Option<Vec<u8>>,
}

impl Maps {
    pub fn new(part: &Part, albedo_png: Vec<u8>) -> io::Result<Self> {
        let detail = part.material.detail.map(|detail| detail.pattern.normal_map());
        // The others lay several surfaces on one place of their texture.
        let has_own_texels = matches!(part.role, Role::Head | Role::Body | Role::Clothes);
        Ok(Self {
            albedo: albedo_png,
            normal: part.normal_map.as_ref().or(detail).map(|map| png(map)).transpose()?,
            packed: has_own_texels.then(|| png(&packed_map(part))).transpose()?,
        })
    }
}

pub fn add(glb: &mut GlbBuilder, part: &Part, maps: &Maps) -> Index<json::Material> {
    let (name, material) = (&part.surface.name, &part.material);
    let albedo = add_texture(glb, name, &maps.albedo);
    let normal = maps.normal.as_ref().map(|png| add_texture(glb, &format!("{name}-normal"), png));
    let packed = maps.packed.as_ref().map(|png| add_texture(glb, &format!("{name}-orm"), png));
    let specular = json!({"specularFactor": (material.specular / DEFAULT_SPECULAR).min(1.0)});
    glb.root.push(json::Material {
        name: Some(name.clone()),
        double_sided: true,
        alpha_mode: Valid(match part.surface.cut_out {
            _ if material.blended => AlphaMode::Blend,
            true => AlphaMode::Mask,
            false => AlphaMode::Opaque,
        }),
        pbr_metallic_roughness: PbrMetallicRoughness {
            base_color_texture: Some(texture_info(albedo)),
            metallic_roughness_texture: packed.map(texture_info),
            metallic_factor: StrengthFactor(material.metallic),
            roughness_factor: StrengthFactor(match material.model {
                ShadingModel::Hair => HAIR_CARD_ROUGHNESS,
                _ => material.roughness,
            }),
            ..Default::default()
        },
        normal_texture: normal.map(|index| normal_texture(index, part)),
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
    })
}

fn normal_texture(index: Index<json::Texture>, part: &Part) -> NormalTexture {
    let tiled = part.material.detail.filter(|_| part.normal_map.is_none());
    let repeated = |repeats: Vec2| extensions::material::NormalTexture {
        others: [(TEXTURE_TRANSFORM.into(), json!({"scale": repeats}))].into_iter().collect(),
    };
    NormalTexture {
        index,
        scale: tiled.map_or(1.0, |detail| detail.strength),
        tex_coord: 0,
        extensions: tiled.map(|detail| repeated(detail.repeats_on(&part.surface.mesh))),
        extras: None,
    }
}

fn packed_map(part: &Part) -> RgbaImage {
    let vertices = part.occlusion.iter().zip(&part.finish);
    let values = vertices
        .map(|(occlusion, finish)| Vec3::new(occlusion.openness(), 1.0 - finish.x.max(0.0), 1.0));
    let values = part.surface.mesh.paint(PACKED_MAP_SIZE, &Vec::from_iter(values));
    colour::picture(&values.map(|value| (value.extend(1.0) * 255.0).round().as_u8vec4().to_array()))
}

fn png(picture: &RgbaImage) -> io::Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).map_err(io::Error::other)?;
    Ok(file.into_inner())
}

fn add_texture(glb: &mut GlbBuilder, name: &str, png: &[u8]) -> Index<json::Texture> {
    let image = json::Image {
        buffer_view: Some(glb.view(png, None)),
        mime_type: Some(MimeType("image/png".into())),
        name: Some(name.into()),
        uri: None,
        extensions: None,
        extras: None,
    };
    let source = glb.root.push(image);
    glb.root.push(json::Texture {
        source,
        sampler: None,
        name: None,
        extensions: None,
        extras: None,
    })
}

fn texture_info(index: Index<json::Texture>) -> texture::Info {
    texture::Info { index, tex_coord: 0, extensions: None, extras: None }
}
