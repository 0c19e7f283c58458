// Draws a head that is displaced and coloured on every frame. It follows mesh.wgsl and blend.wgsl.

// Where a vertex looks itself up in the maps.
struct Lookup {
    @location(7) position: vec3f,
    @location(8) normal: vec3f,
    @location(9) normal_on_scan: vec3f,
    // How much of its displacement it takes.
    @location(10) share: f32,
}

struct LiveVaryings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) position_on_scan: vec3f,
    @location(4) normal_on_scan: vec3f,
}

fn displaced(undisplaced: Vertex, lookup: Lookup, clip_from_model: mat4x4f) -> LiveVaryings {
    var vertex = undisplaced;
    let offset = displacement(lookup.position, lookup.normal, vertex.uv);
    vertex.position += offset * lookup.share;
    vertex = posed(vertex);
    let clip = clip_from_model * vec4f(vertex.position, 1.0);
    return LiveVaryings(clip, vertex.position, vertex.normal, vertex.uv, lookup.position + offset, lookup.normal_on_scan);
}

@vertex
fn live_shadow_vertex(vertex: Vertex, lookup: Lookup) -> ShadowVaryings {
    return ShadowVaryings(displaced(vertex, lookup, frame.shadow_from_model).clip, vertex.uv);
}

@vertex
fn live_vertex(vertex: Vertex, lookup: Lookup) -> LiveVaryings {
    return displaced(vertex, lookup, frame.clip_from_model);
}

@fragment
fn live_fragment(in: LiveVaryings) -> @location(0) vec4f {
    let albedo = blended_colour(in.position_on_scan, normalize(in.normal_on_scan), in.uv);
    return vec4f(shade(surface_at(albedo, in.position, in.normal)), 1.0);
}
