//! A part's material, as glTF's metallic-roughness model.

use gltf::json::image::MimeType;
use gltf::json::material::{AlphaMode, PbrMetallicRoughness, StrengthFactor};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, texture};

use super::builder::GlbBuilder;
use crate::avatar::Part;

/// `albedo_png` is the file of the part's texture.
pub fn add(glb: &mut GlbBuilder, part: &Part, albedo_png: &[u8]) -> Index<json::Material> {
    let name = &part.surface.name;
    let albedo = add_texture(glb, name, albedo_png);
    glb.root.push(json::Material {
        name: Some(name.clone()),
        double_sided: true,
        alpha_mode: Valid(if part.surface.cut_out { AlphaMode::Mask } else { AlphaMode::Opaque }),
        pbr_metallic_roughness: PbrMetallicRoughness {
            base_color_texture: Some(texture_info(albedo)),
            metallic_factor: StrengthFactor(0.0),
            roughness_factor: StrengthFactor(part.material.roughness),
            ..Default::default()
        },
        ..Default::default()
    })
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
