// What every pass knows of the frame, and the key light's shadow.

const MAX_JOINTS = 256;
const MAX_MORPH_TARGETS = 52;

// Whether a pixel has several samples. Shadows are then soft too.
override MSAA = true;

struct Light {
    // Toward the light.
    direction: vec3f,
    colour: vec3f,
}

struct Frame {
    clip_from_model: mat4x4f,
    shadow_from_model: mat4x4f,
    eye: vec3f,
    shadow_texel_m: f32,
    // The point on the floor under the character.
    footing: vec3f,
    key: Light,
    fill: Light,
    rim: Light,
    sky: vec3f,
    ground: vec3f,
    backdrop_middle: vec3f,
    backdrop_edge: vec3f,
    // The index and the weight of each active morph target, and then zeros.
    morphs: array<vec4f, MAX_MORPH_TARGETS>,
    // The skinning matrices. Each is transposed, and lacks its last row.
    palette: array<mat3x4f, MAX_JOINTS>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

// From 0 in the key light's shadow to 1, by percentage-closer filtering over `blur` texels.
fn key_visibility(position: vec3f, normal: vec3f, blur: f32) -> f32 {
    let lifted = position + normal * frame.shadow_texel_m * (1.5 + 1.5 * blur);
    let in_map = (frame.shadow_from_model * vec4f(lifted, 1.0)).xyz;
    let uv = 0.5 + vec2f(0.5, -0.5) * in_map.xy;
    let step = blur / f32(textureDimensions(shadow_map).x) * vec2f(0.4, 1.0);
    let across = vec2f(step.y, -step.x);
    let depth = min(in_map.z, 1.0);
    var lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step * f32(MSAA), depth);
    if MSAA {
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv - step, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + across, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv - across, depth);
        lit /= 4.0;
    }
    return select(1.0, lit, all(abs(in_map.xy) < vec2f(1.0)));
}
