// Draws a head that is displaced and coloured on every frame. It follows gouraud.wgsl and blend.wgsl.

// Where a vertex looks itself up in the maps.
struct Lookup {
    @location(9) position: vec3f,
    @location(10) normal: vec3f,
    @location(11) normal_on_scan: vec3f,
    // How much of its displacement it takes.
    @location(12) share: f32,
}

// `Varyings`, and then the place on the scan.
struct LiveVaryings {
    @builtin(position) clip: vec4f,
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) tangent: vec4f,
    @location(3) visibility: vec4f,
    @location(4) ambient_openness: vec4f,
    @location(5) finish: vec2f,
    @location(6) position_on_scan: vec3f,
    @location(7) normal_on_scan: vec3f,
}

// The albedo map of a live head holds only what is painted over its skin: the roots of the hair.
fn live_albedo(position: vec3f, normal: vec3f, uv: vec2f) -> vec3f {
    let paint = textureSampleBias(albedo_map, map_sampler, uv, -0.5);
    return mix(blended_colour(position, normalize(normal), uv), paint.rgb, paint.a);
}

fn moved_by(undisplaced: Vertex, offset: vec3f) -> Vertex {
    var vertex = undisplaced;
    vertex.position += offset;
    return vertex;
}

@vertex
fn live_shadow_vertex(vertex: Vertex, lookup: Lookup) -> DepthVaryings {
    let offset = displacement(lookup.position, lookup.normal, vertex.uv);
    let position = posed(moved_by(vertex, offset * lookup.share)).position;
    return DepthVaryings(frame.shadow_from_stage * vec4f(position, 1.0), vertex.uv);
}

@vertex
fn live_vertex(vertex: Vertex, lookup: Lookup) -> LiveVaryings {
    let offset = displacement(lookup.position, lookup.normal, vertex.uv);
    let out = lit_vertex(posed(moved_by(vertex, offset * lookup.share)));
    return LiveVaryings(
        out.clip, out.position_u, out.normal_v, out.tangent, out.visibility, out.ambient_openness, out.finish,
        lookup.position + offset, lookup.normal_on_scan,
    );
}

@fragment
fn live_fragment(in: LiveVaryings) -> @location(0) vec4f {
    let surface = surface_at_pixel(Varyings(in.clip, in.position_u, in.normal_v, in.tangent, in.visibility, in.ambient_openness, in.finish));
    let albedo = live_albedo(in.position_on_scan, in.normal_on_scan, surface.uv);
    return vec4f(min(shade(surface, albedo), vec3f(MAX_RADIANCE)), 1.0);
}

// The light of `GouraudVaryings`, and then the place on the scan.
struct LiveGouraudVaryings {
    @builtin(position) clip: vec4f,
    @location(0) gain_u: vec4f,
    @location(1) offset_v: vec4f,
    @location(2) position_on_scan: vec3f,
    @location(3) normal_on_scan: vec3f,
}

@vertex
fn live_gouraud_vertex(vertex: Vertex, lookup: Lookup) -> LiveGouraudVaryings {
    let offset = displacement(lookup.position, lookup.normal, vertex.uv);
    let out = gouraud(lit_vertex(posed(moved_by(vertex, offset * lookup.share))), face.tones[0].rgb);
    return LiveGouraudVaryings(out.clip, out.gain_u, out.offset_v, lookup.position + offset, lookup.normal_on_scan);
}

@fragment
fn live_gouraud_fragment(in: LiveGouraudVaryings) -> @location(0) vec4f {
    let albedo = live_albedo(in.position_on_scan, in.normal_on_scan, vec2f(in.gain_u.w, in.offset_v.w));
    return vec4f(gouraud_radiance(GouraudVaryings(in.clip, in.gain_u, in.offset_v, 1.0), albedo), 1.0);
}
