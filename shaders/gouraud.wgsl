// Draws a mesh in the cheap tier. The same shading model runs for each vertex and not for each pixel, so
// the colours are those of the best tier. It follows mesh.wgsl.

// The light toward the eye is `albedo * gain + offset`.
struct GouraudVaryings {
    @builtin(position) clip: vec4f,
    // The texture coordinate is in the W of these two.
    @location(0) gain_u: vec4f,
    @location(1) offset_v: vec4f,
    // The cosine between the normal and the eye.
    @location(2) facing: f32,
}

// Shading is nearly linear in the albedo. The line is drawn through the mesh's usual albedo and half of it.
fn gouraud(lit: Varyings, usual_albedo: vec3f) -> GouraudVaryings {
    let surface = surface_at(lit);
    let blank = blankness(lit.position_u.xyz, lit.finish.x);
    let half = 0.5 * max(mix(usual_albedo, BLANK_ALBEDO, blank.a), vec3f(0.002));
    let at_half = shade(surface, half);
    let gain = (shade(surface, 2.0 * half) - at_half) / half;
    let offset = at_half + gain * (BLANK_ALBEDO * blank.a - half) + blank.rgb;
    return GouraudVaryings(lit.clip, vec4f(gain * (1.0 - blank.a), surface.uv.x), vec4f(offset, surface.uv.y), dot(surface.normal, surface.to_eye));
}

fn gouraud_albedo(in: GouraudVaryings) -> vec4f {
    return textureSampleBias(albedo_map, map_sampler, vec2f(in.gain_u.w, in.offset_v.w), -0.5);
}

fn gouraud_radiance(in: GouraudVaryings, albedo: vec3f) -> vec3f {
    return max(albedo * in.gain_u.rgb + in.offset_v.rgb, vec3f());
}

@vertex
fn gouraud_vertex(vertex: Vertex) -> GouraudVaryings {
    return gouraud(lit_vertex(posed(vertex)), material.usual_albedo);
}

@fragment
fn gouraud_opaque_fragment(in: GouraudVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let albedo = gouraud_albedo(in).rgb;
    return vec4f(select(gouraud_radiance(in, albedo), albedo * INSIDE_OPENNESS * frame.harmonics[0].rgb, is_inside(is_front, in.facing)), 1.0);
}

@fragment
fn gouraud_cut_out_fragment(in: GouraudVaryings) -> @location(0) vec4f {
    let albedo = gouraud_albedo(in);
    if albedo.a < 0.45 {
        discard;
    }
    return vec4f(gouraud_radiance(in, albedo.rgb), 1.0);
}

@fragment
fn gouraud_blended_fragment(in: GouraudVaryings) -> @location(0) vec4f {
    let albedo = gouraud_albedo(in);
    return vec4f(gouraud_radiance(in, albedo.rgb) * albedo.a, albedo.a);
}
