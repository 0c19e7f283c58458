// Runs face mapping once, into a mesh and one texture. It follows blend.wgsl.

struct Vertex {
    position: vec3f,
    u: f32,
    normal: vec3f,
    v: f32,
}

@group(0) @binding(0) var<storage, read_write> vertices: array<Vertex>;

// Leaves each vertex's displacement in place of its position.
@compute @workgroup_size(64)
fn displace(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&vertices) {
        let vertex = vertices[id.x];
        vertices[id.x].position = displacement(vertex.position, vertex.normal, vec2f(vertex.u, vertex.v));
    }
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

@vertex
fn unwrap(@location(0) position_u: vec4f, @location(1) normal_v: vec4f) -> Varyings {
    let uv = vec2f(position_u.w, normal_v.w);
    return Varyings(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), position_u.xyz, normal_v.xyz, uv);
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    return vec4f(blended_colour(in.position, normalize(in.normal), in.uv), 1.0);
}
