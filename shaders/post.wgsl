// The post pass: smooths edges where there is no MSAA, tone-maps the linear HDR target, and encodes sRGB.

// FXAA leaves an edge alone if its contrast is under the first, or under the second's share of the
// pixel's brightness.
const LEAST_CONTRAST = 0.05;
const LEAST_RELATIVE_CONTRAST = 0.13;
// How far along an edge it blurs at most, in pixels.
const MAX_SPAN_PX = 3.0;

@group(0) @binding(0) var hdr: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

// One triangle that covers the picture.
@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(vec2u(corner & 1u, corner >> 1u)) - 1.0, 0.5, 1.0);
}

// Roughly as the eye sees it.
fn luma(linear: vec3f) -> f32 {
    return sqrt(dot(linear, vec3f(0.3, 0.55, 0.15)));
}

fn luma_at(pixel: vec2i) -> f32 {
    return luma(textureLoad(hdr, clamp(pixel, vec2i(), vec2i(textureDimensions(hdr)) - 1), 0).rgb);
}

// After Lottes's FXAA for consoles: it finds the direction of an edge, and blurs along it.
fn fxaa(pixel: vec2f) -> vec3f {
    let at = vec2i(pixel);
    let around = vec4f(luma_at(at + vec2i(-1, -1)), luma_at(at + vec2i(1, -1)), luma_at(at + vec2i(-1, 1)), luma_at(at + vec2i(1, 1)));
    let along = vec2f(dot(around, vec4f(-1.0, -1.0, 1.0, 1.0)), dot(around, vec4f(1.0, -1.0, 1.0, -1.0)));
    let least = min(abs(along.x), abs(along.y)) + 0.12 * length(along) + 0.005;
    let per_pixel = 1.0 / vec2f(textureDimensions(hdr));
    let span = clamp(along / least, vec2f(-MAX_SPAN_PX), vec2f(MAX_SPAN_PX)) * 0.5;
    // The taps lean a little across the edge, so that the long steps of a nearly level edge soften too.
    let lean = 0.25 * normalize(vec2f(-span.y, span.x) + 1e-5);
    let before = textureSampleLevel(hdr, bilinear, (pixel - span + lean) * per_pixel, 0.0).rgb;
    let after = textureSampleLevel(hdr, bilinear, (pixel + span - lean) * per_pixel, 0.0).rgb;
    return (before + textureLoad(hdr, at, 0).rgb + after) / 3.0;
}

// The Khronos PBR Neutral tone mapper. It takes off what a dielectric reflects of white light and
// compresses only the highlights, so a surface shows its own albedo. Khronos takes off 0.04, but skin
// reflects less than that under these lights, and dark skin would lose its blue and its shadows.
fn pbr_neutral(linear: vec3f) -> vec3f {
    const F0 = 0.012;
    const KNEE = 0.76;
    const DESATURATION = 0.15;
    let least = min(linear.r, min(linear.g, linear.b));
    let colour = linear - select(F0, least - least * least / (4.0 * F0), least < 2.0 * F0);
    let peak = max(max(colour.r, max(colour.g, colour.b)), KNEE);
    let compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(compressed), colour * compressed / peak, 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// Within a tenth of a byte of the standard's curve. Square roots cost a software device less than a power.
fn srgb_from_linear(linear: vec3f) -> vec3f {
    let root2 = sqrt(max(linear, vec3f()));
    let root4 = sqrt(root2);
    let curve = 0.64234 * root2 + 0.71210 * root4 - 0.33687 * sqrt(root4) - 0.01756 * linear;
    return select(curve, 12.92 * linear, linear < vec3f(0.0031308));
}

fn display_colour(linear: vec3f, pixel: vec2f) -> vec4f {
    // Dithering hides the bands of a dark gradient.
    return vec4f(srgb_from_linear(pbr_neutral(linear)) + (pixel_noise(pixel) - 0.5) / 255.0, 1.0);
}

@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return display_colour(textureLoad(hdr, vec2u(pixel.xy), 0).rgb, pixel.xy);
}

// The cheap tier marks the edges in the depth buffer, and FXAA is a second draw that passes the depth
// test only there. A software device runs both sides of a branch, but skips what fails that test.
struct Marked {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn marking_fragment(@builtin(position) pixel: vec4f) -> Marked {
    let at = vec2i(pixel.xy);
    let centre = textureLoad(hdr, at, 0).rgb;
    let own = luma(centre);
    // Derivatives find the edges within each 2×2 quad of pixels, and one more texel those between quads.
    let contrast = max(fwidth(own), abs(own - luma_at(at + 2 * (at & vec2i(1)) - 1)));
    let is_edge = contrast > max(LEAST_CONTRAST, LEAST_RELATIVE_CONTRAST * own);
    return Marked(display_colour(centre, pixel.xy), select(0.25, 0.75, is_edge));
}

@fragment
fn fxaa_fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return display_colour(fxaa(pixel.xy), pixel.xy);
}
