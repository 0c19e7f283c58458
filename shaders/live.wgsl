// Draws a head that is displaced and coloured on every frame. It follows blend.wgsl and stage.wgsl.

// Where a vertex looks itself up in the maps.
struct Lookup {
    @location(6) position: vec3f,
    @location(7) normal: vec3f,
    @location(8) normal_on_scan: vec3f,
    // How much of its displacement it takes.
    @location(9) share: f32,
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
    let out = posed(vertex, clip_from_model);
    return LiveVaryings(out.clip, out.position, out.normal, out.uv, lookup.position + offset, lookup.normal_on_scan);
}

@vertex
fn live_for_lamp(vertex: Vertex, lookup: Lookup) -> Varyings {
    let out = displaced(vertex, lookup, scene.shadow_from_model);
    return Varyings(out.clip, out.position, out.normal, out.uv);
}

@vertex
fn live_for_camera(vertex: Vertex, lookup: Lookup) -> LiveVaryings {
    return displaced(vertex, lookup, scene.clip_from_model);
}

@fragment
fn shade_live(in: LiveVaryings) -> @location(0) vec4f {
    let albedo = blended_colour(in.position_on_scan, normalize(in.normal_on_scan), in.uv);
    return vec4f(srgb_from_linear(shaded(albedo, in.position, in.normal)), 1.0);
}
