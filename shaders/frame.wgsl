// What every pass knows of the frame. Places and directions are in the stage's space.

const PI = 3.14159265;
const MAX_JOINTS = 256;
// The blendshapes, and the blank figure.
const MAX_MORPH_TARGETS = 53;
const CONTACT_SPHERES = 5;

// The best tier has MSAA and normal maps, and shades each pixel. The cheap tier, for a software device,
// shades each vertex with the same lights and materials.
override BEST = true;

// A round light that is far away.
struct Light {
    // Toward the light.
    direction: vec3f,
    // The angle from its middle to its edge.
    radius_rad: f32,
    // What a white surface that faces it reflects.
    colour: vec3f,
}

struct Reveal {
    nose: vec3f,
    // Colour has spread this far from it.
    colour_radius: f32,
    head_middle: vec4f,
    // For each `RevealEffect`, that of the sphere which its meshes stay within.
    curvatures: vec4f,
}

struct Frame {
    clip_from_stage: mat4x4f,
    shadow_from_stage: mat4x4f,
    eye: vec3f,
    shadow_texel_m: f32,
    // The width of a pixel at the camera's target.
    pixel_m: f32,
    // The key light, the fill, and two rim lights. Only the key is in the shadow map.
    lights: array<Light, 4>,
    // The environment's light on a white surface, as the coefficients of `environment_light`.
    harmonics: array<vec4f, 9>,
    // For the backdrop's left and right: the colour that its luminance takes, and the factor of its own.
    backdrop_tints: array<vec4f, 2>,
    // A centre and a radius for each thing that darkens the floor near it.
    contact_spheres: array<vec4f, CONTACT_SPHERES>,
    reveal: Reveal,
    // The index and the weight of each active morph target, and then zeros.
    morphs: array<vec4f, MAX_MORPH_TARGETS>,
    // The skinning matrices. Each is transposed, and lacks its last row.
    palette: array<mat3x4f, MAX_JOINTS>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
// It clamps at the edges. In the cheap tier it takes only the nearest mipmap.
@group(0) @binding(1) var map_sampler: sampler;
@group(0) @binding(2) var tile_sampler: sampler;
@group(0) @binding(3) var shadow_map: texture_depth_2d;
@group(0) @binding(4) var shadow_sampler: sampler_comparison;

// Image-based light, from the environment's spherical harmonics of the first three bands.
fn environment_light(n: vec3f) -> vec3f {
    let h = &frame.harmonics;
    let linear = h[0] + h[1] * n.x + h[2] * n.y + h[3] * n.z;
    let mixed = h[4] * (n.x * n.y) + h[5] * (n.y * n.z) + h[6] * (n.z * n.x);
    let squares = h[7] * (3.0 * n.y * n.y - 1.0) + h[8] * (n.x * n.x - n.z * n.z);
    return max((linear + mixed + squares).rgb, vec3f());
}

// From 0 in the key light's shadow to 1, by percentage-closer filtering.
//
// The taps lie on a spiral in the surface's own plane, which `spin` turns. Outer taps are moved toward
// the light, so they see only distant occluders, and a shadow is softer the further it is cast.
fn key_visibility(position: vec3f, normal: vec3f, radius_m: f32, taps: i32, spin: f32) -> f32 {
    const GOLDEN_TURN = vec2f(-0.7373688, 0.6754903);
    let to_light = frame.lights[0].direction;
    let across = normalize(cross(normal, vec3f(0.02, 1.0, 0.01)));
    let lifted = position + normal * (0.001 + 1.5 * frame.shadow_texel_m);
    let centre = (frame.shadow_from_stage * vec4f(lifted, 1.0)).xyz;
    let x = (frame.shadow_from_stage * vec4f(across * radius_m, 0.0)).xyz;
    let y = (frame.shadow_from_stage * vec4f(cross(normal, across) * radius_m, 0.0)).xyz;
    let z = (frame.shadow_from_stage * vec4f((0.2 * normal + 0.8 * to_light) * radius_m, 0.0)).xyz;
    var heading = vec2f(cos(2.0 * PI * spin), sin(2.0 * PI * spin));
    var lit = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        let reach = (f32(tap) + 0.5) / f32(taps);
        let at = centre + (x * heading.x + y * heading.y + z) * reach;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, 0.5 + vec2f(0.5, -0.5) * at.xy, min(at.z, 1.0));
        heading = heading.x * GOLDEN_TURN + heading.y * vec2f(-GOLDEN_TURN.y, GOLDEN_TURN.x);
    }
    return select(1.0, lit / f32(taps), all(abs(centre.xy) < vec2f(1.0)));
}
