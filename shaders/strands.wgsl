// Draws single strands over hair cards. Each instance is another strand of every card. It follows
// mesh.wgsl, and shades each vertex, as a strand is about a pixel wide.

// As in `render/strands.rs`.
const WIDEST_PIXEL_M = 0.0013;
// A strand stands for a few hairs, which are this wide together. One that is thinner than the ribbon
// that is drawn for it is fainter instead.
const STRAND_M = 0.00026;
const RIBBON_PX = 1.25;
// The most that a strand lies over its card.
const LIFT_M = 0.0016;
// How far the loosest strands wander, and the length of their waves.
const FRIZZ_M = 0.003;
const FRIZZ_PERIOD_M = 0.24;
// A strand fades in and out over these lengths.
const ROOT_M = 0.004;
const TIP_M = 0.03;

// The row of a card that a vertex is on.
struct Card {
    // From its middle to its edge: in space, and in the texture's V.
    @location(9) across: vec4f,
    // The edge of the ribbon, the share of the card's length, that length, and the card's number.
    @location(10) place: vec4f,
}

struct StrandVaryings {
    @builtin(position) clip: vec4f,
    @location(0) radiance_alpha: vec4f,
    // The distances from the root and from the tip, over those in which it fades.
    @location(1) within: vec2f,
}

// Four numbers from 0 to 1 that look random, by Jarzynski and Olano's hash.
fn random4(seed: vec4u) -> vec4f {
    var v = seed * 1664525u + 1013904223u;
    v += v.yzxy * v.wxyz;
    v += v.wwxz * v.zxww;
    v ^= v >> vec4u(16u);
    v += v.yzxy * v.wxyz;
    return vec4f(v >> vec4u(8u)) / 16777216.0;
}

@vertex
fn strand_vertex(middle: Vertex, card: Card, @builtin(instance_index) strand: u32) -> StrandVaryings {
    let along = card.place.y;
    let length_m = card.place.z;
    let shape = random4(vec4u(u32(card.place.w), strand, 1u, 2u));
    let look = random4(vec4u(u32(card.place.w), strand, 3u, 4u));

    let across = 2.0 * fract(shape.x * 0.3 + f32(strand) * 0.618034 + card.place.w * 0.37) - 1.0;
    // A long strand leaves its card slowly, or a parting would bristle.
    let risen = smoothstep(0.0, max(0.012, 0.2 * length_m), along * length_m);
    // Most strands keep to their lock, and a few stray far from it.
    let looseness = FRIZZ_M * (0.12 + pow5(shape.y * shape.y)) * risen * min(0.25 + length_m / 0.1, 1.0) * sqrt(along);
    let turn = 2.0 * PI * (shape.z + along * length_m / FRIZZ_PERIOD_M * (0.5 + look.w));
    var vertex = middle;
    vertex.position += card.across.xyz * (1.1 * across + 0.9 * (shape.z - 0.5) * along * along)
        + normalize(card.across.xyz + 1e-9) * looseness * cos(turn)
        + middle.normal * (0.0002 + LIFT_M * shape.w * risen * min(length_m / 0.03, 1.0) + looseness * (1.0 + sin(turn)));
    vertex.position += middle.tangent.xyz * along * along * min(0.12 * length_m, 0.008);
    vertex = posed(vertex);
    let to_side = cross(vertex.tangent.xyz, frame.eye - vertex.position);
    let width_m = max(STRAND_M, RIBBON_PX * frame.pixel_m);
    vertex.position += normalize(to_side + 1e-9) * card.place.x * 0.5 * width_m;

    let lit = lit_vertex(vertex);
    var surface = surface_at(lit);
    surface.visibility[0] = key_visibility(vertex.position, surface.normal, SHADOW_RADIUS_M, VERTEX_TAPS, look.w);
    surface.folds = (look.xy - 0.5) * vec2f(0.25, 0.8);
    // A strand that lies higher is lit more.
    let albedo = textureSampleLevel(albedo_map, map_sampler, middle.uv + vec2f(0.0, 0.9 * across * card.across.w), 0.0).rgb;
    let radiance = min(shade(surface, albedo) * mix(0.7, 1.35, shape.w), vec3f(MAX_RADIANCE));

    let alpha = STRAND_M / width_m * smoothstep(WIDEST_PIXEL_M, 0.7 * WIDEST_PIXEL_M, frame.pixel_m);
    let ends_m = vec2f(along, 1.0 - along) * length_m - vec2f(shape.x, look.z) * min(vec2f(0.12, 0.35) * length_m, vec2f(0.005, 0.06));
    return StrandVaryings(lit.clip, vec4f(radiance, alpha), ends_m / min(vec2f(ROOT_M, TIP_M), vec2f(0.2, 0.35) * length_m));
}

@fragment
fn strand_fragment(in: StrandVaryings) -> @location(0) vec4f {
    return vec4f(max(in.radiance_alpha.rgb, vec3f()), 1.0) * in.radiance_alpha.a * saturate(min(in.within.x, in.within.y));
}
