// The post pass: tone-maps the linear HDR target, and encodes it as sRGB.

@group(0) @binding(0) var hdr: texture_2d<f32>;

// One triangle that covers the picture.
@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(4.0 * vec2f(vec2u(corner & 1u, corner >> 1u)) - 1.0, 0.0, 1.0);
}

// Highlights roll off rather than clip.
fn tone_mapped(linear: vec3f) -> vec3f {
    let over = max(linear - 0.7, vec3f());
    return linear - over + 0.3 * over / (0.3 + over);
}

// Within half a byte of the standard's curve. Square roots cost a software device far less than a power.
fn srgb_from_linear(linear: vec3f) -> vec3f {
    let root2 = sqrt(linear);
    let root4 = sqrt(root2);
    let curve = 0.64234 * root2 + 0.71210 * root4 - 0.33687 * sqrt(root4) - 0.01756 * linear;
    return select(curve, 12.92 * linear, linear < vec3f(0.0031308));
}

// Interleaved gradient noise, from -0.5 to 0.5. It hides the bands of a dark gradient.
fn dither(pixel: vec2f) -> f32 {
    return fract(52.98 * fract(dot(pixel, vec2f(0.0671, 0.00584)))) - 0.5;
}

@fragment
fn fragment_main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let linear = textureLoad(hdr, vec2u(pixel.xy), 0).rgb;
    return vec4f(srgb_from_linear(tone_mapped(linear)) + dither(pixel.xy) / 255.0, 1.0);
}
