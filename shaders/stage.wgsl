// Draws the stage: a backdrop, a floor, and a skinned avatar under soft portrait light.

const MAX_JOINTS = 208;
const EXPRESSIONS = 52;

// Whether a pixel has several samples, and shadows are soft.
override SMOOTH = true;

// The lamps follow the camera, so every side of the avatar is lit as kindly.
const KEY = vec3f(0.62, 0.585, 0.54);
const FILL = vec3f(0.16, 0.17, 0.2);
const RIM = vec3f(0.3, 0.34, 0.42);
const SKY = vec3f(0.5, 0.5, 0.53);
const GROUND = vec3f(0.3, 0.27, 0.26);
const BACKDROP_MIDDLE = vec3f(0.13, 0.17, 0.25);
const BACKDROP_EDGE = vec3f(0.022, 0.03, 0.055);
// The radius of the light on the floor.
const POOL_M = 1.2;

struct Scene {
    clip_from_model: mat4x4f,
    shadow_from_model: mat4x4f,
    // Its w is a pixel's width at the avatar.
    eye: vec4f,
    // The pool of light on the floor follows it.
    head: vec4f,
    // The directions to the key, fill and rim lamps. The first's w is a shadow texel's width.
    lamps: array<vec4f, 3>,
    // The number and the strength of each expression that shows, and then zeros.
    expressions: array<vec4f, EXPRESSIONS>,
    // Each is transposed, and lacks its last row.
    posed_from_rest: array<mat3x4f, MAX_JOINTS>,
}

struct Material {
    // How far each colour of light reaches round into the shade, as it does under skin.
    wrap: vec3f,
    shine: f32,
    gloss: f32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var albedo_map: texture_2d<f32>;
@group(2) @binding(2) var albedo_sampler: sampler;
@group(2) @binding(3) var expression_table: texture_2d<f32>;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) joints: vec4u,
    @location(4) weights: vec4f,
    // Two words with a bit for each expression that moves it, and the first one's place in the table.
    @location(5) expressions: vec3u,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

fn expressing(neutral: Vertex) -> Vertex {
    var vertex = neutral;
    let moved_by = vertex.expressions.xy;
    let width = textureDimensions(expression_table).x;
    for (var i = 0; i < EXPRESSIONS && any(moved_by != vec2u()) && scene.expressions[i].y != 0.0; i++) {
        let number = u32(scene.expressions[i].x);
        let bit = 1u << (number % 32u);
        if (select(moved_by.x, moved_by.y, number >= 32u) & bit) != 0u {
            let earlier = countOneBits(moved_by & select(vec2u(bit - 1u, 0u), vec2u(~0u, bit - 1u), number >= 32u));
            let entry = 2u * (vertex.expressions.z + earlier.x + earlier.y);
            let texel = vec2u(entry % width, entry / width);
            vertex.position += textureLoad(expression_table, texel, 0).xyz * scene.expressions[i].y;
            vertex.normal += textureLoad(expression_table, texel + vec2u(1u, 0u), 0).xyz * scene.expressions[i].y;
        }
    }
    return vertex;
}

fn posed(neutral: Vertex, clip_from_model: mat4x4f) -> Varyings {
    let vertex = expressing(neutral);
    var skin = mat3x4f();
    // Most of a head hangs on one joint, and is spared the other three.
    var joints = vertex.joints;
    for (var weights = vertex.weights; any(weights != vec4f()); weights = vec4f(weights.yzw, 0.0)) {
        skin += scene.posed_from_rest[joints.x] * weights.x;
        joints = joints.yzwx;
    }
    let position = vec4f(vertex.position, 1.0) * skin;
    return Varyings(clip_from_model * vec4f(position, 1.0), position, vec4f(vertex.normal, 0.0) * skin, vertex.uv);
}

@vertex
fn for_lamp(vertex: Vertex) -> Varyings {
    return posed(vertex, scene.shadow_from_model);
}

@fragment
fn block_light() {}

@fragment
fn block_some_light(in: Varyings) {
    if textureSampleLevel(albedo_map, albedo_sampler, in.uv, 1.0).a < 0.5 {
        discard;
    }
}

@vertex
fn for_camera(vertex: Vertex) -> Varyings {
    return posed(vertex, scene.clip_from_model);
}

// From 0 in the key lamp's shadow to 1, blurred over `blur` texels.
fn unshadowed(position: vec3f, normal: vec3f, blur: f32) -> f32 {
    let lifted = position + normal * scene.lamps[0].w * (1.5 + 1.5 * blur);
    let in_map = (scene.shadow_from_model * vec4f(lifted, 1.0)).xyz;
    let uv = 0.5 + vec2f(0.5, -0.5) * in_map.xy;
    let step = blur / f32(textureDimensions(shadow_map).x) * vec2f(0.4, 1.0);
    let across = vec2f(step.y, -step.x);
    let depth = min(in_map.z, 1.0);
    var lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step * f32(SMOOTH), depth);
    if SMOOTH {
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv - step, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + across, depth);
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv - across, depth);
        lit /= 4.0;
    }
    return select(1.0, lit, all(abs(in_map.xy) < vec2f(1.0)));
}

