// What each mesh binds. `assets/materials.toml` explains the material's fields.

struct Material {
    scatter: vec3f,
    roughness: f32,
    specular: f32,
    metallic: f32,
    sheen: f32,
    detail_strength: f32,
    // How often the detail map repeats across the mesh's texture.
    detail_repeats: vec2f,
    reveal_effect: u32,
    grain: f32,
    // The mean of the albedo map.
    usual_albedo: vec3f,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var albedo_map: texture_2d<f32>;
// Both are in tangent space, with +Y toward the top of the texture.
@group(2) @binding(2) var normal_map: texture_2d<f32>;
@group(2) @binding(3) var detail_map: texture_2d<f32>;
// Two texels for each vertex of each morph target: the change of position, and of normal.
@group(2) @binding(4) var morph_deltas: texture_2d<f32>;
