// The backdrop, which is a painted wall behind the character, and the floor, which mirrors it.

// The floor turns into the backdrop's reflection over this distance before the wall.
const COVE_M = 2.2;
// Both reach this far to each side, beyond any picture.
const REACH_M = 40.0;
// A show's two tints of the wall blend over this width.
const TINT_BLEND_M = 3.0;

struct Stage {
    // The wall's painted width and height, and how far it is behind the middle of the stage.
    wall_m: vec3f,
    // The radiance of a white texel. The texture holds the square root, to keep dark shades smooth.
    wall_white: f32,
    floor_albedo: vec3f,
    floor_gloss: f32,
    ring_radiance: vec3f,
    ring_radius_m: f32,
}

@group(1) @binding(0) var<uniform> stage: Stage;
@group(1) @binding(1) var backdrop: texture_2d<f32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
}

// The corners of two triangles that cover a square from 0 to 1.
fn square(corner: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(corner)) & vec2u(1u));
}

fn wall_radiance(place: vec2f, mipmap: f32) -> vec3f {
    let uv = vec2f(0.5, 1.0) + place / stage.wall_m.xy * vec2f(1.0, -1.0);
    let root = textureSampleLevel(backdrop, map_sampler, uv, mipmap).rgb;
    let painted = root * root * stage.wall_white;
    let tint = mix(frame.backdrop_tints[0], frame.backdrop_tints[1], saturate(0.5 + place.x / TINT_BLEND_M));
    return painted * tint.a + dot(painted, vec3f(0.2126, 0.7152, 0.0722)) * tint.rgb;
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) corner: u32) -> Varyings {
    let position = vec3f(mix(vec2f(-REACH_M, -0.1), vec2f(REACH_M), square(corner)), -stage.wall_m.z);
    let clip = frame.clip_from_stage * vec4f(position, 1.0);
    return Varyings(clip.xyww, position);
}

@fragment
fn backdrop_fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(wall_radiance(in.position.xy, 0.0), 1.0);
}

@vertex
fn floor_vertex(@builtin(vertex_index) corner: u32) -> Varyings {
    let place = mix(vec2f(-REACH_M, -stage.wall_m.z), vec2f(REACH_M, frame.eye.z - 0.5), square(corner));
    let position = vec3f(place.x, 0.0, place.y);
    let clip = frame.clip_from_stage * vec4f(position, 1.0);
    return Varyings(vec4f(clip.xy, clip.w * 0.9999, clip.w), position);
}

// The share of the sky that the contact spheres leave open, by Quilez's formula for one sphere.
fn floor_openness(position: vec3f) -> f32 {
    var openness = 1.0;
    for (var i = 0; i < CONTACT_SPHERES; i++) {
        let sphere = frame.contact_spheres[i];
        let to_centre = sphere.xyz - position;
        let squared = max(dot(to_centre, to_centre), sphere.w * sphere.w);
        openness *= 1.0 - saturate(sphere.w * sphere.w * max(to_centre.y, sphere.w) * inverseSqrt(squared) / squared);
    }
    return openness;
}

@fragment
fn floor_fragment(in: Varyings) -> @location(0) vec4f {
    const UP = vec3f(0.0, 1.0, 0.0);
    let key = frame.lights[0];
    let openness = floor_openness(in.position);
    // A shadow blurs and fades with its distance from the feet.
    let from_feet_m = distance(in.position.xz, frame.contact_spheres[0].xz);
    let seen = key_visibility(in.position, UP, 0.03 + 0.14 * from_feet_m, select(2, 16, BEST), pixel_noise(in.clip.xy));
    let unshadowed = mix(seen, 1.0, smoothstep(0.2, select(1.1, 1.9, BEST), from_feet_m));
    let from_middle_m = length(in.position.xz);
    let pool = 1.0 - 0.75 * smoothstep(0.5, 2.6, from_middle_m);
    let light = (key.colour * key.direction.y * unshadowed + environment_light(UP)) * openness * pool;

    // MSAA extrapolates beyond the floor's edge.
    let from_wall_m = max(in.position.z + stage.wall_m.z, 0.0);
    let ray = in.position - frame.eye;
    let mirrored = vec2f(in.position.x, 0.0) + vec2f(-ray.x, ray.y) * from_wall_m / ray.z;
    let reflection = wall_radiance(mirrored, select(0.0, min(3.0 * sqrt(from_wall_m), 4.5), BEST));
    let near_wall = 1.0 - smoothstep(0.0, COVE_M, from_wall_m);
    let floor = stage.floor_albedo * light + stage.floor_gloss * reflection * openness * openness;

    let off_ring = (from_middle_m - stage.ring_radius_m) / 0.02;
    let ring = stage.ring_radiance / (1.0 + off_ring * off_ring);
    return vec4f(mix(floor, reflection, near_wall) + ring, 1.0);
}
