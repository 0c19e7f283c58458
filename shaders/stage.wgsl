// The backdrop and the floor, which lie behind everything.

// The radius of the light on the floor.
const POOL_M = 1.2;

struct Varyings {
    @builtin(position) clip: vec4f,
    // The x, y and w of `clip`.
    @location(0) screen: vec3f,
    @location(1) floor: vec3f,
}

// The corners of two triangles that cover a square from -1 to 1.
fn square(corner: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(corner)) & vec2u(1u)) * 2.0 - 1.0;
}

fn backdrop(in: Varyings) -> vec3f {
    let from_middle = length(in.screen.xy / in.screen.z - vec2f(0.0, 0.2));
    return mix(frame.backdrop_middle, frame.backdrop_edge, smoothstep(0.0, 1.5, from_middle));
}

@vertex
fn backdrop_vertex(@builtin(vertex_index) corner: u32) -> Varyings {
    return Varyings(vec4f(square(corner), 1.0, 1.0), vec3f(square(corner), 1.0), vec3f());
}

@fragment
fn backdrop_fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(backdrop(in), 1.0);
}

@vertex
fn floor_vertex(@builtin(vertex_index) corner: u32) -> Varyings {
    let place = frame.footing.xz + square(corner) * POOL_M;
    let floor = vec3f(place.x, 0.0, place.y);
    let clip = frame.clip_from_model * vec4f(floor, 1.0);
    return Varyings(vec4f(clip.xy, clip.w * 0.9999, clip.w), clip.xyw, floor);
}

@fragment
fn floor_fragment(in: Varyings) -> @location(0) vec4f {
    let away_m = distance(in.floor, frame.footing);
    let contact = smoothstep(0.05, 0.42, away_m);
    let lit = 0.45 * contact + 0.55 * key_visibility(in.floor, vec3f(0.0, 1.0, 0.0), 1.2);
    let pool = 1.5 * frame.backdrop_middle * mix(0.3, 1.0, lit);
    return vec4f(mix(pool, backdrop(in), smoothstep(0.35, POOL_M, away_m)), 1.0);
}
