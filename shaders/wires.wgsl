// Flat colours over everything else.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) srgb: vec3f,
}

@vertex
fn place(@location(0) screen: vec2f, @location(1) srgb: vec3f) -> Varyings {
    return Varyings(vec4f(screen, 0.0, 1.0), srgb);
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.srgb, 1.0);
}