fn diffuse(normal: vec3f, to_lamp: vec3f) -> vec3f {
    return saturate((dot(normal, to_lamp) + material.wrap) / (1.0 + material.wrap));
}

fn shaded(albedo: vec3f, position: vec3f, outward: vec3f) -> vec3f {
    let to_eye = normalize(scene.eye.xyz - position);
    let normal = normalize(outward);
    let key = scene.lamps[0].xyz;
    let lit = unshadowed(position, normal, 1.0);
    let grazing = 1.0 - saturate(dot(normal, to_eye));
    let light = KEY * diffuse(normal, key) * mix(material.wrap * 0.6 + 0.15, vec3f(1.0), lit)
        + FILL * diffuse(normal, scene.lamps[1].xyz)
        + RIM * diffuse(normal, scene.lamps[2].xyz) * grazing
        + mix(GROUND, SKY, 0.5 + 0.5 * normal.y);
    let highlight = pow(saturate(dot(normal, normalize(key + to_eye))), material.gloss);
    // Dark skin shows its shape by what it reflects, more than by its shading.
    let sheen = (RIM + SKY * saturate(normal.y)) * grazing * grazing * min(material.shine, 0.05);
    return albedo * light + KEY * highlight * material.shine * lit + sheen;
}

fn srgb_from_linear(linear: vec3f) -> vec3f {
    // Highlights roll off rather than clip.
    let over = max(linear - 0.7, vec3f());
    let shown = linear - over + 0.3 * over / (0.3 + over);
    return select(1.055 * pow(shown, vec3f(1.0 / 2.4)) - 0.055, 12.92 * shown, shown < vec3f(0.0031308));
}

@fragment
fn shade(in: Varyings) -> @location(0) vec4f {
    let albedo = textureSample(albedo_map, albedo_sampler, in.uv);
    return vec4f(srgb_from_linear(shaded(albedo.rgb, in.position, in.normal)), 1.0);
}

@fragment
fn shade_cut_out(in: Varyings) -> @location(0) vec4f {
    let albedo = textureSample(albedo_map, albedo_sampler, in.uv);
    if !SMOOTH && albedo.a < 0.4 {
        discard;
    }
    let alpha = select(1.0, smoothstep(0.1, 0.7, albedo.a), SMOOTH);
    return vec4f(srgb_from_linear(shaded(albedo.rgb, in.position, in.normal)), alpha);
}

// The backdrop and the floor lie behind everything.
struct Behind {
    @builtin(position) clip: vec4f,
    // The x, y and w of `clip`.
    @location(0) screen: vec3f,
    @location(1) floor: vec3f,
}

// The corners of two triangles that cover a square from -1 to 1.
fn square(corner: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(corner)) & vec2u(1u)) * 2.0 - 1.0;
}

@vertex
fn for_backdrop(@builtin(vertex_index) corner: u32) -> Behind {
    return Behind(vec4f(square(corner), 1.0, 1.0), vec3f(square(corner), 1.0), vec3f());
}

@vertex
fn for_floor(@builtin(vertex_index) corner: u32) -> Behind {
    let place = scene.head.xz + square(corner) * POOL_M;
    let floor = vec3f(place.x, 0.0, place.y);
    let clip = scene.clip_from_model * vec4f(floor, 1.0);
    return Behind(vec4f(clip.xy, clip.w * 0.9999, clip.w), clip.xyw, floor);
}

fn backdrop(in: Behind) -> vec3f {
    let from_middle = length(in.screen.xy / in.screen.z - vec2f(0.0, 0.2));
    return mix(BACKDROP_MIDDLE, BACKDROP_EDGE, smoothstep(0.0, 1.5, from_middle));
}

// A little noise hides the bands of so dark a gradient.
fn dithered(linear: vec3f, pixel: vec2f) -> vec4f {
    let dither = fract(52.98 * fract(dot(pixel, vec2f(0.0671, 0.00584)))) - 0.5;
    // Close to sRGB over these shades, at a fraction of its cost.
    return vec4f(1.11 * sqrt(linear) - 0.005 + dither / 255.0, 1.0);
}

@fragment
fn shade_backdrop(in: Behind) -> @location(0) vec4f {
    return dithered(backdrop(in), in.clip.xy);
}

@fragment
fn shade_floor(in: Behind) -> @location(0) vec4f {
    let away_m = distance(in.floor.xz, scene.head.xz);
    let contact = smoothstep(0.05, 0.42, away_m);
    let lit = 0.45 * contact + 0.55 * unshadowed(in.floor, vec3f(0.0, 1.0, 0.0), 1.2);
    let pool = 1.5 * BACKDROP_MIDDLE * mix(0.3, 1.0, lit);
    return dithered(mix(pool, backdrop(in), smoothstep(0.35, POOL_M, away_m)), in.clip.xy);
}
