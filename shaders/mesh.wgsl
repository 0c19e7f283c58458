// Draws a mesh into the shadow map, and into the HDR target with the shading model that comes before.

struct ShadowVaryings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn shadow_vertex(vertex: Vertex) -> ShadowVaryings {
    return ShadowVaryings(frame.shadow_from_model * vec4f(posed(vertex).position, 1.0), vertex.uv);
}

@fragment
fn shadow_fragment() {}

@fragment
fn cut_out_shadow_fragment(in: ShadowVaryings) {
    if textureSampleLevel(albedo_map, albedo_sampler, in.uv, 1.0).a < 0.5 {
        discard;
    }
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
}

@vertex
fn mesh_vertex(neutral: Vertex) -> Varyings {
    let vertex = posed(neutral);
    return Varyings(frame.clip_from_model * vec4f(vertex.position, 1.0), vertex.position, vertex.normal, vertex.uv);
}

@fragment
fn mesh_fragment(in: Varyings) -> @location(0) vec4f {
    let albedo = textureSample(albedo_map, albedo_sampler, in.uv);
    return vec4f(shade(surface_at(albedo.rgb, in.position, in.normal)), 1.0);
}

// With MSAA the alpha becomes coverage. Without it, the fragment is kept or discarded.
@fragment
fn cut_out_fragment(in: Varyings) -> @location(0) vec4f {
    let albedo = textureSample(albedo_map, albedo_sampler, in.uv);
    if !MSAA && albedo.a < 0.4 {
        discard;
    }
    let alpha = select(1.0, smoothstep(0.1, 0.7, albedo.a), MSAA);
    return vec4f(shade(surface_at(albedo.rgb, in.position, in.normal)), alpha);
}
