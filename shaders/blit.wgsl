// Stretches a picture over the viewport.

// Whether its corners are cut off, to leave a disc.
override IS_ROUND = false;
// Whether the screen takes linear colours.
override IS_LINEAR = false;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// Each three vertices after the first three turn the picture a quarter further clockwise.
@vertex
fn place(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = index % 3u;
    let at = 2.0 * vec2f(vec2u(corner & 1u, corner >> 1u));
    var uv = at;
    for (var turn = 0u; turn < index / 3u; turn++) {
        uv = vec2f(uv.y, 1.0 - uv.x);
    }
    return Varyings(vec4f(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0), uv);
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    let srgb = textureSample(picture, picture_sampler, in.uv).rgb;
    if IS_ROUND && length(in.uv - 0.5) > 0.5 {
        discard;
    }
    if IS_LINEAR {
        return vec4f(pow(srgb, vec3f(2.2)), 1.0);
    }
    return vec4f(srgb, 1.0);
}
