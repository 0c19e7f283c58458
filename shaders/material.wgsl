// What each mesh binds.

struct Material {
    // How far each colour of light reaches round into the shade.
    wrap: vec3f,
    specular: f32,
    // The Blinn-Phong exponent.
    shininess: f32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var albedo_map: texture_2d<f32>;
@group(2) @binding(2) var albedo_sampler: sampler;
// Two texels for each vertex of each morph target: the change of position, and of normal.
@group(2) @binding(3) var morph_deltas: texture_2d<f32>;
