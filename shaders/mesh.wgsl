// Draws a mesh into the shadow map, and into the HDR target with the shading model that comes before.

// The radius over which a shadow on a mesh is blurred, and the taps that do it in each tier. Vertices are
// far apart, so they blur over more.
const SHADOW_RADIUS_M = 0.016;
const PIXEL_TAPS = 16;
const VERTEX_TAPS = 4;
const CUT_OUT_TAPS = 8;
// A brighter sample would make an edge jagged again when MSAA averages it.
const MAX_RADIANCE = 2.0;
// What hides the sky is lit too, as a shirt under the chin is. It gives back about these shares of the sky's
// light and of the key's.
const SKY_BOUNCE = 0.5;
const KEY_BOUNCE = 0.33;
// The inside of a sleeve or a skirt has no occlusion of its own, and is taken to be this open.
const INSIDE_OPENNESS = 0.6;
// As in `render/detail.rs`.
const GRAIN_RANGE = 3.0;

// In the best tier, a cut-out mesh is solid above the first alpha, and is blended down to the second.
const SOLID_ALPHA = 0.85;
const FAINTEST_ALPHA = 0.04;

struct DepthVaryings {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn shadow_vertex(vertex: Vertex) -> DepthVaryings {
    return DepthVaryings(frame.shadow_from_stage * vec4f(posed(vertex).position, 1.0), vertex.uv);
}

@fragment
fn shadow_fragment() {}

@fragment
fn cut_out_shadow_fragment(in: DepthVaryings) {
    if textureSampleLevel(albedo_map, map_sampler, in.uv, 1.0).a < 0.5 {
        discard;
    }
}

// The best tier draws the depth of a cut-out mesh first, so that of many layers of hair only one is shaded.
@vertex
fn depth_vertex(vertex: Vertex) -> DepthVaryings {
    return DepthVaryings(frame.clip_from_stage * vec4f(posed(vertex).position, 1.0), vertex.uv);
}

@fragment
fn cut_out_depth_fragment(in: DepthVaryings) -> @location(0) vec4f {
    if cut_out_albedo(in.uv).a < SOLID_ALPHA {
        discard;
    }
    return vec4f();
}

fn cut_out_albedo(uv: vec2f) -> vec4f {
    let albedo = textureSampleBias(albedo_map, map_sampler, uv, -1.0);
    // Mipmaps close the gaps between the strands, and this opens them again.
    return vec4f(albedo.rgb, albedo.a * albedo.a);
}

struct Varyings {
    @builtin(position) @invariant clip: vec4f,
    // The texture coordinate is in the W of these two.
    @location(0) position_u: vec4f,
    @location(1) normal_v: vec4f,
    @location(2) tangent: vec4f,
    @location(3) visibility: vec4f,
    @location(4) ambient_openness: vec4f,
    @location(5) finish: vec2f,
}

// What varies slowly over a surface is worked out for each vertex.
fn lit_vertex(vertex: Vertex) -> Varyings {
    let normal = normalize(vertex.normal);
    let openness = vertex.occlusion.w;
    // The open directions are taken to be a cone about the bent normal. A light is seen if it is in it.
    let bent = normalize(normal + vertex.occlusion.xyz);
    let cone_edge = sqrt(1.0 - min(openness, 1.0));
    let within = vec3f(dot(bent, frame.lights[1].direction), dot(bent, frame.lights[2].direction), dot(bent, frame.lights[3].direction)) - cone_edge;
    // The rim lights graze the face, where a leak would shine, so they are held to a narrower cone.
    var visibility = vec4f(1.0, smoothstep(-0.45, 0.2, within.x), smoothstep(vec2f(-0.1), vec2f(0.45), within.yz - 0.5 * cone_edge));
    // They are high, so the head hides them from the underside of the jaw.
    visibility *= vec4f(1.0, 1.0, vec2f(smoothstep(-0.45, -0.1, normal.y)));
    if !BEST {
        visibility[0] = key_visibility(vertex.position, normal, 1.3 * SHADOW_RADIUS_M, VERTEX_TAPS, 0.0);
    }
    let sky = environment_light(bent);
    let bounced = SKY_BOUNCE * sky + KEY_BOUNCE * frame.lights[0].colour;
    return Varyings(
        frame.clip_from_stage * vec4f(vertex.position, 1.0),
        vec4f(vertex.position, vertex.uv.x),
        vec4f(normal, vertex.uv.y),
        vertex.tangent,
        visibility,
        vec4f((sky + bounced * (1.0 - openness)) * openness, openness),
        vertex.finish,
    );
}

fn surface_at(in: Varyings) -> Surface {
    let normal = normalize(in.normal_v.xyz);
    let tangent = normalize(in.tangent.xyz - normal * dot(normal, in.tangent.xyz) + 1e-6);
    // MSAA extrapolates beyond the edge of a triangle, so shares are clamped.
    return Surface(
        vec2f(in.position_u.w, in.normal_v.w),
        normal,
        tangent,
        cross(normal, tangent) * sign(in.tangent.w),
        normalize(frame.eye - in.position_u.xyz),
        saturate(in.visibility),
        max(in.ambient_openness.rgb, vec3f()),
        saturate(in.ambient_openness.a),
        material.roughness * (1.0 - saturate(in.finish.x)),
        saturate(1.0 + in.finish.x),
        saturate(in.finish.y),
        vec2f(),
        vec2f(),
        0.0,
    );
}

// With the best tier's normal maps and shadow.
fn surface_at_pixel(in: Varyings) -> Surface {
    var surface = surface_at(in);
    if BEST {
        surface.folds = 2.0 * textureSample(normal_map, map_sampler, surface.uv).xy - 1.0;
        let in_tile = surface.uv * material.detail_repeats;
        let fine = 2.0 * textureSample(detail_map, tile_sampler, in_tile) - 1.0;
        surface.detail = fine.xy * material.detail_strength;
        // The same tile, larger and turned, hides that it repeats. Only skin reads its grain.
        let broad = 2.0 * textureSample(detail_map, tile_sampler, mat2x2f(0.17, 0.09, -0.09, 0.17) * in_tile).a - 1.0;
        surface.grain = (fine.a + 0.5 * broad) * GRAIN_RANGE * material.grain;
        surface.visibility[0] *= key_visibility(in.position_u.xyz, surface.normal, SHADOW_RADIUS_M, PIXEL_TAPS, pixel_noise(in.clip.xy));
    }
    return surface;
}

// The light toward the eye, and the albedo map's alpha.
fn shaded(in: Varyings) -> vec4f {
    let surface = surface_at_pixel(in);
    let albedo = textureSampleBias(albedo_map, map_sampler, albedo_uv(surface), -0.5);
    let blank = blankness(in.position_u.xyz, in.finish.x);
    return vec4f(min(shade(surface, mix(albedo.rgb, BLANK_ALBEDO, blank.a)) + blank.rgb, vec3f(MAX_RADIANCE)), albedo.a);
}

// A simplified triangle of a fold can turn over. Its normal still faces the eye, so it is not the inside.
fn is_inside(is_front: bool, facing: f32) -> bool {
    return !is_front && facing < 0.0;
}

@vertex
fn mesh_vertex(vertex: Vertex) -> Varyings {
    return lit_vertex(posed(vertex));
}

@fragment
fn opaque_fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    var seen = in;
    if is_inside(is_front, dot(in.normal_v.xyz, frame.eye - in.position_u.xyz)) {
        seen.normal_v = vec4f(-in.normal_v.xyz, in.normal_v.w);
        seen.visibility = vec4f(0.0, 0.4, 0.0, 0.0);
        seen.ambient_openness = vec4f(INSIDE_OPENNESS * frame.harmonics[0].rgb, INSIDE_OPENNESS);
    }
    return vec4f(shaded(seen).rgb, 1.0);
}

// Hair has many layers at each pixel and many vertices, so its shadow is found at those.
@vertex
fn cut_out_vertex(vertex: Vertex) -> Varyings {
    var out = lit_vertex(posed(vertex));
    out.visibility[0] = key_visibility(out.position_u.xyz, out.normal_v.xyz, SHADOW_RADIUS_M, CUT_OUT_TAPS, 0.0);
    return out;
}

// It is blended from the innermost card outward, wherever no solid one hides it.
@fragment
fn cut_out_fragment(in: Varyings) -> @location(0) vec4f {
    var surface = surface_at(in);
    surface.folds = 2.0 * textureSample(normal_map, map_sampler, surface.uv).xy - 1.0;
    let albedo = cut_out_albedo(surface.uv);
    if albedo.a < FAINTEST_ALPHA {
        discard;
    }
    return vec4f(min(shade(surface, albedo.rgb), vec3f(MAX_RADIANCE)), 1.0) * min(albedo.a / SOLID_ALPHA, 1.0);
}

@fragment
fn blended_fragment(in: Varyings) -> @location(0) vec4f {
    let colour = shaded(in);
    return vec4f(colour.rgb * colour.a, colour.a);
}
