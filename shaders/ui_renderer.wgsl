// egui's triangles: a colour times its texture, in premultiplied sRGB.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var picture_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) colour: vec4f,
}

// `on_screen` runs from 0 to 1, across and down.
@vertex
fn place(@location(0) on_screen: vec2f, @location(1) uv: vec2f, @location(2) colour: vec4f) -> Varyings {
    return Varyings(vec4f(2.0 * on_screen.x - 1.0, 1.0 - 2.0 * on_screen.y, 0.0, 1.0), uv, colour);
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    return in.colour * textureSample(picture, picture_sampler, in.uv);
}
